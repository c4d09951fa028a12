"""The draft's own tools, and code that a reply hands over."""

import pytest

from agent.checks.programs import Program
from agent.steps import StepKind
from agent.strategies import findings
from agent.types import Question, Source, Status, Turn, Verdict
from tests.fakes.model import Call, Failure, prompt_of

SALES = "region,amount\n" + "".join(f"{'North' if row % 3 else 'South'},{row * 7 % 101}.5\n" for row in range(5000))
NORTH, SOUTH = (sum(row * 7 % 101 + 0.5 for row in range(5000) if bool(row % 3) is north) for north in (True, False))
TOTALS = f"North sold {NORTH:,.1f} and South {SOUTH:,.1f}."
LISTED = f"- North: {NORTH}\n- South: {SOUTH}"
GROUPED = "import pandas as pd\nprint(pd.read_csv('sales.csv').groupby('region')['amount'].sum())"
LOOPED = """import csv
totals = {}
for row in csv.DictReader(open('sales.csv')):
    totals[row['region']] = totals.get(row['region'], 0) + float(row['amount'])
for region, total in totals.items():
    print(f'{region}: {total}')"""
LEAP = "```python\ndef leap(year):\n    return {}\n```\n1900 is not a leap year, and 2000 is."
NAIVE, FULL = "year % 4 == 0", "year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)"


async def about_sales(desk):
    return await desk.ask(Question("Total by region", attachments=await desk.attach("sales.csv", SALES)))


@pytest.mark.parametrize(("check", "status"), [(LOOPED, Status.CODE), (GROUPED, Status.UNCHECKED)])
async def test_a_draft_that_used_a_program_is_checked_another_way(desk, check, status):
    desk.script(first=[Call("python", {"code": GROUPED}), TOTALS], program=check)
    answer = await about_sales(desk)
    assert (answer.text, answer.status) == (TOTALS, status)
    assert {check.verdict for check in answer.checks} == {Verdict.COMPUTED}
    assert "without groupby" in desk.prompts("program")[0]
    assert "groupby" in desk.steps(StepKind.PYTHON)[0]


async def test_a_model_without_tools_writes_a_fenced_program_and_its_chart_comes_back(desk):
    desk.model.rules = type(desk.model.rules)(tools=False)
    chart = f"{GROUPED}\nimport matplotlib.pyplot as plt\nplt.bar(['a'], [1])\nplt.savefig('chart.png')"
    desk.script(analyse=f"```python\n{chart}\n```", first=TOTALS, program=LOOPED)
    answer = await about_sales(desk)
    assert (answer.status, [file.name for file in answer.files]) == (Status.CODE, ["chart.png"])


@pytest.mark.parametrize(
    ("program", "told"),
    [
        ("totals = df.groupby('region')['amount'].sum()\ncolours = ['red']\nax = totals.plot.bar()", str(NORTH)),
        ("df['amount'].hist()", "printed no figure"),
    ],
)
async def test_a_program_that_only_draws_leaves_no_figure_to_be_guessed(desk, program, told):
    desk.model.rules = type(desk.model.rules)(tools=False)
    loading = "import pandas as pd\nimport matplotlib.pyplot as plt\ndf = pd.read_csv('sales.csv')"
    desk.script(analyse=f"{loading}\n{program}\nplt.savefig('chart.png')", first="Here it is.", program=LOOPED)
    answer = await about_sales(desk)
    assert told in desk.prompts("first")[-1]
    assert [file.name for file in answer.files] == ["chart.png"]


async def test_every_call_about_a_table_begins_alike_so_that_its_profile_is_read_once(desk):
    desk.model.rules = type(desk.model.rules)(tools=False)
    desk.script(analyse=f"```python\n{GROUPED}\n```", first=TOTALS, program=LOOPED)
    await about_sales(desk)
    assert desk.tasks[-3:] == ["analyse", "first", "program"]
    assert len({prompt_of(body).partition("Total by region")[0] for body in desk.model.requests}) == 1


