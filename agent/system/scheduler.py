"""Where readers of files and programs run: shared fairly between people, within one bound on memory.

Each could take gigabytes, and nearly all take very little. So nothing is set aside for the worst case. Work starts on
what it is expected to need, and is watched. When memory runs short, what has outgrown that most is ended, and starts
again once there is room for it.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Collection
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TypeVar

import psutil

from agent.system.footprint import megabytes_of, started_here

T = TypeVar("T")

USUAL_MEGABYTES = 4000
SMALL_MEGABYTES = 150
SPARE = 0.15  # of the bound: for small work to start in, and for growth between two glances
AT_ONCE = 64
AT_ONCE_FOR_ONE = 4
GLANCE_SECONDS = 0.05
CENSUS_SECONDS = 1
SLOW_SECONDS = 1


@dataclass(frozen=True, slots=True)
class Requester:
    name: str = ""
    away: Callable[[], AbstractContextManager[object]] = nullcontext  # is entered for as long as their work is slow


requester: ContextVar[Requester] = ContextVar("requester", default=Requester())  # noqa: B039, it is frozen


class NoRoom(Exception):
    """The work does not fit within the bound."""

    def __init__(self, megabytes: float) -> None:
        self.megabytes = int(megabytes)  # that it had taken


@dataclass(eq=False)
class Allotment:
    """The memory and the turn of one start of one piece of work."""

    person: str
    expected: float
    used: float = 0
    process: psutil.Process | None = None
    inherited: float = 0
    granted: asyncio.Event = field(default_factory=asyncio.Event)
    scope: asyncio.Timeout | None = None  # by which it is ended, until it has been
    fits_alone: bool = True  # as far as could be seen when it was

    @property
    def is_large(self) -> bool:
        return self.expected > SMALL_MEGABYTES

    def watch(self, pid: int, *, forked: bool = False) -> None:
        """Name the process that does the work. Without one, it counts for what was expected."""
        with suppress(psutil.Error):
            self.process = psutil.Process(pid)
            self.inherited = megabytes_of(parent) if forked and (parent := self.process.parent()) else 0


class Scheduler:
    def __init__(self, megabytes: int = USUAL_MEGABYTES) -> None:
        self.megabytes = megabytes
        self._waiting: list[Allotment] = []
        self._running: list[Allotment] = []
        self._tree: Collection[psutil.Process] = [psutil.Process()]
        self._overhead = 0.0  # all the memory that is not an allotment's
        self._watcher: asyncio.Task[None] | None = None

    async def run(self, work: Callable[[Allotment], Awaitable[T]], expected: float, person: str = "") -> T:
        """`work` must end its process when it is cancelled, and may be started again. Raises NoRoom."""
        with ExitStack() as stack:
            slow = asyncio.get_running_loop().call_later(SLOW_SECONDS, stack.enter_context, requester.get().away())
            stack.callback(slow.cancel)
            allotment = Allotment(person or requester.get().name, expected)
            # The last start is given all the room, so that nothing fails for the company that it had.
            for least in (expected, self.megabytes):
                try:
                    return await self._start(work, allotment)
                except NoRoom:
                    if not allotment.fits_alone:
                        raise
                allotment = Allotment(allotment.person, max(least, 2 * allotment.used))
            return await self._start(work, allotment)

    async def _start(self, work: Callable[[Allotment], Awaitable[T]], allotment: Allotment) -> T:
        self._waiting.append(allotment)
        if not self._watcher or self._watcher.done() or self._watcher.get_loop() is not asyncio.get_running_loop():
            self._watcher = asyncio.create_task(self._watch())
        try:
            self._admit()
            await allotment.granted.wait()
            async with asyncio.timeout(None) as allotment.scope:
                return await work(allotment)
        except TimeoutError:
            if allotment.scope:
                raise
            raise NoRoom(allotment.used) from None
        finally:
            (self._running if allotment.granted.is_set() else self._waiting).remove(allotment)
            self._admit()

    def _admit(self) -> None:
        """Whoever has least running goes first. Small work may pass large work that waits, and other large may not."""
        while len(self._running) < AT_ONCE:
            held = Counter(allotment.person for allotment in self._running)
            line = [allotment for allotment in self._waiting if held[allotment.person] < AT_ONCE_FOR_ONE]
            line.sort(key=lambda allotment: held[allotment.person])
            first_large = next((allotment for allotment in line if allotment.is_large), None)
            due = (allotment for allotment in line if allotment is first_large or not allotment.is_large)
            if (allotment := next(filter(self._has_room_for, due), None)) is None:
                return
            self._waiting.remove(allotment)
            self._running.append(allotment)
            allotment.granted.set()

    def _has_room_for(self, new: Allotment) -> bool:
        if new.is_large:
            promised = sum(max(allotment.used, allotment.expected) for allotment in self._running)
            fits = self._overhead + promised + new.expected <= self.megabytes * (1 - SPARE)
            return fits or not any(allotment.is_large for allotment in self._running)
        taken = sum(max(allotment.used, 0 if allotment.is_large else allotment.expected) for allotment in self._running)
        return self._overhead + taken + new.expected <= self.megabytes or not self._running

    async def _watch(self) -> None:
        census_at = 0.0
        await asyncio.sleep(GLANCE_SECONDS)
        while self._running:
            self._glance()
            if time.monotonic() > census_at:
                self._tree = await asyncio.to_thread(started_here)
                census_at = time.monotonic() + CENSUS_SECONDS
            await asyncio.sleep(GLANCE_SECONDS)

    def _glance(self) -> None:
        watched = {allotment.process: allotment for allotment in self._running if allotment.process}
        self._overhead = sum(megabytes_of(process) for process in self._tree if process not in watched)
        for process, allotment in watched.items():
            if allotment.scope:
                allotment.used = max(megabytes_of(process) - allotment.inherited, 0)
        going = [allotment for allotment in watched.values() if allotment.scope]
        going.sort(key=lambda allotment: (allotment.used > SMALL_MEGABYTES, allotment.used - allotment.expected))
        while going and self._overhead + sum(allotment.used for allotment in going) > self.megabytes * (1 - SPARE):
            allotment = going.pop()
            if allotment.scope and (going or allotment.used > SMALL_MEGABYTES):  # a little work always gets done
                allotment.scope.reschedule(0)
                allotment.scope, allotment.fits_alone = (
                    None,
                    self._overhead + allotment.used <= self.megabytes * (1 - SPARE),
                )
        self._admit()


SCHEDULER = Scheduler()  # there is one, as the process has one memory
