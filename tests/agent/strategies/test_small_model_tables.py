"""A table, and a model that calls no tools and strays as a small one does."""

import pytest

from agent.language import language_of
from agent.prompts import texts
from agent.types import Question, Status

WEIGHTS = "site,kg\n" + "".join(f"{row},{row % 9 + 0.5}\n" for row in range(100, 2980)) + "3001,\n3002,70.5\n"
TOTAL = "12,960"
BY_PANDAS = 'print("total:", df["kg"].iloc[:2880].agg("sum"))'
BY_ROWS = 'total = 0\nfor row in rows[:2880]:\n    total += row["kg"]\nprint("total:", total)'


async def ask(desk, text="What do the first 2,880 weigh?"):
    desk.use_a_small_model()
    return await desk.ask(Question(text, language_of(text), attachments=await desk.attach("weights.csv", WEIGHTS)))


async def test_the_checker_is_begun_on_rows_so_that_it_goes_another_way(desk):
    desk.script(analyse=BY_PANDAS, first=f" {TOTAL} kg.", program=BY_ROWS)
    assert (await ask(desk)).status is Status.CODE
    assert desk.requests("program")[0]["messages"][-1]["content"].endswith(texts.ROW_BY_ROW)
    assert desk.requests("program")[0]["temperature"] == 0


async def test_a_checker_that_trips_on_a_blank_cell_disputes_nothing(desk):
    desk.script(
        analyse=BY_PANDAS, first=f" {TOTAL} kg.\nThe final answer is {TOTAL}", program=BY_ROWS.replace("[:2880]", "")
    )
    assert (await ask(desk)).status is Status.UNCHECKED


@pytest.mark.parametrize("closing", ["", "\nThe final answer is 3002"])
async def test_a_checker_that_labels_a_value_with_the_answer_disputes_nothing(desk, closing):
    desk.script(
        analyse='print("site:", df.loc[df["kg"].idxmax(), "site"])',
        first=f" that it is 3002.{closing}",
        program='top = max((row for row in rows if row["kg"] > 0), key=lambda row: row["kg"])\n'
        'print(top["site"], top["kg"], sep=": ")',
    )
    assert (await ask(desk, "Which site has the most?")).status is not Status.DISPUTED


@pytest.mark.parametrize("programs", [[f"{BY_PANDAS}\nThe final answer is 9"], ['df = df[["kg"]', BY_PANDAS]])
async def test_a_stray_closing_line_is_dropped_and_a_garbled_program_is_not_shown_again(desk, programs):
    desk.script(analyse=programs, first=f" {TOTAL} kg.", program=BY_ROWS)
    assert (await ask(desk)).status is Status.CODE
    assert [programs[0] in prompt for prompt in desk.prompts("analyse")] == [False] * len(programs)


async def test_the_checker_is_not_shown_its_garbled_program_either(desk):
    desk.script(analyse=BY_PANDAS, first=f" {TOTAL} kg.", program=["total = sum(rows[:2880", BY_ROWS])
    assert (await ask(desk)).status is Status.CODE
    assert "sum(rows[:2880" not in desk.prompts("program")[1]


@pytest.mark.parametrize(
    ("text", "rest", "reply"),
    [
        ("What is the mean weight?", " failed.", "I have the file, but the program that I wrote failed."),
        ("平均重量是多少？", "出错了。", "文件已收到，但我写的程序出错了。"),
    ],
)
async def test_a_model_whose_programs_fail_is_led_to_say_so_rather_than_blame_the_file(desk, text, rest, reply):
    desk.script(analyse='print(df["weight"].mean())', first=rest)
    assert (await ask(desk, text)).text == reply


async def test_a_dictated_format_is_repeated_after_the_results(desk):
    desk.script(analyse=BY_PANDAS, first="kg=12960", program=BY_ROWS)
    await ask(desk, "What do the first 2,880 weigh?\nUse the format kg=VALUE")
    assert desk.prompts("first")[0].endswith("Use the format kg=VALUE")
