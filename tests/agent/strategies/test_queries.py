"""Answers from an outside tool's rows."""

import json
import re
from contextlib import AsyncExitStack

import pytest

from agent.steps import StepKind
from agent.tools.outside import offer
from agent.types import Status
from tests.agent.tools.test_outside import opened, reading
from tests.fakes.mcp_server import hand_written
from tests.fakes.model import Call
from tests.fakes.readings import agreeing, rules

QUESTION = "What did we sell in March?"
RETURNED = {
    "sales": {"rows": [{"amount": str(number), "note": "an ordinary sale"} for number in range(1, 9001)]},
    "total": {"rows": [{"amount": "40504500"}]},
    "short": {"rows": [{"amount": "40000000"}]},
    "by_city": {"rows": [{"city": "Bonn", "amount": "1250.456"}, {"city": "Graz", "amount": "730"}]},
    "by_town": {"rows": [{"city": "Bonn", "amount": "1250.456"}, {"city": "Graz", "amount": "695"}]},
    "some": {"rows": [{"amount": "40504500"}], "truncated": True},
    "long": {"total": "40504500", "notes": "word " * 5000},
}
WHY = "One period ends a day early."


def query(name):
    return Call(f"db__{name}", {"sql": f'SELECT "amount"\nFROM {name}'})


def on_rows(code):
    """A program on the latest table."""
    return lambda prompt: Call("python", {"code": code.format(re.findall(r'tables\["\w+"\]', prompt)[-1])})


def says(amount):
    return f"We sold **{amount:,}**.\n\nThe final answer is {amount:,}"


ADDS_UP = on_rows("result('sales', {}['amount'].sum())")
TYPES = Call("python", {"code": "result('sales', 40504500)"})


@pytest.fixture(autouse=True)
async def database(desk):
    results = {name: {"content": [{"type": "text", "text": json.dumps(each)}]} for name, each in RETURNED.items()}
    results["broken"] = {"content": [{"type": "text", "text": "No such table."}], "isError": True}
    async with AsyncExitStack() as stack:
        url = await stack.enter_async_context(hand_written(list(map(reading, results)), results))
        outside = await stack.enter_async_context(opened(db={"url": url}))
        desk.offered, _ = await offer(outside.servers, desk.files)
        yield


async def test_all_the_rows_reach_a_program_and_the_trace_opens_with_both_queries(desk):
    first = [query("sales"), on_rows("print({}['amount'].sum())"), says(40504500)]
    desk.script(first=first, checker=[query("total"), ADDS_UP], reader=agreeing)
    assert (await desk.ask(QUESTION)).status is Status.CODE
    assert "40504500" in desk.steps(StepKind.PYTHON)[0] and len(desk.prompts("first")[-1]) < 5000
    assert '```\nSELECT "amount"\nFROM sales\n```' in desk.steps(StepKind.SOLVED)[0]
    assert '```\nSELECT "amount"\nFROM total\n```' in desk.steps(StepKind.CHECKED)[0]
    assert "ordinary sale" not in str(desk.prompts("checker"))


@pytest.mark.parametrize(
    ("checker", "is_ticked"),
    [
        ([query("total"), TYPES], True),
        ([query("total"), on_rows("result('sales', {}['amount'][0])")], True),
        ([query("short"), TYPES], False),
        ([query("total"), "The final answer is 40504500"], False),
        ([Call("python", {"code": "result('sales', 40504499 + 1)"})], False),
        ([query("broken"), Call("python", {"code": "result('sales', 40504499 + 1)"})], False),
        ([Call("python", {"code": "result('sales', [*tables.values()][0]['amount'].sum())"}), "I cannot."], False),
    ],
)
async def test_a_result_is_the_checkers_own_only_if_it_came_from_its_own_call(desk, checker, is_ticked):
    desk.script(first=[query("total"), says(40504500)], checker=checker, reader=agreeing)
    assert ((await desk.ask(QUESTION)).status is Status.CODE) == is_ticked


@pytest.mark.parametrize(("checkers", "status"), [("by_city", Status.CODE), ("by_town", Status.UNCHECKED)])
async def test_a_table_must_show_the_checkers_figures_whatever_the_reading_says(desk, checkers, status):
    checker = [query(checkers), on_rows("result('sales', {}.values.tolist())")]
    desk.script(first=[query("by_city"), "- Bonn: 1,250.46\n- Graz: 730"], checker=checker, reader=agreeing)
    assert (await desk.ask(QUESTION)).status is status
    assert ("such as 695" in desk.line) == (status is Status.UNCHECKED)


async def test_the_reply_says_when_there_was_no_second_query(desk):
    desk.script(first=[query("total"), says(40504500)], checker="I cannot.", reader=agreeing)
    await desk.ask(QUESTION)
    assert "No second query" in desk.line


@pytest.mark.parametrize("mistaken", ["reply", "checker", "question", "unsure"])
async def test_where_the_queries_differ_the_reply_says_why(desk, mistaken):
    desk.script(
        first=[query("short"), says(40000000)],
        checker=[query("total"), ADDS_UP],
        reader=agreeing,
        settler=rules(mistaken, why=WHY),
        revise=says(40504500) if mistaken == "reply" else f"It depends. {says(40000000)}",
    )
    answer = await desk.ask(QUESTION)
    assert all(f"FROM {name}" in desk.prompts("settler")[0] for name in ("short", "total"))
    assert desk.line.count(WHY) == 1 and (answer.status is Status.CODE) == (mistaken == "reply")
    assert "FROM total" in desk.steps(StepKind.CHECKED)[0]


async def test_a_checker_that_differs_in_words_is_heard_too(desk):
    checker = [query("total"), "The final answer is 40504500"]
    desk.script(first=[query("short"), says(40000000)], checker=checker, reader=agreeing, settler=rules("unsure"))
    assert (await desk.ask(QUESTION)).status is Status.DISPUTED


@pytest.mark.parametrize(("authors", "checkers"), [("some", "total"), ("total", "some"), ("long", "total")])
async def test_a_result_that_was_cut_says_so_and_bars_a_tick(desk, authors, checkers):
    desk.script(first=[query(authors), says(40504500)], checker=[query(checkers), ADDS_UP], reader=agreeing)
    assert (await desk.ask(QUESTION)).status is Status.UNCHECKED
    assert "cut short" in desk.line and "was cut short" in str(desk.model.requests)


@pytest.mark.parametrize("reads_them", [False, True])
async def test_rows_that_were_cut_count_only_if_they_were_used(desk, reads_them):
    first = [query("some"), *[on_rows("print({})")] * reads_them, query("total"), says(40504500)]
    desk.script(first=first, checker=[query("total"), ADDS_UP], reader=agreeing)
    assert ((await desk.ask(QUESTION)).status is Status.CODE) != reads_them
