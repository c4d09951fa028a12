import asyncio

import pytest

from agent.steps import StepKind
from agent.types import Question, Status
from tests.fakes.model import Reply


def saying(*answers):
    return [f"The final answer is {answer}" for answer in answers]


async def test_two_equal_answers_end_it(desk):
    desk.script(attempt=saying("0.5", r"\frac{1}{2}"))
    answer = await desk.ask("Half?", "vote")
    assert (answer.status, answer.agreement, desk.model.calls) == (Status.AGREED, (2, 2), 2)
    assert all(body["temperature"] > 0 for body in desk.model.requests)


async def test_samples_that_are_sure_to_be_needed_are_drawn_together(desk):
    pair = asyncio.Barrier(2)
    replies = saying(1, 2, 2, 2)

    async def once_both_have_asked(_):
        await pair.wait()
        return replies.pop(0)

    desk.script(attempt=once_both_have_asked)
    answer = await desk.ask("How many?", "vote", seconds=60)
    assert (answer.short, answer.agreement, desk.model.most_in_flight) == ("2", (3, 4), 2)
    assert desk.steps(StepKind.TALLY) == ["- 2: 3 of 4\n- 1: 1 of 4"]


async def test_a_tie_after_sixteen_is_disputed(desk):
    desk.script(attempt=saying(1, 2) * 9)
    answer = await desk.ask("How many?", "vote")
    assert (answer.status, desk.model.calls) == (Status.DISPUTED, 16)
    assert {answer.short, *answer.rivals} == {"1", "2"}


async def test_answers_that_all_differ_are_disputed(desk):
    desk.script(attempt=saying(*range(20)))
    answer = await desk.ask("How many?", "vote")
    assert (answer.status, len(answer.rivals)) == (Status.DISPUTED, 15)


async def test_a_reply_without_an_answer_is_no_vote(desk):
    desk.script(attempt=["Take 3 boxes.\nThen give up after 3 tries.", *saying(3)])
    answer = await desk.ask("How many?", "vote")
    assert (answer.agreement, desk.model.calls) == ((2, 2), 3)


async def test_a_request_that_has_no_short_answer_is_not_sampled_sixteen_times(desk):
    desk.script(attempt="Rivers run.\nSeas are deep.")
    answer = await desk.ask("Describe water.", "vote")
    assert (answer.status, answer.short) == (Status.UNCHECKED, None)
    assert desk.model.calls <= 4


async def test_a_cut_off_sample_is_passed_over(desk):
    cut_off = Reply("The final answer is 9", finish="length")
    desk.script(attempt=[*saying(3), cut_off, cut_off, *saying(3)])
    answer = await desk.ask("How many?", "vote")
    assert (answer.short, answer.agreement) == ("3", (2, 2))


@pytest.mark.parametrize(("calls", "status"), [(2, Status.DISPUTED), (3, Status.AGREED)])
async def test_the_budget_ends_it_with_the_votes_so_far(desk, calls, status):
    desk.script(attempt=saying(1, 2, 2))
    answer = await desk.ask("How many?", "vote", calls=calls)
    assert (answer.status, desk.model.calls, len(desk.steps(StepKind.LIMIT))) == (status, calls, 1)


async def test_a_letter_and_its_option_are_one_answer(desk):
    desk.script(attempt=saying("B", "Paris"))
    answer = await desk.ask(Question("The capital of France?", options=("Rome", "Paris")), "vote")
    assert (answer.short, answer.agreement) == ("B", (2, 2))
