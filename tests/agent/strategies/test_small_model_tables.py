"""A table, and a model that calls no tools and strays as a small one does."""

import pytest

from agent.language import language_of
from agent.prompts import texts
from agent.types import Question, Status, Verdict

WEIGHTS = "site,kg\n" + "".join(f"{row},{row % 9 + 0.5}\n" for row in range(100, 2980)) + "3001,\n3002,70.5\n"
TOTAL = "12,960"
MISCOPIED = "kg=12690\nThe final answer is 12690"
IN_A_FORMAT = "What do the first 2,880 weigh?\nUse the format kg=VALUE"
BY_PANDAS = 'print("total:", df["kg"].iloc[:2880].agg("sum"))'
BY_ROWS = 'total = 0\nfor row in rows[:2880]:\n    total += row["kg"]\nprint("total:", total)'


async def ask(desk, text="What do the first 2,880 weigh?", **traits):
    desk.use_a_small_model()
    table = await desk.attach("weights.csv", WEIGHTS)
    return await desk.ask(Question(text, language_of(text), attachments=table, **traits))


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
    await ask(desk, IN_A_FORMAT)
    assert desk.prompts("first")[0].endswith("Use the format kg=VALUE")


@pytest.mark.parametrize(
    ("program", "status"), [(BY_ROWS, Status.CODE), (BY_PANDAS, Status.UNCHECKED)], ids=["another way", "the same way"]
)
async def test_a_result_that_is_miscopied_is_put_right_though_its_author_would_not(desk, program, status):
    desk.script(analyse=BY_PANDAS, first=MISCOPIED, program=program, mend=MISCOPIED)
    answer = await ask(desk, IN_A_FORMAT, graded=True)
    assert (answer.text, answer.status) == (MISCOPIED.replace("12690", "12960"), status)


async def test_a_result_that_only_the_checker_got_does_not_replace_a_miscopied_one(desk):
    near_the_checkers = MISCOPIED.replace("12690", "12758.5")
    skips_a_row = BY_ROWS.replace("[:2880]", "[1:2880]")
    desk.script(analyse=BY_PANDAS, first=near_the_checkers, program=skips_a_row, mend=near_the_checkers)
    answer = await ask(desk, IN_A_FORMAT, graded=True)
    assert (answer.text, answer.status) == (near_the_checkers, Status.DISPUTED)


async def test_a_result_that_the_reply_has_put_in_another_unit_is_not_taken_for_a_miscopy(desk):
    in_tonnes = "12.96\nThe final answer is 12.96"
    desk.script(analyse=BY_PANDAS, first=in_tonnes, program=BY_ROWS, mend=in_tonnes)
    assert (await ask(desk, "What do the first 2,880 weigh, in thousands? Format: X", graded=True)).text == in_tonnes


async def test_results_added_below_an_invented_figure_earn_it_no_status(desk):
    desk.script(analyse=BY_PANDAS, first=" 8,417 kg.", program=BY_ROWS)
    answer = await ask(desk)
    assert (answer.text, answer.status) == ("The file shows 8,417 kg.\n\n- total: 12960.0", Status.UNCHECKED)


async def test_a_program_that_closes_with_a_remark_is_still_the_replys_route(desk):
    desk.script(analyse=f'{BY_PANDAS}\nprint("Chart saved as chart_1.png")', first=f" {TOTAL} kg.", program=BY_PANDAS)
    answer = await ask(desk)
    assert (answer.status, answer.checks[0].verdict) == (Status.UNCHECKED, Verdict.COMPUTED)


async def test_a_closing_remark_does_not_make_its_figure_computed(desk):
    desk.script(analyse=f'{BY_PANDAS}\nprint("It is 4711 kg")', first=" 4711 kg.")
    assert [check.verdict for check in (await ask(desk)).checks] == [Verdict.UNCONFIRMED]


async def test_a_program_that_bears_the_reply_out_is_no_witness_against_it(desk):
    mean = 'print("mean:", round(df["kg"].agg("mean"), 2))'
    rough = 'kgs = [row["kg"] for row in rows if row["kg"] > 0]\nprint("mean:", round(sum(kgs) / len(kgs), 1))'
    desk.script(analyse=mean, first=" 4.52 kg.", program=[rough, mean], mend="The file shows 4.50 kg.")
    assert (await ask(desk, "What is the mean weight?")).text == "The file shows 4.52 kg."


@pytest.mark.parametrize(
    ("text", "is_told"),
    [("What is the standard deviation of kg?", True), ("kg 的标准差是多少？", True), ("The variance to plan?", False)],
)
async def test_the_checker_is_told_which_standard_deviation_a_spreadsheet_gives(desk, text, is_told):
    desk.script(analyse='print(df["kg"].std())', first=" 2.86")
    await ask(desk, text)
    assert (texts.PROGRAM_SPREAD in desk.prompts("program")[0]) is is_told


@pytest.mark.parametrize("form", ["@is_heavy[{}]", '{{"is_heavy": "{}"}}', "is_heavy={}"])
@pytest.mark.parametrize(("said", "is_disputed"), [("yes", False), ("no", True)])
async def test_a_yes_or_no_is_read_out_of_a_dictated_field(desk, form, said, is_disputed):
    desk.script(
        analyse='print("yes" if df["kg"].max() > 50 else "no")',
        first=f"The final answer is {form.format(said)}",
        program='print("yes" if any(row["kg"] > 50 for row in rows) else "no")',
    )
    answer = await ask(desk, f"Is any site over 50 kg?\nUse the format {form.format('ANSWER')}")
    assert answer.status is (Status.DISPUTED if is_disputed else Status.CODE)
