"""A process's slots for questions, and the line in which people wait for one."""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial

from agent.system.backoff import pauses
from agent.system.scheduler import Requester, requester

RECOUNT_SECONDS = (10, 60)  # each new place that is shown costs an edit

Ticket = asyncio.Future[bool]  # True once it has a slot, and False if it is passed on


class PassedOn(Exception):
    """The question has left this line, to be taken up by another process."""


class WaitingLine:
    """A free slot goes to whoever holds the fewest, and equals take turns.

    The last quarter of the slots are only for people who hold none, so one person's slow questions never fill them all.
    A question that waits for a slow program or reader lends its slot to such a person meanwhile.
    """

    def __init__(self, slots: int) -> None:
        self._slots = self._free = slots  # fewer than none are free while some are lent
        self._away: Counter[Ticket] = Counter()  # how many slow programs and readers each question waits for
        self._reserve = slots // 4
        self._held: Counter[str] = Counter()
        self._waiting: dict[str, deque[Ticket]] = {}  # by person, in the order of their turns
        self._movable: dict[Ticket, str] = {}
        self._closed = False

    @property
    def has_room(self) -> bool:
        """For anyone."""
        return self._free > self._reserve

    def next_place(self, person: str) -> int:
        """The place, from 1, that another question of theirs would get. 0 if it would start at once."""
        return 0 if self._may_start(person) else self._place(person, len(self._waiting.get(person, ())))

    @asynccontextmanager
    async def slot(
        self, person: str, on_place: Callable[[int], None] = lambda place: None, *, movable: bool = False
    ) -> AsyncIterator[None]:
        """`on_place` hears the place in line now and then, and 0 at the start. If `movable`, it may raise PassedOn."""
        if movable and self._closed:
            raise PassedOn
        ticket: Ticket = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(person, deque()).append(ticket)
        if movable:
            self._movable[ticket] = person
        self._admit()
        try:
            recounts = pauses(*RECOUNT_SECONDS)
            while not ticket.done():
                on_place(self._place(person, self._waiting[person].index(ticket)))
                await asyncio.wait([ticket], timeout=next(recounts))
            if not ticket.result():
                raise PassedOn
            on_place(0)
            former = requester.set(Requester(person, partial(self._lending, ticket)))
            try:
                yield
            finally:
                requester.reset(former)
        finally:
            if not ticket.done():
                self._leave(person, ticket)
            elif ticket.result():
                self._release(person)

    def pass_on(self, most: int | None = None) -> None:
        """Send away those who have waited longest."""
        for ticket, person in list(self._movable.items())[:most]:
            self._leave(person, ticket)
            ticket.set_result(False)

    def close(self) -> None:
        """Start no question that another process could take."""
        self._closed = True
        self.pass_on()

    @contextmanager
    def _lending(self, ticket: Ticket) -> Iterator[None]:
        self._away[ticket] += 1
        self._admit()
        try:
            yield
        finally:
            self._away -= Counter([ticket])

    def _may_start(self, person: str) -> bool:
        return self._free > (self._reserve if self._held[person] else -min(len(self._away), self._slots))

    def _place(self, person: str, own_ahead: int) -> int:
        """If nobody else came, and the slots that are held now stayed so."""
        rank, place, goes_first = self._held[person] + own_ahead, own_ahead + 1, True
        for other, tickets in self._waiting.items():
            if other == person:
                goes_first = False
            else:
                place += max(0, min(len(tickets), rank + goes_first - self._held.get(other, 0)))
        return place

    def _admit(self) -> None:
        while self._waiting and self._may_start(person := self._next_person()):
            ticket = self._waiting[person][0]
            self._leave(person, ticket)
            self._free -= 1
            self._held[person] += 1
            self._go_last(person)
            ticket.set_result(True)

    def _next_person(self) -> str:
        empty_handed = (person for person in self._waiting if person not in self._held)
        return next(empty_handed, None) or min(self._waiting, key=self._held.__getitem__)

    def _release(self, person: str) -> None:
        self._free += 1
        self._held[person] -= 1
        if not self._held[person]:
            del self._held[person]
        self._go_last(person)
        self._admit()

    def _leave(self, person: str, ticket: Ticket) -> None:
        self._movable.pop(ticket, None)
        self._waiting[person].remove(ticket)
        if not self._waiting[person]:
            del self._waiting[person]

    def _go_last(self, person: str) -> None:
        if person in self._waiting:
            self._waiting[person] = self._waiting.pop(person)
