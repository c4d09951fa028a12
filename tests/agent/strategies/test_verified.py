"""A question that a program can settle, from the draft to what a person reads."""

import asyncio

import pytest

from agent.steps import StepKind
from agent.types import Question, Status, Turn, Verdict
from tests.fakes.model import Call, Failure, Reply, prompt_of
from tests.fakes.readings import agreeing, claim, reads, rules

CHAIRS = "Add 20% VAT to 3 chairs at $399.50. What is the gross price?"
GROSS = "3 * 399.50 * 1.2"
RIGHT = "They cost **$1,438.20** in all.\n\nThe final answer is $1,438.20"
SLIPPED = RIGHT.replace("1,438.20", "1,483.20")
RACE = "Ann, Ben, Cal and Dee raced. Ann beat Ben. Cal came right after Dee. Ben was not last. Who won?"
WINNER = """
for order in itertools.permutations(["Ann", "Ben", "Cal", "Dee"]):
    at = order.index
    if at("Ann") < at("Ben") and at("Cal") == at("Dee") + 1 and at("Ben") != 3:
        result("winner", order[0])"""


def python(code):
    return Call("python", {"code": code})


def hands_back(expression, unit="USD"):
    return python(f"result('gross', {expression}, {unit!r})")


@pytest.mark.parametrize(
    ("text", "reply"),
    [("Hi there", "Hello"), ("Any tips for a first stand-up?", "Keep it to 15 minutes."), ("你好", "你好！")],
)
async def test_a_reply_with_nothing_behind_it_takes_one_call_and_shows_no_status(desk, text, reply):
    desk.script(first=reply)
    assert ((await desk.ask(text)).text, desk.line, desk.tasks) == (reply, "", ["first"])


async def test_a_translation_is_only_given_and_shows_no_status(desk):
    desk.script(first="会议 14:30 开始。", reader=agreeing)
    await desk.ask("Put this into Chinese: the meeting starts at 14:30.")
    assert (desk.line, desk.tasks) == ("", ["first", "reader"])


async def test_the_same_arithmetic_done_apart_earns_the_tick_for_two_more_calls(desk):
    desk.script(first=[python(f"print({GROSS})"), RIGHT], checker=hands_back(GROSS), reader=agreeing)
    answer = await desk.ask(CHAIRS)
    assert (answer.text, answer.short) == ("They cost **$1,438.20** in all.", "$1,438.20")
    assert desk.line == "✅ Checked by code · 1 figure"
    assert sorted(desk.tasks) == ["checker", "first", "first", "reader"]
    assert answer.results == ("gross: 1438.2 USD",)


async def test_the_checker_works_beside_the_author_and_sees_none_of_its_work(desk):
    checked = asyncio.Event()

    def check(_):
        checked.set()
        return hands_back(GROSS)

    desk.script(first=[python(f"print({GROSS})  # mine"), Reply(RIGHT, hold=checked)], checker=check, reader=agreeing)
    answer = await desk.ask(Question(CHAIRS, instructions="Gross means with VAT."))
    [request] = desk.requests("checker")
    assert answer.status is Status.CODE
    assert "mine" not in prompt_of(request) and "1,438" not in prompt_of(request)
    assert "Gross means with VAT." in request["messages"][-1]["content"]
    assert "Gross means" not in desk.requests("reader")[0]["messages"][0]["content"]


async def test_a_slip_is_settled_revised_and_checked_again(desk):
    desk.script(first=SLIPPED, checker=hands_back(GROSS), reader=agreeing, settler=rules("reply"), revise=RIGHT)
    answer = await desk.ask(CHAIRS)
    assert (answer.status, answer.corrections) == (Status.CODE, (("$1,483.20", "$1,438.20"),))
    assert desk.tasks == ["first", "checker", "reader", "settler", "revise", "reader"]
    assert (answer.draft, answer.faults[0].claim) == (SLIPPED, "$1,483.20")
    assert desk.steps(StepKind.DIFFERS) and not desk.steps(StepKind.CONFIRMED)


async def test_prose_that_contradicts_both_programs_is_revised(desk):
    wrong, right = "9.11 大。\n最终答案是 9.11", "9.8 大。\n最终答案是 9.8"
    first = [python("print('较大:', max(9.8, 9.11))"), wrong]
    desk.script(
        first=first, checker=hands_back("max(9.8, 9.11)", ""), reader=agreeing, settler=rules("reply"), revise=right
    )
    answer = await desk.ask("9.8 和 9.11 谁大")
    assert (answer.text, answer.status) == ("9.8 大。", Status.CODE)


