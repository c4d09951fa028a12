"""Who settles it when the reply and the first program differ."""

import pytest

from agent.checks.ways import go_different_ways
from agent.prompts import texts
from agent.types import Question, Status

QUESTION = "Bo has 24 jars, is given twice as many, and buys 15. How many has he now?"
FORGETS_THE_FIRST = "print(2 * 24 + 15)"
COUNTS_THEM_ALL = "print(24 + 2 * 24 + 15)"
BY_A_LOOP = "jars = 24\nfor more in (2 * 24, 15):\n    jars += more\nprint(jars)"
BERLIN = "09:30 on 17 March 2027 in New York, in Berlin time?"
SIX_HOURS = "from datetime import *\nprint((datetime(2027, 3, 17, 9, 30) + timedelta(hours=6)).strftime('%H:%M'))"
BY_ZONES = """from datetime import datetime
from zoneinfo import ZoneInfo
there = datetime(2027, 3, 17, 9, 30, tzinfo=ZoneInfo("America/New_York")).astimezone(ZoneInfo("Europe/Berlin"))
print("Berlin:", there.strftime("%H:%M"))"""


def worked(sum_, answer):
    return f"He has {sum_} = {answer} jars.\nThe final answer is {answer}"


RIGHT, WRONG = worked("24 + 2 × 24 + 15", 87), worked("2 × 24 + 15", 63)


async def test_a_program_that_misreads_does_not_overrule_sound_working(desk):
    desk.script(first=RIGHT, attempt=RIGHT, program=FORGETS_THE_FIRST)
    answer = await desk.ask(QUESTION)
    assert (answer.short, answer.status, answer.rivals, answer.mended) == ("87", Status.DISPUTED, ("63",), False)


async def test_a_second_program_may_bear_the_reply_out(desk):
    desk.script(first=RIGHT, program=[FORGETS_THE_FIRST, COUNTS_THEM_ALL])
    answer = await desk.ask(QUESTION)
    assert (answer.short, answer.status, answer.agreement) == ("87", Status.AGREED, (2, 3))


@pytest.mark.parametrize("mend", [RIGHT, WRONG])
async def test_a_misreading_gives_way_when_prose_and_programs_both_say_otherwise(desk, mend):
    desk.script(first=WRONG, attempt=RIGHT, program=COUNTS_THEM_ALL, mend=mend)
    answer = await desk.ask(QUESTION)
    assert (answer.text, answer.status, answer.agreement) == (
        "He has 24 + 2 × 24 + 15 = 87 jars.",
        Status.AGREED,
        (3, 4),  # the two programs went the same way
    )
    assert answer.corrections == (("63", "87"),)


async def test_programs_that_go_different_ways_overrule_a_guess(desk):
    desk.script(first="He has 131 jars.", program=[BY_A_LOOP, COUNTS_THEM_ALL], mend="He has 87 jars.")
    answer = await desk.ask(QUESTION)
    assert (answer.text, answer.status, answer.agreement) == ("He has 87 jars.", Status.AGREED, (2, 3))


async def test_a_miscount_that_prose_repeats_is_mended_but_not_called_agreed(desk):
    two, three = "There are 2.", "There are 3."
    desk.script(first=two, attempt=two, program="print('strawberry'.count('r'))", mend=three)
    answer = await desk.ask("How many r's are in strawberry?")
    assert (answer.text, answer.status) == ("There are 3.", Status.DISPUTED)
    assert "Other answers found: 2" in desk.line


@pytest.mark.parametrize("reply", ["It was 120.", "96 / 0.8 = 120"])
async def test_programs_alike_but_for_their_names_are_one_witness(desk, reply):
    programs = [f"{name} = 96\nprint({name} * 1.2)" for name in ("price", "paid", "p")]
    desk.script(first=reply, attempt=reply, program=programs, mend="It was 115.20.")
    answer = await desk.ask("A price of 96 is after a 20% discount. What was it before?")
    assert (answer.text, answer.status) == (reply, Status.DISPUTED)


@pytest.mark.parametrize(("second", "status"), [(SIX_HOURS, Status.UNCHECKED), (BY_ZONES, Status.AGREED)])
async def test_a_remembered_constant_outvotes_nothing(desk, second, status):
    desk.script(first="That is 14:30 in Berlin.", program=[SIX_HOURS, second])
    answer = await desk.ask(BERLIN)
    assert (answer.text, answer.status) == ("That is 14:30 in Berlin.", status)


async def test_a_conflict_cut_short_by_the_budget_is_disputed(desk):
    desk.script(first=WRONG, program=COUNTS_THEM_ALL)
    answer = await desk.ask(QUESTION, calls=2)
    assert (answer.short, answer.status, answer.rivals) == ("63", Status.DISPUTED, ("87",))


