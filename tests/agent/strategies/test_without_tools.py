"""A model that takes no tools computes first too. A small one gets settings, and goes through the same check."""

import json

import pytest

from agent.prompts import texts
from agent.steps import StepKind
from agent.types import Question, Status
from tests.fakes.readings import agreeing, claim, reads

SALES = "region,amount\n" + "".join(f"{'North' if row % 3 else 'South'},{row % 10}\n" for row in range(3000))
TOTALS = "North sold 9,000 and South 4,500."
GROUPED = "for region, total in df.groupby('region')['amount'].sum().items():\n    print(f'{region}: {total}')"
SUM = "What is 6 times 7?"


def prints(expression):
    return f"print('product:', {expression})"


def says(answer):
    return f"It is {answer}.\nThe final answer is {answer}"


async def test_a_server_that_refuses_tools_is_asked_for_a_fenced_program(desk):
    desk.model.rules = type(desk.model.rules)(tools=False)
    desk.script(program=f"```python\n{prints('6 * 7')}\n```", first=says(42), reader=agreeing)
    assert (await desk.ask(SUM)).status is Status.CODE
    assert "product: 42" in desk.prompts("first")[0]
    assert "response_format" not in desk.requests("reader")[0]


async def test_small_talk_gets_no_program_and_no_status(desk):
    desk.use_a_small_model()
    desk.script(program=texts.NO_PROGRAM, first="Hello!")
    assert ((await desk.ask("Hi")).text, desk.line) == ("Hello!", "")


async def test_a_table_is_loaded_for_it_and_its_chart_comes_back(desk):
    desk.use_a_small_model()
    chart = f"{GROUPED}\nimport matplotlib.pyplot as plt\nplt.bar(['a'], [1])\nplt.savefig('chart.png')"
    desk.script(program=chart, first=TOTALS, reader=agreeing)
    answer = await desk.ask(Question("Total by region", attachments=await desk.attach("sales.csv", SALES)))
    assert (answer.status, [file.name for file in answer.files]) == (Status.CODE, ["chart.png"])
    assert desk.requests("reader")[0]["response_format"]["type"] == "json_schema"


async def test_the_reading_is_spared_the_rows_that_only_programs_saw(desk):
    desk.use_a_small_model()
    rows = "".join(f"order {row},{row}\n" for row in range(1500))
    desk.script(program="print('total:', df['amount'].sum())", first=says("1,124,250"), reader=agreeing)
    answer = await desk.ask(Question("The total?", attachments=await desk.attach("a.csv", f"name,amount\n{rows}")))
    [reading] = desk.prompts("reader")
    assert answer.status is Status.CODE and "1,500 rows" in reading and "order 700" not in reading


