"""The earlier run that a run is held against."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from agent.evals.comparison import shared_ids
from agent.evals.results_file import read_results
from agent.evals.summary import Summary, summarize
from agent.evals.types import Item, Result
from agent.text.language import Phrase
from bots.service.evals.arguments import run_number
from bots.service.evals.veil import veil_over
from bots.service.evals.voice import Voice
from storage.evals.runs import State, StoredRun
from storage.store import Store

RECENT = 50  # runs that are looked through when none is named

NO_SUCH_RUN = Phrase(
    "There is no run {run}. {command} history lists the latest.",
    "没有第 {run} 次评测。{command} history 可查看最近的评测。",
)
FROM_ANOTHER_CHAT = Phrase(
    "Run {run} has files or data of another chat. Ask there, or in a private chat with me.",
    "第 {run} 次评测用到了其他聊天的文件或数据。请到那个聊天或与我的私聊中查看。",
)
UNFIT = Phrase(
    "Run {run} cannot be a baseline: it is unfinished, or its requests failed. Resume it first.",
    "第 {run} 次评测尚未完成或请求都失败了，不能作为基线。请先继续评测。",
)
NOTHING_SHARED = Phrase(
    "The baseline has no item in common with this run. Use the same dataset, --limit and --seed.",
    "基线与本次评测没有共同的题目。请使用相同的数据集、--limit 和 --seed。",
)


async def stored_run(store: Store, number: int, voice: Voice) -> StoredRun:
    if (run := await store.runs.get(number)) is None:
        raise voice.refusal(NO_SUCH_RUN, run=number)
    if not voice.may_mention(run):
        raise voice.refusal(FROM_ANOTHER_CHAT, run=number)
    return run


async def summary_of(store: Store, run: StoredRun, voice: Voice) -> Summary:
    veil = await veil_over(store, run, voice)
    results: list[Result] = []
    for page in run.pages():
        results += map(veil.result, await store.results.read(run, page))
    items = list(map(veil.item, await store.runs.all_items(run)))
    return await asyncio.to_thread(summarize, run.record, items, results, veil.hides)


async def named_baseline(store: Store, name: str, items: Sequence[Item], voice: Voice) -> Summary:
    """By a run's number, or by the path of its results.json or of the folder that holds it."""
    if (number := run_number(name)) is None:
        path = Path(name) / "results.json" if Path(name).is_dir() else Path(name)
        baseline = await asyncio.to_thread(read_results, path, items)
    else:
        baseline = await summary_of(store, await stored_run(store, number, voice), voice)
    if not await asyncio.to_thread(shared_ids, baseline.items, items):
        raise voice.refusal(NOTHING_SHARED)
    require_fit(baseline, voice)
    return baseline


def require_fit(baseline: Summary, voice: Voice) -> None:
    if not baseline.finished or baseline.all_failed:
        raise voice.refusal(UNFIT, run=baseline.run.id)


async def pinned_runs(store: Store, voice: Voice) -> dict[str, StoredRun]:
    """By their datasets' names."""
    runs = {dataset: await store.runs.get(number) for dataset, number in (await store.baselines.all()).items()}
    return {dataset: run for dataset, run in runs.items() if run and voice.may_mention(run)}


async def usual_baseline(store: Store, summary: Summary, voice: Voice) -> StoredRun | None:
    """The dataset's pinned one. Else the latest with the same items, or dataset; one with an arm in common is first."""
    run = summary.run
    pinned = (await pinned_runs(store, voice)).get(run.dataset)
    if pinned and pinned.id != run.id:
        return pinned

    def likeness(other: StoredRun) -> tuple[bool, bool, int]:
        return other.record.dataset_hash == run.dataset_hash, bool(set(other.record.arms) & set(run.arms)), other.id

    finished = (
        other
        for other in await store.runs.latest(RECENT, State.FINISHED)
        if other.id < run.id and voice.may_mention(other)
    )
    alike = (other for other in finished if likeness(other)[0] or other.record.dataset == run.dataset)
    for other in sorted(alike, key=likeness, reverse=True):
        count = await store.results.count(other)
        if count.errors < count.done:
            return other
    return None