async def test_working_that_refutes_itself_is_written_afresh_when_two_routes_agree(desk):
    by_library = "from datetime import date, timedelta\nprint('end:', date(2027, 3, 8) + timedelta(days=75 - 1))"
    by_counting = "from datetime import date\nn = date(2027, 3, 8).toordinal() + 75 - 1\nprint(date.fromordinal(n))"
    desk.script(
        first="8 March 2027 + 75 days = 18 April 2027.\nThe final answer is 18 April 2027.",
        program=[f"```python\n{code}\n```" for code in (by_library, by_counting)],
        explain="Counting 8 March 2027 as the first of the 75 days, it ends on 21 May 2027.",
    )
    answer = await desk.ask("Work starts on 8 March 2027 and lasts 75 days, that one included. When does it end?")
    assert (answer.text.endswith("21 May 2027."), answer.status) == (True, Status.AGREED)


@pytest.mark.parametrize("whole", ["int(guests / seats)", "guests // seats", "math.floor(guests / seats)"])
async def test_a_rounding_that_only_the_program_chose_earns_no_tick(desk, whole):
    program = f"```python\nimport math\nguests, seats = 9139, 14\nprint('tables:', {whole})\n```"
    desk.script(first="9,139 / 14 = 650 tables.\nThe final answer is 650.", program=program)
    answer = await desk.ask("How many tables of 14 do 9,139 guests need?")
    assert answer.status is not Status.CODE


FUEL = "A lorry burns 21.5 litres per 100 km, at 1.84 a litre. What does the fuel for 740 km cost?"
FUEL_PROGRAM = "print('cost:', 740 / 100 * 21.5 * 1.84)"
UPSIDE_DOWN = "740 / 21.5 = 34.42 litres, and 34.42 × 1.84 = 64.33.\nThe final answer is 64.33"


@pytest.mark.parametrize("product", ["292.74", "291.54"])
async def test_an_attempt_that_agrees_stands_in_with_its_sums_put_right(desk, product):
    attempt = f"740 / 100 × 21.5 = 159.1 litres, and 159.1 × 1.84 = {product}.\nThe final answer is {product}"
    desk.script(first=UPSIDE_DOWN, program=FUEL_PROGRAM, attempt=attempt, mend=UPSIDE_DOWN.replace("64.33", "292.74"))
    answer = await desk.ask(FUEL)
    assert (answer.short, answer.status) == ("292.74", Status.AGREED)
    assert "159.1 × 1.84 = 292.74" in answer.text
    assert answer.corrections == (("64.33", "292.74"),)
    assert sorted(desk.tasks) == ["attempt", "first", "program"]


async def test_a_program_about_clock_times_is_begun_with_the_time_zones_that_are_installed(desk):
    desk.script(first="That is 14:30 in Berlin.", program=BY_ZONES.split("\n", 2)[2] + "\n```")
    desk.use_a_small_model()
    answer = await desk.ask(BERLIN)
    assert answer.status is Status.CODE


@pytest.mark.parametrize(
    ("first", "begun"),
    [
        ("Altogether he has 131 jars.", "Altogether"),
        ("No, he has 131 jars.", None),
        ("首先相加，他有 131 个。", "首先"),
        ("不够，他有 131 个。", None),
    ],
)
async def test_a_mend_is_begun_as_the_reply_was_unless_that_is_its_answer(desk, first, begun):
    programs = [f"{code}\n```" for code in (BY_A_LOOP, COUNTS_THEM_ALL)]
    desk.script(first=f"{first} 131 > 80.", program=programs, mend="87")
    desk.use_a_small_model()
    await desk.ask(QUESTION)
    last = desk.requests("mend")[0]["messages"][-1]
    assert (last["content"] if last["role"] == "assistant" else None) == begun


async def test_a_correction_names_only_a_value_that_the_reply_now_gives(desk):
    first = "It burns 34.42 litres, and 34.42 × 1.84 = 64.33.\nThe final answer is 64.3"
    attempt = "740 / 100 × 21.5 = 159.1 litres, and 159.1 × 1.84 = 292.74.\nThe final answer is 292.74"
    desk.script(first=first, program=FUEL_PROGRAM, attempt=attempt)
    answer = await desk.ask(FUEL)
    assert answer.corrections == (("64.3", "292.7"),)


