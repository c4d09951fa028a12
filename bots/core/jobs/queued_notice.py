"""Telling people in a group that their question waits behind another there. They would otherwise hear nothing."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from bots.core.bot import Bot
from bots.core.delivery.outlet import PlatformError
from bots.core.delivery.presentation import behind_another
from storage.messages import StoredMessage

LOOK_SECONDS = 0.5


class QueuedNotices:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._running: dict[str, int] = {}  # the question that is being answered in each conversation
        self._posts: dict[str, asyncio.Task[None]] = {}  # the latest notice in each
        self._watcher: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def telling_those_behind(self, message: StoredMessage) -> AsyncIterator[None]:
        """Their own jobs cannot be running meanwhile, so nobody else posts their placeholders."""
        conversation = message.incoming.place.conversation
        if not message.incoming.place.private:
            self._running[conversation] = message.id
            if self._watcher is None or self._watcher.done():
                self._watcher = asyncio.create_task(self._watch())
        try:
            yield
        except asyncio.CancelledError:
            if post := self._posts.pop(conversation, None):
                post.cancel()
            raise
        finally:
            self._running.pop(conversation, None)
            # A post that is under way is awaited, or its id would be lost and it would stand for ever.
            if post := self._posts.pop(conversation, None):
                await post

    async def _watch(self) -> None:
        """One query covers every conversation in the process."""
        await asyncio.sleep(LOOK_SECONDS)
        while self._running:
            for message_id, conversation in await self._bot.store.messages.unacknowledged():
                is_free = conversation not in self._posts or self._posts[conversation].done()
                if is_free and message_id > self._running.get(conversation, message_id):
                    self._posts[conversation] = asyncio.create_task(self._tell(message_id))
            await asyncio.sleep(LOOK_SECONDS)

    async def _tell(self, message_id: int) -> None:
        if message := await self._bot.store.messages.get(message_id):
            with suppress(PlatformError):
                await self._bot.response(message).open(behind_another(message))
