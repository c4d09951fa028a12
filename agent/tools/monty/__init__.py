"""The fallback: Monty, an interpreter for a subset of Python that has no way to reach the system."""

import asyncio
import shutil
from collections.abc import Mapping
from contextlib import AsyncExitStack
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from agent.materials.names import free_name
from agent.tools.execution import MAX_OUTPUT, Execution
from agent.tools.monty.dialect import adapted

if TYPE_CHECKING:
    from pydantic_monty import AsyncMonty, OSPolicy, ResourceLimits

MAX_MEMORY = 128 << 20

_STALLED_SECONDS = 60  # ends a worker that neither computes nor answers
_NO_PACKAGES = ". This machine has no packages and few modules. Write plain Python, and read files with open()."


class Monty:
    def __init__(self, seconds: float, workers: int) -> None:
        self._seconds = seconds
        self._workers = workers
        self._pool: AsyncMonty | None = None
        self._starting = asyncio.Lock()
        self._resources = AsyncExitStack()

    async def run(
        self, code: str, files: Mapping[str, Path], now: datetime | None, given: Mapping[str, object]
    ) -> Execution:
        from pydantic_monty import CollectString, MontyError, MontyRuntimeError, MontySyntaxError, MountDir

        limits: ResourceLimits = {
            "max_feed_duration_secs": self._seconds,
            "max_memory": MAX_MEMORY,
            "max_total_sleep_secs": 0,
        }
        policy: OSPolicy = {"datetime": now or datetime.now().astimezone(), "random_start": {"seed": 0}}
        printed, failure = CollectString(max_bytes=MAX_OUTPUT), None
        pool = await self._started()
        source = await asyncio.to_thread(adapted, code)
        try:
            with TemporaryDirectory(prefix="mullover-monty-") as folder:
                for name, path in files.items():
                    await asyncio.to_thread(shutil.copyfile, path, Path(folder, free_name(name, ())))
                with MountDir(host_path=folder, virtual_path="/work", mode="read-only") as mount:
                    async with pool.checkout(limits=limits, os_policy=policy) as session:
                        await session.feed_run(
                            source, inputs=dict(given), print_callback=printed, mount=mount, cwd="/work"
                        )
        except (MontyRuntimeError, MontySyntaxError) as error:
            failure = error.display("type-msg")
            if failure.startswith("ModuleNotFoundError"):
                failure += _NO_PACKAGES
        except MontyError as error:
            failure = str(error)
        except OSError as error:
            failure = f"The program could not be started: {error.strerror}."
        return Execution(printed.output, failure, exact=False)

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
                pool = AsyncMonty(max_processes=self._workers, execution_clock="cpu", request_timeout=_STALLED_SECONDS)
                self._pool = await self._resources.enter_async_context(pool)
            return self._pool
