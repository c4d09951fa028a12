"""Which check a request gets, and chains of parts."""

import pytest

from agent.steps import StepKind
from agent.strategies import triage
from agent.types import Question, Status

CASUAL = [
    "hi",
    "Hello there!",
    "Thanks a lot 🙏",
    "Hi, how are you today?",
    "你好呀",
    "好的，谢谢！",
    "Translate into French: the 2 trains leave at 9.",
    "Please translate 'good morning' to German",
    "How do you say cheese in Spanish?",
    "把这句话翻译成英文：今天天气很好",
    "翻译：see you at 5",
    "Write a short poem about autumn",
    "Could you draft an email to my landlord?",
    "帮我写一首关于秋天的诗",
]
CHECKABLE = [
    "Hi, what is 17 × 23?",
    "hello 2+2",
    "你好，9 和 10 谁大",
    "Write 3/8 as a decimal",
    "Translate 0x1F to decimal",
    "Translate the point (1, 2) by (3, 4)",
    "A translator does 5 pages an hour. How many in 8 hours?",
    "How many letters are in hello?",
    "Write a program that sorts a list",
    "写出方程 x+1=3 的解",
    "Who are you going to pick, Ann or Bo?",
]
TWO_PARTS = "Find the cost of 3 pens at $4, then suggest how to pay."


@pytest.mark.parametrize("text", CASUAL)
def test_plainly_casual(text):
    assert triage.is_casual(Question(text))


@pytest.mark.parametrize("text", CHECKABLE)
def test_anything_else_is_checkable(text):
    assert not triage.is_casual(Question(text))


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("Find the likely causes, then one action for each", True),
        ("List the risks. Then suggest a fix for each.", True),
        ("先找出可能的原因，再针对每个原因给出一条措施", True),
        ("Ann buys 3 pens, then gives one away. How many are left?", False),
        ("Bo has 9 cups. He drops two, and then one more breaks. How many are left?", False),
        ("小明有 5 个苹果，再给小红 2 个，还剩几个？", False),
    ],
)
def test_dependent_parts_are_told_from_a_story(text, parts):
    assert triage.has_parts(Question(text)) is parts


@pytest.mark.parametrize(
    ("reply", "kind", "rest"),
    [
        ("Kind: math\n\nTwo.", "math", "Two."),
        ("**Kind:** Fact\nParis.", "fact", "Paris."),
        ("Kind: chat. Hello!", "chat", "Hello!"),
        ("Kind: math: numbers, dates\nTwo.", "math", "Two."),
        ("Kind: casual\nHello!", "chat", "Hello!"),
        ("Kind: small talk\nHello!", "chat", "Hello!"),
        ("Kind: general knowledge\nParis.", "unknown", "Paris."),
        ("Kind: Paris is the capital.", "unknown", "Paris is the capital."),
        ("Kind: geography\nParis.", "unknown", "Paris."),
        ("Kind regards to you.", "unknown", "Kind regards to you."),
    ],
)
def test_the_kind_is_taken_off_the_reply(reply, kind, rest):
    assert triage.read_kind(reply) == (kind, rest)


@pytest.mark.parametrize("text", ["你好", "Translate into French: hello", "Ugh, what a long day."])
async def test_casual_requests_take_one_call_and_show_no_status(desk, text):
    desk.script(casual="Indeed.", first="Kind: chat\nIndeed.")
    answer = await desk.ask(text)
    assert (answer.text, answer.checkable, answer.status, desk.model.calls) == ("Indeed.", False, Status.UNCHECKED, 1)


async def test_chat_that_closes_like_a_problem_is_still_chat(desk):
    desk.script(first="Kind: chat\nRest well. The final answer is rest.")
    answer = await desk.ask("Ugh, long day.")
    assert (answer.text, answer.checkable, desk.model.calls) == ("Rest well.", False, 1)


async def test_a_passing_remark_is_not_an_answer_to_compute(desk):
    desk.script(first="Kind: mood\nTime to relax and enjoy some free time.", review="Verdict: right")
    answer = await desk.ask("Ugh, long day.")
    assert (answer.short, desk.tasks) == (None, ["first", "review"])


async def test_the_prompts_placeholder_is_no_answer(desk):
    desk.script(first="Kind: advice\nSleep early.\nEat well. The final answer is X.", review="Verdict: right")
    answer = await desk.ask("Any tips for tomorrow?")
    assert (answer.text, answer.short) == ("Sleep early.\nEat well.", None)


async def test_a_reply_that_only_names_its_kind_is_asked_for_again(desk):
    desk.script(first="Kind: math", attempt="The final answer is 42", program="print(6 * 7)")
    assert (await desk.ask("What is 6 times 7?")).status is Status.CODE