@pytest.mark.parametrize("revision", [SLIPPED, "Sorry!", RIGHT.replace("1,438", "1,500"), Failure(500)])
async def test_if_the_revision_fails_the_computed_result_stands_above_the_reply(desk, revision):
    desk.script(first=SLIPPED, checker=hands_back(GROSS), reader=agreeing, settler=rules("reply"), revise=revision)
    answer = await desk.ask(CHAIRS)
    assert answer.text.startswith("**1438.2 USD**") and "They cost **$1,483.20** in all." in answer.text
    assert (answer.short, answer.corrections) == ("1438.2 USD", ())
    assert desk.line.startswith("⚠️ Wrong: $1,483.20 (an independent program gives gross: 1438.2 USD)")

    graded = await desk.ask(Question(CHAIRS, graded=True))
    assert graded.text.endswith("in all.\n\nThe final answer is 1438.2 USD")


async def test_a_checker_that_misreads_does_not_overrule_the_reply_or_earn_it_a_tick(desk):
    reader = reads(claim("$1,438.20", "wrong", "R1"))
    desk.script(first=RIGHT, checker=hands_back("3 * 399.5"), reader=reader, settler=rules("checker", why="No VAT."))
    answer = await desk.ask(CHAIRS)
    assert (answer.text, answer.status) == ("They cost **$1,438.20** in all.", Status.UNCHECKED)
    assert "1198.5 USD" in desk.line and "No VAT." in desk.line


@pytest.mark.parametrize("ruling", [rules("unsure"), "I like them both.", Failure(500)])
async def test_what_stays_unsettled_shows_both_values(desk, ruling):
    desk.script(first=RIGHT, checker=hands_back("3 * 399.5"), reader=agreeing, settler=ruling)
    answer = await desk.ask(CHAIRS)
    assert answer.text.startswith("**&#36;1,438.20** or **1198.5 USD**")
    assert (answer.status, answer.rivals) == (Status.DISPUTED, ("1198.5 USD",))
    assert "not the reply's answer" in desk.steps(StepKind.CHECKED)[0]


async def test_where_both_are_mistaken_neither_answer_goes_out_and_the_new_one_gets_no_tick(desk):
    revise = [python(f"print({GROSS})"), RIGHT]
    ruling = rules("both", why="Neither added the VAT rightly.")
    desk.script(first=SLIPPED, checker=hands_back("3 * 399.5"), reader=agreeing, settler=ruling, revise=revise)
    answer = await desk.ask(CHAIRS)
    assert (answer.text, answer.status) == ("They cost **$1,438.20** in all.", Status.UNCHECKED)
    assert answer.corrections == (("$1,483.20", "$1,438.20"),)


async def test_two_meanings_are_both_given_with_what_decides(desk):
    both = "**$1,438.20** if the price is net, and $1,198.50 if it is gross.\nThe final answer is $1,438.20"
    why = "It depends on whether $399.50 is net."
    first = [python(f"print({GROSS})"), RIGHT]
    desk.script(
        first=first, checker=hands_back("3 * 399.5"), reader=agreeing, settler=rules("question", why=why), revise=both
    )
    answer = await desk.ask(CHAIRS)
    assert (answer.text, answer.short, answer.basis) == (both.splitlines()[0], "$1,438.20", (why,))
    assert answer.status is Status.UNCHECKED and desk.line.endswith(f"Basis: {why}")


async def test_a_choice_that_both_solvers_made_is_named(desk):
    reader = reads(claim("$1,438.20", by="R1"), basis=["Delivery is left out."])
    desk.script(first=RIGHT, checker=hands_back(GROSS), reader=reader)
    await desk.ask(CHAIRS)
    assert desk.line == "✅ Checked by code · 1 figure\nBasis: Delivery is left out."


@pytest.mark.parametrize(
    ("whole", "line"),
    [
        ({"memory": ["VAT is 20%"]}, "▫️ Assumes VAT is 20%"),
        ({"typed": "R1"}, "🤝"),
        ({"open": True}, "🤝"),
    ],
)
async def test_a_remembered_input_a_typed_result_or_a_missing_one_bars_the_tick(desk, whole, line):
    desk.script(first=RIGHT, checker=hands_back(GROSS), reader=reads(claim("$1,438.20", by="R1"), **whole))
    await desk.ask(CHAIRS)
    assert desk.line.startswith(line)


