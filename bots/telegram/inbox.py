"""Hands updates to the core, whether they were polled or pushed."""

import asyncio
import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from telegram import Update, User
from telegram.constants import CallbackQueryLimit

from agent.text.language import Phrase
from bots.core.delivery.markup.spans import clipped
from bots.core.delivery.outlet import PlatformError
from bots.core.delivery.reply import Trace
from bots.core.platform import Press, Receiver
from bots.service.background import Tasks
from bots.telegram.albums import Albums
from bots.telegram.api import BotApi, translated_errors
from bots.telegram.sending import send_file
from bots.telegram.trace_file import trace_file
from bots.telegram.updates import Dismissal, Move, before_forward, to_dismissal, to_edit, to_incoming, to_move, to_press
from storage.sql.database import StorageError
from storage.types import Incoming

log = logging.getLogger(__name__)

STORE_SECONDS = 60.0  # a database that hangs must not stop polling unnoticed
TRIES = 4  # before an update that keeps failing is set aside
PRESS_FAILED = Phrase("That did not work. Try again in a moment.", "操作未能完成，请稍后再试。")
TRACE_NOT_SENT = Phrase("The trace could not be sent. Try again in a moment.", "完整过程未能发送，请稍后再试。")

Event = Incoming | Press | Dismissal | Move
Events = dict[int, Event]  # one chat's, in order, by update id


class Inbox:
    def __init__(self, api: BotApi) -> None:
        self._api = api
        self._albums = Albums()
        self._responses = Tasks()
        self._failures: Counter[int] = Counter()  # by update id

    async def deliver(self, receiver: Receiver, updates: Sequence[dict[str, Any]]) -> set[int]:
        """Returns the ids of the updates that were not stored, and so must come again."""
        with translated_errors():
            me = await self._api.identity()
        chats = _by_chat(updates, me, self._albums)
        left = await asyncio.gather(*(self._deliver_in_order(receiver, events) for events in chats))
        return {update_id for ids in left for update_id in ids}

    async def aclose(self) -> None:
        await self._responses.aclose()

    async def _deliver_in_order(self, receiver: Receiver, events: Events) -> list[int]:
        for update_id, event in events.items():
            try:
                await self._deliver(receiver, event)
            except Exception:
                log.exception("Update %d was not stored", update_id)
                self._failures[update_id] += 1
                if self._failures[update_id] < TRIES or not await self._set_aside(receiver, event):
                    return [later for later in events if later >= update_id]
                log.error("Update %d fails every time, and is set aside", update_id)
            del self._failures[update_id]
        return []

    async def _deliver(self, receiver: Receiver, event: Event) -> None:
        async with asyncio.timeout(STORE_SECONDS):
            if isinstance(event, Incoming):
                await (receiver.amend(event) if event.edited_at else receiver.receive(event))
            elif isinstance(event, Dismissal):
                await receiver.leave(event.place)
            elif isinstance(event, Move):
                await receiver.move(event.old, event.place)
            else:
                # In the background, so that a slow upload holds up nobody's messages.
                self._responses.start(self._respond(event, await receiver.press(event)))

    async def _set_aside(self, receiver: Receiver, event: Event) -> bool:
        """False if the database is at fault and not the message, which Telegram should then keep for us."""
        if isinstance(event, Dismissal):  # a question there still stops at its next edit
            return True
        if isinstance(event, Move):  # it has no content that could be at fault
            return False
        if isinstance(event, Press):
            self._responses.start(self._respond(event, PRESS_FAILED(event.sender.language or "en")))
            return True
        try:
            async with asyncio.timeout(STORE_SECONDS):
                await receiver.set_aside(event)
        except (StorageError, TimeoutError):
            return False
        except Exception:
            log.exception("Nor could its sender be told")
        return True

    async def _respond(self, press: Press, response: str | Trace | None) -> None:
        note = await self._send_trace(press, response) if isinstance(response, Trace) else response
        # Unanswered, the button only spins a little longer.
        with suppress(PlatformError), translated_errors():
            await self._api.answer_callback_query(
                press.handle, clipped(note, CallbackQueryLimit.ANSWER_CALLBACK_QUERY_TEXT_LENGTH) if note else None
            )

    async def _send_trace(self, press: Press, trace: Trace) -> str | None:
        file = await asyncio.to_thread(trace_file, trace)
        try:
            await send_file(self._api, press.place, file, reply_to=press.message_id)
        except PlatformError as error:
            log.warning("A trace was not sent: %s", error)
            return TRACE_NOT_SENT(press.sender.language or "en")
        return None


def _by_chat(updates: Sequence[dict[str, Any]], me: User, albums: Albums) -> list[Events]:
    chats: dict[str, Events] = defaultdict(dict)
    for update in updates:
        if not (event := _translate(update, me, albums)):
            continue
        events = chats[event.place.chat]
        if events and isinstance(event, Incoming) and "forward_origin" in update.get("message", ()):
            last_id, last = next(reversed(events.items()))
            if isinstance(last, Incoming):
                events[last_id] = before_forward(last, event)
        events[update["update_id"]] = event
    return list(chats.values())


def _translate(raw: dict[str, Any], me: User, albums: Albums) -> Event | None:
    try:
        update = Update.de_json(raw)
        if update.callback_query:
            return to_press(update.callback_query)
        if update.my_chat_member:
            return to_dismissal(update.my_chat_member)
        if not (message := update.edited_message or update.message):
            return None
        if not (said := to_edit(message, me) if update.edited_message else to_incoming(message, me)):
            return to_move(message)
        return albums.completed(said, message.media_group_id) if message.media_group_id else said
    except Exception:  # it would fail again on every delivery, and hold up all that follow it
        log.exception("Update %s cannot be read, and is skipped", raw.get("update_id"))
        return None
