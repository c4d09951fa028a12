"""Messages, notes and traces on their way to Slack."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from xml.sax.saxutils import escape

from bots.core.delivery.outlet import CallKind, Pace, PlatformError
from bots.core.delivery.reply import File, Trace
from bots.core.platform import Press
from bots.slack.api import Json, WebApi
from bots.slack.errors import SlackRefused
from bots.slack.render import SlackPage, fits_modal, trace_modal
from bots.slack.transfers import download, is_slacks, upload
from storage.types import Incoming, Place, Upload

logger = logging.getLogger(__name__)

_WORKSPACE_PACES: dict[CallKind, Pace] = {
    "post": Pace("slack:post", interval=0.2, burst=50),  # "several hundred" a minute
    "edit": Pace("slack:edit", interval=1.2, burst=20),  # tier 3, 50 a minute
    "upload": Pace("slack:upload", interval=1.2, burst=10),  # tier 4, 100 a minute, and often two files
}
_BAD_MARKUP = (
    "block_mismatch",
    "invalid_arguments",
    "invalid_blocks",
    "invalid_blocks_format",
    "msg_blocks_too_long",
    "msg_too_long",
)
_INERT = {"parse": "none", "link_names": False, "mrkdwn": False}


class SlackSender:
    """The calls of a `Platform` that go out."""

    def __init__(self, api: WebApi) -> None:
        self._api = api

    def paces(self, place: Place, call: CallKind) -> Sequence[Pace]:
        return Pace(place.chat_key, interval=1.0, burst=5), _WORKSPACE_PACES[call]

    async def post(self, place: Place, page: SlackPage, reply_to: str | None = None) -> str:
        """Slack's only way to reply is the thread, which the place names already."""
        arguments = {"channel": place.chat, "unfurl_links": False, "unfurl_media": False}
        if place.thread:
            arguments["thread_ts"] = place.thread
        return await self._send("chat.postMessage", arguments, page)

    async def edit(self, place: Place, message_id: str, page: SlackPage) -> None:
        await self._send("chat.update", {"channel": place.chat, "ts": message_id}, page)

    async def delete(self, place: Place, message_id: str) -> None:
        async with self._api.calling() as client:
            await client.chat_delete(channel=place.chat, ts=message_id)

    async def notify(self, question: Incoming, text: str) -> None:
        """Any direct message notifies; elsewhere it takes a mention."""
        place, asker = question.place, question.sender.id.removeprefix("slack:")
        mention = "" if place.private else f"<@{asker}> "
        async with self._api.calling() as client:
            await client.chat_postMessage(
                channel=place.chat, thread_ts=place.thread or None, text=mention + escape(text)
            )

    async def whisper(self, request: Incoming, page: SlackPage) -> None:
        """Slack shows such a message in a thread only if that has replies, so otherwise it goes in the channel."""
        place = request.place
        arguments = {"channel": place.chat, "user": request.sender.id.removeprefix("slack:")}
        if place.thread not in ("", request.id, request.quoted and request.quoted.id):
            arguments["thread_ts"] = place.thread
        await self._send("chat.postEphemeral", arguments, page)

    async def upload(self, place: Place, files: Sequence[File]) -> None:
        await upload(self._api, place, files)

    async def download(self, upload: Upload, limit: int) -> bytes:
        return await download(self._api, upload, limit)

    async def _send(self, method: str, arguments: Json, page: SlackPage) -> str:
        """Try ever plainer forms of the page until Slack takes one."""

        async def send(text: str, blocks: Sequence[Json]) -> str:
            async with self._api.calling() as client:
                response = await client.api_call(method, json={**arguments, **_INERT, "text": text, "blocks": blocks})
            return str(response["ts"] or response["message_ts"])

        forms = [page.blocks] if page.fallback_blocks == page.blocks else [page.blocks, page.fallback_blocks]
        for blocks in forms:
            try:
                return await send(page.text, blocks)
            except SlackRefused as refusal:
                if refusal.code not in _BAD_MARKUP:
                    raise
                logger.info("Slack rejected a message's blocks (%s); sending a plainer form", refusal.code)
        return await send(page.plain, [])  # an update that left `blocks` out would keep the old ones


async def respond(api: WebApi, response_url: str, text: str) -> None:
    """Tell the person who ran a shortcut something, even where the bot may not post."""
    if is_slacks(response_url, api.client.base_url):
        with suppress(PlatformError):
            async with api.calling(), api.session.post(response_url, json={"text": text}):
                pass


async def show(api: WebApi, press: Press, outcome: str | Trace) -> None:
    """Respond to the person who pressed a button."""
    try:
        if isinstance(outcome, Trace):
            await _show_trace(api, press, outcome)
        else:
            await _show_note(api, press, outcome)
    except PlatformError as error:
        logger.warning("Could not respond to a button in %s: %s", press.place.conversation, error)


async def _show_note(api: WebApi, press: Press, note: str) -> None:
    async with api.calling() as client:
        await client.chat_postEphemeral(
            channel=press.place.chat,
            thread_ts=press.place.thread or None,
            user=press.sender.id.removeprefix("slack:"),
            text=escape(note),
            parse="none",
        )


async def _show_trace(api: WebApi, press: Press, trace: Trace) -> None:
    modal = await asyncio.to_thread(trace_modal, trace)
    try:
        async with api.calling() as client:
            await client.views_open(trigger_id=press.handle, view=modal)
        if await asyncio.to_thread(fits_modal, trace):
            return
    except PlatformError as error:
        logger.info("The trace goes as a file, because its modal did not open: %s", error)
    await upload(api, press.place, [File("trace.md", trace.as_markdown().encode())])
