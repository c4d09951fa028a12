"""The bot's side of one exchange. Its messages' ids are stored, so that showing a reply again only edits them."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any

from bots.core.delivery.courier import Courier
from bots.core.delivery.outlet import BadSetting, MessageGone, PlatformError, ShutOut, Unreachable
from bots.core.delivery.paging import laid_out
from bots.core.delivery.reply import Reply
from bots.service.audience import Audience
from storage.messages import Messages, StoredMessage

BLANK = Reply("…", silent=True)


async def _always() -> bool:
    return True


class Response:
    def __init__(self, courier: Courier[Any], messages: Messages, message: StoredMessage) -> None:
        self.courier = courier
        self.message = message
        self._messages = messages
        self._posted = list(message.posted)

    async def open(self, placeholder: Reply) -> None:
        """Post a placeholder, unless there is one from before a restart. An edit's takes the old answer's place."""
        is_outdated = self.message.incoming.edited_at and not (self.message.outcome or self.message.stopped)
        if is_outdated or not self._posted:
            await self.show(placeholder)

    async def show_progress(self, reply: Reply, *, urgent: bool = False) -> bool:
        """As much of it as one message holds. False if the edit gave way to other calls, or failed."""
        if not self._posted or not await self.courier.take_spare_turn(urgent=urgent):
            return False
        paging = await laid_out(self.courier.platform, reply, most_pages=1)
        try:
            return await self.courier.try_edit(self._posted[0], paging.pages[0])
        except ShutOut:  # so nobody will read the answer
            await self._messages.stop(self.message)
            return False

    async def show(self, reply: Reply, *, once: bool = False) -> None:
        """A post whose reply is lost is made again. With `once`, what may be doubled that way is only a blank."""
        request = self.message.incoming
        if reply.in_public and not Audience.at(request.place, request.sender).may_see(request.sender.id):
            if await self._whisper(reply):
                return
            reply = Reply(reply.in_public, language=reply.language)
        await self.show_pages((await laid_out(self.courier.platform, reply)).pages, once=once)

    async def show_pages(
        self, pages: Sequence[object], *, once: bool, wanted: Callable[[], Awaitable[bool]] = _always
    ) -> bool:
        """False if they ceased to be wanted on the way. The blanks go first, so that Stop stands for longer."""
        while once and len(self._posted) < len(pages):
            if self._posted and not await wanted():
                return False
            await self._post(len(self._posted), self.courier.platform.render(BLANK)[0])
        for index, page in enumerate(pages):
            if len(pages) > 1 and not await wanted():
                return False
            await self._put(index, page)
        while len(self._posted) > len(pages):
            await self._remove_last()
        return True

    async def _whisper(self, reply: Reply) -> bool:
        try:
            for page in (await laid_out(self.courier.platform, reply)).pages:
                await self.courier.whisper(self.message.incoming, page)
        except (Unreachable, BadSetting):
            raise
        except PlatformError:
            return False
        return True

    async def _put(self, index: int, page: object) -> None:
        if index < len(self._posted):
            try:
                await self.courier.edit(self._posted[index], page)
                return
            except MessageGone:  # it may only be too old to edit, and still show a draft
                await self._delete(self._posted[index])
        await self._post(index, page)

    async def _post(self, index: int, page: object) -> None:
        message_id = await self.courier.post(page, self.message.incoming.id if index == 0 else None)
        self._posted[index : index + 1] = [message_id]
        await self._messages.set_posted(self.message.id, self._posted)

    async def _remove_last(self) -> None:
        if not await self._delete(self._posted[-1]):
            with suppress(MessageGone):
                await self.courier.edit(self._posted[-1], self.courier.platform.render(BLANK)[0])
        self._posted.pop()
        await self._messages.set_posted(self.message.id, self._posted)

    async def _delete(self, message_id: str) -> bool:
        try:
            await self.courier.delete(message_id)
        except (Unreachable, BadSetting):
            raise
        except PlatformError:
            return False
        return True
