"""Reading back what was said in a conversation."""

import asyncio
from collections.abc import Sequence
from decimal import Decimal

from bots.core.delivery.outlet import PlatformError
from bots.service.erasing import CHANNEL_READ_FOR
from bots.slack.api import Json, WebApi
from bots.slack.incoming.translation import Translator, place_of
from storage.types import Incoming, Place

PAGE_SIZE = 999
MOST_PAGES = 10
RECENT_MESSAGES = 20
RECENT_DEADLINE = 3.0  # most questions do without them, and none should wait long


async def read_thread(api: WebApi, translator: Translator, message: Incoming) -> list[Incoming]:
    if message.place.thread in ("", message.id):
        return []
    return await _speech(translator, await listed(api, message.place, latest=message.id), message.place)


async def read_recent(api: WebApi, translator: Translator, message: Incoming) -> list[Incoming]:
    between: Json = {"oldest": f"{message.sent_at - CHANNEL_READ_FOR:.6f}", "latest": f"{message.sent_at:.6f}"}
    async with api.calling(RECENT_DEADLINE) as client:
        page = await client.conversations_history(channel=message.place.chat, limit=RECENT_MESSAGES, **between)
    # A reply that was also sent to the channel is its thread's, and is erased as such.
    entries = [entry for entry in reversed(page["messages"]) if entry.get("thread_ts", entry["ts"]) == entry["ts"]]
    return await _speech(translator, entries, place_of(message.place.chat))


async def _speech(translator: Translator, entries: Sequence[Json], place: Place) -> list[Incoming]:
    """Without the bot's own."""
    spoken = [entry for entry in entries if await translator.is_speech(entry)]
    return await asyncio.gather(*(translator.message(entry, place) for entry in spoken))


async def listed(api: WebApi, place: Place, *, oldest: str | None = None, latest: str | None = None) -> list[Json]:
    """The messages between two ts, oldest first: a thread's, or else those at a chat's top level."""
    found: dict[Decimal, Json] = {}  # by ts, because the root heads every page
    asked: Json = {"channel": place.chat, "oldest": oldest, "latest": latest, "limit": PAGE_SIZE}
    async with api.calling() as client:
        for _ in range(MOST_PAGES):
            if place.thread:
                page = await client.conversations_replies(ts=place.thread, **asked)
            else:
                page = await client.conversations_history(**asked)
            found |= {Decimal(entry["ts"]): entry for entry in page["messages"]}
            asked["cursor"] = (page["response_metadata"] or {}).get("next_cursor")
            if not asked["cursor"]:
                break
    if asked["cursor"] and place.thread and latest:  # its end is missing, which may reverse all the rest
        raise PlatformError("The thread is too long to read.")
    return [found[ts] for ts in sorted(found) if Decimal(oldest or 0) < ts < Decimal(latest or "inf")]
