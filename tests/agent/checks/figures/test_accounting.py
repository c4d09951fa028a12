import pytest

from agent.checks.figures import Ledger, Material, account, is_definition
from agent.types import Verdict

CHAIRS = "Add 20% VAT to 3 chairs at $399.50. Give net, VAT and gross."
SEATS = "Write an email to Dana: 14 seats at $45 a month for 12 months, with the total."


def entries(question, reply, *materials, language="en"):
    return account(reply, Ledger([Material("the question", question, Verdict.GIVEN), *materials]), language)


def doubts(question, reply, *materials):
    """Each figure that is not confirmed, with its right value if it is wrong."""
    return {each.figure.text: each.right for each in entries(question, reply, *materials) if not each.verdict.confirmed}


def printed(text):
    return Material("the program's output", text, Verdict.COMPUTED)


def test_a_slip_among_unwritten_sums_is_named_with_its_working():
    net, vat, gross = entries(CHAIRS, "Net $1,198.50, VAT $293.70, Gross $1,438.20")

    assert (net.verdict, vat.verdict, gross.verdict) == (Verdict.COMPUTED, Verdict.WRONG, Verdict.COMPUTED)
    assert (vat.right, vat.evidence) == ("$239.70", "20% of $1,198.50 is $239.70")


def test_a_written_sum_keeps_its_operands():
    *_, total = entries(SEATS, "14 × $45 × 12 = $7,560")

    assert total.verdict is Verdict.COMPUTED
    assert total.stated
    assert [each.verdict for each in total.operands] == [Verdict.GIVEN] * 3


def test_a_sum_is_checked_though_a_figure_leads_up_to_it():
    question = "What do 7 desks at $148 cost for 2 offices?"

    assert doubts(question, "The 7 desks cost 7 × $148 = $936.") == {"$936": "$1,036"}
    assert doubts(question, "That is 2 offices at 7 × $148 = $2,072.") == {}


@pytest.mark.parametrize(
    ("question", "reply", "wrong", "right"),
    [
        ("A wall is 342.7 m². Add 6% for waste.", "342.7 m² × 1.06 = 363.362 m²", "363.362 m²", "363.262 m²"),
        (
            "A circle is 24.5 cm across. Its radius squared?",
            "The radius is 12.25, and 12.25 × 12.25 = 150.0025",
            "150.0025",
            "150.0625",
        ),
    ],
)
def test_another_form_of_a_given_is_exact_and_excuses_no_slip(question, reply, wrong, right):
    assert doubts(question, reply) == {wrong: right}


def test_a_slip_in_an_email_is_wrong():
    assert doubts(SEATS, "Hi Dana,\n\n14 seats at $45 a month for 12 months come to $7,650 in total.") == {
        "$7,650": "$7,560"
    }


def test_a_remembered_rate_is_not_confirmed_by_the_sum_that_uses_it():
    found = doubts("What is 850 euros plus Estonian VAT?", "VAT there is 20%, so €850 × 1.2 = €1,020.", printed("1020"))

    assert found["20%"] is None


def test_a_program_confirms_what_it_prints():
    assert doubts("How many primes are below 1000?", "There are 168.", printed("count: 168")) == {}


def test_a_page_gives_its_figures_their_scale():
    page = Material("10-K", "(Millions)\nPurchases of property, plant and equipment (1,577) (1,373)", Verdict.GIVEN, 60)
    (entry,) = entries("What was capex?", "Purchases of property were $1.58 billion.", page)

    assert (entry.verdict, entry.material) == (Verdict.GIVEN, page)
    assert "page 60" in entry.evidence


@pytest.mark.parametrize(("value", "fixed"), [(60, True), (2.54, True), (1.609, True), (0.2, False), (8, False)])
def test_definitions_are_told_from_assumptions(value, fixed):
    assert is_definition(value) is fixed


def test_a_miscopied_operand_is_blamed_and_its_result_is_not():
    assert doubts("3 laptops at $6,499?", "3 × $6,299 = $19,497") == {"$6,299": "$6,499"}


def test_what_follows_from_a_wrong_figure_is_wrong_too():
    found = doubts(CHAIRS, "3 × $399.50 = $1,189.50, and $1,189.50 × 1.2 = $1,427.40. So you pay $1,427.40.")

    assert found == {"$1,189.50": "$1,198.50", "$1,427.40": "$1,438.20"}


