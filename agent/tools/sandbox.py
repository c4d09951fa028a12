"""Runs a model's Python with no files, network or environment, in a worker process that can be killed."""

import asyncio
from collections.abc import Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from agent.tools.dialect import adapted

if TYPE_CHECKING:
    from pydantic_monty import AsyncMonty, OSPolicy, ResourceLimits

MAX_SECONDS = 5.0
MAX_MEMORY = 128 << 20
MAX_OUTPUT = 64 << 10

_STALLED_SECONDS = 60  # ends a worker that neither computes nor answers


@dataclass(frozen=True, slots=True)
class Execution:
    output: str
    error: str | None = None


class Sandbox:
    """Costs nothing until its first program. One serves any number of questions at once."""

    def __init__(self, seconds: float = MAX_SECONDS) -> None:
        self._seconds = seconds
        self._pool: AsyncMonty | None = None
        self._starting = asyncio.Lock()
        self._resources = AsyncExitStack()

    async def run(
        self, code: str, inputs: Mapping[str, object] | None = None, now: datetime | None = None
    ) -> Execution:
        """Run a program whose clock stands at `now`. Without that it has no clock, so a rerun prints the same."""
        from pydantic_monty import CollectString, MontyError, MontyRuntimeError, MontySyntaxError

        limits: ResourceLimits = {
            "max_feed_duration_secs": self._seconds,
            "max_memory": MAX_MEMORY,
            "max_total_sleep_secs": 0,
        }
        policy: OSPolicy = {"datetime": now or "call_host", "random_start": {"seed": 0}}
        printed = CollectString(max_bytes=MAX_OUTPUT)
        pool = await self._started()
        try:
            async with pool.checkout(limits=limits, os_policy=policy) as session:
                await session.feed_run(adapted(code), inputs=dict(inputs or {}), print_callback=printed)
        except (MontyRuntimeError, MontySyntaxError) as error:
            return Execution(printed.output, error.display("type-msg"))
        except MontyError as error:
            return Execution(printed.output, str(error))
        return Execution(printed.output)

    async def aclose(self) -> None:
        if self._pool is None:
            return
        self._pool = None
        await self._resources.aclose()
        # Monty's threads are still winding down, and abort an interpreter that exits under them.
        await asyncio.sleep(0.1)

    async def _started(self) -> "AsyncMonty":
        from pydantic_monty import AsyncMonty

        async with self._starting:
            if self._pool is None:
                pool = AsyncMonty(execution_clock="cpu", request_timeout=_STALLED_SECONDS)
                self._pool = await self._resources.enter_async_context(pool)
            return self._pool