@pytest.mark.parametrize(
    ("text", "history", "begun"),
    [
        ("Total by region", (), "The file shows"),
        ("And by region?", (Turn("user", "Count the rows"), Turn("assistant", "The file shows 5,000 rows.")), None),
        ("Total by region, in this format: region=total", (), None),
    ],
)
async def test_a_small_model_gets_its_table_loaded_and_is_not_led_to_repeat_itself(desk, text, history, begun):
    desk.script(analyse='print(df.groupby("region")["amount"].sum())', first=TOTALS, program=LOOPED)
    question = Question(text, history=history, attachments=await desk.attach("sales.csv", SALES))
    desk.use_a_small_model()
    answer = await desk.ask(question)
    last = desk.requests("first")[0]["messages"][-1]
    assert (last["content"] if last["role"] == "assistant" else None) == begun
    assert answer.status is Status.CODE


async def test_standing_instructions_do_not_reach_the_checker_of_a_table(desk):
    desk.script(first=[Call("python", {"code": GROUPED}), TOTALS], program=LOOPED)
    attachments = await desk.attach("sales.csv", SALES)
    await desk.ask(Question("Total by region", attachments=attachments, instructions="Round up."))
    assert ["Round up." in desk.prompts(task)[0] for task in ("first", "program")] == [True, False]


@pytest.mark.parametrize("takes_tools", [True, False])
async def test_a_reply_that_is_only_its_program_again_gives_way_to_what_the_program_found(desk, takes_tools):
    desk.model.rules = type(desk.model.rules)(tools=takes_tools)
    again = f"Here it is:\n```python\n{GROUPED}\n```"
    first = [Call("python", {"code": GROUPED}), again] if takes_tools else again
    desk.script(analyse=again, first=first, program=LOOPED)
    answer = await about_sales(desk)
    assert (answer.text, answer.status) == (f"region\n\n{LISTED}", Status.CODE)


@pytest.mark.parametrize(
    ("reply", "is_added"),
    [("The file shows sales by region.", True), ("The top 2 are charted.", True), (TOTALS, False)],
)
async def test_a_reply_that_gives_none_of_the_results_has_them_added(desk, reply, is_added):
    desk.model.rules = type(desk.model.rules)(tools=False)
    desk.script(analyse=f"```python\n{GROUPED}\n```", first=reply, program=LOOPED)
    answer = await about_sales(desk)
    assert reply in answer.text
    assert (LISTED in answer.text) is is_added


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("  Region  Amount\n1   West   7.5\n0   East  -12.25", "Region Amount\n\n- West: 7.5\n- East: -12.25"),
        ("month\n1    40\n2    55\nName: n, dtype: int64", "month\n\n- 1: 40\n- 2: 55"),
        ("Top 2:\n*Desk* lamp: 1,200\n椅子    90", "Top 2:\n\n- &#42;Desk&#42; lamp: 1,200\n- 椅子: 90"),
        ("quarter  region\n1   West   7.5\n2   East   3.5", None),
        ("region  units  amount\nWest  3  7.5", None),
        ("West", None),
    ],
)
def test_output_becomes_a_list_only_where_nothing_is_lost(printed, expected):
    program = Program.read("", printed, "model", Question("Totals"), [])
    assert findings.shown(program) == (expected or f"```\n{printed}\n```")


async def test_someone_who_asks_for_the_program_gets_it(desk):
    script = f"```python\n{GROUPED}\n```"
    desk.script(first=[Call("python", {"code": GROUPED}), script])
    answer = await desk.ask(Question("A script to total by region", attachments=await desk.attach("sales.csv", SALES)))
    assert answer.text == script


async def test_a_figure_miscopied_from_a_programs_output_is_mended(desk):
    miscopied = TOTALS.replace(f"{NORTH:,.1f}", f"{NORTH + 9000:,.1f}")
    desk.script(first=[Call("python", {"code": GROUPED}), miscopied], program=[LOOPED, GROUPED], mend=TOTALS)
    assert (await about_sales(desk)).text == TOTALS


async def test_printing_a_figure_does_not_make_it_computed(desk):
    desk.script(first=[Call("python", {"code": "print(4711)"}), "North sold 4711."], program=Failure(500))
    assert [check.verdict for check in (await about_sales(desk)).checks] == [Verdict.UNCONFIRMED]


