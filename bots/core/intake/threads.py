"""Threads in which the bot was asked something: who may follow up without a mention, and what is only talk."""

from agent.text.language import language_of
from bots.core.bot import Bot
from storage.messages import MessageKind, StoredMessage
from storage.types import Incoming


async def follows_up(bot: Bot, message: Incoming) -> bool:
    """Someone who had the thread to themselves goes on with the bot, until they turn to someone or someone speaks."""
    if message.mentions_others:
        return False
    first = await first_question(bot, message)
    if first is None or first.incoming.sender.id != message.sender.id:
        return False
    if first.incoming.id != message.place.thread and not (first.outcome and first.outcome.alone):
        return False
    latest = await bot.store.messages.latest(message.place.conversation, limit=10)
    last = next((said for said in latest if not said.incoming.sender.bot), first)
    return last.kind != MessageKind.OVERHEARD and last.incoming.sender.id == message.sender.id


async def overhear(bot: Bot, message: Incoming) -> None:
    """Keep what is said in these threads, in case the platform will not give it later. Other talk is never stored."""
    if await first_question(bot, message):
        await bot.store.messages.add(message, MessageKind.OVERHEARD, language_of(message.text))


async def first_question(bot: Bot, message: Incoming) -> StoredMessage | None:
    place = message.place
    if place.thread and bot.platforms[place.platform].has_threads:
        return await bot.store.messages.first_question(place.conversation)
    return None
