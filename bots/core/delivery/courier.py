"""Calls to one chat, paced to the platform's limits and retried through its passing failures."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from itertools import count
from typing import Generic, TypeVar

from agent.materials.unreadable import TOO_LARGE, Unreadable
from agent.system.backoff import pauses
from bots.core.delivery.outlet import CallKind, Outlet, Page, PlatformError, RateLimited, ShutOut, TooLarge, Unreachable
from bots.core.delivery.reply import File
from bots.service import metrics
from storage.rate_limits import Paces
from storage.types import Incoming, Place, Upload

log = logging.getLogger(__name__)

T = TypeVar("T")
# Lets a call be made only while this process has the right to. It raises TimeoutError when that lapses midway.
Acting = Callable[[], AbstractAsyncContextManager[object]]

# After this long a call raises Unreachable, so that its job ends and is queued again later.
PATIENCE_SECONDS = 120
LEAST_UPLOAD_TRIES = 5  # one that hangs can take all of that time
THREAD_PAUSES = (0.5, 2)
DOWNLOAD_PAUSES = (0.5, 1, 2, 3, 4)  # more, since the question is usually about the file
LONGEST_READ_PAUSE = 10


class Courier(Generic[Page]):
    def __init__(
        self, platform: Outlet[Page], place: Place, paces: Paces, booking: asyncio.Lock, acting: Acting, *, pacing: bool
    ) -> None:
        """Couriers that share `booking` hold one turn at a time between them, which leaves the next to others."""
        self.platform = platform
        self._place = place
        self._paces = paces
        self._booking = booking
        self._acting = acting
        self._pacing = pacing

    async def post(self, page: Page, reply_to: str | None = None) -> str:
        return await self._insist("post", lambda: self.platform.post(self._place, page, reply_to))

    async def edit(self, message_id: str, page: Page) -> None:
        await self._insist("edit", lambda: self.platform.edit(self._place, message_id, page))

    async def delete(self, message_id: str) -> None:
        await self._insist("edit", lambda: self.platform.delete(self._place, message_id))

    async def notify(self, question: Incoming, text: str) -> None:
        await self._insist("post", lambda: self.platform.notify(question, text))

    async def whisper(self, request: Incoming, page: Page) -> None:
        await self._insist("post", lambda: self.platform.whisper(request, page))

    async def upload(self, files: Sequence[File]) -> None:
        await self._insist("upload", lambda: self.platform.upload(self._place, files), LEAST_UPLOAD_TRIES)

    async def download(self, upload: Upload, limit: int) -> bytes:
        return await self._read(lambda: self.platform.download(upload, limit), DOWNLOAD_PAUSES)

    async def download_to_read(self, upload: Upload, megabytes: int) -> bytes:
        """Raises Unreadable past that limit or the platform's own, and names the lower."""
        try:
            return await self.download(upload, megabytes * 1_000_000)
        except TooLarge as error:
            raise Unreadable(TOO_LARGE, megabytes=min(error.limit // 1_000_000, megabytes)) from None

    async def thread(self, message: Incoming) -> Sequence[Incoming]:
        return await self._read(lambda: self.platform.thread(message), THREAD_PAUSES)

    async def take_spare_turn(self, *, urgent: bool) -> bool:
        """A turn to edit that is free now, and leaves half of each burst to answers; if urgent, a quarter."""
        if await self._paces.paused_for(self._place.chat_key):
            return False
        for pace in self.platform.paces(self._place, "edit") if self._pacing else ():
            burst = pace.burst - pace.burst // (4 if urgent else 2)
            if await self._paces.book(pace.key, pace.interval, burst, within=0) is None:
                return False
        return True

    async def try_edit(self, message_id: str, page: Page) -> bool:
        """Raises only ShutOut."""
        try:
            await self._send(lambda: self.platform.edit(self._place, message_id, page))
        except ShutOut:
            raise
        except PlatformError as error:
            await self._note_failure(error)
            return False
        return True

    async def _read(self, fetch: Callable[[], Awaitable[T]], waits: Sequence[float]) -> T:
        """An answer can go without what is read, so this gives up soon."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        for pause in waits:
            try:
                return await fetch()
            except Unreachable as error:
                if time.monotonic() > deadline:
                    raise
                log.warning("%s", error)
                await asyncio.sleep(min(error.seconds, LONGEST_READ_PAUSE) if isinstance(error, RateLimited) else pause)
        return await fetch()

    async def _insist(self, call: CallKind, send: Callable[[], Awaitable[T]], least_tries: int = 1) -> T:
        deadline = time.monotonic() + PATIENCE_SECONDS
        waits, tries = pauses(0.25, 15), count(1)
        while True:
            async with self._booking:
                await self._take_turn(call, deadline)
            try:
                return await self._send(send)
            except Unreachable as error:
                await self._note_failure(error)
                if next(tries) >= least_tries and time.monotonic() > deadline:
                    raise
            await asyncio.sleep(next(waits))

    async def _send(self, send: Callable[[], Awaitable[T]]) -> T:
        try:
            async with self._acting():
                return await send()
        except TimeoutError:
            raise Unreachable("A call was broken off, since this process may have lost its work to another.") from None

    async def _take_turn(self, call: CallKind, deadline: float) -> None:
        while True:
            for pace in self.platform.paces(self._place, call) if self._pacing else ():
                wait = await self._paces.book(pace.key, pace.interval, pace.burst, within=PATIENCE_SECONDS)
                if wait is None:
                    raise RateLimited(PATIENCE_SECONDS)
                await asyncio.sleep(wait)
            # Looked at last, because a 429 may have come while this call waited for its turn.
            pause = await self._paces.paused_for(self._place.chat_key)
            if not pause:
                return
            if time.monotonic() + pause > deadline:
                raise RateLimited(pause)
            await asyncio.sleep(pause)

    async def _note_failure(self, error: PlatformError) -> None:
        log.warning("%s", error)
        metrics.PLATFORM_FAILURES.labels(self.platform.name).inc()
        if isinstance(error, RateLimited):
            await self._paces.pause(self._place.chat_key, error.seconds)