@pytest.mark.parametrize(("attached", "is_asked"), [(None, False), ("jars\n24\n48\n15\n", True)])
async def test_a_second_program_works_back_only_where_no_attempt_can_be_the_other_route(desk, attached, is_asked):
    desk.script(first="He has 131 jars.", program=BY_A_LOOP, attempt=RIGHT)
    await desk.ask(Question(QUESTION, attachments=await desk.attach("jars.csv", attached) if attached else ()))
    assert (texts.PROGRAM_WORKING_BACK in desk.prompts("program")[1]) == is_asked


async def test_a_near_miss_is_a_slip_when_the_program_gets_what_the_written_sum_comes_to(desk):
    first = "Each box costs $9,150 / 1,525 ≈ $5.98, and each pallet $9,150 / 61 ≈ $149.42."
    desk.script(first=first, program="print('box:', 9150 / 1525, 'USD')\nprint('pallet:', 9150 / 61, 'USD')")
    answer = await desk.ask("We paid $9,150 for 1,525 boxes on 61 pallets. What is that for a box, and for a pallet?")
    assert (answer.status, answer.corrections) == (Status.CODE, (("$5.98", "$6.00"), ("$149.42", "$150.00")))
    assert len(desk.tasks) == 2


async def test_one_attempt_that_means_what_the_reply_meant_ends_the_attempts(desk):
    desk.script(first=worked("24 + 2 × 24 + 15", 88), attempt=worked("24 + 2 × 24 + 15", 86), program=FORGETS_THE_FIRST)
    answer = await desk.ask(QUESTION)
    assert (answer.short, answer.status, desk.tasks.count("attempt")) == ("87", Status.DISPUTED, 1)


def test_an_assert_that_repeats_the_sum_is_no_second_route():
    echo = "jars = 24 + 2 * 24 + 15\nassert jars == 24 + 2 * 24 + 15\nprint(jars)"
    back = "jars = 24 + 2 * 24 + 15\nassert (jars - 15) / 3 == 24\nprint(jars)"
    assert (go_different_ways(COUNTS_THEM_ALL, echo), go_different_ways(COUNTS_THEM_ALL, back)) == (False, True)


@pytest.mark.parametrize(
    ("lead", "is_in_place"),
    [
        ("Spread over 5 years, that is 9,000 / 5 = 1,800 a year.", True),
        ("It stays over the limit.\nThat is 9,000 / 5 = 1,800 a year.", False),
    ],
)
async def test_a_word_that_compares_keeps_code_from_mending_only_where_it_may_turn_on_the_slip(desk, lead, is_in_place):
    first = f"{lead}\nAfter 2 years, 9,000 - 2 × 1,800 = 5,600 is left."
    desk.script(first=first, program="print(9000 - 2 * 9000 / 5)", mend=first.replace("5,600", "5,400"))
    answer = await desk.ask("A press costs 9,000 and is written off in 5 years. What is left after 2 years?")
    assert (answer.corrections, "mend" not in desk.tasks) == ((("5,600", "5,400"),), is_in_place)


async def test_a_fraction_in_words_gives_a_program_its_factor(desk):
    desk.script(first="The overtime comes to 6 × $20 × 1.5 = $180.", program="print(6 * 20 * 1.5)")
    assert (await desk.ask("What do 6 hours at $20 come to at time and a half?")).status is Status.CODE


async def test_each_doubt_names_the_result_that_belongs_to_it(desk):
    program = "print('Member count:', 1460 - 58 + 131)\nprint('Loss rate:', round(100 * 58 / 1460, 2), '%')"
    desk.script(first="We now have 1,402 members. The loss rate is 4.31%.", program=program)
    answer = await desk.ask("We had 1,460 members, lost 58 and won 131. Give the member count and the loss rate.")
    assert set(answer.rivals) == {"1,533", "3.97%"}


async def test_the_chinese_closing_line_does_not_keep_code_from_mending(desk):
    desk.script(first="12,800 - 3,450 = 9,450 元。\n最终答案是 9,450 元。", program="print(12800 - 3450)")
    answer = await desk.ask("预算 12,800 元，已用 3,450 元，还剩多少？")
    assert (answer.short, answer.status, len(desk.tasks)) == ("9,350 元", Status.CODE, 2)


async def test_a_near_miss_is_mended_but_gets_no_tick_where_the_program_took_a_value_of_its_own(desk):
    program = "old, new = 2720000, 3060000\nprint('growth:', (new - old) / old * 100, '%')"
    desk.script(first="Sales grew by (306 - 272) / 272 × 100 = 34 / 272 × 100 ≈ 12.46%.", program=program)
    answer = await desk.ask("Sales went from 272 to 306. By what percentage did they grow?")
    assert (answer.corrections, answer.status) == ((("12.46%", "12.50%"),), Status.UNCHECKED)
