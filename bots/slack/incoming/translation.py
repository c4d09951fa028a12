"""Slack's payloads as the core's messages and presses."""

import asyncio
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from time import time

from agent.types import Attachment
from bots.core.commands import split_command
from bots.core.commands.parsing import PROSE_COMMANDS
from bots.core.delivery.outlet import PlatformError
from bots.core.platform import STOP_ALL, Press
from bots.slack.api import INTAKE_DEADLINE, Json, WebApi
from bots.slack.incoming.quotes import quotes_of
from bots.slack.incoming.text import mentioned_users, mentions_others, readable, with_ids, without_mention
from bots.slack.people import People
from storage.types import Incoming, Person, Place, Upload

CHANGES = ("message_changed", "message_deleted")

_TOMBSTONE = "tombstone"  # stands for a deleted file, or a deleted message that has replies
# The other subtypes are edits, deletions, joins and the like.
_SPEECH = (None, "bot_message", "file_share", "me_message", "thread_broadcast")
_WORDLESS_COMMANDS = ("help", "new", "usage")  # so "/mullover new york's population?" is a question
_CANVAS = "application/vnd.slack-docs"
_MOST_NAMES = 20  # looked up for one message


def place_of(channel: str, thread: str = "") -> Place:
    # Only `message` events have a channel_type, but an `im` is known by its id everywhere.
    return Place("slack", channel, thread, private=channel.startswith("D"))


def place_of_event(event: Json) -> Place:
    """A channel's message is answered in a thread, and a direct message wherever it stands."""
    message = _subject_of(event)
    place = place_of(event["channel"], _thread_of(message))
    return place if place.thread or place.private else replace(place, thread=message["ts"])


def _subject_of(event: Json) -> Json:
    """The message that an event is, or is about."""
    if event.get("subtype") not in CHANGES:
        return event
    return event.get("previous_message") or event.get("message") or {"ts": event.get("deleted_ts", event["ts"])}


def _is_rewritten(before: Json, after: Json) -> bool:
    """Removing a file or a preview does not mark a message as edited."""
    has_less = len(_files_of(after)) < len(_files_of(before)) or len(quotes_of(after)) < len(quotes_of(before))
    return has_less or ("edited" in after and after.get("text") != before.get("text"))


def _files_of(message: Json) -> list[Json]:
    forwarded = [file for attachment in message.get("attachments", ()) for file in attachment.get("files", ())]
    return [file for file in (*message.get("files", ()), *forwarded) if file.get("mode") != _TOMBSTONE]


def _thread_of(message: Json) -> str:
    """Nothing for one at top level, even if people have since started a thread under it."""
    thread: str = message.get("thread_ts", "")
    return "" if thread == message["ts"] else thread


