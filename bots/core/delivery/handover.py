"""The end of a question: its reply in the placeholder's place, then its files, then word to whoever has waited."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from agent.text.escaping import literal
from agent.text.language import Phrase
from agent.types import Attachment
from bots.core.delivery.outlet import BadSetting, PlatformError, RateLimited, Unreachable
from bots.core.delivery.paging import laid_out
from bots.core.delivery.presentation import STOPPED, is_unanswered, unanswered
from bots.core.delivery.reply import File, Reply
from bots.core.delivery.response import Response
from storage.messages import StoredMessage
from storage.store import Store

log = logging.getLogger(__name__)

MOST_PAGES = 5
LONG_WAIT_SECONDS = 15
WHOLE_TEXT = "answer.md"

CUT_SHORT = Phrase(
    f"📎 This is only the beginning. All of it is in {WHOLE_TEXT}.", f"📎 这里只是开头，全文见 {WHOLE_TEXT}。"
)
NOT_SHOWN = Phrase("The answer could not be shown here. {reason}", "回答无法在这里显示。{reason}")
NOT_SENT = Phrase("📎 {name} could not be sent. {reason}", "📎 未能发送 {name}。{reason}")
ERASED = Phrase("It is no longer stored.", "文件已不再保存。")
READY = Phrase("Your answer is ready ↑", "回答好了 ↑")
GAVE_UP = Phrase("I could not answer your question ↑", "没能回答你的问题 ↑")


class Handover:
    """Run again, it sends only what has not gone yet. Stop and /forget end it."""

    def __init__(self, store: Store, response: Response) -> None:
        self._store = store
        self._response = response
        self._message = response.message

    async def run(self, reply: Reply) -> None:
        paging = await laid_out(self._response.courier.platform, reply, MOST_PAGES, CUT_SHORT(reply.language))
        try:
            is_shown = await self._response.show_pages(paging.pages, once=True, wanted=self._is_wanted)
        except (Unreachable, BadSetting):
            raise
        except PlatformError as error:  # or the draft would be left standing
            await self._response.show(unanswered(self._message, NOT_SHOWN(reply.language, reason=literal(str(error)))))
            raise
        if not is_shown:
            await self._response.show(unanswered(self._message, STOPPED(reply.language)))
            return
        if paging.is_cut:
            await self._once("text", partial(self._upload, WHOLE_TEXT, reply.text.encode(errors="replace")))
        for number, made in enumerate(reply.files):
            await self._once(f"file {number}", partial(self._upload_made, made))
        if time.time() - _asked_at(self._message) > LONG_WAIT_SECONDS:
            words = (GAVE_UP if is_unanswered(reply) else READY)(reply.language)
            await self._once("word", partial(self._response.courier.notify, self._message.incoming, words))

    async def _is_wanted(self) -> bool:
        return bool(await self._store.messages.revisions([self._message.id]))

    async def _once(self, name: str, send: Callable[[], Awaitable[None]]) -> None:
        latest = await self._store.messages.get(self._message.id)
        if latest is None or latest.stopped or (latest.outcome and name in latest.outcome.sent):
            return
        await send()
        if outcome := latest.outcome:
            await self._store.messages.set_outcome(latest.id, replace(outcome, sent=(*outcome.sent, name)))

    async def _upload_made(self, made: Attachment) -> None:
        try:
            content = await asyncio.to_thread((await self._store.files.path(made.id)).read_bytes)
        except FileNotFoundError:
            await self._excuse(made.name, ERASED(self._message.language))
        else:
            await self._upload(made.name, content)

    async def _upload(self, name: str, content: bytes) -> None:
        try:
            await self._response.courier.upload([File(name, content, silent=True)])
        except (RateLimited, BadSetting):
            raise
        except PlatformError as error:  # in an outage the excuse fails too, and the file is tried again later
            await self._excuse(name, str(error))

    async def _excuse(self, name: str, reason: str) -> None:
        log.warning("A file was not sent: %s", reason)
        note = Reply(NOT_SENT(self._message.language, name=literal(name), reason=literal(reason)), silent=True)
        courier = self._response.courier
        await courier.post(courier.platform.render(note)[0])


def _asked_at(message: StoredMessage) -> float:
    """After an outage, a question has waited for longer than we have had it."""
    return message.received_at if message.reruns else min(message.received_at, message.incoming.sent_at)
