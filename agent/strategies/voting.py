"""Counting equal answers, and drawing more only while they might change the winner."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from agent.steps import StepKind
from agent.strategies.attempts import Attempt
from agent.strategies.work import Work
from agent.text.escaping import literal
from agent.text.language import Phrase
from agent.types import Answer, Question, Status

Draw = Callable[[], Coroutine[Any, Any, Attempt | None]]
Same = Callable[[str, str], Awaitable[bool]]

_PATIENCE = 4  # draws without a single answer, after which the request is taken to have none

_VOTES = Phrase("- {answer}: {votes} of {total}", "- {answer}：{total} 次中有 {votes} 次")


class Tally:
    """Attempts, grouped by equal answers. One that states no answer is not a vote."""

    def __init__(self, question: Question, work: Work, same: Same | None = None) -> None:
        self._same = same or (lambda a, b: work.same(a, b, question))
        self._work = work
        self._groups: dict[str, list[Attempt]] = {}
        self.attempts: list[Attempt] = []
        # The odds that the leader is the model's likeliest answer grow with its lead, whatever the number drawn.
        self.lead_needed = 3 if work.harder else 2

    async def add(self, attempt: Attempt) -> None:
        self.attempts.append(attempt)
        if attempt.answer is None:
            return
        for answer, group in self._groups.items():
            if await self._same(answer, attempt.answer):
                group.append(attempt)
                return
        self._groups[attempt.answer] = [attempt]

    @property
    def ranking(self) -> list[str]:
        """The answers, commonest first. Of two that tie, the earlier comes first."""
        return sorted(self._groups, key=lambda answer: -len(self._groups[answer]))

    @property
    def leaders(self) -> list[Attempt]:
        """The attempts that reached the commonest answer."""
        return max(self._groups.values(), key=len, default=[])

    @property
    def votes(self) -> int:
        return sum(map(len, self._groups.values()))

    @property
    def lead(self) -> int:
        first, second, *_ = [len(self._groups[answer]) for answer in self.ranking] + [0, 0]
        return first - second

    async def fill(self, draw: Draw, limit: int) -> None:
        """Draw up to `limit` more, until the lead is enough or those that are left could not overturn it."""
        drawn = 0
        self._work.failure = None  # an earlier one may have been another model's, or another prompt's
        while not self._work.halted and (needed := self._sure_to_be_needed(limit - drawn)) > 0:
            if drawn >= _PATIENCE and not self.votes:
                break
            drawn += needed
            for attempt in await _together(draw, needed):
                if attempt:
                    await self.add(attempt)

    def _sure_to_be_needed(self, left: int) -> int:
        """How many more it takes to stop, even if every one of them goes to the leader."""
        to_lead = self.lead_needed - self.lead
        to_be_out_of_reach = (left - self.lead) // 2 + 1
        return min(to_lead, to_be_out_of_reach, left)

    def conclude(self, lead: int) -> Answer:
        """The first attempt that reached the commonest answer: agreed if that leads by `lead` or has no rival."""
        reply, *_ = self.leaders or self.attempts
        if self.votes < 2:
            return reply.unchecked()
        self._work.note(StepKind.TALLY, "\n".join(map(self._line, self.ranking)))
        rivals = tuple(self.ranking[1:])
        if rivals and self.lead < lead:
            return Answer(reply.text, reply.answer, Status.DISPUTED, rivals=rivals)
        return Answer(reply.text, reply.answer, Status.AGREED, agreement=(len(self.leaders), self.votes))

    def _line(self, answer: str) -> str:
        return _VOTES(self._work.language, answer=literal(answer), votes=len(self._groups[answer]), total=self.votes)


async def _together(draw: Draw, count: int) -> list[Attempt | None]:
    """Draw in parallel. The results keep their order, so that a replay counts them the same way."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(draw()) for _ in range(count)]
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    return [task.result() for task in tasks]
