from dataclasses import replace

import pytest
from hypothesis import given

from agent.text.escaping import fenced, literal
from bots.core.delivery.markup.parse import parse
from bots.core.delivery.markup.spans import is_blank, sendable, text_of
from bots.core.delivery.reply import Reply
from bots.telegram.render import render
from tests.fakes.judges import check_telegram_text, found_by_telegram, parse_telegram_html
from tests.fakes.texts import TRACE_BUTTON, anything, markdown, replies, trace_of, visible, words


def shown(reply):
    return [parse_telegram_html(page.html)[0] for page in render(reply)]


def covered(page, *kinds):
    text, entities = parse_telegram_html(page.html)
    units = text.encode("utf-16-le")
    return [
        units[2 * entity["offset"] : 2 * (entity["offset"] + entity["length"])].decode("utf-16-le")
        for entity in entities
        if entity["type"]["@type"].removeprefix("textEntityType") in kinds
    ]


def mentions(text):
    return [entity for entity in found_by_telegram(text) if entity["type"]["@type"] == "textEntityTypeMention"]


def assert_pings_nobody(page):
    text, entities = parse_telegram_html(page.html)
    code = [entity for entity in entities if entity["type"]["@type"].endswith(("Code", "Pre"))]
    for mention in mentions(text):
        assert any(0 <= mention["offset"] - entity["offset"] < entity["length"] for entity in code)
    for entity in entities:
        assert "Mention" not in entity["type"]["@type"]
        assert entity["type"].get("url", "http").startswith("http")
    assert not mentions(page.plain)
    assert "tg://" not in page.plain


@given(replies)
def test_any_reply_is_accepted_whole_and_pings_nobody(reply):
    pages = render(reply)
    for page in pages:
        check_telegram_text(page.plain)
        assert_pings_nobody(page)
    everything = "".join(parse_telegram_html(page.html)[0] for page in pages)
    parts = (text_of(parse(reply.text)), sendable(reply.status))
    assert visible(everything).startswith(visible("".join(parts)))
    assert words("".join(page.plain for page in pages)) >= words(reply.text)
    assert [page.buttons for page in pages] == [()] * (len(pages) - 1) + [reply.buttons]


@given(anything | markdown())
def test_literal_and_fenced_text_arrive_as_they_are(text):
    if not is_blank(sendable(text)):
        for source in (literal(text), fenced(text)):
            assert visible("".join(shown(Reply(source)))) == visible(sendable(text))


def test_markup_cases():
    [page] = render(
        Reply(
            "Set max_len when a<b & 2*3\n\\(\\frac{3}{8}\\times 16\\) costs $5 or $7\n**结论：**可以\n"
            "```python\ny = a**2 + b**2\n```"
        )
    )
    expected = "Set max_len when a<b & 2*3\n3/8 × 16 costs $5 or $7\n结论：可以\ny = a**2 + b**2"
    assert parse_telegram_html(page.html)[0] == page.plain == expected
    assert covered(page, "Bold") == ["结论："]
    assert covered(page, "PreCode") == ["y = a**2 + b**2"]


def test_a_long_answer_arrives_in_order_in_whole_paragraphs():
    paragraphs = [f"Paragraph {number}. " + "Some words. " * 24 + "End." for number in range(30)]
    pages = shown(Reply("\n\n".join(paragraphs), "Checked"))
    assert len(pages) == 3
    assert [part for page in pages for part in page.split("\n\n")] == [*paragraphs, "Checked"]


def test_a_heading_stays_with_its_text():
    first, second = shown(Reply("word " * 790 + "\n\n## Next\n\n" + "more " * 100))
    assert second.startswith("Next\n\nmore")
    assert first.endswith("word")


def test_a_code_block_moves_whole_to_the_next_message():
    code = "\n\n".join(["x = 1"] * 500)
    pages = render(Reply("word " * 200 + "\n" + fenced(code)))
    assert [covered(page, "Pre") for page in pages] == [[], [code]]


