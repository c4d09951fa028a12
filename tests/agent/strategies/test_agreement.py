"""Short answers that nothing can compute."""

import pytest

from agent.types import Status
from tests.fakes.model import Call, Failure

CAPITAL = "What is the capital of Australia?"


def says(answer):
    return f"The final answer is {answer}"


async def test_the_checkers_answer_in_words_is_the_second_attempt_and_there_is_no_reading(desk):
    desk.script(first=says("Canberra"), checker=says("canberra"))
    answer = await desk.ask(CAPITAL)
    assert (answer.text, answer.agreement, desk.tasks) == ("Canberra", (2, 2), ["first", "checker"])


async def test_an_outvoted_answer_is_revised(desk):
    desk.script(first=says("Sydney"), checker=says("Canberra"), attempt=says("Canberra"), revise=says("Canberra"))
    answer = await desk.ask(CAPITAL)
    assert (answer.text, answer.agreement, answer.corrections) == ("Canberra", (3, 4), (("Sydney", "Canberra"),))


async def test_an_author_that_will_not_give_way_is_contradicted_above_its_reply(desk):
    desk.script(first=says("Sydney"), checker=says("Canberra"), attempt=says("Canberra"), revise=says("Sydney"))
    answer = await desk.ask(CAPITAL)
    assert answer.text.startswith("**Canberra**") and answer.status is Status.DISPUTED


async def test_scattered_answers_are_disputed(desk):
    desk.script(first=says("Sydney"), checker=says("Perth"), attempt=list(map(says, ("Hobart", "Darwin", "Cairns"))))
    answer = await desk.ask(CAPITAL)
    assert answer.status is Status.DISPUTED and "Perth" in answer.rivals


async def test_attempts_that_cannot_tell_are_no_agreement(desk):
    desk.script(
        first=says("Lee"), checker="I cannot tell.", attempt=["Unknown to me, sorry about that."] * 3 + [says("Lee")]
    )
    assert (await desk.ask("Who is on call tonight?")).status is Status.UNCHECKED


@pytest.mark.parametrize(("verdict", "status"), [("right", Status.AGREED), ("wrong", Status.UNCHECKED)])
async def test_a_reader_says_whether_two_phrases_mean_the_same(desk, verdict, status):
    desk.script(
        first=says("the request timed out"),
        checker=says("a timeout"),
        same=f"Verdict: {verdict}",
        attempt="Hm, I cannot work out what went on there.",
    )
    assert ((await desk.ask("What does ETIMEDOUT mean?")).status is Status.AGREED) == (status is Status.AGREED)


async def test_attempts_that_guess_alike_where_no_program_ran_confirm_nothing(desk):
    desk.script(first=says("42"), checker=[Call("python", {"code": "1 / 0"}), says("42")], attempt=says("42"))
    assert (await desk.ask("How many primes are below 183?")).status is Status.UNCHECKED
    assert "No program ran" in desk.line


async def test_the_prompts_placeholder_is_no_answer(desk):
    desk.script(first="Hello!\nThe final answer is X", checker=Failure(500))
    assert ((await desk.ask("Hi")).text, desk.line) == ("Hello!", "")


async def test_thinking_harder_reviews_what_nothing_else_can_check(desk):
    desk.script(first="Talk to them first.", review="Verdict: right")
    assert (await desk.ask("How do I give feedback?", harder=True)).status is Status.REVIEWED
    assert desk.tasks == ["first", "review"]
