"""Asking for someone's message to be checked. Slack has no reply that quotes, so there are two other ways."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace

from agent.types import Attachment
from bots.core.delivery.outlet import PlatformError
from bots.slack.api import Json, WebApi
from bots.slack.incoming.quotes import attached, body_of, own_words
from bots.slack.incoming.text import without_mention
from bots.slack.incoming.threads import listed
from bots.slack.incoming.translation import Translator, place_of
from bots.slack.people import People
from storage.types import Incoming, Quoted

SHORTCUT = "check_this"  # its callback_id in the manifest
LOOK_BACK_SECONDS = 2.0  # of Slack's three

_BARE_CHECK = re.compile(r"/check|(?:check(?: this| that)?|检查|核对)[.!。！]?", re.IGNORECASE)


class CheckRequests:
    """Both ways give the core `/check`, with the message as its first quote and that message's files."""

    def __init__(self, api: WebApi, people: People, translator: Translator) -> None:
        self._api = api
        self._people = people
        self._translator = translator

    async def from_shortcut(self, payload: Json) -> Incoming:
        checked, user, moment = payload["message"], payload["user"], payload["action_ts"]
        place = place_of(payload["channel"]["id"], checked.get("thread_ts") or checked["ts"])
        sender = await self._people.person(user["id"], user.get("team_id"))
        return await self._about(checked, Incoming(place, moment, sender, "", float(moment)))

    async def from_mention(self, message: Incoming) -> Incoming:
        """A bare "check" in a thread means the message before it. Any other message comes back as it is."""
        is_bare = message.addressed and not message.quotes and _BARE_CHECK.fullmatch(message.text)
        if is_bare and message.place.thread not in ("", message.id):
            with suppress(PlatformError, TimeoutError):
                async with asyncio.timeout(LOOK_BACK_SECONDS):
                    earlier = await listed(self._api, message.place, latest=message.id)
                for entry in reversed(earlier):
                    if await self._is_worth_checking(entry):
                        return await self._about(entry, message)
            return replace(message, text="/check")
        return message

    async def _is_worth_checking(self, entry: Json) -> bool:
        bot = await self._api.identity()
        if bot.wrote(entry):  # of its own messages, only an answer has a trace
            return any(block["type"] == "container" for block in entry.get("blocks") or ())
        asks_too = _BARE_CHECK.fullmatch(without_mention(entry.get("text") or "", bot.user))
        return not asks_too and await self._translator.is_speech(entry)

    async def _about(self, checked: Json, request: Incoming) -> Incoming:
        bot = await self._api.identity()
        said = await self._translator.message(checked, request.place)
        body = own_words(checked) if bot.wrote(checked) else body_of(checked)
        quotes = [Attachment(f"message from {said.sender.name}", without_mention(body, bot.user)), *attached(checked)]
        return replace(
            request,
            text="/check",
            quotes=await self._translator.readable_quotes([quote for quote in quotes if quote.text]),
            uploads=said.uploads + request.uploads,
            quoted=Quoted(said.id, said.sender.id, said.uploads),
        )
