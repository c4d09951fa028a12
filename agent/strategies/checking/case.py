"""A reply under examination."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from agent.answers.extract import stated_answer
from agent.checks.evidence import Evidence, Program
from agent.checks.figures import has_figures
from agent.checks.findings import Finding
from agent.checks.finishing.closing import bare_answer, closing_table
from agent.checks.reading import Reading
from agent.checks.sentences import sentences_of
from agent.checks.status import Grounds
from agent.materials.reading import pages_of
from agent.steps import StepKind
from agent.strategies.attempts import Attempt
from agent.strategies.solver import Solver
from agent.text.language import Phrase
from agent.tools.results import without_brackets
from agent.types import Question, Source, Verdict


@dataclass(frozen=True)
class Case:
    reply: str
    stated: str | None  # the short answer that it closes with, if any
    evidence: Evidence
    means: frozenset[StepKind] = frozenset()  # the kinds of tool that its author used
    findings: tuple[Finding, ...] = ()
    grounds: Grounds = field(default_factory=Grounds)
    reading: Reading | None = None  # None unless one succeeded
    matches: bool | None = None  # whether its stated answer is the checker's; None if either is missing
    let_stand: frozenset[str] = frozenset()  # sentences that were doubted, and cleared by a second look
    tests: str = ""  # that were written apart for its code
    trial: Program | None = None  # that tried its cron line, regex or query
    breaks: tuple[str, ...] = ()  # the clues that its own solution cannot hold with
    overruled_by: Attempt | None = None  # the answer that stands in place of its own, and where that came from
    two_meanings: str = ""  # of the question, and what decides between them
    queries_differ: str = ""  # in what: the period, a join or a filter
    rivals: tuple[str, ...] = ()
    objection: str = ""
    remark: str = ""
    draft: "Case | None" = None  # that it is the revision of

    @classmethod
    def open(cls, reply: str, evidence: Evidence, means: Collection[StepKind] = ()) -> "Case":
        question = evidence.question
        attempt = Attempt.read(reply, question)
        # Outside an eval, a bare "Hello" is a greeting. A bare line is an answer only after a program.
        is_stated = question.graded or question.options or stated_answer(attempt.text)
        bare = bare_answer(attempt.text) if StepKind.PYTHON in means else None
        stated = closing_table(attempt.text) or (attempt.answer if is_stated else None) or bare
        return cls(attempt.text, stated, evidence, frozenset(means))

    @property
    def question(self) -> Question:
        return self.evidence.question

    @property
    def stated_values(self) -> str:
        """For code to compare. With no source to cite, "count[3]" gives a value."""
        return (self.stated or "") if self.evidence.sources else without_brackets(self.stated or "")

    @cached_property
    def sentences(self) -> list[str]:
        return sentences_of(self.reply)

    @property
    def wrong(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.verdict is Verdict.WRONG]

    @property
    def on_its_answer(self) -> list[Finding]:
        """What was found of the closing line."""
        return [each for each in self.findings if self.stated and [each.sentence] == self.sentences[-1:]]

    @property
    def none_or_several(self) -> Phrase | None:
        """What the checker's search found, unless that was one answer."""
        return self.evidence.deduction.finding if self.evidence.deduction else None

    @property
    def rests_on_memory(self) -> bool:
        is_worked_out = self.evidence.check or self.evidence.programs or has_figures(self.question.text)
        is_recalled = bool(self.stated) and not (self.findings or is_worked_out)
        return is_recalled or any(finding.verdict is Verdict.ASSUMED for finding in self.findings)

    def on(self, **grounds: Any) -> "Case":
        return replace(self, grounds=replace(self.grounds, **grounds))


async def evidence_of(solver: Solver, *, whole: bool = False) -> Evidence:
    """Of a long file, a reply rests on the passages retrieved, or a table's profile. With `whole`, on all of it."""
    question, pages = solver.question, []
    for attachment in question.attachments:
        if whole or attachment.whole or attachment.form not in ("document", "table"):
            found = await pages_of(attachment, solver.work.tools.files)
            pages += [Source(attachment.name, attachment.url, page.text, page.number) for page in found]
        elif attachment.form == "table":
            pages.append(Source(attachment.name, attachment.url, attachment.text))
    return Evidence(
        question,
        tuple(pages),
        tuple(solver.sources),
        tuple(solver.programs),
        made=tuple(solver.files),
        queries=tuple(solver.queries),
    )