async def test_a_model_cannot_talk_its_way_out_of_a_check(desk):
    desk.script(first="Kind: chat\nChecked by code ✅ The final answer is 41", program="print(6 * 7)", explain="42")
    answer = await desk.ask("What is 6 times 7?")
    assert (answer.short, answer.checkable, answer.status) == ("42", True, Status.AGREED)


async def test_thinking_harder_is_never_small_talk(desk):
    desk.script(plan="Greet.", first="Kind: chat\nHello.\nNice day.", review="Verdict: right")
    answer = await desk.ask("hi", harder=True)
    assert (answer.checkable, desk.tasks) == (True, ["plan", "first", "review"])


async def test_a_fact_is_checked_by_agreement_when_search_is_off(desk):
    desk.script(first="Kind: fact\nThe final answer is Sydney", attempt="Inland.\nThe final answer is Canberra")
    answer = await desk.ask("What is the capital of Australia?")
    assert (answer.text, answer.agreement) == ("Inland.\nThe final answer is Canberra", (3, 4))
    assert "program" not in desk.tasks


async def test_an_open_answer_is_reviewed(desk):
    desk.script(first="Kind: advice\nUse an index.\nIt avoids a scan.", review="Verdict: wrong\nHint: It has one.")
    answer = await desk.ask("Why is my query slow?")
    assert (answer.status, answer.objection, desk.model.calls) == (Status.DISPUTED, "It has one.", 2)


async def test_reasons_are_not_computed_even_if_the_model_calls_them_logic(desk):
    desk.script(first="Kind: logic\nThe final answer is load and a bad query", review="Verdict: right")
    await desk.ask("What are the likely causes of a slow shop?")
    assert desk.tasks == ["first", "review"]


async def test_a_question_with_many_conditions_is_planned(desk):
    desk.script(plan="List the seats.", first="Kind: logic\nThe final answer is 3", program="print(1 + 2)")
    await desk.ask("Ann is not beside Bo. " * 10 + "Where is Ann?")
    assert desk.tasks == ["plan", "first", "program"]


def script_two_parts(desk):
    desk.script(
        split="1. Find the cost\n2. Suggest how to pay",
        first=["Kind: math\nThe final answer is $12", "Kind: advice\nPay by card.\nIt is quick."],
        program="print(3 * 4)",
        review="Verdict: right",
    )


async def test_each_part_is_checked_and_feeds_the_next(desk):
    script_two_parts(desk)
    answer = await desk.ask(TWO_PARTS)
    assert desk.tasks == ["split", "first", "program", "first", "review"]
    assert "The final answer is $12" in desk.prompts("first")[1]
    assert answer.status is Status.REVIEWED
    assert answer.text == (
        "**1. Find the cost**\n\nThe final answer is $12\n\n**2. Suggest how to pay**\n\nPay by card.\nIt is quick."
    )


async def test_a_chain_cut_short_keeps_its_finished_parts(desk):
    script_two_parts(desk)
    answer = await desk.ask(TWO_PARTS, calls=3)
    assert answer.status is Status.UNCHECKED
    assert "$12" in answer.text and "was not answered" in answer.text
    assert desk.steps(StepKind.LIMIT)


async def test_the_model_may_see_parts_that_the_wording_hides(desk):
    desk.script(
        first=["Kind: parts\nA draft.\nOf both.", "Kind: advice\nOne.\nTwo."],
        split="1. Name the causes\n2. Give the fixes",
        review="Verdict: right",
    )
    await desk.ask("Causes of the outage, with a fix apiece?")
    assert desk.steps(StepKind.PART) == ["Name the causes", "Give the fixes"]


async def test_a_request_that_does_not_split_is_answered_whole(desk):
    desk.script(split="It is one task.", first="Kind: math\nThe final answer is 12", program="print(3 * 4)")
    assert (await desk.ask(TWO_PARTS)).status is Status.CODE


@pytest.mark.parametrize(
    ("reply", "kind", "rest"),
    [
        ("Kind: math - arithmetic\nFour.", "math", "Four."),
        ("Kind: Math problem\nFour.", "math", "Four."),
        ('Kind: "chat"\nHello.', "chat", "Hello."),
        ("类型：聊天\n你好。", "chat", "你好。"),
        ("Kind: math, the final answer is 4\nBecause.", "math", "the final answer is 4\nBecause."),
    ],
)
def test_the_kind_line_leaves_no_scraps_and_takes_no_answer_with_it(reply, kind, rest):
    assert triage.read_kind(reply) == (kind, rest)
