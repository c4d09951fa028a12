"""What the core needs from a job queue. A job holds only an id; its content and checkpoints are in our own tables."""

from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass
from typing import Protocol

from bots.service.waiting_line import WaitingLine


@dataclass(frozen=True, slots=True)
class Job:
    queue: str
    key: str  # jobs that are enqueued in the same instant start in the order of their keys
    partition: str | None = None  # jobs of one partition run one at a time, in order

    @property
    def id(self) -> str:
        return f"{self.queue}:{self.key}"

    @property
    def claim(self) -> str:
        """Jobs with the same claim never run together, in one process or in two."""
        return f"{self.queue}:{self.partition or self.key}"


@dataclass(frozen=True, slots=True)
class Queue:
    name: str
    at_once: int  # in each process
    run: Callable[[str], Awaitable[None]]  # given a job's key; it may be run again at any point, and must carry on
    unfinished: Callable[[], Awaitable[list[Job]]]  # any of these that is not queued or running is enqueued again
    partitioned: bool = False
    set_aside: Callable[[str], Awaitable[None]] | None = None  # ends a job that has killed its process again and again
    line: WaitingLine | None = None  # where its jobs wait for the model; they may then end by raising PassedOn


class Jobs(Protocol):
    async def enqueue(self, job: Job) -> None:
        """Does nothing if a job with this id is queued, running or recently finished."""
        ...

    async def erase(self, jobs: Collection[Job]) -> None: ...