def test_a_code_block_too_long_for_one_message_goes_on_as_code():
    code = "\n".join(f"    line({number})" for number in range(600))
    pages = render(Reply(f"```py\n{code}\n```"))
    assert len(pages) == 3
    assert "\n".join(part for page in pages for part in covered(page, "PreCode")) == code


@pytest.mark.parametrize("unit", ["😀", "👩‍👩‍👧", "&", "e\u0301"])
def test_unbroken_text_is_cut_between_whole_characters(unit):
    pages = shown(Reply(unit * 5000))
    assert "".join(pages) == unit * 5000
    assert all(page.replace(unit, "") == "" for page in pages)


def test_no_style_is_lost_to_the_limit_on_entities():
    assert sum(len(covered(page, "Bold")) for page in render(Reply("**a** b " * 250))) == 250


@pytest.mark.parametrize("text", ["@someone", "@**someone**", "你好@someone", "&#64;someone", "[a](tg://user?id=1)"])
def test_mentions_are_inert_in_every_part(text):
    [page] = render(Reply(text, text, trace_of(text)))
    assert_pings_nobody(page)


def test_code_and_addresses_stay_exact():
    assert shown(Reply("`@property` me@example.com")) == ["@property me@example.com"]


@pytest.mark.parametrize("text", ["", " \n\t", "\u200b", "&#32;", "\0", "\ud800", "```\n```", ">"])
def test_no_message_is_empty(text):
    [page] = render(Reply(text))
    assert visible(parse_telegram_html(page.html)[0])


def test_the_answer_then_the_status_then_the_trace():
    [page] = render(Reply("42", "Checked by code", trace_of("> quoted", fenced("print(42)")), (TRACE_BUTTON,)))
    trace = "How I got there\n\n1. Step\nquoted\n\n2. Step\nprint(42)\n\n3 s · 120 tokens"
    assert parse_telegram_html(page.html)[0] == f"42\n\nChecked by code\n{trace}"
    assert covered(page, "ExpandableBlockQuote") == [trace]
    assert (covered(page, "Code"), covered(page, "Pre", "PreCode")) == (["print(42)"], [])


def test_a_long_trace_is_shortened_fairly():
    [text] = shown(Reply("42", trace=trace_of("aa " * 5000 + "so 42", "brief", "zz " * 2000)))
    assert len(text) > 4000
    assert abs(text.count("aa") - text.count("zz")) < 5
    for kept in ("1. Step", "so 42", "2. Step\nbrief", "3. Step", "“Full trace” has all of it", "120 tokens"):
        assert kept in text


@pytest.mark.parametrize(("clues", "steps", "is_whole"), [(300, 12, True), (300, 1000, True), (900, 12, False)])
def test_the_head_of_a_trace_is_the_last_to_be_shortened(clues, steps, is_whole):
    [text] = shown(Reply("42", trace=replace(trace_of("clue " * clues, *["work " * 100] * steps), head=1)))
    assert (text.count("clue") == clues) == is_whole
    assert "clue" in text and f"{steps + 1}. Step" in text


def test_a_trace_loses_its_styles_before_its_titles():
    [text] = shown(Reply("42", trace=trace_of(*["**x**"] * 150)))
    assert text.count("Step\nx") == 150


def test_a_trace_with_too_many_titles_keeps_both_ends():
    [text] = shown(Reply("42", trace=trace_of(*["x"] * 1000)))
    assert "\n1. Step" in text
    assert "1000. Step" in text
    assert f"… {1000 - text.count('. Step')} more …" in text


@pytest.mark.parametrize("length", range(808, 819, 3))
def test_the_trace_and_status_follow_an_answer_that_fills_its_message(length):
    first, second = shown(Reply("**So** " + "word " * length + "end", "Checked", trace_of("why")))
    assert first == "So " + "word " * length + "end"
    assert second.startswith("Checked\nHow I got there\n\n1. Step\nwhy")
