"""Commands about people: /usage, /allow and /remove."""

from functools import partial

from agent.text.escaping import literal
from agent.text.language import Language, Phrase
from agent.text.money import money
from agent.types import Usage
from bots.core.answering.budgets import on_questions, start_of_today
from bots.core.commands.command import Command, CommandCall, privately, refusal
from bots.core.delivery.presentation import usage_line
from bots.core.delivery.reply import Reply
from bots.settings import parse_id
from storage.types import Place

DAYS = 30
MOST_PEOPLE = 25

YOURS = Phrase("**Your usage**", "**你的用量**")
EVERYONES = Phrase("**Everyone's questions**", "**所有人的提问**")
EVALS = Phrase("**Evals**", "**评测**")
BY_PERSON = Phrase(f"**By person, over {DAYS} days**", f"**近 {DAYS} 天各人用量**")
SPENT = Phrase(f"Today: {{today}}\n{DAYS} days: {{month}}", f"今天：{{today}}\n近 {DAYS} 天：{{month}}")
TOKEN_BUDGET = Phrase("Daily budget: {used:,} of {limit:,} tokens", "每日额度：已用 {used:,} / {limit:,} token")
COST_BUDGET = Phrase("Daily budget: {used} of {limit}", "每日额度：已用 {used} / {limit}")
AND_OTHERS = Phrase("{count} others", "其他 {count} 人")

BAD_ID = Phrase(
    "{word} is not an id. Write `slack:U123`, `telegram:42`, or `here` for this group. "
    "A person who is refused is told their id.",
    "{word} 不是有效的 ID。请写成 `slack:U123`、`telegram:42`，或用 `here` 表示这个群。被拒绝的人会收到自己的 ID。",
)
FIXED = Phrase(
    "`{id}` is listed in the settings, so only whoever runs the bot can remove it.",
    "`{id}` 写在配置中，只有运行者才能移除。",
)
ALLOWED = Phrase("Allowed: {ids}", "已允许：{ids}")
REMOVED = Phrase("Removed: {ids}", "已移除：{ids}")


async def usage(call: CommandCall) -> Reply:
    settings, language, calls = call.bot.settings, call.language, call.bot.store.calls
    midnight = start_of_today(call.bot).timestamp()
    today, month = await calls.usage(midnight), await calls.usage(midnight - (DAYS - 1) * 86400)

    me = call.sender.id
    own_budget = (settings.mullover_user_daily_tokens, settings.mullover_user_daily_cost)
    sections = [_section(YOURS, today[me], month[me], own_budget, language)]
    if call.admin:
        people = sorted((who for who in month if who and month[who].calls), key=lambda who: -month[who].tokens)
        shared_budget = (settings.mullover_daily_tokens, settings.mullover_daily_cost)
        sections.append(_section(EVERYONES, on_questions(today), on_questions(month), shared_budget, language))
        if month[None].calls:
            sections.append(_section(EVALS, today[None], month[None], (None, None), language))
        rows = [(f"`{who}`", month[who]) for who in people[:MOST_PEOPLE]]
        if others := people[MOST_PEOPLE:]:
            rows.append((AND_OTHERS(language, count=len(others)), sum((month[who] for who in others), Usage())))
        if rows:
            lines = (f"- {who}: {literal(usage_line(spent, language))}" for who, spent in rows)
            sections.append("\n".join([BY_PERSON(language), *lines]))
    return privately("\n\n".join(sections), language)


def _section(
    title: Phrase, today: Usage, month: Usage, budget: tuple[int | None, float | None], language: Language
) -> str:
    lines = [SPENT(language, today=usage_line(today, language), month=usage_line(month, language))]
    tokens, cost = budget
    if tokens:
        lines.append(TOKEN_BUDGET(language, used=today.tokens, limit=tokens))
    if cost:
        lines.append(COST_BUDGET(language, used=money(today.cost or 0), limit=money(cost)))
    return "\n".join([title(language), *map(literal, lines)])


async def _grant(call: CommandCall, *, allowed: bool) -> Reply:
    fixed = call.bot.settings.mullover_allow | call.bot.settings.mullover_admins
    ids = []
    for word in call.arguments.replace(",", " ").split():
        if (who := read_id(call.place, word)) is None:
            return refusal(BAD_ID(call.language, word=literal(word)), call.language)
        if who in fixed and not allowed:
            return refusal(FIXED(call.language, id=who), call.language)
        ids.append(who)
    for who in ids:
        await call.bot.store.grants.set(who, allowed=allowed)

    grants = await call.bot.store.grants.all() | dict.fromkeys(fixed, True)
    lines = []
    for title, state in ((ALLOWED, True), (REMOVED, False)):
        if listed := [f"`{who}`" for who in ids or sorted(grants) if grants[who] == state]:
            lines.append(title(call.language, ids=", ".join(listed)))
    text = "\n".join(lines)
    return Reply(text, language=call.language) if ids else privately(text, call.language)  # it names only whom they did


def read_id(place: Place, word: str) -> str | None:
    """An id as people write it: with its platform or without, or "here"."""
    word = word.strip("`")
    if word.lower() == "here":
        return place.chat_key
    if ":" not in word and not any(character.isdigit() for character in word):
        return None  # a name
    try:
        return parse_id(word if ":" in word else f"{place.platform}:{word}")
    except ValueError:
        return None


COMMANDS = (
    Command("usage", "", Phrase("Show tokens and money spent", "查看 token 用量和花费"), usage),
    Command(
        "allow",
        "[ID…|here]",
        Phrase("Let people or groups ask, or list them", "允许用户或群使用，或查看名单"),
        partial(_grant, allowed=True),
        admins_only=True,
    ),
    Command(
        "remove",
        "ID…|here",
        Phrase("Stop people or groups from asking", "禁止用户或群使用"),
        partial(_grant, allowed=False),
        admins_only=True,
    ),
)
