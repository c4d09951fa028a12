"""The solvers' tools, and code that a reply hands over."""

from dataclasses import dataclass

import pytest

from agent.models.protocol import ToolSpec
from agent.steps import StepKind
from agent.tools.protocol import ToolResult
from agent.types import Question, Status, Verdict
from tests.fakes.model import Call, Failure, offered, results_of
from tests.fakes.readings import agreeing, claim, reads

SALES = "region,amount\n" + "".join(f"{'North' if row % 3 else 'South'},{row % 10}\n" for row in range(3000))
TOTALS = "North sold 9,000 and South 4,500."
GROUPED = "import pandas as pd\ntotals = pd.read_csv('sales.csv').groupby('region')['amount'].sum()\n"
LEAP = "```python\ndef leap(year):\n    return {}\n```\n1900 is not a leap year, and 2000 is."
NAIVE, FULL = "year % 4 == 0", "year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)"


def python(code):
    return Call("python", {"code": code})


async def about_sales(desk):
    return await desk.ask(Question("Total by region", attachments=await desk.attach("sales.csv", SALES)))


async def test_the_checker_may_look_before_it_hands_back_and_only_the_authors_files_go_out(desk):
    saving = "totals.to_csv('{}.csv')\n"
    checker = [
        python("print(open('sales.csv').readline())"),
        python(GROUPED + saving.format("its") + "result('sold', totals)"),
    ]
    desk.script(
        first=[python(GROUPED + saving.format("mine") + "print(totals)"), TOTALS], checker=checker, reader=agreeing
    )
    answer = await about_sales(desk)
    assert (answer.text, answer.status, [file.name for file in answer.files]) == (TOTALS, Status.CODE, ["mine.csv"])
    assert (len(desk.steps(StepKind.PYTHON)), len(desk.steps(StepKind.PROGRAM))) == (1, 2)


async def test_the_authors_own_program_earns_no_status(desk):
    desk.script(
        first=[python(GROUPED + "print(totals)"), TOTALS],
        checker=Failure(500),
        reader=reads(claim("sold", by=["9000", "4500"])),
    )
    answer = await about_sales(desk)
    assert (answer.status, {check.verdict for check in answer.checks}) == (Status.UNCHECKED, {Verdict.COMPUTED})


async def test_printing_a_figure_does_not_make_it_computed(desk):
    desk.script(
        first=[python("print(4711)"), "North sold 4711."],
        checker=Failure(500),
        reader=reads(claim("sold", by="4711"), typed="E2"),
    )
    assert [check.verdict for check in (await about_sales(desk)).checks] == [Verdict.UNCONFIRMED]


@dataclass
class Outside:
    spec: ToolSpec
    changes: bool
    step = StepKind.TOOL

    async def __call__(self, arguments):
        return ToolResult("7 tickets")


async def test_an_outside_call_starts_the_checker_which_has_no_tool_that_changes_anything(desk):
    desk.offered = tuple(
        Outside(ToolSpec(name, "", {"type": "object", "properties": {}}), name == "close")
        for name in ("count", "close")
    )
    desk.script(first=[Call("count"), "There are some."], checker="I cannot tell.", reader=reads())
    await desk.ask("How many tickets are open?")
    assert offered(desk.requests("checker")[0]) == ["python", "count"]


@pytest.mark.parametrize("call", [Call("shell", {"command": "ls"}), Call("python", "{not json"), Call("python", "[1]")])
async def test_a_bad_call_is_answered_so_that_the_model_can_go_on(desk, call):
    desk.script(first=[call, "Done."])
    assert (await desk.ask("Tidy this up")).text == "Done."


async def test_a_call_that_only_repeats_itself_is_cut_short(desk):
    desk.script(
        first=lambda prompt: "Enough." if "Call no more" in prompt else python("print()"), checker="No.", reader=reads()
    )
    assert (await desk.ask("Tidy this up")).text == "Enough."
    assert len(desk.steps(StepKind.PYTHON)) == 2


async def test_part_of_the_budget_is_kept_back_for_the_reading(desk):
    def busy(prompt):
        return (
            "Enough." if "Call no more" in prompt else python(f"print({len(results_of(desk.requests('first')[-1]))})")
        )

    desk.script(first=busy, checker="No.", reader=reads())
    assert (await desk.ask("Tidy this up", calls=8)).text == "Enough."
    assert desk.tasks[-1] == "reader"


@pytest.mark.parametrize(
    ("first", "revised", "sent", "status"),
    [(FULL, FULL, FULL, Status.CODE), (NAIVE, NAIVE, NAIVE, Status.DISPUTED), (NAIVE, FULL, FULL, Status.UNCHECKED)],
)
async def test_delivered_code_is_run_against_tests_written_apart(desk, first, revised, sent, status):
    desk.script(first=LEAP.format(first), tests="assert not leap(1900)\nassert leap(2000)", revise=LEAP.format(revised))
    answer = await desk.ask("Write leap(year). Is 1900 a leap year, and 2000?")
    assert (answer.text, answer.status) == (LEAP.format(sent), status)
    assert "% 4" not in desk.prompts("tests")[0]
    assert set(desk.tasks) <= {"first", "tests", "revise"}


async def test_what_a_snippet_prints_is_what_python_prints(desk):
    snippet = "```python\ng = (n * n for n in [1, 2, 3])\nprint(sum(g) + sum(g))\n```"
    desk.script(first="It prints 14, since the generator is spent.")
    answer = await desk.ask(f"What does this print?\n{snippet}")
    assert (answer.text, answer.status) == ("It prints 14, since the generator is spent.", Status.CODE)