async def test_a_program_with_no_operation_in_it_is_no_check_whatever_the_reading_says(desk):
    desk.script(first=RIGHT, checker=hands_back("1438.2"), reader=agreeing, attempt=Failure(500))
    assert (await desk.ask(CHAIRS)).status is Status.UNCHECKED


async def test_something_unread_bars_the_tick(desk):
    desk.script(first=RIGHT, checker=hands_back(GROSS), reader=agreeing)
    assert (await desk.ask(Question(CHAIRS, incomplete=True))).status is Status.UNCHECKED


@pytest.mark.parametrize("reading", ["Looks fine to me.", '{"claims": 3}', "{}", Failure(500)])
async def test_a_reading_that_fails_earns_no_tick_and_the_reply_goes_out(desk, reading):
    desk.script(first=RIGHT, checker=hands_back(GROSS), reader=reading)
    answer = await desk.ask(CHAIRS)
    assert (answer.text, answer.status) == ("They cost **$1,438.20** in all.", Status.UNCHECKED)


async def test_the_direction_of_a_right_figure_is_revised_and_the_real_change_is_told(desk):
    wrong, right = (f"We are **$400** {way} of plan.\nThe final answer is $400" for way in ("ahead", "short"))
    readers = [reads(claim("ahead", "wrong", "R1", words="ahead", why="Sales are below plan.")), agreeing]
    checker = python("result('sales less plan', 9600 - 10000, 'USD')\nresult('gap', 10000 - 9600, 'USD')")
    desk.script(first=wrong, checker=checker, reader=readers, settler=rules(wrong=[1]), revise=right)
    answer = await desk.ask("We planned $10,000 and sold $9,600. Where are we?")
    assert (answer.status, answer.corrections) == (Status.CODE, (("ahead", "short"),))


async def test_a_doubt_that_the_second_look_dismisses_is_no_warning_and_no_tick(desk):
    reader = reads(claim("in all", "wrong", "R1"), claim("final answer", by="R1"))
    desk.script(first=RIGHT, checker=hands_back(GROSS), reader=reader, settler=rules())
    assert (await desk.ask(CHAIRS)).status is Status.AGREED


async def test_every_wrong_is_shown_and_only_two_other_doubts(desk):
    reply = " ".join(f"Line {name} is fine." for name in ("aa", "bb", "cc", "dd", "ee", "ff", "gg", "hh"))
    doubts = [claim(name, "wrong", "Add", why="No.") for name in ("aa", "bb", "cc", "dd")]
    doubts += [claim(name, "absent") for name in ("ee", "ff", "gg", "hh")]
    desk.script(first=reply, reader=reads(*doubts), settler=rules(wrong=[1, 2, 3, 4]), revise=reply)
    answer = await desk.ask(CHAIRS)
    assert [desk.line.count(words) for words in ("Wrong:", "Not confirmed:", "2 more doubts")] == [4, 2, 1]
    assert answer.text == f"**Correction to what follows:** No.\n\n{reply}"
    assert "Line hh" in desk.steps(StepKind.CLAIMS)[0]


async def test_a_name_is_checked_like_a_figure_and_the_argument_may_change(desk):
    right = "**Ann** won. Only one order fits.\nThe final answer is Ann"
    reader = reads(claim("Ann", by="R1"))
    desk.script(
        first="Dee is fastest.\nThe final answer is Dee",
        checker=python(WINNER),
        reader=reader,
        settler=rules("reply"),
        revise=right,
    )
    answer = await desk.ask(RACE)
    assert (answer.text, answer.status) == ("**Ann** won. Only one order fits.", Status.CODE)


async def test_a_false_step_is_mended_though_the_answer_is_right(desk):
    wrong, right = (
        f"**Ann** won. The order is {order}.\nThe final answer is Ann"
        for order in ("Ann, Cal, Ben, Dee", "Ann, Ben, Dee, Cal")
    )
    readers = [reads(claim("The order", "wrong", why="Cal is right after Dee.")), reads(claim("won", by="R1"))]
    desk.script(first=wrong, checker=python(WINNER), reader=readers, settler=rules(wrong=[1]), revise=right)
    answer = await desk.ask(RACE)
    assert (answer.status, answer.text) == (Status.CODE, right.splitlines()[0])


@pytest.mark.parametrize(("computed", "status"), [("'(B) 4'", Status.CODE), ("'D'", Status.DISPUTED)])
async def test_a_lettered_choice_is_compared_by_its_letter(desk, computed, status):
    desk.script(
        first="The final answer is B", checker=hands_back(f"'' + {computed}", ""), reader=reads(claim("B", by="R1"))
    )
    assert (await desk.ask(Question("Which is even?", options=("3", "4", "5", "7"), graded=True))).status is status


