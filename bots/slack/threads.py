"""What was said in a thread before a message."""

import asyncio
from decimal import Decimal

from bots.slack.api import Api, Json
from bots.slack.translation import Translator
from storage.types import Incoming

PAGE_SIZE = 1000
MOST_PAGES = 10
MOST_MESSAGES = 100


async def read_thread(api: Api, translator: Translator, message: Incoming) -> list[Incoming]:
    """The root and the newest replies, without the bot's own."""
    if message.place.thread in ("", message.id):
        return []
    earlier = [entry for entry in await _earlier(api, message) if await translator.is_speech(entry)]
    if len(earlier) > MOST_MESSAGES:
        earlier = [earlier[0], *earlier[1 - MOST_MESSAGES :]]
    return await asyncio.gather(*(translator.message(entry, message.place) for entry in earlier))


async def _earlier(api: Api, message: Incoming) -> list[Json]:
    found: dict[Decimal, Json] = {}  # by ts, because the root heads every page
    cursor = None
    async with api.calling() as client:
        for _ in range(MOST_PAGES):
            page = await client.conversations_replies(
                channel=message.place.chat, ts=message.place.thread, latest=message.id, limit=PAGE_SIZE, cursor=cursor
            )
            found |= {Decimal(entry["ts"]): entry for entry in page["messages"]}
            cursor = (page["response_metadata"] or {}).get("next_cursor")
            if not cursor:
                break
    return [found[ts] for ts in sorted(found) if ts < Decimal(message.id)]
