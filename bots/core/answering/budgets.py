"""Daily budgets. Work under way counts, so near the end of one, questions start one at a time."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from agent.errors import MulloverError
from agent.system.backoff import pauses
from agent.text.language import Language, Phrase
from agent.types import Usage
from bots.core.bot import Bot
from bots.service.background import background, every
from storage.budget_holds import LAPSE_SECONDS

LOOK_SECONDS = (0.1, 2)  # while a question waits to see what those under way will leave
_LEAST_SHARE = 0.1  # of MULLOVER_MAX_TOKENS, since a day of small talk says nothing of the next question

OWN_BUDGET_SPENT = Phrase("Your budget for today is used up. {lifts}", "你今天的额度已用完。{lifts}")
BOT_BUDGET_SPENT = Phrase("This bot's budget for today is used up. {lifts}", "机器人今天的总额度已用完。{lifts}")
LIFTS = Phrase(
    "It renews at 00:00 {zone}, in {hours} h {minutes} min.",
    "额度将在 00:00（{zone}）恢复，还有 {hours} 小时 {minutes} 分钟。",
)


class OverBudget(MulloverError):
    """Nothing is left for today."""


@dataclass(frozen=True, slots=True)
class _DailyBudget:
    tokens: int | None
    cost: float | None
    spent: Usage
    refusal: Phrase

    def is_reached(self, *under_way: Usage) -> bool:
        usage = sum(under_way, self.spent)
        return any(
            limit and used >= limit for used, limit in ((usage.tokens, self.tokens), (usage.cost or 0, self.cost))
        )


async def over_budget(bot: Bot, person: str, language: Language) -> str | None:
    """The refusal, if a budget is used up already."""
    if not bot.settings.has_budget:
        return None
    return _refusal(bot, await _budgets(bot, person), language)


@asynccontextmanager
async def within_budget(
    bot: Bot, person: str, owner: str, language: Language, *, begun: bool = False
) -> AsyncIterator[None]:
    """Wait until the budgets cover this question beside those under way, and count it among them meanwhile.

    Raises OverBudget. A question that has `begun`, and was interrupted, goes on in any case.
    """
    holds, waits = bot.store.holds, pauses(*LOOK_SECONDS)
    if not bot.settings.has_budget:
        yield
        return
    while True:
        async with AsyncExitStack() as stack:
            hold, ahead = await holds.take(owner, person)
            stack.push_async_callback(holds.release, hold)
            if begun or await _is_covered(bot, person, ahead, language):
                async with background(every(LAPSE_SECONDS / 3, partial(holds.renew, hold))):
                    yield
                return
        await asyncio.sleep(next(waits))


def on_questions(spent: Mapping[str | None, Usage]) -> Usage:
    """Evals do not count, so that one can never use up people's budget."""
    return sum((usage for person, usage in spent.items() if person), Usage())


def start_of_today(bot: Bot) -> datetime:
    return datetime.now(bot.settings.timezone).replace(hour=0, minute=0, second=0, microsecond=0)


async def _is_covered(bot: Bot, person: str, ahead: list[str], language: Language) -> bool:
    own, shared = budgets = await _budgets(bot, person)
    if refusal := _refusal(bot, budgets, language):
        raise OverBudget(refusal)
    if not ahead:
        return True
    each = await _expected(bot)
    return not (own.is_reached(*[each] * ahead.count(person)) or shared.is_reached(*[each] * len(ahead)))


async def _expected(bot: Bot) -> Usage:
    """What a question under way is taken to cost: as much as the dearest of late, or else all that it may."""
    most = bot.settings.mullover_max_tokens
    dearest = await bot.store.holds.dearest_finished()
    if dearest and dearest.tokens and not (dearest.cost is None and bot.settings.has_money_budget):
        scale = max(1, most * _LEAST_SHARE / dearest.tokens)
        return Usage(input_tokens=round(dearest.tokens * scale), cost=(dearest.cost or 0) * scale)
    cost = bot.engine.models.spec().cost(0, 0, most)
    return Usage(input_tokens=most, cost=math.inf if cost is None else cost)


async def _budgets(bot: Bot, person: str) -> tuple[_DailyBudget, _DailyBudget]:
    """The person's own, and everyone's."""
    settings, spent = bot.settings, await bot.store.calls.usage(start_of_today(bot).timestamp())
    own = _DailyBudget(
        settings.mullover_user_daily_tokens, settings.mullover_user_daily_cost, spent[person], OWN_BUDGET_SPENT
    )
    shared = _DailyBudget(
        settings.mullover_daily_tokens, settings.mullover_daily_cost, on_questions(spent), BOT_BUDGET_SPENT
    )
    return own, shared


def _refusal(bot: Bot, budgets: tuple[_DailyBudget, _DailyBudget], language: Language) -> str | None:
    spent = next((budget for budget in budgets if budget.is_reached()), None)
    return spent.refusal(language, lifts=_lifts(bot, language)) if spent else None


def _lifts(bot: Bot, language: Language) -> str:
    midnight = start_of_today(bot) + timedelta(days=1)
    hours, minutes = divmod(math.ceil((midnight.timestamp() - time.time()) / 60), 60)
    return LIFTS(language, zone=bot.settings.timezone, hours=hours, minutes=minutes)
