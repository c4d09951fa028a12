"""The `grade` command: scoring saved replies, without solving anything."""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence

from rich.console import Console

from agent.errors import MulloverError
from agent.evals.grading import grade
from agent.evals.report import figures
from agent.evals.types import Dataset, Grade, Item
from bots.service.engine import Engine
from bots.service.upkeep import background
from bots.terminal.evals import note
from bots.terminal.screen import print_json, styled

SHOWN = 10
NO_REPLY = Grade(False, None, "The file has no reply to it.")


async def grade_replies(engine: Engine, dataset: Dataset, replies: Mapping[str, str], *, as_json: bool) -> None:
    _account_for_ids(dataset, replies)
    verdicts = await _verdicts(engine, dataset.items, replies)
    marks = {item_id: verdict.correct for item_id, verdict in verdicts.items()}
    counts = Counter(marks.values())
    accuracy = counts[True] / len(marks)
    if as_json:
        print_json({"average_accuracy": accuracy, "per_question_accuracy": marks})
    else:
        _print_misses(dataset.items, verdicts, replies)
        ungraded = f", with {counts[None]:,} ungraded" if counts[None] else ""
        score = f"{dataset.name}: {counts[True]}/{len(marks)} ({figures.percent(accuracy)}){ungraded}"
        Console().print(styled(score, "bold"))
    if unsettled := next((verdict for verdict in verdicts.values() if verdict.correct is None), None):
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


async def _verdicts(engine: Engine, items: Sequence[Item], replies: Mapping[str, str]) -> dict[str, Grade]:
    judge = engine.judge
    verdicts = {item.id: NO_REPLY for item in items}
    waiting = (item for item in items if item.id in replies)

    async def grade_in_turn() -> None:
        for item in waiting:
            verdicts[item.id] = await grade(item, replies[item.id], engine.comparer, judge, engine.sandbox)

    async with background(*(grade_in_turn() for _ in range(engine.slots(judge.name)))) as graders:
        await asyncio.gather(*graders)
    return verdicts


def _print_misses(items: Sequence[Item], verdicts: Mapping[str, Grade], replies: Mapping[str, str]) -> None:
    console = Console()
    misses = [item for item in items if item.id in replies and not verdicts[item.id].correct]
    for item in misses[:SHOWN]:
        verdict = verdicts[item.id]
        given, gold = figures.one_line(verdict.prediction or "nothing"), figures.one_line(item.answer)
        miss = f"{item.id}: gave {given}, gold {gold}." if gold else f"{item.id}:"
        console.print(styled(miss), styled(verdict.reason, "dim"), soft_wrap=True)
    if len(misses) > SHOWN:
        console.print(styled(f"… and {len(misses) - SHOWN:,} more. --json lists every verdict.", "dim"))


def _some(ids: Sequence[str]) -> str:
    return ", ".join(map(figures.one_line, ids[:5])) + (", …" if len(ids) > 5 else "")
