"""Slack gives up on an event after five minutes. What came during a longer outage is read back from its history."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from agent.errors import MulloverError
from bots.core.delivery.outlet import PlatformError, Unreachable
from bots.core.network import Backoff
from bots.core.platform import Receiver
from bots.slack.api import Json, WebApi
from bots.slack.incoming.threads import listed
from storage.types import KnownConversation, Place

logger = logging.getLogger(__name__)

WINDOW_SECONDS = 24 * 3600
KNOWN_FOR_SECONDS = 30 * 86400
MOST_CONVERSATIONS = 200
READS_AT_ONCE = 10
READ_INTERVAL = 2.0  # after those; Slack allows 50 a minute, and questions need some to read their threads
TRIES = 5


class CatchUp:
    def __init__(self, api: WebApi, receiver: Receiver, take: Callable[[Json], Awaitable[None]]) -> None:
        """`take` is given each missed message as the event that it would have been."""
        self._api = api
        self._receiver = receiver
        self._take = take
        self._marked: Sequence[KnownConversation] | None = None
        self._gaps: asyncio.Queue[Sequence[KnownConversation]] = asyncio.Queue()
        self._reads = 0

    async def mark_gap(self) -> None:
        """Note how far we had heard, before new messages hide it."""
        if self._marked is None:
            with suppress(MulloverError):  # while the database is away, nothing new is stored either
                self._marked = await self._receiver.known("slack", time.time() - KNOWN_FOR_SECONDS, MOST_CONVERSATIONS)

    def start(self) -> None:
        """Slack is heard again, so the gap is over."""
        if self._marked and self._gaps.empty():  # one that still waits began earlier, and covers this
            self._gaps.put_nowait(self._marked)
        self._marked = None

    async def run(self) -> None:
        while True:
            known, self._reads = await self._gaps.get(), 0
            heard_until = max(conversation.last_received_at for conversation in known)
            due = _beginnings(known)
            while due:
                place = next(iter(due))
                oldest = max(due.pop(place), time.time() - WINDOW_SECONDS)
                try:
                    stirred = await self._go_through(place, oldest, heard_until)
                except Exception as error:
                    logger.warning("Could not catch up on %s: %r", place.conversation, error)
                else:
                    due |= {thread: oldest for thread in stirred if thread not in due}

    async def _go_through(self, place: Place, oldest: float, heard_until: float) -> list[Place]:
        """Returns the threads there that have had replies since we last heard."""
        bot = await self._api.identity()
        entries = await self._read(place, oldest)
        last_reply = max((float(entry["ts"]) for entry in entries if bot.wrote(entry)), default=0)
        for entry in entries:
            # What the bot has answered may since have been erased, so being stored is not the only test.
            was_answered = float(entry["ts"]) < last_reply or entry.get("reply_count")
            if not (was_answered and float(entry["ts"]) <= heard_until):
                await self._take(
                    {name: value for name, value in entry.items() if name != "edited"} | {"channel": place.chat}
                )
        roots = () if place.thread else entries
        return [replace(place, thread=root["ts"]) for root in roots if float(root.get("latest_reply", 0)) > heard_until]

    async def _read(self, place: Place, oldest: float) -> list[Json]:
        self._reads += 1
        await asyncio.sleep(READ_INTERVAL if self._reads > READS_AT_ONCE else 0)
        backoff = Backoff()
        for _ in range(TRIES):
            try:
                return await listed(self._api, place, oldest=f"{oldest:.6f}")
            except Unreachable as error:
                await backoff.pause(error)
        raise PlatformError("Slack would not give its history.")


def _beginnings(known: Sequence[KnownConversation]) -> dict[Place, float]:
    """Each chat and then each thread, with when we first heard from it. Nothing earlier was meant for this bot."""
    chats: dict[Place, float] = {}
    for conversation in known:
        chat = replace(conversation.place, thread="")
        chats[chat] = min(conversation.first_sent_at, chats.get(chat, conversation.first_sent_at))
    return chats | {each.place: each.first_sent_at for each in known if each.place.thread}
