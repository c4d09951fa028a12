"""Chores that run in the background for as long as a process does."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Coroutine
from contextlib import asynccontextmanager
from contextvars import Context
from typing import Any

from agent.errors import MulloverError

log = logging.getLogger(__name__)


async def every(seconds: float, chore: Callable[[], Awaitable[object]], *, first_after: float | None = None) -> None:
    """Repeat a chore until cancelled, whatever becomes of each round."""
    await asyncio.sleep(seconds if first_after is None else first_after)
    while True:
        try:
            await chore()
        except MulloverError as error:
            log.warning("%s", error)
        except Exception:
            log.exception("A background chore failed.")
        await asyncio.sleep(seconds)


@asynccontextmanager
async def background(*chores: Coroutine[Any, Any, object]) -> AsyncIterator[list[asyncio.Task[object]]]:
    tasks = [asyncio.create_task(chore) for chore in chores]
    try:
        yield tasks
    finally:
        await _cancel(tasks)


class Tasks:
    """Tasks that nobody waits for, which are cancelled together when their owner closes."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()

    def __len__(self) -> int:
        return len(self._tasks)

    def start(self, work: Coroutine[Any, Any, None], context: Context | None = None) -> asyncio.Task[None]:
        task = asyncio.create_task(work, context=context)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def aclose(self) -> None:
        await _cancel(self._tasks)


async def _cancel(tasks: Collection[asyncio.Task[Any]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