@pytest.mark.parametrize(("second", "status"), [("R2", Status.CODE), ("R1", Status.UNCHECKED)])
async def test_it_must_cite_each_figure_of_a_sentence(desk, second, status):
    desk.use_a_small_model()
    reading = {"claims": [{"s": 1, "by": {"42": "R1", "13": second}, "is": "ok"}]}
    desk.script(program=f"{prints('6 * 7')}\nprint('sum:', 6 + 7)", first="42 and 13.", reader=json.dumps(reading))
    assert (await desk.ask("The product and the sum of 6 and 7?")).status is status

    schema = desk.requests("reader")[0]["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["claims"]["prefixItems"][0]["properties"]["by"]["required"] == ["42", "13"]


async def test_a_program_that_fails_is_written_once_more_and_then_owned_up_to(desk):
    desk.use_a_small_model()
    desk.script(program="print(df['nothing'])", first="My program failed.", reader=reads())
    await desk.ask(Question("Total by region", attachments=await desk.attach("sales.csv", SALES)))
    assert texts.NOT_ANALYSED in desk.prompts("first")[0]
    assert any("KeyError" in prompt for prompt in desk.prompts("program"))


async def test_a_miscopied_result_is_written_afresh_from_the_program(desk):
    desk.use_a_small_model()
    desk.script(program=prints("6 * 7"), first=[says(24), says(42)], reader=agreeing)
    answer = await desk.ask(SUM)
    assert (answer.short, answer.status) == ("42", Status.CODE)
    assert "is 24" not in desk.prompts("first")[1]


@pytest.mark.parametrize(
    ("witness", "short", "status"),
    [("6 * 7", "42", Status.AGREED), ("6 + 7", "13", Status.UNCHECKED), ("6 - 7", "13", Status.DISPUTED)],
)
async def test_where_two_programs_differ_a_third_takes_a_side(desk, witness, short, status):
    desk.use_a_small_model()
    others = [prints("6 * 7"), prints(witness), prints("6 / 7"), prints("6 ** 7")]

    def program(_):
        return others.pop(0) if desk.model.requests[-1]["temperature"] else prints("6 + 7")

    desk.script(program=program, first=[says(13), says(42)], reader=agreeing)
    answer = await desk.ask(SUM)
    assert (answer.short, answer.status) == (short, status)
    assert answer.agreement == ((2, 3) if status is Status.AGREED else None)
    assert "settler" not in desk.tasks
    assert "left none" not in desk.steps(StepKind.IN_DOUBT)[0]


@pytest.mark.parametrize(
    ("printed", "stated", "is_right"),
    [
        ("Ann walked {} km farther", "42", True),
        ("Ann walked {} km farther", "42 km", True),
        ("小安多走了 {} 公里", "42 公里", True),
        ("Ann walked {} km farther", "24", False),
        ("Ann walked {} km farther", "-42", False),
        ("Ann walked {} km farther", "42 miles", False),
        ("Ann walked {} km farther", "Bo, by 42 km", False),
        ("Ann walked {} km in 6 days", "6", False),
    ],
)
async def test_a_printed_sentence_bears_out_its_one_figure(desk, printed, stated, is_right):
    desk.use_a_small_model()
    desk.script(program=f"print({printed!r}.format(6 * 7))", first=says(stated), reader=agreeing)
    answer = await desk.ask(SUM)
    assert (answer.short == stated and answer.status is Status.CODE) is is_right


async def test_a_reply_that_follows_its_own_program_is_not_taken_for_miscopied(desk):
    desk.use_a_small_model()
    others = [prints("235 - 240"), prints("240 - 235")]

    def program(_):
        return others.pop(0) if desk.model.requests[-1]["temperature"] else "print('Jo leads by', 240 - 235, 'points')"

    desk.script(program=program, first=[says(5), says(-5)], reader=agreeing)
    assert (await desk.ask("Jo has 240 points and Al 235. By how many does Jo lead?")).short == "5"


@pytest.mark.parametrize(
    ("third", "status"), [(prints("7 * 6"), Status.CODE), (prints("6 + 7"), Status.AGREED), ("1 / 0", Status.CODE)]
)
async def test_the_tick_must_outlast_one_more_program(desk, third, status):
    desk.use_a_small_model()
    desk.script(program=[prints("6 * 7"), prints("6 * 7"), third], first=says(42), reader=agreeing)
    answer = await desk.ask(SUM)
    assert (answer.short, answer.status) == ("42", status)
    assert ("left none" in desk.steps(StepKind.IN_DOUBT)[0]) is (status is Status.CODE)


async def test_two_programs_that_overrule_mere_prose_earn_the_tick(desk):
    desk.use_a_small_model()

    def program(_):
        return prints("6 * 7") if desk.model.requests[-1]["temperature"] else texts.NO_PROGRAM

    desk.script(program=program, first=[says(13), says(42)], reader=agreeing)
    answer = await desk.ask(SUM)
    assert (answer.short, answer.status) == ("42", Status.CODE)


async def test_its_word_alone_makes_nothing_wrong(desk):
    desk.use_a_small_model()
    desk.script(program=prints("6 * 7"), first=says(42), reader=reads(claim("It is", "wrong", "R1")))
    assert (await desk.ask(SUM)).status is Status.AGREED


async def test_nor_does_it_doubt_an_answer_that_code_has_compared(desk):
    desk.use_a_small_model()
    reader = reads(claim("It is", by="R1"), claim("final answer", "absent"))
    desk.script(program=prints("6 * 7"), first=says(42), reader=reader)
    assert (await desk.ask(SUM)).status is Status.CODE


@pytest.mark.parametrize("first", [["It is 42."], [says(24), "It is 42."]])
async def test_a_reply_that_leaves_out_the_closing_line_still_gives_a_grader_one_answer(desk, first):
    desk.use_a_small_model()
    desk.script(program=prints("6 * 7"), first=first, reader=agreeing)
    answer = await desk.ask(Question(SUM, graded=True))
    assert (answer.text, answer.short) == ("It is 42.\n\nThe final answer is 42", "42")


@pytest.mark.parametrize(
    ("stated", "is_right"),
    [("low[2] high[9.5]", True), ("high[9.5], low[2]", True), ("low[3] high[9.5]", False), ("low[9.5] high[2]", False)],
)
async def test_values_in_brackets_are_compared_like_any_others(desk, stated, is_right):
    desk.use_a_small_model()
    desk.script(program="print(f'low[{1 + 1}], high[{19 / 2}]')", first=says(stated), reader=agreeing)
    await desk.ask("The lowest and the highest of 2, 5 and 9.5?")
    first = next(step.kind for step in desk.solution.steps if step.kind in (StepKind.CONFIRMED, StepKind.DIFFERS))
    assert (first is StepKind.CONFIRMED) is is_right
