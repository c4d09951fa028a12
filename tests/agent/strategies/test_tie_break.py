"""Who settles it when the attempt and the first program differ."""

import pytest

from agent.steps import StepKind
from agent.strategies.checks.slips import equations_in
from agent.types import Status

QUESTION = "Bo has 24 jars, is given twice as many, and buys 15. How many has he now?"
FORGETS_THE_FIRST = "print(2 * 24 + 15)"
COUNTS_THEM_ALL = "print(24 + 2 * 24 + 15)"


def worked(sum_, answer):
    return f"He has {sum_} = {answer} jars.\nThe final answer is {answer}"


RIGHT, WRONG = worked("24 + 48 + 15", 87), worked("48 + 15", 63)


async def test_a_program_that_misreads_does_not_overrule_sound_working(desk):
    desk.script(first=f"Kind: math\n{RIGHT}", attempt=RIGHT, program=FORGETS_THE_FIRST)
    answer = await desk.ask(QUESTION)
    assert (answer.text, answer.status, answer.agreement) == (RIGHT, Status.AGREED, (3, 4))
    assert not desk.steps(StepKind.CORRECTED)


async def test_a_misread_attempt_gives_way_to_one_that_the_program_bears_out(desk):
    desk.script(first=f"Kind: math\n{WRONG}", attempt=RIGHT, program=COUNTS_THEM_ALL)
    answer = await desk.ask(QUESTION)
    assert (answer.text, answer.status, answer.agreement) == (RIGHT, Status.AGREED, (3, 4))
    assert sorted(desk.tasks) == ["attempt", "attempt", "first", "program"]
    assert desk.steps(StepKind.CORRECTED) == ["The first attempt said 63, but the programs computed 87."]


async def test_code_is_not_credited_with_an_answer_that_only_prose_reached(desk):
    desk.script(first=f"Kind: math\n{WRONG}", attempt=RIGHT, program="print(24 + 15)")
    answer = await desk.ask(QUESTION)
    assert (answer.text, answer.status, answer.agreement) == (RIGHT, Status.AGREED, (3, 5))
    assert not desk.steps(StepKind.CORRECTED)


async def test_a_checker_of_its_own_settles_even_a_misreading(desk):
    desk.script(first=f"Kind: math\n{WRONG}", program=COUNTS_THEM_ALL, explain=RIGHT)
    assert (await desk.ask(QUESTION, checker="careful")).short == "87"
    assert "attempt" not in desk.tasks


@pytest.mark.parametrize(
    ("working", "code"),
    [
        (worked("24 + 48 + 15", 77), COUNTS_THEM_ALL),
        ("First, 2 * 24 = 48. Total = 77\nThe final answer is 77", COUNTS_THEM_ALL),
        (WRONG, "jars = 24\nfor more in (48, 15):\n    jars += more\nprint(jars)"),
        (WRONG, "print(max(87, 63))"),
    ],
    ids=["a slip", "no sum for the answer", "a loop", "a comparison"],
)
async def test_programs_alone_settle_what_prose_cannot_do(desk, working, code):
    desk.script(first=f"Kind: math\n{working}", program=code, explain=RIGHT)
    answer = await desk.ask(QUESTION)
    assert (answer.short, answer.status) == ("87", Status.AGREED)
    assert "attempt" not in desk.tasks


async def test_an_answer_that_two_programs_reached_beats_an_attempt_that_none_did(desk):
    programs = [f"print({n} * 2)" for n in (1, 2, 1, 3, 2)]
    desk.script(first="Kind: math\nThe final answer is 90", program=programs, explain="The final answer is 2")
    answer = await desk.ask(QUESTION)
    assert (answer.short, answer.status, set(answer.rivals)) == ("2", Status.DISPUTED, {"90", "4", "6"})


@pytest.mark.parametrize(
    ("text", "equations"),
    [
        ("In all: $2 + $3 = $17. So it is.", [("2+3", "17")]),
        ("Total = 1,234 × 5,678 = 7,006,552", [("1234*5678", "7006552")]),
        ("that is $12 \\times (3 + 1) = 48$ jars", [("12*(3+1)", "48")]),
        ("一共有24+48=72个，所以 72÷2=36", [("24+48", "72"), ("72/2", "36")]),
        ("It costs 900. 18000 / 900 = 20", [("18000/900", "20")]),
        *(
            (working, [("48*37", "1786")])
            for working in (
                "So 48 × 37 = 1786",
                "- 48 × 37 = 1786 (cups)",
                "48 boxes × 37 cups per box = 1786 cups",
                "一共 48箱 × 37个 = 1786个",
                "Total = 48 × 37\n= 1786",
                "A total of 48x37 = 1786",
            )
        ),
        ("so 500000 * 4 = 2 million, or 5000 * 4 = 2万", []),
        ("at 2:30 + 45 = 3:15", []),
        ("x + 2 * 3 = 10", []),
        ("half of 8 + 2 = 6", []),
        ("120 jars + 40 pots (20 * 2) = 160", []),
        ("so 2 + 3 = 10 / 2", []),
        ("so 1 / 4 = 25%", []),
        ("so 7 / 2 = 3 remainder 1", []),
        ("so 7 / 2 = 3 1/2", []),
        ("so 2 * 3 = 2x", []),
    ],
)
def test_only_whole_equations_are_held_against_an_attempt(text, equations):
    assert [(sum_.replace(" ", ""), value) for sum_, value in equations_in(text)] == equations
