"""Creating, finding, starting and cancelling runs, in the same way for chat and the terminal."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from agent import prompts
from agent.evals.types import Arm, Dataset, Item, Run, Terms
from agent.models.catalog import require_key
from agent.text.language import Phrase
from bots.service.engine import Engine
from bots.service.evals.arguments import Arguments, run_number
from bots.service.evals.baselines import RECENT, named_baseline, stored_run
from bots.service.evals.configuration import configuration, require_unchanged, searches
from bots.service.evals.instructions import read_instructions
from bots.service.evals.item_files import keep_files
from bots.service.evals.purse import is_spent
from bots.service.evals.sources import find_dataset
from bots.service.evals.voice import Voice
from bots.settings import Settings
from storage.documents import EVERYONE
from storage.evals.runs import State, StoredRun
from storage.sql.locks import Locks, open_locks
from storage.store import Store

NO_SEARCH = Phrase(
    "--search needs a search service. Set MULLOVER_SEARCH.", "--search 需要搜索服务，请设置 MULLOVER_SEARCH。"
)
NO_RUNS = Phrase("There are no runs yet. {command} starts one.", "还没有评测记录。用 {command} 开始一次评测。")
NO_PRICE = Phrase(
    "--max-cost needs the prices of {model}. Give it input_price and output_price in models.toml.",
    "--max-cost 需要 {model} 的价格。请在 models.toml 中为它设置 input_price 和 output_price。",
)
NOTHING_TO_RESUME = Phrase(
    "There is no run here to resume. {command} history lists the runs.",
    "这里没有可以继续的评测。{command} history 可查看评测记录。",
)
ALREADY_RUNNING = Phrase(
    "Run {run} is already running. {command} cancel {run} stops it.",
    "第 {run} 次评测正在进行。{command} cancel {run} 可以停止它。",
)
NONE_RUNNING = Phrase("No eval is running.", "没有正在进行的评测。")
NOT_RUNNING = Phrase("Run {run} is not running.", "第 {run} 次评测没有在进行。")
WHICH_ONE = Phrase(
    "Runs {runs} are going on. Say which: {command} cancel RUN.",
    "第 {runs} 次评测都在进行，请指定：{command} cancel RUN。",
)


@dataclass(frozen=True)
class Lab:
    settings: Settings
    engine: Engine
    store: Store
    voice: Voice

    async def dataset(self, arguments: Arguments) -> Dataset:
        return await find_dataset(
            arguments.dataset or "builtin",
            self.settings,
            self.store,
            arguments.columns,
            limit=arguments.limit,
            seed=arguments.seed,
            anywhere=self.voice.terminal,
        )

    async def plan(self, arguments: Arguments, dataset: Dataset, attached: Mapping[str, bytes] | None = None) -> Run:
        """What the run would be. Arms that are not named are as the bot's default."""
        if arguments.search and self.engine.search is None:
            raise self.voice.refusal(NO_SEARCH)
        default = await self.store.preferences.of_whole_bot()
        texts = await read_instructions(
            arguments.instructions, default.instructions or "", attached or {}, self.settings.datasets_dir, self.voice
        )
        models = dict.fromkeys(self.engine.models.spec(name).name for name in arguments.models or [default.model])
        strategies = arguments.strategies or [default.strategy or self.settings.mullover_strategy]
        arms = tuple(
            Arm(strategy, model, name) for model in models for strategy in strategies for name in texts or [""]
        )
        return Run(
            id=0,
            dataset=dataset.name,
            dataset_hash=await asyncio.to_thread(dataset.digest),
            arms=arms,
            seed=arguments.seed,
            repeats=arguments.repeats,
            prompts_version=prompts.VERSION,
            settings=configuration(self.settings, self.engine, arms, search=arguments.search),
            started_at=datetime.now(UTC),
            general365=dataset.general365,
            instructions=texts,
            terms=await self.checked(arguments.terms, arms, dataset.items),
        )

    async def plan_again(
        self, run: StoredRun, strategies: Sequence[str] = (), models: Sequence[str] = ()
    ) -> tuple[Run, Dataset]:
        """A run's own items and instructions, on the models and prompts as they are today. It is held to nothing."""
        was = run.record
        names = [self.engine.models.spec(model).name for model in models]
        arms = tuple(
            dict.fromkeys(
                Arm(strategy, model, arm.instructions)
                for arm in was.arms
                for model in names or [arm.model]
                for strategy in strategies or [arm.strategy]
            )
        )
        record = replace(
            was,
            arms=arms,
            prompts_version=prompts.VERSION,
            settings=configuration(self.settings, self.engine, arms, search=searches(was)),
            started_at=datetime.now(UTC),
            terms=Terms(),
        )
        return record, Dataset(was.dataset, tuple(await self.store.runs.all_items(run)), run.notes, was.general365)

    async def checked(self, terms: Terms, arms: Sequence[Arm], items: Sequence[Item]) -> Terms:
        """Terms that cannot be applied are better refused before the run is paid for."""
        if terms.max_cost and (unpriced := self.unpriced(arms)):
            raise self.voice.refusal(NO_PRICE, model=unpriced[0])
        if terms.baseline is None:
            return terms
        if run_number(terms.baseline) is None:  # the run may be resumed from another folder
            terms = replace(terms, baseline=str(await asyncio.to_thread(_whole_path, terms.baseline)))
        await named_baseline(self.store, terms.baseline or "", items, self.voice)
        return terms

    def unpriced(self, arms: Sequence[Arm]) -> list[str]:
        """The models whose cost cannot be known. OpenRouter states that of each call."""
        specs = (member for arm in arms for member in self.engine.models.spec(arm.model).members)
        return [spec.name for spec in specs if spec.cost(0, 0, 0) is None and spec.provider != "openrouter"]

    async def create(
        self,
        record: Run,
        dataset: Dataset,
        concurrency: int | None = None,
        origin: int | None = None,
        home: str = EVERYONE,
    ) -> StoredRun:
        """Store a new run, once it is known that its models can be opened."""
        await self.open_models(record)
        concurrency = concurrency or min(self.engine.slots(arm.model) for arm in record.arms)
        servers = self.voice.audience.servers_among(self.engine.outside)
        if home == EVERYONE and any(server.entry.chats is not None for server in servers):
            home = self.voice.audience.chat  # it gets this chat's own servers, so its results are this chat's too
        run = await self.store.runs.add(record, dataset, concurrency, origin, home)
        await keep_files(self.store, run.record, dataset)
        return run

    async def open_models(self, run: Run) -> None:
        """Raises now whatever would fail every trial."""
        require_unchanged(run, self.settings, self.engine, self.voice)
        require_key(self.engine.models.spec(self.settings.mullover_judge))
        for arm in run.arms:
            await self.engine.toolkit(arm.model, fallback=False)

    async def has_library(self) -> bool:
        """Asked once, since most runs have none, and looking for each item would take a tenth of their CPU."""
        return bool(self.settings.mullover_library_dir or await self.store.documents.in_scope(EVERYONE))

    def slots(self, run: StoredRun) -> int:
        """Never more than a model takes at once, and in chat half of that, which leaves the rest for questions."""
        most = min(self.engine.models.spec(arm.model).concurrency for arm in run.record.arms)
        return min(run.concurrency, most if self.voice.terminal else max(1, most // 2))

    async def get(self, run_id: int) -> StoredRun:
        return await stored_run(self.store, run_id, self.voice)

    async def recent(self, limit: int = RECENT) -> list[StoredRun]:
        if runs := list(filter(self.voice.may_mention, await self.store.runs.latest(max(limit, RECENT)))):
            return runs[:limit]
        raise self.voice.refusal(NO_RUNS)

    async def running(self) -> list[StoredRun]:
        runs = filter(self.voice.may_mention, await self.store.runs.latest(state=State.RUNNING))
        return [run for run in runs if await self.is_alive(run)]

    async def is_alive(self, run: StoredRun) -> bool:
        """A chat run outlives any process. A terminal's lasts as long as its lock is held."""
        if run.state != State.RUNNING or run.follower:
            return run.state == State.RUNNING
        async with aclosing(open_locks(self.store.database)) as locks:
            return not await locks.hold(_lock_of(run))

    async def trials_left(self, run: StoredRun) -> int:
        """Those that a new round would try."""
        count = await self.store.results.count(run)
        return count.planned - count.graded

    async def to_resume(self, arguments: Arguments) -> StoredRun:
        run = await self.get(*arguments.runs) if arguments.runs else await self._latest_to_resume()
        if await self.is_alive(run):
            raise self.voice.refusal(ALREADY_RUNNING, run=run.id)
        if await self.trials_left(run):
            await self.open_models(run.record)
        if arguments.concurrency:
            await self.store.runs.update(run, concurrency=arguments.concurrency)
        return await self._with_terms(run, arguments.terms)

    async def _with_terms(self, run: StoredRun, asked: Terms) -> StoredRun:
        """A run keeps the terms that are not given anew, except a cap that it has stopped at."""
        kept = run.record.terms
        asked = await self.checked(
            asked, run.record.arms, await self.store.runs.all_items(run) if asked.baseline else ()
        )
        terms = replace(
            kept,
            baseline=asked.baseline or kept.baseline,
            fail_under=kept.fail_under if asked.fail_under is None else asked.fail_under,
            max_cost=asked.max_cost or (None if await is_spent(self.store, run.record) else kept.max_cost),
        )
        record = replace(run.record, terms=terms)
        if terms != kept:
            await self.store.runs.update(run, record=record)
        return replace(run, record=record)

    async def _latest_to_resume(self) -> StoredRun:
        """The latest from here that has errors or is unfinished; failing that, the latest, for its reports."""
        ours = [run for run in await self.recent() if run.round and self.voice.terminal == (run.follower is None)]
        for run in ours:
            if run.state != State.FINISHED or (await self.store.results.count(run)).errors:
                return run
        if not ours:
            raise self.voice.refusal(NOTHING_TO_RESUME)
        return ours[0]

    @asynccontextmanager
    async def beginning(self, run: StoredRun, follower: int | None) -> AsyncIterator[StoredRun]:
        """Start the run's next round. No other can start while this is open."""
        async with aclosing(open_locks(self.store.database)) as locks:
            begun = await _hold(locks, run) and await self.store.runs.begin(run, follower)
            if not begun:
                raise self.voice.refusal(ALREADY_RUNNING, run=run.id)
            yield begun

    async def cancel(self, arguments: Arguments) -> StoredRun:
        runs = [await self.get(*arguments.runs)] if arguments.runs else await self.running()
        if not runs:
            raise self.voice.refusal(NONE_RUNNING)
        if len(runs) > 1:
            raise self.voice.refusal(WHICH_ONE, runs=", ".join(str(run.id) for run in runs))
        if not await self.store.runs.end(runs[0], State.CANCELLED):
            raise self.voice.refusal(NOT_RUNNING, run=runs[0].id)
        return runs[0]


def _whole_path(name: str) -> Path:
    return Path(name).expanduser().absolute()


def _lock_of(run: StoredRun) -> str:
    return f"run-{run.id}"


async def _hold(locks: Locks, run: StoredRun) -> bool:
    """Tried for a moment, since `is_alive` takes the lock in passing and a cancelled process takes time to let go."""
    for _ in range(20):
        if await locks.hold(_lock_of(run)):
            return True
        await asyncio.sleep(0.1)
    return False
