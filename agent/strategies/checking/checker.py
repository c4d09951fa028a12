"""The checker's programs. Their author works apart, and never sees the reply."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from agent.answers.questions import asks_for_percentage, asks_which
from agent.checks.computation import computes
from agent.checks.evidence import givens_of, holds_a_clock_time
from agent.checks.programs import Program, code_in, showing_its_steps, without_steps
from agent.checks.ways import loops, way_of
from agent.errors import ModelError
from agent.language import Phrase
from agent.models.protocol import Request
from agent.prompts import layout, texts
from agent.prompts.requests import speaks_of_spread
from agent.steps import StepKind
from agent.strategies.attempts import SAMPLING_TEMPERATURE
from agent.strategies.loop import has_tables, python_for
from agent.strategies.tool_steps import program_step
from agent.strategies.work import OutOfBudget, Work
from agent.tools.protocol import ToolResult, clipped
from agent.types import Question, Source

_LONGEST_ERROR = 600
_EXAMPLES = {question: f"{texts.PROGRAM_OPENING}{code}\n```" for question, code in texts.PROGRAM_EXAMPLES.items()}

_NO_CHECK = Phrase("It computes no answer, so it is no check.", "它没有算出答案，不能作为验证。")


@dataclass(frozen=True, slots=True)
class _Run:
    code: str
    author: str
    result: ToolResult


class Checker:
    def __init__(self, question: Question, work: Work, sources: Sequence[Source] = ()) -> None:
        self._question, self._work, self._sources = question, work, tuple(sources)
        self._early: asyncio.Task[_Run] | None = None
        self._has_written = False

    @contextmanager
    def beside_the_draft(self) -> Iterator[None]:
        """Starts on the first program at once. If nobody has asked for it by the end, it is dropped."""
        early = self._early = asyncio.create_task(self._run(self._request("", 0)))
        early.add_done_callback(lambda task: task.cancelled() or task.exception())
        try:
            yield
        finally:
            early.cancel()

    def informed_by(self, sources: Sequence[Source]) -> "Checker":
        return self if tuple(sources) == self._sources else Checker(self._question, self._work, sources)

    async def program(
        self, unlike: Sequence[Program] = (), tries: int = 2, *, may_work_back: bool = True
    ) -> Program | None:
        """One that crashes or computes nothing is written again, while there are tries left."""
        early, self._early = self._early, None
        way = notes = _another_way(unlike, may_work_back=may_work_back)
        for _ in range(tries):
            self._work.begin(StepKind.PROGRAM)
            temperature = SAMPLING_TEMPERATURE if self._has_written else 0.0  # or it writes the same again
            self._has_written = True
            try:
                run = await (early or self._run(self._request(notes, temperature, unlike)))
            except (ModelError, OutOfBudget) as error:
                self._work.excuse(error)
                return None
            if program := await self._read(run):
                return program
            error_text = clipped(without_steps(run.result.text) or run.result.text, _LONGEST_ERROR)
            mend = layout.repairing(run.code, error_text) if run.result.failed else texts.COMPUTE_IT
            early, notes = None, f"{way}\n{mend}"
        return None

    def _request(self, notes: str, temperature: float, unlike: Sequence[Program] = ()) -> Request:
        """What varies goes last, so that the rest stays cached: the task and its examples, or a table's profile."""
        question = layout.with_sources(self._question, self._sources)
        choice = texts.PROGRAM_CHOICE if question.options else ""
        if has_tables(question):
            spread = texts.PROGRAM_SPREAD if speaks_of_spread(question) else ""  # as pandas and spreadsheets do
            task = "\n".join(filter(None, (texts.PROGRAM_ON_TABLES, choice, spread, notes.strip())))
            messages = layout.drafting(replace(question, instructions=""), task, citing=bool(self._sources))
            return Request(messages, temperature, prefill=_opening_on_tables(question, unlike))
        remarks = (
            choice,
            texts.PROGRAM_PERCENTAGE if not question.options and asks_for_percentage(question.text) else "",
            texts.PROGRAM_WHICH if not question.options and asks_which(question.text) else "",
            texts.PROGRAM_FILES if any(each.text for each in self._question.attachments) else "",
            notes.strip(),
        )
        messages = layout.working(texts.PROGRAM, question, "\n".join(filter(None, remarks)))
        return Request(layout.with_examples(messages, _EXAMPLES), temperature, prefill=_opening(question))

    async def _run(self, request: Request) -> _Run:
        work = self._work
        model = work.next_model(StepKind.PROGRAM)
        completion = await work.complete(model, request)
        code = code_in(completion.text)
        result = await work.call(python_for(self._question, work), {"code": showing_its_steps(code)}, traced=False)
        return _Run(code, completion.fallback or model.name, result)

    async def _read(self, run: _Run) -> Program | None:
        program = None if run.result.failed else await asyncio.to_thread(self._program_of, run)
        shown = run.result if run.result.failed else replace(run.result, text=without_steps(run.result.text))
        no_check = "" if program or run.result.failed else f"\n\n{_NO_CHECK(self._work.language)}"
        self._work.note(StepKind.PROGRAM, program_step(run.code, shown, self._work.language) + no_check)
        return program

    def _program_of(self, run: _Run) -> Program | None:
        if not computes(run.code):
            return None
        givens = givens_of(self._question, self._sources)
        program = Program.read(run.code, run.result.text, run.author, self._question, givens)
        tripped_on_a_blank = any(result.text == "nan" for result in program.results)
        return replace(program, exact=run.result.exact) if program.results and not tripped_on_a_blank else None


def _opening(question: Question) -> str:
    """Left to itself, a small model takes its time zones from a package that is not there."""
    return texts.PROGRAM_OPENING_WITH_CLOCKS if holds_a_clock_time(question) else texts.PROGRAM_OPENING


def _opening_on_tables(question: Question, unlike: Sequence[Program]) -> str:
    """However it is asked, a small model writes the same pandas again, unless it has begun on something else."""
    opening = layout.table_program_opening(question)
    is_loaded, has_looped = opening != texts.ANALYSE_OPENING, any(loops(program.code) for program in unlike)
    return opening + texts.ROW_BY_ROW if unlike and is_loaded and not has_looped else opening


def _another_way(others: Sequence[Program], *, may_work_back: bool) -> str:
    if not others:
        return ""
    if any(program.remembered for program in others):
        return texts.PROGRAM_FROM_GIVENS
    way = sorted(frozenset[str]().union(*(way_of(program.code) for program in others)) - {"assert"})
    without = texts.PROGRAM_WITHOUT.format(way=" or ".join(way[:3])) if way else ""
    return f"{without} {texts.PROGRAM_WORKING_BACK if may_work_back else ''}".strip()
