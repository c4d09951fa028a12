"""The `grade` command: scoring saved replies, without solving anything."""

from collections import Counter
from collections.abc import Mapping, Sequence

from rich.console import Console

from agent.errors import MulloverError
from agent.evals.report import figures
from agent.evals.types import Dataset, Grade, Item
from bots.service.engine import Engine
from bots.service.evals.running.saved_replies import grade_all
from bots.terminal.screen import note, print_json, styled

SHOWN = 10


async def grade_replies(engine: Engine, dataset: Dataset, replies: Mapping[str, str], *, as_json: bool) -> None:
    _account_for_ids(dataset, replies)
    grades = await grade_all(engine, dataset.items, replies)
    marks = {item_id: grade.correct for item_id, grade in grades.items()}
    counts = Counter(marks.values())
    accuracy = counts[True] / len(marks)
    if as_json:
        print_json({"average_accuracy": accuracy, "per_question_accuracy": marks})
    else:
        _print_misses(dataset.items, grades, replies)
        ungraded = f", with {counts[None]:,} ungraded" if counts[None] else ""
        score = f"{dataset.name}: {counts[True]}/{len(marks)} ({figures.percent(accuracy)}){ungraded}"
        Console().print(styled(score, "bold"))
    if unsettled := next((grade for grade in grades.values() if grade.correct is None), None):
        note(f"Ungraded replies count against the score: {counts[None]:,}. The first: {unsettled.reason}")


def _account_for_ids(dataset: Dataset, replies: Mapping[str, str]) -> None:
    ids = dict.fromkeys(item.id for item in dataset.items)
    missing = [item_id for item_id in ids if item_id not in replies]
    unknown = [item_id for item_id in replies if item_id not in ids]
    if len(missing) == len(ids):
        raise MulloverError(
            f"No reply has an id from {dataset.name}. The replies' ids are {_some(unknown)}, "
            f"and the dataset's are {_some(missing)}."
        )
    for assumption in dataset.notes:
        note(assumption)
    if missing:
        note(f"Items with no reply count as wrong: {len(missing):,} of {len(ids):,} ({_some(missing)}).")
    if unknown:
        note(f"Replies whose id is not in the dataset are left out: {len(unknown):,} ({_some(unknown)}).")


def _print_misses(items: Sequence[Item], grades: Mapping[str, Grade], replies: Mapping[str, str]) -> None:
    console = Console()
    misses = [item for item in items if item.id in replies and not grades[item.id].correct]
    for item in misses[:SHOWN]:
        grade = grades[item.id]
        given, gold = figures.one_line(grade.prediction or "nothing"), figures.one_line(item.answer)
        miss = f"{item.id}: gave {given}, gold {gold}." if gold else f"{item.id}:"
        console.print(styled(miss), styled(grade.reason, "dim"), soft_wrap=True)
    if len(misses) > SHOWN:
        console.print(styled(f"… and {len(misses) - SHOWN:,} more. --json lists every verdict.", "dim"))


def _some(ids: Sequence[str]) -> str:
    return ", ".join(map(figures.one_line, ids[:5])) + (", …" if len(ids) > 5 else "")
