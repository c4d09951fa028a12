"""Planning a run, storing it, and getting one ready to be resumed."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from agent import prompts
from agent.evals.types import Arm, Dataset, Item, Run, Terms
from agent.text.language import Phrase
from bots.service.audience import Audience
from bots.service.engine import Engine
from bots.service.evals.command.arguments import Arguments, run_number
from bots.service.evals.planning.configuration import configuration, open_models, searches
from bots.service.evals.planning.datasets import find_dataset
from bots.service.evals.planning.instructions import read_instructions
from bots.service.evals.results.visible_runs import VisibleRuns
from bots.service.evals.running.cost_cap import is_spent
from bots.service.evals.running.item_files import keep_files
from bots.service.evals.running.rounds import ALREADY_RUNNING, is_alive, trials_left
from bots.service.evals.wording import EvalError
from bots.settings import Settings
from storage.documents import EVERYONE
from storage.evals.runs import State, StoredRun
from storage.store import Store

NOT_A_RUN = Phrase("--baseline takes a run's number.", "--baseline 必须是某次评测的编号。")
NO_SEARCH = Phrase(
    "--search needs a search service. Set MULLOVER_SEARCH.", "--search 需要搜索服务，请设置 MULLOVER_SEARCH。"
)
NO_PRICE = Phrase(
    "--max-cost needs the prices of {model}. Give it input_price and output_price in models.toml.",
    "--max-cost 需要 {model} 的价格。请在 models.toml 中为它设置 input_price 和 output_price。",
)
NOTHING_TO_RESUME = Phrase(
    "There is no run here to resume. {command} history lists the runs.",
    "这里没有可以继续的评测。{command} history 可查看评测记录。",
)


@dataclass(frozen=True, slots=True)
class Plan:
    record: Run
    dataset: Dataset
    home: str  # who may see it


class Planner:
    def __init__(
        self, settings: Settings, engine: Engine, store: Store, audience: Audience, *, anywhere: bool = False
    ) -> None:
        """`anywhere` is the permission to read any path, and not only the dataset folder."""
        self._settings = settings
        self._engine = engine
        self._store = store
        self._audience = audience
        self._runs = VisibleRuns(store, audience)
        self._anywhere = anywhere

    async def dataset(self, arguments: Arguments) -> Dataset:
        return await find_dataset(
            arguments.dataset or "builtin",
            self._settings,
            self._store,
            arguments.columns,
            limit=arguments.limit,
            seed=arguments.seed,
            anywhere=self._anywhere,
        )

    async def plan(self, arguments: Arguments, dataset: Dataset, attached: Mapping[str, bytes]) -> Plan:
        """Arms that are not named are as the bot's default. With attached files, the run belongs to their chat."""
        settings, engine = self._settings, self._engine
        if arguments.search and engine.search is None:
            raise EvalError(NO_SEARCH)
        default = await self._store.preferences.of_whole_bot()
        texts = await read_instructions(
            arguments.instructions, default.instructions or "", attached, settings.datasets_dir, anywhere=self._anywhere
        )
        models = dict.fromkeys(engine.models.spec(name).name for name in arguments.models or [default.model])
        strategies = arguments.strategies or [default.strategy or settings.mullover_strategy]
        arms = tuple(
            Arm(strategy, model, name) for model in models for strategy in strategies for name in texts or [""]
        )
        record = Run(
            id=0,
            dataset=dataset.name,
            dataset_hash=await asyncio.to_thread(dataset.digest),
            arms=arms,
            seed=arguments.seed,
            repeats=arguments.repeats,
            prompts_version=prompts.VERSION,
            settings=configuration(settings, engine, arms, search=arguments.search),
            started_at=datetime.now(UTC),
            general365=dataset.general365,
            instructions=texts,
            terms=await self.checked(arguments.terms, arms, dataset.items),
        )
        return Plan(record, dataset, self._audience.chat if attached else EVERYONE)

    async def plan_again(
        self, run: StoredRun, terms: Terms, strategies: Sequence[str] = (), models: Sequence[str] = ()
    ) -> Plan:
        """A run's own items and instructions, on the models and prompts as they are today."""
        was, items = run.record, tuple(await self._store.runs.all_items(run))
        names = [self._engine.models.spec(model).name for model in models]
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
            settings=configuration(self._settings, self._engine, arms, search=searches(was)),
            started_at=datetime.now(UTC),
            terms=await self.checked(terms, arms, items),
        )
        return Plan(record, Dataset(was.dataset, items, run.notes), run.home)

    async def checked(self, terms: Terms, arms: Sequence[Arm], items: Sequence[Item]) -> Terms:
        """Terms that cannot be applied are better refused before the run is paid for."""
        if terms.max_cost and (unpriced := self.unpriced(arms)):
            raise EvalError(NO_PRICE, model=unpriced[0])
        if (baseline := terms.baseline) is None:
            return terms
        if run_number(baseline) is None:
            if not self._anywhere:
                raise EvalError(NOT_A_RUN)
            baseline = await asyncio.to_thread(_whole_path, baseline)
        await self._runs.named_baseline(baseline, items)
        return replace(terms, baseline=baseline)

    def unpriced(self, arms: Sequence[Arm]) -> list[str]:
        """The models whose cost cannot be known. OpenRouter states that of each call."""
        specs = (member for arm in arms for member in self._engine.models.spec(arm.model).members)
        return [spec.name for spec in specs if spec.cost(0, 0, 0) is None and spec.provider != "openrouter"]

    async def create(self, plan: Plan, concurrency: int | None, origin: int | None = None) -> StoredRun:
        """Store a new run, once it is known that its models can be opened."""
        await open_models(self._settings, self._engine, plan.record)
        concurrency = concurrency or min(self._engine.slots(arm.model) for arm in plan.record.arms)
        home, servers = plan.home, self._audience.servers_among(self._engine.outside)
        if home == EVERYONE and any(server.entry.chats is not None for server in servers):
            home = self._audience.chat  # it gets this chat's own servers, so its results are this chat's too
        run = await self._store.runs.add(plan.record, plan.dataset, concurrency, origin, home)
        await keep_files(self._store, run.record, plan.dataset)
        return run

    async def to_resume(self, arguments: Arguments, *, in_chat: bool) -> StoredRun:
        run = await self._runs.get(*arguments.runs) if arguments.runs else await self._latest_to_resume(in_chat)
        if await is_alive(self._store, run):
            raise EvalError(ALREADY_RUNNING, run=run.id)
        if await trials_left(self._store, run):
            await open_models(self._settings, self._engine, run.record)
        record = replace(run.record, terms=await self._further_terms(run, arguments.terms))
        await self._store.runs.update(run, record=record, concurrency=arguments.concurrency or run.concurrency)
        return replace(run, record=record)

    async def _further_terms(self, run: StoredRun, asked: Terms) -> Terms:
        """A run keeps the terms that are not given anew, except a cap that it has stopped at."""
        kept, items = run.record.terms, await self._store.runs.all_items(run) if asked.baseline else ()
        asked = await self.checked(asked, run.record.arms, items)
        return replace(
            kept,
            baseline=asked.baseline or kept.baseline,
            fail_under=kept.fail_under if asked.fail_under is None else asked.fail_under,
            max_cost=asked.max_cost or (None if await is_spent(self._store, run.record) else kept.max_cost),
        )

    async def _latest_to_resume(self, in_chat: bool) -> StoredRun:
        """The latest from here that has errors or is unfinished; failing that, the latest, for its reports."""
        ours = [run for run in await self._runs.recent() if run.round and in_chat == bool(run.follower)]
        for run in ours:
            if run.state != State.FINISHED or (await self._store.results.count(run)).errors:
                return run
        if not ours:
            raise EvalError(NOTHING_TO_RESUME)
        return ours[0]


def _whole_path(name: str) -> str:
    """Since the run may be resumed from another folder."""
    return str(Path(name).expanduser().absolute())
