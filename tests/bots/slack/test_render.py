import re
from dataclasses import replace

import pytest
from hypothesis import given

from agent.text.escaping import fenced, literal
from bots.core.delivery.markup.parse import parse
from bots.core.delivery.markup.spans import is_blank, sendable, text_of
from bots.core.delivery.reply import Reply
from bots.slack.render import fits_modal, render, trace_modal
from tests.fakes.judges import check_slack_blocks, slack_text
from tests.fakes.texts import TRACE_BUTTON, anything, markdown, replies, trace_of, traces, visible, words


def nodes(tree):
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for branch in tree:
            yield from nodes(branch)


def of_type(blocks, kind):
    return [node for node in nodes(blocks) if node.get("type") == kind]


def assert_sound(page):
    """Slack would take every form of the page, and none of them pings."""
    check_slack_blocks(page.blocks)
    check_slack_blocks(page.fallback_blocks)
    assert page.fallback_blocks == [block for block in page.blocks if block["type"] != "container"]
    for text in (page.text, page.plain):
        assert visible(text)
        assert len(text.encode()) <= 4000
        assert not re.search(r"[<>]|(?<!\w)@(here|channel|everyone)", text)
    assert not any(of_type(page.blocks, kind) for kind in ("markdown", "broadcast", "user", "usergroup"))
    for mrkdwn in of_type(page.blocks, "mrkdwn"):
        assert mrkdwn["verbatim"]
        assert not re.search(r"<(?!https?://)", mrkdwn["text"])


@given(replies)
def test_any_reply_is_accepted_whole_and_pings_nobody(reply):
    pages = render(reply)
    for page in pages:
        assert_sound(page)
    everything = "".join(slack_text(page.blocks) for page in pages)
    assert visible(everything).startswith(visible(text_of(parse(reply.text)) + sendable(reply.status)))
    assert words("".join(page.plain for page in pages)) >= words(reply.text)
    assert [len(of_type(page.blocks, "button")) for page in pages] == [0] * (len(pages) - 1) + [1]


@given(traces)
def test_any_trace_makes_a_modal_that_is_whole_when_it_says_so(trace):
    view = trace_modal(trace)
    check_slack_blocks(view["blocks"], modal=True)
    assert 0 < len(view["title"]["text"]) <= 24
    if fits_modal(trace):
        shown = visible(slack_text(view["blocks"]))
        assert all(visible(text_of(parse(step.text))) in shown for step in trace.steps)


@given(anything | markdown())
def test_literal_and_fenced_text_arrive_as_they_are(text):
    if not is_blank(sendable(text)):
        for source in (literal(text), fenced(text)):
            shown = "".join(slack_text(page.blocks) for page in render(Reply(source)))
            assert visible(shown) == visible(sendable(text))


def test_markup_cases():
    [page] = render(
        Reply(
            "Set max_len when a<b & 2*3\n\\(\\frac{3}{8}\\times 16\\) costs $5 or $7\n**结论：**可以\n"
            "```python\ny = a**2 + b**2\n```"
        )
    )
    assert slack_text(page.blocks) == "Set max_len when a<b & 2*3\n3/8 × 16 costs $5 or $7\n结论：可以\ny = a**2 + b**2"
    assert {"type": "text", "text": "结论：", "style": {"bold": True}} in of_type(page.blocks, "text")
    assert slack_text(of_type(page.blocks, "rich_text_preformatted")) == "y = a**2 + b**2"
    assert page.plain.startswith("Set max_len when a&lt;b &amp; 2*3")


@pytest.mark.parametrize("sentence", ["Some words. ", "这是一句用来凑长度的话。"])
def test_a_long_answer_arrives_in_order_in_whole_paragraphs(sentence):
    paragraphs = [f"Part {number}: {sentence * 24}End." for number in range(30)]
    pages = render(Reply("\n\n".join(paragraphs)))
    assert len(pages) > 1
    assert [part for page in pages for part in slack_text(page.blocks).split("\n\n")] == paragraphs
    assert [part for page in pages for part in page.plain.split("\n\n")] == paragraphs


