"""The checker solves the question apart. It sees neither the reply nor the author's programs, queries and files."""

import ast
import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from agent.answers.extract import stated_answer
from agent.checks.code.blocks import parsed
from agent.checks.evidence import Program
from agent.checks.queries import Query, are_read_off
from agent.errors import Fault, ModelError
from agent.prompts import layout, querying, texts
from agent.steps import StepKind
from agent.strategies import fenced_programs
from agent.strategies.attempts import SAMPLING_TEMPERATURE, Attempt
from agent.strategies.loop import converse
from agent.strategies.solver import Solver
from agent.strategies.work import OutOfBudget, Work
from agent.types import Question, Source

_OPERATIONS = (ast.BinOp, ast.BoolOp, ast.Compare, ast.AugAssign, ast.For, ast.While, ast.comprehension, ast.Slice)
_CALLS_FOR_BOTH = 3


@dataclass(frozen=True, slots=True)
class Solved:
    program: Program | None = None  # with the results that it handed back
    attempt: Attempt | None = None  # its answer in words, where it found nothing to compute
    sources: tuple[Source, ...] = ()
    has_failed: bool = False  # it tried to compute, and got nothing
    queries: tuple[Query, ...] = ()


class Checker:
    """Close it to drop work that nobody asked for in the end."""

    def __init__(
        self,
        question: Question,
        work: Work,
        sources: Sequence[Source] = (),
        *,
        notes: str = "",
        given: Mapping[str, object] | None = None,
    ) -> None:
        self._notes, self._given = notes, given or {}
        self._question, self._work, self._sources = question, work, tuple(sources)
        self._solver: Solver | None = None
        self._task: asyncio.Task[Solved] | None = None

    def start(self) -> None:
        """Beside the author, unless that would take the calls that the author needs."""
        if self._task is None and self._work.calls_left >= _CALLS_FOR_BOTH:
            self._begin()

    async def solved(self) -> Solved:
        self._work.begin(StepKind.PROGRAM)
        solved = await (self._task or self._begin())
        while self._solver and self._solver.held_back:
            step = self._solver.held_back.pop(0)
            self._work.note(step.kind, step.text)
        return solved

    def close(self) -> None:
        if self._task and not self._task.cancel() and not self._task.cancelled():
            self._task.exception()  # or asyncio would log it as unheard

    def _begin(self) -> "asyncio.Task[Solved]":
        model = self._work.next_model(StepKind.PROGRAM)
        self._solver = Solver(self._question, model, self._work, list(self._sources), apart=True, given=self._given)
        self._task = asyncio.create_task(_solve(self._solver, self._notes))
        return self._task


async def _solve(solver: Solver, notes: str) -> Solved:
    try:
        words = await _work_on(solver, notes)
    except (ModelError, OutOfBudget) as error:
        solver.work.excuse(error)
        return Solved(has_failed=True)
    program = next((each for each in reversed(solver.programs) if _is_own_work(each)), None)
    attempt = Attempt.read(words, solver.question) if stated_answer(words) and not program else None
    has_failed = not program and StepKind.PYTHON in solver.used and (solver.takes_tools or not solver.programs)
    return Solved(program, attempt, tuple(solver.sources), has_failed, tuple(solver.queries))


async def _work_on(solver: Solver, notes: str) -> str:
    """What it said last, if it ended in words."""
    question = solver.question
    task = f"{texts.CHECKER}\n{texts.CHECKER_IN_WORDS.format(line=layout.closing_line(question))}"
    notes = f"{texts.CHECKER_CHOICE}\n{notes}".strip() if question.options else notes
    if any(tool.step is StepKind.TOOL for tool in solver.tools):
        task = f"{task}\n{querying.CHECKER}"
    try:
        *_, last = await converse(solver, layout.solving(task, question, solver.sources, notes))
    except ModelError as error:
        if error.fault is not Fault.NO_TOOLS:
            raise
        solver.takes_tools = False
        await fenced_programs.compute(
            solver, SAMPLING_TEMPERATURE
        )  # asked as the author was, it would only repeat the author
        return ""
    return last.text if last.role == "assistant" else ""


def _is_own_work(program: Program) -> bool:
    """A value may be typed in if it is what its own query returned: the database did the work."""
    return bool(program.results) and (_does_anything(program.code) or are_read_off(program.results, program.queries))


def _does_anything(code: str) -> bool:
    """A program with no operation in it has surely computed nothing. For any other, the reading says."""
    for node in ast.walk(parsed(code) or ast.Pass()):
        is_work = isinstance(node, ast.Call) and ast.unparse(node.func) not in ("print", "result")
        if is_work or isinstance(node, _OPERATIONS) or (isinstance(node, ast.Name) and node.id == "tables"):
            return True
    return False
