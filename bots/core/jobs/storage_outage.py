"""Telling those who wait that nothing can be stored, as when the disk is full. Their jobs cannot say so themselves."""

import asyncio
from contextlib import suppress

from agent.text.language import Phrase
from bots.core.bot import Bot
from bots.core.delivery.outlet import PlatformError
from bots.core.delivery.reply import Reply
from bots.core.jobs.process_registry import ProcessRegistry
from bots.service.background import every
from storage.disk import has_room
from storage.messages import MessageKind

LOOK_SECONDS = 3
POST_SECONDS = 0.2  # between two, since the platforms' paces are kept in the database
LOCK = "telling-of-a-storage-outage"

DELAYED = Phrase(
    "I cannot store anything just now, perhaps because my disk is full, so your answer is delayed. It will come once "
    "whoever runs this bot has mended that.",
    "我暂时无法保存数据，可能是磁盘已满，回答会有延迟。运行者处理后，我会继续回答。",
)


class StorageOutage:
    """Each conversation is told once, by one process."""

    def __init__(self, bot: Bot, registry: ProcessRegistry) -> None:
        self._bot = bot
        self._registry = registry
        self._waiting: set[int] = set()  # the questions that were open at the last look
        self._told: set[str] = set()

    async def watch(self) -> None:
        await every(LOOK_SECONDS, self._look)

    async def _look(self) -> None:
        bot = self._bot
        if self._registry.lease.is_renewable and has_room(bot.settings.mullover_data_dir):
            self._waiting, self._told = set(), set()
        elif await self._registry.locks.hold(LOCK):
            unfinished = await bot.store.messages.unfinished(bot.platforms)
            questions = {id_: conversation for id_, kind, conversation in unfinished if kind == MessageKind.QUESTION}
            stuck, self._waiting = sorted(self._waiting & questions.keys()), set(questions)
            for message_id in stuck:
                if questions[message_id] not in self._told and await self._tell(message_id):
                    self._told.add(questions[message_id])

    async def _tell(self, message_id: int) -> bool:
        await asyncio.sleep(POST_SECONDS)
        if (message := await self._bot.store.messages.get(message_id)) and not message.done:
            platform, incoming = self._bot.platforms[message.incoming.place.platform], message.incoming
            with suppress(PlatformError):
                await platform.post(incoming.place, platform.render(Reply(DELAYED(message.language)))[0], incoming.id)
            return True
        return False
