"""A limit on concurrent calls that halves when the provider pushes back, and creeps up again."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

_GAIN = 0.25  # slots regained with each success


class Throttle:
    def __init__(self, ceiling: int) -> None:
        self._ceiling = ceiling
        self._limit = float(ceiling)
        self._active = 0
        self._round = 0
        self._waiting: deque[asyncio.Future[None]] = deque()

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[int]:
        """Wait in line for a slot, and yield the round to give to `back_off`."""
        turn = asyncio.get_running_loop().create_future()
        self._waiting.append(turn)
        self._admit()
        try:
            await turn
            yield self._round
        finally:
            if not turn.cancelled():
                self._active -= 1
                self._admit()

    def back_off(self, round_: int) -> None:
        """Calls that set out under the same limit are refused together, and count as one signal."""
        if round_ == self._round:
            self._round += 1
            self._limit = max(1.0, min(self._limit, self._active) / 2)

    def recover(self) -> None:
        self._limit = min(self._ceiling, self._limit + _GAIN)

    def _admit(self) -> None:
        while self._waiting and self._active < int(self._limit):
            turn = self._waiting.popleft()
            if not turn.cancelled():
                self._active += 1
                turn.set_result(None)
