import pytest

from agent.checks.quotes import is_in, quotes_in

TEXT = "The fee is $49.50 a month.\nIt does NOT cover travel. 报销款随下月工资发放。"


@pytest.mark.parametrize("quote", ["the fee is $49.50", "It does **not** cover  travel", "随下月工资发放"])
def test_case_spacing_and_punctuation_may_differ(quote):
    assert is_in(quote, TEXT)


@pytest.mark.parametrize("quote", ["The fee is $49", "fee is $9.50", "It does cover travel", "...", ""])
def test_words_and_numbers_may_not(quote):
    assert not is_in(quote, TEXT)


def test_a_term_in_quotation_marks_is_no_quote_and_an_omission_parts_one():
    sentence = 'The "active customer" rule says "those who paid in the last quarter ... and have not since cancelled".'
    assert quotes_in(sentence) == ["those who paid in the last quarter", "and have not since cancelled"]
