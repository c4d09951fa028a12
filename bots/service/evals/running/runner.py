"""Running a run's trials, batch by batch. Chat's jobs and the terminal both do it here."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

from agent.errors import ModelError, MulloverError
from agent.evals.grading import grade
from agent.evals.solving import attempt, grade_again
from agent.evals.types import Item, Result, Transcript
from agent.steps import Observer
from agent.types import Question, Solution, Usage
from bots.service.asking import Asker, ask
from bots.service.audience import Audience
from bots.service.engine import Engine
from bots.service.evals.planning.configuration import open_models, searches
from bots.service.evals.running.cost_cap import CostCap
from bots.service.evals.running.failures import WatchedReplay
from bots.service.evals.running.item_files import ItemFileCache, files_of
from bots.service.evals.running.rounds import trials_left
from bots.service.evals.running.slots import Slots
from bots.service.replay import ReplayedModel
from bots.settings import Settings
from storage.calls import Calls
from storage.documents import EVERYONE
from storage.evals.results import Trial, is_graded
from storage.evals.runs import State, StoredRun
from storage.sql.database import Database
from storage.sql.locks import open_locks
from storage.store import Store

log = logging.getLogger(__name__)

LOOK_SECONDS = 0.5
PAUSES = (0, 5, 15)  # seconds before each further try of an outage's errors, while none of them mends


@dataclass(frozen=True, slots=True)
class _Todo:
    trial: Trial
    item: Item
    calls: Mapping[str, Any]  # those that finished earlier
    ungraded: tuple[Result, Transcript] | None


class _Ended(Exception):
    """The run was cancelled or stopped, here or in another process."""


class _UnawaitedCalls(Calls):
    """Starts storing a call and goes on, so that no slot stands idle for the database."""

    def __init__(self, database: Database, cap: CostCap) -> None:
        super().__init__(database, in_bulk=True)
        self.cost: float | None = None
        self._cap = cap
        self._writes: list[asyncio.Task[None]] = []

    async def record(self, owner: str, request: str, result: object, person: str | None, usage: Usage) -> None:
        self.cost = (self.cost or 0) + (usage.cost or 0)
        self._cap.spend(usage.cost or 0)
        self._writes.append(asyncio.create_task(super().record(owner, request, result, person, usage)))

    async def stored(self) -> None:
        for write in self._writes:
            await asyncio.shield(write)


class Runner:
    """One round of one run, in this process."""

    def __init__(
        self,
        settings: Settings,
        engine: Engine,
        store: Store,
        run: StoredRun,
        slots: Slots,
        on_result: Callable[[Result], None] = lambda result: None,
    ) -> None:
        self._settings = settings
        self._engine = engine
        self._store = store
        self._run = run
        self._slots = slots
        self._on_result = on_result
        # Never more than a model takes at once, and in chat half of that, which leaves the rest for questions.
        most = min(engine.models.spec(arm.model).concurrency for arm in run.record.arms)
        self._limit = min(run.concurrency, max(1, most // 2) if run.follower else most)
        self._unsaved = asyncio.Semaphore(2 * self._limit)  # so that solving never runs far ahead of storing
        self._judge = engine.judge
        self._cap = CostCap(store, run.record)
        self._files = ItemFileCache(store, engine, run.record)
        self._has_library = False
        self._ended = False
        self._fatal: MulloverError | None = None

    async def work(self, pages: Sequence[range]) -> None:
        """Do what is left of these items, unless the run ends first. Whoever does the last of a run finishes it."""
        try:
            await open_models(self._settings, self._engine, self._run.record)
            await self._cap.refresh()
            # Asked once, since most runs have none, and looking for each item would take a tenth of their CPU.
            library = self._settings.mullover_library_dir or await self._store.documents.in_scope(EVERYONE)
            self._has_library = bool(library)
        except MulloverError as error:
            if await trials_left(self._store, self._run):  # otherwise only its reports are wanted, which need no model
                self._fatal = error
        else:
            await self._until_ended(partial(self._feed, pages, self._untried))
        if not self._fatal and not await self._store.results.open_positions(self._run, 1, from_end=True):
            await self._finish()
        if self._fatal:
            await self._store.runs.end(self._run, State.STOPPED, str(self._fatal))

    async def _finish(self) -> None:
        """Several batches may each find that nothing is left, and only one is to try the errors again."""
        async with aclosing(open_locks(self._store.database)) as locks:
            if await locks.hold(f"run-{self._run.id}-{self._run.round}-finishing"):
                await self._until_ended(self._try_errors_again)
                if not self._fatal:
                    await self._store.runs.end(self._run, State.FINISHED)

    async def _try_errors_again(self) -> None:
        """Each gets one more try, and those of an outage go on until it has outlasted the pauses."""
        if not await self._count(_is_error):
            return
        await self._feed(self._run.pages(), partial(self._tried, _is_error))
        left, fruitless = await self._count(_met_outage), 0
        while left and fruitless < len(PAUSES):
            await asyncio.sleep(PAUSES[fruitless])
            await self._feed(self._run.pages(), partial(self._tried, _met_outage))
            before, left = left, await self._count(_met_outage)
            fruitless = 0 if left < before else fruitless + 1

    async def _count(self, wanted: Callable[[Result], bool]) -> int:
        count = 0
        for page in self._run.pages():
            unsettled = await self._store.results.unsettled(self._run, page)
            count += sum(wanted(result) for result, _ in unsettled.values())
        return count

    async def _until_ended(self, working: Callable[[], Awaitable[None]]) -> None:
        try:
            async with asyncio.TaskGroup() as group:
                watcher = group.create_task(self._watch())
                await working()
                watcher.cancel()
        except ExceptionGroup as failures:
            if unexpected := failures.split(_Ended)[1]:
                raise _first(unexpected) from None

    async def _watch(self) -> None:
        while await self._store.runs.goes_on(self._run):
            if self._run.follower:
                self._slots.give_way(await self._store.messages.waiting() > 0)
            await asyncio.sleep(LOOK_SECONDS)
            await self._cap.refresh()
        self._ended = True
        raise _Ended

    async def _feed(self, pages: Sequence[range], read: Callable[[range], Awaitable[list[_Todo]]]) -> None:
        """Each batch is read while the one before it is being started."""
        starting = None
        async with asyncio.TaskGroup() as group:
            for page in pages:
                batch = await read(page)
                if starting:
                    await starting
                starting = group.create_task(self._start(batch, group))

    async def _untried(self, page: range) -> list[_Todo]:
        """In this round."""
        run, store = self._run, self._store
        items, done = await store.runs.items(run, page), await store.results.done(run, page)
        places = product(items, range(len(run.record.arms)), range(run.record.repeats))
        trials = [trial for place in places if (trial := Trial(run.id, *place)) not in done]
        return await self._todos(trials, items, await store.results.unsettled(run, page) if run.round > 1 else {})

    async def _tried(self, wanted: Callable[[Result], bool], page: range) -> list[_Todo]:
        unsettled = await self._store.results.unsettled(self._run, page)
        items = await self._store.runs.items(self._run, page) if unsettled else {}
        trials = [trial for trial, (result, _) in unsettled.items() if wanted(result) and trial.position in items]
        return await self._todos(trials, items, unsettled)

    async def _todos(
        self, trials: Sequence[Trial], items: Mapping[int, Item], unsettled: Mapping[Trial, tuple[Result, Transcript]]
    ) -> list[_Todo]:
        calls = await self._store.calls.results([trial.owner for trial in trials])
        ungraded = {trial: entry for trial, entry in unsettled.items() if entry[0].verdict}
        return [_Todo(trial, items[trial.position], calls[trial.owner], ungraded.get(trial)) for trial in trials]

    async def _start(self, batch: Sequence[_Todo], group: asyncio.TaskGroup) -> None:
        async with self._slots.line:
            for todo in batch:
                await self._admit(todo.trial)
                await self._unsaved.acquire()
                await self._slots.take(self._limit)
                if self._ended:  # another batch noticed first, and this is one of the slots that it gave up
                    self._slots.free()
                    raise _Ended
                calls = _UnawaitedCalls(self._store.database, self._cap)
                solving = group.create_task(self._solve(todo, calls))
                # A callback, because a task that is cancelled before it begins runs no `finally`.
                solving.add_done_callback(lambda _: self._slots.free())
                group.create_task(self._save(todo.trial, solving, calls))
                # Trials that start together also end together, and all their slots idle while each is dealt with.
                await asyncio.sleep(0)

    async def _admit(self, trial: Trial) -> None:
        try:
            await self._cap.admit(trial.arm)
        except MulloverError as error:
            self._ended, self._fatal = True, error
            raise _Ended from error

    async def _solve(self, todo: _Todo, calls: Calls) -> tuple[Result, Transcript]:
        trial, item, record = todo.trial, todo.item, self._run.record
        arm = record.arms[trial.arm]
        replay = WatchedReplay(calls, trial.owner, todo.calls)
        engine, search, judge = self._engine, searches(record), ReplayedModel(self._judge, replay)
        grader = partial(grade, comparer=engine.comparer, judge=judge, sandbox=engine.sandbox)

        async def solver(question: Question, observer: Observer) -> Solution:
            read, instructions = await self._files.of(item, arm), record.instructions.get(arm.instructions, "")
            asker = Asker(
                tools_for=Audience(self._run.home),
                model=arm.model,
                fallback=False,  # it would put one model's answers under another's name
                files=files_of(self._store, record, item),
                search=search,
                library=self._has_library,
                replay=replay,
            )
            question = replace(
                question, attachments=read.attachments, incomplete=bool(read.notes), instructions=instructions
            )
            solution = await ask(engine, asker, question, arm.strategy, observer)
            replay.require_no_failure(solution.usage)
            return solution

        try:
            if todo.ungraded:
                result, transcript = await grade_again(item, *todo.ungraded, grader)
            else:
                result, transcript = await attempt(arm, item, trial.repeat, solver, grader)
        except ModelError as error:
            self._ended, self._fatal = True, error
            raise _Ended from error
        except Exception as error:
            log.exception("%s failed.", trial.owner)
            problem = f"Mullover itself failed ({type(error).__name__}). Its log has the details."
            return Result(arm, item.id, trial.repeat, None, problem), Transcript("", ())
        return replace(result, outage=replay.met_outage and not is_graded(result)), transcript

    async def _save(self, trial: Trial, solving: Awaitable[tuple[Result, Transcript]], calls: _UnawaitedCalls) -> None:
        try:
            result, transcript = await solving
            await self._store.results.save(trial, self._run.round, result, transcript)
        finally:
            await calls.stored()
        self._unsaved.release()
        self._cap.settle(trial.arm, calls.cost)
        self._on_result(result)
        if is_graded(result):
            await calls.discard(trial.owner)


def _is_error(result: Result) -> bool:
    return result.verdict is None or result.outage


def _met_outage(result: Result) -> bool:
    return result.outage


def _first(failure: Exception) -> Exception:
    return _first(failure.exceptions[0]) if isinstance(failure, ExceptionGroup) else failure
