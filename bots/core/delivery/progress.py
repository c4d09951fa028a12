"""Keeping a placeholder up to date with its place in line, the step under way, and the draft as it is written."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, suppress
from typing import NamedTuple

from agent.steps import Step, StepKind
from agent.system.backoff import pauses
from bots.core.delivery.paging import LONGEST_PAGE
from bots.core.delivery.presentation import drafting, in_line, scanning, working
from bots.core.delivery.reply import Reply
from bots.core.delivery.response import Response
from storage.messages import StoredMessage

FIRST_STEP = StepKind.ATTEMPT  # what a new placeholder shows
FIRST_LOOK_SECONDS = 0.3  # a reply that is ready by then is spared an edit, and a draft has more than one word
RETRY_SECONDS = (0.5, 10)


class _State(NamedTuple):
    step: StepKind | None  # None for whatever was there before a restart
    draft: str = ""
    place: int = 0  # in line, until it starts
    request: Reply | None = None  # for the asker's consent
    scans: tuple[int, int] | None = None  # how many have been read, and of how many


class Progress:
    def __init__(self, response: Response, message: StoredMessage, place: int) -> None:
        self._response = response
        self._message = message
        self._step, self._draft, self._place = FIRST_STEP, "", place
        self._request: Reply | None = None
        self._scans: tuple[int, int] | None = None
        self._shown = _State(None if message.posted else FIRST_STEP, place=place)
        self._draft_began = self._step_due = self._draft_due = self._retry_due = 0.0
        self._changed = asyncio.Event()

    @property
    def placeholder(self) -> Reply:
        if self._request:
            return self._request
        if self._place:
            return in_line(self._message, self._place)
        if self._scans:
            return scanning(self._message, *self._scans)
        return drafting(self._message, self._step, self._draft) if self._draft else working(self._message, self._step)

    def waiting(self, place: int) -> None:
        self._place = place
        self._changed.set()

    async def scanned(self, done: int, count: int) -> None:
        self._scans = done, count
        self._changed.set()

    def began(self, kind: StepKind) -> None:
        self._step, self._scans = kind, None
        self._changed.set()

    def finished(self, step: Step) -> None:
        pass

    def drafted(self, text: str) -> None:
        if not self._draft:
            self._draft_began, self._retry_due = time.monotonic(), 0
        self._draft = text[:LONGEST_PAGE].rstrip()
        self._changed.set()

    @contextmanager
    def asking(self, request: Reply) -> Iterator[None]:
        """It stands in place of all else meanwhile."""
        self._request = request
        self._changed.set()
        try:
            yield
        finally:
            self._request = None
            self._changed.set()

    def showing(self) -> AbstractAsyncContextManager[None]:
        return _beside(self._keep_up, self._changed)

    def busy(self) -> AbstractAsyncContextManager[None]:
        """The platform's own sign that the bot is at work, where it has one."""
        return _beside(self._keep_busy, asyncio.Event())

    async def _keep_up(self, over: asyncio.Event) -> None:
        self._step_due = time.monotonic() + FIRST_LOOK_SECONDS
        retries = pauses(*RETRY_SECONDS)
        while not over.is_set():
            self._changed.clear()
            if (wait := self._until_due()) is None or wait > 0:
                await _happens_within(self._changed, wait)
            elif await self._edit():
                retries = pauses(*RETRY_SECONDS)
            else:
                self._retry_due = time.monotonic() + next(retries)

    @property
    def _state(self) -> _State:
        if self._request:
            return _State(None, request=self._request)
        return _State(self._step, self._draft, self._place, scans=self._scans)

    def _until_due(self) -> float | None:
        if self._shown == self._state:
            return None
        if self._draft or self._shown.draft:  # first words wait behind no step
            due = max(self._draft_began + FIRST_LOOK_SECONDS, self._draft_due)
        else:
            due = self._step_due
        return max(due, self._retry_due) - time.monotonic()

    async def _edit(self) -> bool:
        state, draft, platform = self._state, self._draft, self._response.courier.platform
        is_urgent = bool(state.request or (draft and not self._shown.draft))
        is_shown = await self._response.show_progress(self.placeholder, urgent=is_urgent)
        if is_shown:
            self._shown, self._step_due = state, time.monotonic() + platform.progress_interval
            self._draft_due = time.monotonic() + platform.draft_interval if draft else 0
        return is_shown

    async def _keep_busy(self, over: asyncio.Event) -> None:
        platform, question = self._response.courier.platform, self._message.incoming
        if not await _happens_within(over, FIRST_LOOK_SECONDS):
            await platform.set_activity(question, busy=True)
            await over.wait()
        elif not self._message.posted:  # otherwise a process that died may have left the sign up
            return
        await platform.set_activity(question, busy=False)


@asynccontextmanager
async def _beside(
    chore: Callable[[asyncio.Event], Coroutine[None, None, None]], wake: asyncio.Event
) -> AsyncIterator[None]:
    """The chore is told to end and then awaited, not cancelled: a call under way could land on top of the answer."""
    over = asyncio.Event()
    task = asyncio.create_task(chore(over))

    async def end() -> None:
        over.set()
        wake.set()
        await task

    try:
        try:
            yield
        except Exception:
            await end()
            raise
        await end()
    finally:
        task.cancel()


async def _happens_within(event: asyncio.Event, seconds: float | None) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()
