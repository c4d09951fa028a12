"""The stored runs that one audience may know of, and the baselines among them."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from agent.evals.comparison import shared_ids
from agent.evals.results_file import read_results
from agent.evals.summary import Summary, summarize
from agent.evals.types import Item, Result, Run
from agent.text.language import Language, Phrase
from bots.service.audience import ADMINS, Audience
from bots.service.evals.command.arguments import run_number
from bots.service.evals.results.withholding import Withholding
from bots.service.evals.wording import EvalError
from storage.evals.candidates import TEAM
from storage.evals.runs import State, StoredRun
from storage.store import Store

RECENT = 50  # runs that are looked through when none is named

WITHHELD = Phrase("(from another chat)", "（来自其他聊天）")
NO_RUNS = Phrase("There are no runs yet. {command} starts one.", "还没有评测记录。用 {command} 开始一次评测。")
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


class VisibleRuns:
    def __init__(self, store: Store, audience: Audience, language: Language = "en") -> None:
        self._store = store
        self._audience = audience
        self._blank = WITHHELD(language)

    def may_mention(self, run: StoredRun) -> bool:
        return self._audience.may_see(run.home, ADMINS)

    async def get(self, number: int) -> StoredRun:
        if (run := await self._store.runs.get(number)) is None:
            raise EvalError(NO_SUCH_RUN, run=number)
        if not self.may_mention(run):
            raise EvalError(FROM_ANOTHER_CHAT, run=number)
        return run

    async def of_message(self, message_id: int) -> StoredRun | None:
        run = await self._store.runs.of_message(message_id)
        return run if run and self.may_mention(run) else None

    async def recent(self, limit: int = RECENT) -> list[StoredRun]:
        """Newest first, and never none."""
        if runs := list(filter(self.may_mention, await self._store.runs.latest(RECENT))):
            return runs[:limit]
        raise EvalError(NO_RUNS)

    async def withholding(self, run: StoredRun) -> Withholding:
        """Only the team's benchmark gathers items from many chats. Any other run is seen whole, or not at all."""
        if run.record.dataset != TEAM or self._audience.may_see(ADMINS):
            return Withholding(None, self._blank)
        chats = await self._store.candidates.chats()
        shown = frozenset(str(number) for number, chat in chats.items() if self._audience.may_see(chat))
        return Withholding(shown, self._blank)

    async def summary(self, run: StoredRun) -> Summary:
        withholding = await self.withholding(run)
        results: list[Result] = []
        for page in run.pages():
            results += map(withholding.result, await self._store.results.read(run, page))
        items = list(map(withholding.item, await self._store.runs.all_items(run)))
        return await asyncio.to_thread(summarize, run.record, items, results, withholding.hides)

    async def pin(self, run: StoredRun) -> None:
        _require_fit(await self.summary(run))
        await self._store.baselines.pin(run.record.dataset, run.id)

    async def pinned(self) -> dict[str, StoredRun]:
        """By their datasets' names."""
        numbers = await self._store.baselines.all()
        runs = {dataset: await self._store.runs.get(number) for dataset, number in numbers.items()}
        return {dataset: run for dataset, run in runs.items() if run and self.may_mention(run)}

    async def named_baseline(self, name: str, items: Sequence[Item]) -> Summary:
        """By a run's number, or by the path of its results.json or of the folder that holds it."""
        if (number := run_number(name)) is None:
            path = Path(name) / "results.json" if Path(name).is_dir() else Path(name)
            baseline = await asyncio.to_thread(read_results, path, items)
        else:
            baseline = await self.summary(await self.get(number))
        if not await asyncio.to_thread(shared_ids, baseline.items, items):
            raise EvalError(NOTHING_SHARED)
        _require_fit(baseline)
        return baseline

    async def usual_baseline(self, run: Run) -> StoredRun | None:
        """The dataset's pinned one. Else the latest with the same items, or dataset, and best with an arm in common."""
        pinned = (await self.pinned()).get(run.dataset)
        if pinned and pinned.id != run.id:
            return pinned

        def likeness(other: StoredRun) -> tuple[bool, bool, int]:
            return other.record.dataset_hash == run.dataset_hash, bool(set(other.record.arms) & set(run.arms)), other.id

        finished = filter(self.may_mention, await self._store.runs.latest(RECENT, State.FINISHED))
        alike = (other for other in finished if likeness(other)[0] or other.record.dataset == run.dataset)
        for other in sorted((other for other in alike if other.id < run.id), key=likeness, reverse=True):
            count = await self._store.results.count(other)
            if count.errors < count.done:
                return other
        return None


def _require_fit(baseline: Summary) -> None:
    if not baseline.finished or baseline.all_failed:
        raise EvalError(UNFIT, run=baseline.run.id)