def test_the_answer_then_the_status_the_trace_and_the_buttons():
    [page] = render(Reply("42", "Checked by code", trace_of("so **42**", fenced("print(6*7)")), (TRACE_BUTTON,)))
    _, _, container, actions = page.blocks
    assert slack_text(page.blocks) == (
        "42\nChecked by code\nHow I got there\n1. Step\nso 42\n2. Step\nprint(6*7)\n3 s · 120 tokens\nFull trace"
    )
    assert container["is_collapsible"]
    assert container["default_collapsed"]
    assert [block["type"] for block in container["child_blocks"]] == ["section", "section", "context"]
    assert container["child_blocks"][0]["text"]["text"] == "*1. Step*\nso *42*"
    assert actions["elements"][0]["action_id"] == actions["elements"][0]["value"] == "trace:1"
    assert "print(6*7)" in page.plain


@pytest.mark.parametrize("text", ["a *b* _c_ ~d~ `e`", "10:30:45 and :smile:"])
def test_a_step_that_mrkdwn_would_misread_goes_as_plain_text(text):
    [page] = render(Reply("42", trace=trace_of(literal(text))))
    [section] = of_type(page.blocks, "section")
    assert section["text"] == {"type": "plain_text", "text": f"1. Step\n{text}", "emoji": False}


@pytest.mark.parametrize(
    ("text", "sent"),
    [("From q3_budget.xlsx", "From q3_budget.xlsx"), ("*in a_b* too", "in a_b too"), ("**$5**, given", "*$5*, given")],
)
def test_a_files_name_or_a_comma_costs_a_step_no_bold(text, sent):
    [page] = render(Reply("42", trace=trace_of(text)))
    assert [each["text"] for each in of_type(page.blocks, "mrkdwn")] == [f"*1. Step*\n{sent}"]


def test_the_account_stays_whole_and_styled_before_any_amount_of_work():
    account = ["solved", "clue " * 150 + "end", "no doubt"]
    [page] = render(Reply("42", trace=replace(trace_of(*account, *["2 * 3 " * 300] * 20), head=3)))
    assert_sound(page)
    sections = [each["text"]["text"] for each in of_type(page.blocks, "section")]
    assert sections[:3] == [f"*{number}. Step*\n{text}" for number, text in enumerate(account, 1)]


@pytest.mark.parametrize("text", ["<!channel>", "<@U123>", "@here", "`<!here>`", "[<!channel>](https://a.example)"])
def test_mentions_are_inert_in_every_part(text):
    [page] = render(Reply(text, text, trace_of(text)))
    assert_sound(page)


@pytest.mark.parametrize("text", ["", " \n\t", "\u200b", "&#32;", "\0", "\ud800", "```\n```", ">"])
def test_no_message_is_empty(text):
    [page] = render(Reply(text))
    assert_sound(page)
    assert visible(slack_text(page.blocks))


def test_a_long_trace_beside_a_long_answer_keeps_every_title():
    [page] = render(Reply("word " * 780, "Checked", trace_of(*["a<b " * 500] * 30), (TRACE_BUTTON,)))
    assert_sound(page)
    assert slack_text(page.blocks).count(". Step\na<b") == 30
    assert "“Full trace” has all of it" in slack_text(page.blocks)


@pytest.mark.parametrize(
    ("steps", "whole"), [(["word " * 900] * 20, True), (["x"] * 300, True), (["字" * 9000] * 9, False)]
)
def test_a_modal_holds_what_it_can(steps, whole):
    trace = trace_of(*steps)
    blocks = trace_modal(trace)["blocks"]
    check_slack_blocks(blocks, modal=True)
    assert fits_modal(trace) == whole
    assert slack_text(blocks).count(". Step") == len(steps)
    assert ("Shortened" not in slack_text(blocks)) == whole
