"""The ways to answer a question. Each is one function with the same signature, in a file of its own."""

import time
from collections.abc import Awaitable, Callable, Mapping
from functools import partial

from agent.errors import ModelError, MulloverError
from agent.steps import Observer
from agent.strategies.checking.others_text import check_text
from agent.strategies.cot import cot
from agent.strategies.direct import direct
from agent.strategies.reflect import reflect
from agent.strategies.toolkit import Budget, Toolkit
from agent.strategies.verified import verified
from agent.strategies.vote import vote
from agent.strategies.work import Work
from agent.types import Answer, Question, Solution

__all__ = ["DEFAULT_STRATEGY", "STRATEGIES", "Budget", "Strategy", "Toolkit", "check", "solve"]

Strategy = Callable[[Question, Work], Awaitable[Answer]]

STRATEGIES: Mapping[str, Strategy] = {
    "direct": direct,
    "cot": cot,
    "reflect": reflect,
    "vote": vote,
    "verified": verified,
}
DEFAULT_STRATEGY = "verified"


async def solve(
    strategy: str, question: Question, toolkit: Toolkit, observer: Observer | None = None, *, harder: bool = False
) -> Solution:
    """Answer a question. Given the same completions it makes the same requests, so it can be replayed.

    Raises MulloverError when there is no answer at all; a ModelError's usage is all that the question spent.
    """
    if strategy not in STRATEGIES:
        raise MulloverError(f"There is no strategy {strategy!r}. Choose one of: {', '.join(STRATEGIES)}.")
    return await _run(STRATEGIES[strategy], question, Work(toolkit, question.language, observer, harder))


async def check(
    text: str, question: Question, toolkit: Toolkit, observer: Observer | None = None, *, code_only: bool = False
) -> Solution:
    """Check a text that someone else wrote. The question, which may be empty, is what it answers."""
    strategy = partial(check_text, text, code_only=code_only)
    return await _run(strategy, question, Work(toolkit, question.language, observer, harder=False))


async def _run(strategy: Strategy, question: Question, work: Work) -> Solution:
    started = time.monotonic()
    try:
        answer = await strategy(question, work)
    except ModelError as error:
        raise ModelError(error.fault, str(error), work.usage) from error
    work.mark_as_reply(answer.text)
    return Solution(answer, tuple(work.steps), work.usage, time.monotonic() - started)
