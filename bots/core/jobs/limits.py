"""Each person's rate, and the length of the queue. Each check returns its refusal, or None."""

import math
import time

from agent.text.language import Language, Phrase
from bots.core.bot import Bot
from storage.messages import MessageKind

TOO_FAST = Phrase(
    "The limit is {limit} questions a minute. Ask again in {seconds} s.",
    "每分钟最多提问 {limit} 次，请在 {seconds} 秒后再问。",
)
BUSY = Phrase(
    "I am busy: {limit:,} questions are already waiting. Please ask again in a few minutes.",
    "我现在很忙：已有 {limit:,} 个问题在排队。请过几分钟再问。",
)
BUSY_WITH_OWN = Phrase(
    "I am busy: {own:,} of your questions are already waiting. Please ask again once they are answered.",
    "我现在很忙：你已有 {own:,} 个问题在排队。请等它们得到回答后再问。",
)


async def not_now(bot: Bot, person: str, language: Language) -> str | None:
    """The checks that a new question must pass in order to be queued."""
    return await _too_fast(bot, person, language) or await _too_busy(bot, person, language)


async def _too_fast(bot: Bot, person: str, language: Language) -> str | None:
    if not (limit := bot.settings.chat_rate):
        return None
    latest = await bot.store.messages.arrivals(person, limit, MessageKind.QUESTION)
    wait = latest[-1].received_at + 60 - time.time() if len(latest) == limit else 0
    # A longer wait means that the clock has stepped back.
    return TOO_FAST(language, limit=limit, seconds=math.ceil(wait)) if 0 < wait <= 60 else None


async def _too_busy(bot: Bot, person: str, language: Language) -> str | None:
    """Nobody may have more places in the queue than are still free, so there are always some left for others."""
    limit = bot.settings.mullover_queue_limit
    waiting, own = await bot.store.messages.waiting_and_own(person)
    if waiting >= limit:
        return BUSY(language, limit=limit)
    return BUSY_WITH_OWN(language, own=own) if own > limit - waiting else None