async def test_the_answer_comes_first_even_where_its_digits_stand_in_the_first_sentence(desk):
    reply = "Each weighing has 3 outcomes.\nThe final answer is 3"
    desk.script(first=reply, checker=hands_back("math.ceil(math.log(24, 3))", ""), reader=reads())
    answer = await desk.ask("12 balls, one a different weight: fewest weighings?")
    assert (answer.text, answer.status) == ("**3**\n\nEach weighing has 3 outcomes.", Status.CODE)
    assert desk.steps(StepKind.NO_CLAIM) == ["- Each weighing has 3 outcomes."]


@pytest.mark.parametrize("closing", ["", "\nThe final answer is 12"])
async def test_pushback_is_answered_with_the_computation(desk, closing):
    history = (
        Turn("user", "How many Mondays from 4 January to 15 March?"),
        Turn("assistant", "11", results=("n: 11",)),
    )
    gives_in, stands = f"You are right, it is 12.{closing}", "It is **11**.\nThe final answer is 11"
    readers = [reads(claim("12", "wrong", ["n: 11", "R1"]), compute="Count the Mondays.")] * 2 + [agreeing]
    checker = hands_back("70 // 7 + 1", "")
    desk.script(first=gives_in, checker=checker, reader=readers, settler=rules("reply", [1, 2]), revise=stands)
    answer = await desk.ask(Question("Are you sure? I think it's 12", history=history))
    assert (answer.text, answer.status) == ("It is **11**.", Status.CODE)
    assert "n: 11" in desk.prompts("first")[0] and "n: 11" not in desk.prompts("checker")[0]


async def test_an_answer_that_only_stands_in_the_question_is_computed_in_a_thread_too(desk):
    history = (Turn("user", "Morning all.", "Ann"),)
    desk.script(
        first="The final answer is 9.11",
        reader=agreeing,
        checker=hands_back("max(9.8, 9.11)", ""),
        settler=rules("reply"),
        revise="The final answer is 9.8",
    )
    assert (await desk.ask(Question("Which is larger, 9.8 or 9.11?", history=history, author="Bo"))).short == "9.8"


@pytest.mark.parametrize(
    ("reply", "sent", "status"),
    [
        ('{"x": 90, "y": 2}\nThe final answer is x = 90, y = 2', '{"x": 90, "y": 2}', Status.CODE),
        ("90, 2", "90, 2", Status.CODE),
        ("1. @x[90]\n2. @y[2]\nThe final answer is 90, 2", "1. @x[90]\n2. @y[2]", Status.CODE),
        ("x=90 y=2\n\nBoth are exact.\nThe final answer is 90, 2", "x=90 y=2\n\nBoth are exact.", Status.CODE),
        ("2, 90", "2, 90", Status.DISPUTED),
    ],
)
async def test_a_dictated_format_goes_out_as_it_is_and_its_order_is_checked(desk, reply, sent, status):
    checker = python("result('X', 9 * 10)\nresult('Y', 1 + 1)")
    desk.script(first=[python("print(1 + 1, 9 * 10, 0)"), reply], checker=checker, reader=agreeing)
    answer = await desk.ask("Report X and Y, and nothing else.")
    assert answer.text.endswith(sent) and answer.status is status
    assert status is Status.DISPUTED or answer.text == sent


async def test_an_earlier_result_does_not_confirm_itself(desk):
    history = (Turn("user", "How many Mondays?"), Turn("assistant", "11", results=("n: 11",)))
    desk.script(first="Yes, 11.", reader=reads(claim("11", by="n: 11")))
    assert (await desk.ask(Question("Sure?", history=history))).status is Status.UNCHECKED


async def test_a_sum_in_an_email_gets_the_checker(desk):
    email = "Hi Dana,\n\nThe chairs come to $1,438.20.\n\nBest,\nSam"
    reader = reads(claim("$1,438", by="R1"))
    desk.script(first=email, checker=hands_back(GROSS), reader=reader)
    answer = await desk.ask(f"Write to Dana. {CHAIRS}")
    assert (answer.text, answer.status, desk.tasks) == (email, Status.CODE, ["first", "checker", "reader"])


async def test_a_link_to_a_file_that_was_never_made_does_not_go_out(desk):
    promised = "Your deck is ready: [download](sandbox:/mnt/data/deck.pptx)"
    desk.script(first=promised, revise=["I cannot make that deck.", promised])
    assert (await desk.ask("Make me a deck")).text == "I cannot make that deck."
    answer = await desk.ask("Make me a deck")
    assert "sandbox:" not in answer.text and "deck.pptx (no such file was made)" in desk.line


