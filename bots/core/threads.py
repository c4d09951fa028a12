"""Threads that the bot's answer began: who may follow up without a mention, and what is only talk between people."""

from agent.language import language_of
from bots.core.bot import Bot
from storage.messages import Kind, Message
from storage.types import Incoming


async def follows_up(bot: Bot, message: Incoming) -> bool:
    """The asker goes on with the bot, until they turn to someone else or someone else speaks."""
    if message.mentions_others:
        return False
    root = await _root_question(bot, message)
    if root is None or root.incoming.sender.id != message.sender.id:
        return False
    latest = await bot.store.messages.latest(message.place.conversation, limit=10)
    last = next((said for said in latest if not said.incoming.sender.bot), root)
    return last.kind != Kind.OVERHEARD and last.incoming.sender.id == message.sender.id


async def overhear(bot: Bot, message: Incoming) -> None:
    """Keep what is said in the bot's own threads, as context. Other talk is never stored."""
    if await _root_question(bot, message):
        await bot.store.messages.add(message, Kind.OVERHEARD, language_of(message.text))


async def _root_question(bot: Bot, message: Incoming) -> Message | None:
    place = message.place
    root = await bot.store.messages.find(f"{place.chat_key}:{place.thread}") if place.thread else None
    return root if root and root.kind == Kind.QUESTION else None