def test_a_total_that_leaves_out_a_row_is_wrong():
    table = (
        "| Item | Cost |\n|---|---|\n| Taxi | $38.75 |\n| Flight | $412.30 |\n| Meals | $96.20 |\n| Total | $508.50 |"
    )

    assert doubts("Taxi $38.75, flight $412.30, meals $96.20.", table) == {"$508.50": "$547.25"}


def test_the_wrong_unit_is_caught():
    found = doubts("A 270 km drive at 180 km/h takes how many minutes?", "270 km / 180 km/h = 90 hours", printed("90"))

    assert found == {"90 hours": "1.5 hours"}


def test_a_monthly_cost_does_not_pass_for_the_total():
    assert doubts(SEATS, "The total is $630.") == {"$630": None}


def test_a_count_that_was_not_given_is_no_definition():
    assert "2" in doubts("The hotel is $149 a night, for 3 nights.", "2 × $149 = $298")


@pytest.mark.parametrize(
    ("words", "doubted"),
    [
        ("There are 4 values, so add the middle two and divide by 2.", []),
        ("一共有 4 个数，把中间两个相加再除以 2。", []),
        ("There are 5 values.", ["5"]),
        ("Add 2 servers.", ["2"]),
        ("Subtract 1 from it.", ["1"]),
    ],
)
def test_words_may_tell_of_the_working_that_follows(words, doubted):
    question = "What is the median of 310, 470, 520 and 880?"
    assert list(doubts(question, f"{words}\n\n(470 + 520) / 2 = 495")) == doubted


def test_a_weekday_is_checked_against_its_date():
    assert doubts("We meet on 1 May 2027.", "See you on Friday, 1 May 2027.") == {"Friday": "Saturday"}


def test_a_number_in_another_row_does_not_confirm_a_slip():
    text = "(In millions)\nDepreciation and amortization\n636\n604\nCash at end of period\n136\n576\n"
    page = Material("10-K", text, Verdict.GIVEN, 87)

    assert doubts("", "Depreciation and amortization in the cash flow was $636 million.", page) == {}
    assert doubts("", "Depreciation and amortization in the cash flow was $136 million.", page) == {
        "$136 million": None
    }


def test_evidence_comes_in_chinese():
    *_, total = entries("6,499元的13%是多少？", "6,499元的13%是848.87元", language="zh")

    assert total.evidence == "6,499元 的 13% 是 844.87元"


@pytest.mark.parametrize(
    "reply",
    [
        "8 h 45 min, less 45 min = 8 hours. Start with $500, then add 3 × $20 = $560. Two boxes at 3 × $4 = $24.",
        "Half of 10 + 6 is 11. The score was 3-1. 2024 - 2025 = 2个年度。",
        "1 USD = 7.2 CNY. 1 day = 8 hours. 1 month = 30 days. 1 GB = 1024 MB. 10°C = 18°F of difference.",
        "$100 + $50 = $180 including VAT. 20 × $45 = $10,800 a year. 5% + 3% = 8.15% compounded.",
        "100 / 3 = 33 remainder 1. 5 + 3 = 8 × 2 = 16 - 1 = 15. 1 + 2 + ... + 100 = 5050. -3^2 = -9.",
        "You wrote 12 × 12 = 124, which is wrong.",
        "120 / 100 = 20% up. 30 / 120 = 25. 1920 × 1080 = 2 MP. 1920 x 1080 is 16:9. 2 quarters + 3 dimes = 80 cents.",
        "| Service | Unique users |\n|---|---|\n| API | 4,000 |\n| Web | 3,000 |\n| Total | 6,200 |",
        "| Item | Amount |\n|---|---|\n| Revenue | $1,000 |\n| Costs | $100 |\n| Total | $900 |",
        "| Item | Qty | Price | Total |\n|-|-|-|-|\n| A | 2 | $10 | $20 |\n| B (10% off) | 10 | $5 | $45 |",
    ],
)
def test_loose_but_sound_arithmetic_is_never_called_wrong(reply):
    assert [(each.figure.text, each.evidence) for each in entries("", reply) if each.verdict is Verdict.WRONG] == []
