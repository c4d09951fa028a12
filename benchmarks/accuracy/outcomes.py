"""How each answer fared, without its text. Kept in a CSV file, so that a later run can be compared row by row."""

import csv
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from pydantic import TypeAdapter

from agent.answers.compare import Comparer
from agent.evals.grading import grade
from agent.evals.summary import Mark
from agent.evals.types import Item, Transcript
from agent.steps import StepKind
from storage.store import Store


@dataclass(frozen=True)
class Outcome:
    dataset: str
    category: str
    id: str
    strategy: str
    commit: str
    mark: Mark
    first_reply: str  # its mark, before any check; empty where it would take the judge
    status: str
    calls: int
    read: int
    written: int

    @property
    def is_right(self) -> bool:
        return self.mark is Mark.RIGHT


async def outcomes_in(store: Store, commit: str) -> AsyncIterator[Outcome]:
    """Of every run, finished or not."""
    async with aclosing(Comparer()) as comparer:
        for run in reversed(await store.runs.latest()):
            items = {item.id: item for item in await store.runs.all_items(run)}
            for result, transcript in await store.results.read_whole(run, range(run.size)):
                item, usage = items[result.item_id], result.usage
                yield Outcome(
                    Path(run.record.dataset).stem,
                    item.category or "",
                    item.id,
                    result.arm.strategy,
                    commit,
                    Mark.of(result),
                    await _mark_of_first_reply(item, transcript, comparer),
                    result.status or "",
                    usage.calls,
                    usage.input_tokens,
                    usage.output_tokens,
                )


async def _mark_of_first_reply(item: Item, transcript: Transcript, comparer: Comparer) -> str:
    first = next((step.text for step in transcript.steps if step.kind is StepKind.ATTEMPT), "")
    graded = await grade(item, first, comparer, judge=None)
    return {True: Mark.RIGHT, False: Mark.WRONG, None: ""}[graded.correct]


def read_outcomes(path: Path) -> list[Outcome]:
    with path.open(encoding="utf-8", newline="") as file:
        return TypeAdapter(list[Outcome]).validate_python(list(csv.DictReader(file)))


def add_outcomes(path: Path, outcomes: Sequence[Outcome]) -> None:
    """An answer takes the place of an earlier one by the same strategy to the same question."""
    every = (*(read_outcomes(path) if path.exists() else ()), *outcomes)
    latest = {(each.dataset, each.id, each.strategy): each for each in every}
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, [field.name for field in fields(Outcome)], lineterminator="\n")
        writer.writeheader()
        writer.writerows(asdict(latest[key]) for key in sorted(latest))
