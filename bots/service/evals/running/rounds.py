"""A run is worked in rounds, one each time that it is started or resumed, and never two at once."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from agent.text.language import Phrase
from bots.service.evals.wording import EvalError
from storage.evals.runs import State, StoredRun
from storage.sql.locks import Locks, open_locks
from storage.store import Store

ALREADY_RUNNING = Phrase(
    "Run {run} is already running. {command} cancel {run} stops it.",
    "第 {run} 次评测正在进行。{command} cancel {run} 可以停止它。",
)


@asynccontextmanager
async def next_round(store: Store, run: StoredRun, follower: int | None) -> AsyncIterator[StoredRun]:
    """No other can start while this is open."""
    async with aclosing(open_locks(store.database)) as locks:
        begun = await _hold(locks, run) and await store.runs.begin(run, follower)
        if not begun:
            raise EvalError(ALREADY_RUNNING, run=run.id)
        yield begun


async def is_alive(store: Store, run: StoredRun) -> bool:
    """A chat run outlives any process. A terminal's lasts as long as its lock is held."""
    if run.state != State.RUNNING or run.follower:
        return run.state == State.RUNNING
    async with aclosing(open_locks(store.database)) as locks:
        return not await locks.hold(_lock_of(run))


async def trials_left(store: Store, run: StoredRun) -> int:
    """Those that a new round would try."""
    count = await store.results.count(run)
    return count.planned - count.graded


def _lock_of(run: StoredRun) -> str:
    return f"run-{run.id}"


async def _hold(locks: Locks, run: StoredRun) -> bool:
    """Tried for a moment, since `is_alive` takes the lock in passing and a cancelled process takes time to let go."""
    for _ in range(20):
        if await locks.hold(_lock_of(run)):
            return True
        await asyncio.sleep(0.1)
    return False
