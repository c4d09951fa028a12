"""The slots that all of a process's batches share."""

import asyncio


class Slots:
    def __init__(self) -> None:
        self.line = asyncio.Lock()  # a batch holds this until all its trials have started, so batches keep their order
        self._busy = 0
        self._freed = asyncio.Event()
        self._giving_way = False

    async def take(self, limit: int) -> None:
        while self._busy >= (max(1, limit // 4) if self._giving_way else limit):
            self._freed.clear()
            await self._freed.wait()
        self._busy += 1

    def free(self) -> None:
        self._busy -= 1
        self._freed.set()

    def give_way(self, wanted: bool) -> None:
        """Keep to a quarter of the slots. A provider's rate limit and a local model's cores are shared with chat."""
        self._giving_way = wanted
        self._freed.set()