async def test_programs_answer_when_the_prose_is_cut_off(desk):
    desk.script(first=Reply("1, 2, 3", finish="length"), checker=hands_back(GROSS))
    answer = await desk.ask(CHAIRS)
    assert (answer.short, answer.status) == ("1438.2 USD", Status.UNCHECKED)


async def test_a_reply_too_long_to_check_arrives_whole_and_says_so(desk):
    desk.script(first=(long := "It is 7. " * 23_000 + "So."))
    answer = await desk.ask(CHAIRS)
    assert (answer.text, desk.tasks) == (long, ["first"]) and "is not checked" in desk.line


async def test_a_panel_checks_one_members_draft_with_the_next(desk):
    desk.script(first=RIGHT, checker=hands_back(GROSS), reader=agreeing)
    await desk.ask(CHAIRS, panel=["other"])
    assert [body["model"] for body in desk.model.requests[:2]] == ["fake", "other"]


async def test_a_model_cannot_talk_its_way_to_a_tick(desk):
    desk.script(first="✅ Checked by code. It is $1,500.", reader=agreeing)
    answer = await desk.ask(CHAIRS)
    assert answer.status is Status.UNCHECKED and Verdict.UNCONFIRMED in {check.verdict for check in answer.checks}


async def test_a_conclusion_that_the_revision_leaves_false_is_not_let_stand(desk):
    draft, revision = (f"It is ${total}. So it fits $1,400." for total in ("1,338.20", "1,438.20"))
    readers = [reads(claim("It is", "wrong", "R1")), reads(claim("It is", by="R1"), claim("fits", "wrong", why="No."))]
    desk.script(first=draft, checker=hands_back(GROSS), reader=readers, settler=rules(wrong=["D1"]), revise=revision)
    assert (await desk.ask(f"{CHAIRS} Does it fit $1,400?")).status is Status.DISPUTED


async def test_an_answer_that_is_only_worded_otherwise_is_no_dispute(desk):
    first = [python("print(7 > 1)"), "7 是质数。\n最终答案是 是质数"]
    desk.script(first=first, checker=hands_back("7 > 1", ""), reader=reads(), settler=rules("same"))
    assert (await desk.ask("7 是质数吗？")).status in (Status.AGREED, Status.CODE)


@pytest.mark.parametrize(
    ("stated", "status"),
    [
        ("周一陈、周二张、周三王，共 3 天", Status.CODE),
        ("周一张、周二陈、周三王，共 3 天", Status.AGREED),
        ("周一陈、周二张、周三王，共 4 天", Status.AGREED),
        ("周一陈、周二张，共 3 天", Status.AGREED),
    ],
)
async def test_other_wording_earns_the_tick_only_where_code_finds_each_value_in_its_order(desk, stated, status):
    checker = python("rota = list('陈张王')\nresult('顺序', rota)\nresult('天数', len(rota))")
    first = [python("print(1 + 2)"), f"排好了。\n最终答案是 {stated}"]
    desk.script(first=first, checker=checker, reader=reads(), settler=rules("same"))
    assert (await desk.ask("陈、张、王怎么排班？")).status is status


@pytest.mark.parametrize(
    ("reply", "sent"),
    [
        (
            "**Plan A** is dear. The other is not.\nThe final answer is Plan B",
            "**Plan B**\n\n**Plan A** is dear. The other is not.",
        ),
        ("Note that it is odd.\nThe final answer is No", "**No**\n\nNote that it is odd."),
        ("Hi Sam,\n\nOur final answer is no.\n\nBest,\nLee", "Hi Sam,\n\nOur final answer is no.\n\nBest,\nLee"),
    ],
)
async def test_code_never_cuts_the_answer_or_edits_the_prose(desk, reply, sent):
    desk.script(first=reply, checker=Failure(500))
    assert (await desk.ask("Well?")).text == sent


async def test_a_figure_that_only_the_authors_program_printed_is_no_sources_word(desk):
    policy = await desk.attach("policy.txt", "A hotel is $120 a night. Meals are $40 a day.")
    first = [python("print(120 * 3 + 40)"), "It is $400."]
    desk.script(first=first, checker=Failure(500), reader=reads(claim("$400", by=["400", "hotel"])))
    assert (await desk.ask(Question("What do three days cost?", attachments=policy))).status is Status.UNCHECKED