async def test_it_can_look_something_up_and_then_compute_with_it(desk):
    await desk.finds(Source("Tax board", "https://example.org/vat", "The standard rate of VAT in Estonia is 24%."))
    calls = [Call("search", {"query": "Estonia VAT"}), Call("python", {"code": "print(850 * 1.24)"})]
    works_back = "total = 850 + 850 * 24 / 100\nassert abs(total / 1.24 - 850) < 1e-9\nprint(total)"
    desk.script(first=[*calls, "VAT is 24% [1], so it is €1,054."], program=works_back)
    answer = await desk.ask("What is 850 euros plus Estonian VAT?")
    assert (answer.status, answer.sources[0].url) == (Status.CODE, "https://example.org/vat")


async def test_a_remembered_rate_is_looked_up_where_search_is_on(desk):
    await desk.finds(Source("Tax board", "https://example.org/vat", "The standard rate of VAT in Estonia is 24%."))
    programs = ["print(850 * 1.2)", "print(850 * 1.24)"]
    desk.script(first="VAT is 20%, so it is €1,020.", cite="VAT is 24% [1], so it is €1,054.", program=programs)
    answer = await desk.ask("What is 850 euros plus Estonian VAT?")
    assert (answer.text.splitlines()[0], answer.status) == ("VAT is 24% [1], so it is €1,054.", Status.CODE)


@pytest.mark.parametrize("call", [Call("shell", {"command": "ls"}), Call("python", "{not json"), Call("python", "[1]")])
async def test_a_bad_call_is_answered_so_that_the_model_can_go_on(desk, call):
    desk.script(first=[call, "Done."])
    assert (await desk.ask("Tidy this up")).text == "Done."


async def test_a_model_that_never_stops_calling_is_told_to_answer(desk):
    desk.script(first=lambda prompt: "Enough." if "Call no more" in prompt else Call("python", {"code": "print()"}))
    assert (await desk.ask("Tidy this up", calls=5)).text == "Enough."


@pytest.mark.parametrize(
    ("first", "mend", "sent", "status"),
    [(FULL, FULL, FULL, Status.CODE), (NAIVE, NAIVE, NAIVE, Status.DISPUTED), (NAIVE, FULL, FULL, Status.UNCHECKED)],
)
async def test_delivered_code_is_run_against_tests_written_apart(desk, first, mend, sent, status):
    tests = "assert not leap(1900)\nassert leap(2000)"
    desk.script(first=LEAP.format(first), tests=tests, mend=LEAP.format(mend), program="print(1 / 0)")
    answer = await desk.ask("Write leap(year). Is 1900 a leap year, and 2000?")
    assert (answer.text, answer.status) == (LEAP.format(sent), status)
    assert "% 4" not in desk.prompts("tests")[0]


async def test_what_a_snippet_prints_is_what_python_prints(desk):
    snippet = "```python\ng = (n * n for n in [1, 2, 3])\nprint(sum(g) + sum(g))\n```"
    desk.script(first="It prints 14, since the generator is spent.", program="print(14 + 14)")
    answer = await desk.ask(f"What does this print?\n{snippet}")
    assert (answer.text, answer.status) == ("It prints 14, since the generator is spent.", Status.CODE)


@pytest.mark.parametrize(("amount", "status"), [("amount", Status.CODE), ("amount + 1", Status.DISPUTED)])
async def test_a_finer_breakdown_bears_out_the_totals_that_it_adds_up_to(desk, amount, status):
    finer = f"""import csv
totals = {{}}
for number, row in enumerate(csv.DictReader(open('sales.csv'))):
    key, amount = (row['region'], 'odd' if number % 2 else 'even'), float(row['amount'])
    totals[key] = totals.get(key, 0) + {amount}
for key, total in totals.items():
    print(f'{{key}}: {{total}}')"""
    desk.script(first=[Call("python", {"code": GROUPED}), TOTALS], program=finer)
    assert (await about_sales(desk)).status is status
