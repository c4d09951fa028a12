"""Whether a reply is right. An item may hold it to several rules, and then it must meet them all."""

from collections.abc import AsyncIterator

from agent.answers.compare import Comparer
from agent.answers.extract import final_answer, visible_text
from agent.evals.grading.assertions import by_assertions
from agent.evals.grading.judge import ask_judge
from agent.evals.grading.matching import NO_ANSWER, by_golds
from agent.evals.grading.programs import by_tests
from agent.evals.grading.responses import read_responses
from agent.evals.types import Grade, Item
from agent.models.protocol import Model
from agent.tools.sandbox import Sandbox

__all__ = ["grade", "read_responses"]


async def grade(
    item: Item, reply: str, comparer: Comparer, judge: Model | None, sandbox: Sandbox | None = None
) -> Grade:
    """Raises a fatal ModelError from the judge; its other failures leave the item ungraded."""
    if not visible_text(reply).strip():
        return NO_ANSWER
    grades = []
    async for found in _by_each_rule(item, reply, comparer, judge, sandbox):
        if found.correct is False:
            return found
        grades.append(found)
    prediction = next(filter(None, (found.prediction for found in grades)), None)
    settled = all(found.correct for found in grades)
    return Grade(settled or None, prediction, " ".join(found.reason for found in grades))


async def _by_each_rule(
    item: Item, reply: str, comparer: Comparer, judge: Model | None, sandbox: Sandbox | None
) -> AsyncIterator[Grade]:
    """The cheapest first, so that a reply that fails one costs no call to the judge."""
    if item.assertions:
        yield await by_assertions(item.assertions, reply)
    if item.tests:
        yield await by_tests(item.tests, reply, sandbox)
    compared = await by_golds(item, reply, comparer) if item.answer else None
    if compared:
        yield compared
    if item.rubric or (item.answer and not compared):
        yield await ask_judge(judge, item, visible_text(reply), final_answer(reply) if item.answer else None)
