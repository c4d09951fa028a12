"""A limit on concurrent calls that halves when the provider pushes back, and creeps up again. Chat goes first."""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar

_GAIN = 0.25  # slots regained with each success

# Set for a question in chat, where a person is waiting.
urgent: ContextVar[bool] = ContextVar("urgent", default=False)


class Throttle:
    def __init__(self, ceiling: int) -> None:
        self._ceiling = ceiling
        self._limit = float(ceiling)
        self._round = 0
        self._active: Counter[bool] = Counter()  # by urgency, as are the lines
        self._lines: dict[bool, deque[asyncio.Future[None]]] = {True: deque(), False: deque()}
        self._turned_away = 0  # urgent calls that wait to try again

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[int]:
        """Wait in line for a slot, and yield the round to give to `back_off`."""
        turn, is_urgent = asyncio.get_running_loop().create_future(), urgent.get()
        self._lines[is_urgent].append(turn)
        self._admit()
        try:
            await turn
            yield self._round
        finally:
            if not turn.cancelled():
                self._active[is_urgent] -= 1
                self._admit()

    @contextmanager
    def keeping_place(self) -> Iterator[None]:
        """Once an urgent call is turned away, others do not start, or they would take whatever room comes free."""
        is_urgent = urgent.get()
        self._turned_away += is_urgent
        try:
            yield
        finally:
            self._turned_away -= is_urgent
            self._admit()

    def back_off(self, round_: int) -> None:
        """Calls that set out under the same limit are refused together, and count as one signal."""
        if round_ == self._round:
            self._round += 1
            self._limit = max(1.0, min(self._limit, self._active.total()) / 2)

    def recover(self) -> None:
        self._limit = min(self._ceiling, self._limit + _GAIN)

    def _admit(self) -> None:
        for is_urgent, line in self._lines.items():
            while line and self._has_room(is_urgent):
                turn = line.popleft()
                if not turn.cancelled():
                    self._active[is_urgent] += 1
                    turn.set_result(None)

    def _has_room(self, is_urgent: bool) -> bool:
        if is_urgent:  # it does not wait for the others to end, unless the operator's own limit is reached
            return self._active[True] < int(self._limit) and self._active.total() < self._ceiling
        return self._active.total() < int(self._limit) and not self._turned_away