class Translator:
    def __init__(self, api: WebApi, people: People) -> None:
        self._api = api
        self._people = people

    async def event(self, event: Json, *, shared: bool | None) -> Incoming | None:
        """A `message` or an `app_mention`. Nothing may depend on which, since the core keeps the first to arrive."""
        bot = await self._api.identity()
        if "edited" in event or not await self.is_speech(event):
            return None
        place = place_of_event(event)
        if not (place.private or _thread_of(event) or bot.user in mentioned_users(event.get("text") or "")):
            return None
        return await self.message(event, place, shared=shared)

    async def change(self, event: Json, *, shared: bool | None) -> tuple[Incoming, Incoming | None] | None:
        """A message as it now reads, which is empty if it was deleted, and as it was.

        Slack also tells of a change when it unfurls a link or counts a reply, and of each edit that a bot makes.
        """
        bot = await self._api.identity()
        before, after = event.get("previous_message", {}), event.get("message", {})
        place, ts, moment = place_of_event(event), _subject_of(event)["ts"], float(event["ts"])
        is_deleted = "deleted_ts" in event or after.get("subtype") == _TOMBSTONE
        if not (is_deleted or (await self.is_speech(after) and _is_rewritten(before, after))):
            return None
        was = await self.message(before, place, shared=shared) if await self.is_speech(before) else None
        if not is_deleted:
            now = await self.message(after, place, shared=shared)
            return None if now.sender.bot else (replace(now, edited_at=moment), was)
        if bot.wrote(before):
            place = place_of(place.chat, _thread_of(before))
        return Incoming(place, ts, was.sender if was else Person(""), "", float(ts), edited_at=moment), was

    async def is_speech(self, message: Json) -> bool:
        """Whether someone other than the bot said this."""
        bot = await self._api.identity()
        has_speaker = bool(message.get("user") or message.get("bot_id"))
        return message.get("subtype") in _SPEECH and has_speaker and not bot.wrote(message)

    async def message(self, message: Json, place: Place, *, shared: bool | None = None) -> Incoming:
        bot = await self._api.identity()
        encoded = message.get("text") or ""
        text, addressed = without_mention(encoded, bot.user), place.private or bot.user in mentioned_users(encoded)
        sender, names, quotes, uploads = await asyncio.gather(
            self._sender(message, shared, addressed),
            self._names(text),
            self.readable_quotes(quotes_of(message)),
            asyncio.gather(*map(self._upload, _files_of(message))),
        )
        return Incoming(
            place=place,
            id=message["ts"],
            sender=sender,
            text=_for_core(text, names),
            sent_at=float(message["ts"]),
            addressed=addressed,
            mentions_others=mentions_others(encoded, bot.user),
            quotes=quotes,
            uploads=tuple(uploads),
            link=bot.link_to(place.chat, message["ts"], _thread_of(message)),
        )

    async def readable_quotes(self, quotes: Sequence[Attachment]) -> tuple[Attachment, ...]:
        names = await self._names(*(quote.text for quote in quotes))
        return tuple(replace(quote, text=readable(quote.text, names)) for quote in quotes)

    async def command(self, payload: Json, known: Collection[str]) -> Incoming:
        text = _command_line(payload["command"], payload.get("text", "").strip(), known)
        sender, names = await asyncio.gather(
            self._people.person(payload["user_id"], payload.get("team_id")), self._names(text)
        )
        # A slash command has no ts, but its trigger_id is as unique, and the same on redelivery.
        return Incoming(place_of(payload["channel_id"]), payload["trigger_id"], sender, _for_core(text, names), time())

    async def press(self, payload: Json) -> Press:
        message, user = payload["message"], payload["user"]
        return Press(
            place=place_of(payload["channel"]["id"], _thread_of(message)),
            sender=await self._people.person(user["id"], user.get("team_id")),
            action=payload["actions"][0]["value"],
            message_id=message["ts"],
            handle=payload["trigger_id"],
        )

    async def stop(self, event: Json) -> Press:
        """Slack's own Stop, which belongs to a thread and to no one message."""
        action = f"{STOP_ALL}:{int(float(event['event_ts']) * 1000)}"
        return Press(
            place_of(event["channel"], event["thread_ts"]), await self._people.person(event["user"]), action, ""
        )

    async def _sender(self, message: Json, shared: bool | None, addressed: bool) -> Person:
        # An app may write as a person. That counts only when meant for the bot, or an auto-reply would start a loop.
        bot_id, user = message.get("bot_id"), message.get("user")
        if bot_id and not (user and addressed and await self._people.is_human(user)):
            name = message.get("username") or message.get("bot_profile", {}).get("name") or bot_id
            return Person(f"slack:{user or bot_id}", name, bot=True)
        team = message.get("user_team") or message.get("team")
        return await self._people.person(message["user"], team, shared=shared)

    async def _names(self, *texts: str) -> dict[str, str]:
        users = mentioned_users("\n".join(texts))[:_MOST_NAMES]
        return dict(zip(users, await asyncio.gather(*map(self._people.name, users)), strict=True))

    async def _upload(self, file: Json) -> Upload:
        if file.get("file_access") == "check_file_info":  # in a shared channel, an event gives only the id
            with suppress(PlatformError):
                async with self._api.calling(INTAKE_DEADLINE) as client:
                    file = (await client.files_info(file=file["id"]))["file"]
        url = file.get("url_private_download") or file.get("url_private", "")
        name, media_type = file.get("name") or file["id"], file.get("mimetype", "")
        if media_type == _CANVAS:  # which downloads as a web page
            return Upload(f"{file.get('title') or name}.html", url, media_type="text/html")
        if file.get("subtype") == "slack_audio":  # some clients label a clip by its container, as video
            media_type = media_type.replace("video/", "audio/") or "audio/mp4"
        return Upload(name, url, file.get("size"), media_type)


def _command_line(command: str, arguments: str, known: Collection[str]) -> str:
    """`/eval` is itself. Any other slash command is `/mullover`, whatever the workspace has renamed it to."""
    if command.removeprefix("/") in known:
        return f"{command} {arguments}".strip()
    name, *rest = arguments.split(maxsplit=1) or ["help"]
    name = name.removeprefix("/").lower()
    is_question = rest and name != "ask" and (name in _WORDLESS_COMMANDS or arguments.endswith(("?", "？")))
    is_command = name in known and not is_question
    return " ".join((f"/{name}", *rest)) if is_command else f"/ask {arguments}"


def _for_core(text: str, names: dict[str, str]) -> str:
    """A command that takes a mention as an argument needs the id behind it."""
    if (command := split_command(text)) and command[0] not in PROSE_COMMANDS:
        text = with_ids(text)
    return readable(text, names)
