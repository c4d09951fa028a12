"""A reply under examination."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from agent.answers.extract import stated_answer
from agent.checks.audit import Audit, audit_of
from agent.checks.evidence import Evidence
from agent.checks.pairing import Pairing, pair
from agent.checks.programs import Program
from agent.checks.status import Backing
from agent.prompts.requests import has_short_answer
from agent.strategies.attempts import Attempt
from agent.strategies.work import Work
from agent.types import Citation, Question


@dataclass(frozen=True)
class Case:
    audit: Audit
    short: str | None  # the answer that the reply states, if it states one
    backing: Backing = field(default_factory=Backing)
    overruled: bool = False  # other routes reached another answer, so its working may have to change
    stand_in: str = ""  # an attempt that reached their answer
    if_unmended: "Case | None" = None  # what holds if its author will not give way to them
    is_unfounded: bool = False  # no passage holds its answer, or speaks of what was asked
    corrections: tuple[tuple[str, str], ...] = ()

    @classmethod
    async def open(cls, reply: str, evidence: Evidence) -> "Case":
        attempt = Attempt.read(reply, evidence.question)
        short = attempt.answer if has_short_answer(evidence.question) or stated_answer(attempt.text) else None
        return cls(await asyncio.to_thread(audit_of, attempt.text, evidence), short)

    @property
    def reply(self) -> str:
        return self.audit.reply

    @property
    def evidence(self) -> Evidence:
        return self.audit.evidence

    @property
    def question(self) -> Question:
        return self.evidence.question

    def backed(self, backing: Backing) -> "Case":
        return replace(self, backing=backing)

    def citing(self, citations: Iterable[Citation]) -> "Case":
        return replace(self, audit=replace(self.audit, citations=tuple(dict.fromkeys(citations))))

    async def against(self, program: Program, work: Work) -> tuple["Case", Pairing]:
        """The case with the program among its evidence, and how the two compare."""
        case = await Case.open(self.reply, replace(self.evidence, check=program))
        return case, await pair(program, case.reply, case.short, case.audit.entries, self.question, work.tools.comparer)
