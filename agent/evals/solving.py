"""Solving one item and grading the reply. Only the grader sees the gold answer."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from agent.errors import ModelError, MulloverError
from agent.evals.types import Arm, Grade, Item, Result, Transcript
from agent.models.catalog import Models
from agent.models.protocol import Completion, Request
from agent.steps import Observer, Step, StepKind
from agent.strategies.work import OutOfBudget
from agent.types import Question, Solution, Usage

Solver = Callable[[Question, Observer], Awaitable[Solution]]  # asks a question as one arm would
Grader = Callable[[Item, str], Awaitable[Grade]]


@dataclass(frozen=True)
class LazyJudge:
    """Opened only when open text needs it, since opening may mean loading the embedded model."""

    models: Models
    name: str

    async def complete(self, request: Request) -> Completion:
        model = await self.models.open(self.name, fallback=False)
        return await model.complete(request)


class _StepsSoFar(list[Step]):
    """So that a failed attempt keeps its trace."""

    def began(self, kind: StepKind) -> None:
        pass

    def finished(self, step: Step) -> None:
        self.append(step)

    def drafted(self, text: str) -> None:
        pass


async def attempt(arm: Arm, item: Item, repeat: int, solver: Solver, grader: Grader) -> tuple[Result, Transcript]:
    """A failure is a result too, unless it is a fatal ModelError, which is raised."""
    steps = _StepsSoFar()
    try:
        solution = await solver(item.to_question(), steps)
    except MulloverError as error:
        if isinstance(error, ModelError) and error.fatal:
            raise
        usage = error.usage if isinstance(error, ModelError | OutOfBudget) else Usage()
        return Result(arm, item.id, repeat, None, str(error), usage=usage), Transcript("", tuple(steps))

    answer = solution.answer
    grade = await grader(item, answer.text)
    result = Result(arm, item.id, repeat, grade, None, answer.status, solution.usage, solution.seconds)
    checking = (answer.checks, answer.draft, answer.faults, answer.corrections, answer.basis)
    return result, Transcript(answer.text, solution.steps, *checking)


async def grade_again(item: Item, result: Result, transcript: Transcript, grader: Grader) -> tuple[Result, Transcript]:
    return replace(result, verdict=await grader(item, transcript.text)), transcript
