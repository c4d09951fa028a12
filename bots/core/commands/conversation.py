"""Commands that shape a conversation: /new, /mode and /instructions."""

from agent.strategies import STRATEGIES
from agent.text.escaping import fenced, literal
from agent.text.language import Phrase
from bots.core.answering.mode import mode_of
from bots.core.bot import Bot
from bots.core.commands.command import Command, CommandCall, admins_only
from bots.core.delivery.reply import Reply
from storage.documents import EVERYONE
from storage.messages import MessageKind, key_of
from storage.preferences import WHOLE_BOT
from storage.types import Incoming

MAX_INSTRUCTIONS = 2000  # characters
EVERYWHERE = ("--everywhere", "—everywhere")  # phones turn two hyphens into a dash

STARTED_AFRESH = Phrase("Starting afresh. What would you like to ask?", "已开始新的对话。你想问什么？")
MODE = Phrase(
    "In this conversation I use **{strategy}** on **{model}**.\n\nStrategies: {strategies}\nModels: {models}\n"
    "Change it with `/mode STRATEGY [MODEL]`, or go back with `/mode default`.",
    "本对话使用的策略是 **{strategy}**，模型是 **{model}**。\n\n可用策略：{strategies}\n可用模型：{models}\n"
    "用 `/mode 策略 [模型]` 更改，用 `/mode default` 恢复默认。",
)
STRATEGY_HINTS = {
    "direct": Phrase("the answer alone", "只给答案"),
    "cot": Phrase("step by step", "逐步推理"),
    "reflect": Phrase("reviewed and retried", "复核后重试"),
    "vote": Phrase("several attempts vote", "多次作答投票"),
    "verified": Phrase("checked by evidence", "用证据验证"),
}
UNKNOWN_MODE = Phrase("I know no strategy or model called {word}.", "没有叫 {word} 的策略或模型。")
INSTRUCTIONS_FOR_BOT = Phrase("For the whole bot:", "整个机器人的长期指示：")
INSTRUCTIONS_HERE = Phrase("For this whole chat or channel:", "整个聊天或频道的长期指示：")
NO_INSTRUCTIONS = Phrase("There are no standing instructions here.", "这里还没有长期指示。")
INSTRUCTIONS_HELP = Phrase(
    "Set them with `/instructions TEXT`, and remove them with `/instructions clear`.",
    "用 `/instructions 内容` 设置，用 `/instructions clear` 清除。",
)
INSTRUCTIONS_TOO_LONG = Phrase(
    f"Instructions may have {MAX_INSTRUCTIONS:,} characters at most.", f"长期指示最多 {MAX_INSTRUCTIONS:,} 个字符。"
)


async def new(call: CommandCall) -> str:
    """History stops at this very message, so there is nothing to change."""
    return STARTED_AFRESH(call.language)


async def mode(call: CommandCall) -> str:
    models = call.bot.engine.models
    usual = (await call.bot.store.preferences.of_whole_bot()).model or models.spec().name
    offered = list(dict.fromkeys([usual, models.spec().name, *call.bot.engine.chat_models]))
    singles = {*call.bot.engine.chat_models, *(member.name for member in models.spec().members)}
    names_any = call.admin and not models.spec().embedded  # any other id on the endpoint could be costly
    changes: dict[str, str | None] = {}
    for position, word in enumerate(call.arguments.split()):
        if word.lower() == "default":
            changes = {"strategy": None, "model": None}
        elif word.lower() in STRATEGIES:
            changes["strategy"] = word.lower()
        elif word in offered or set(word.split("+")) <= singles or (names_any and position == 1):
            changes["model"] = None if word == offered[0] else word
        else:
            return f"{UNKNOWN_MODE(call.language, word=literal(word))}\n\n{await _describe_mode(call, offered)}"
    if changes:
        await call.bot.store.preferences.set(call.place.conversation, _owner(call), **changes)
    return await _describe_mode(call, offered)


async def _describe_mode(call: CommandCall, models: list[str]) -> str:
    current = await mode_of(call.bot, call.place)
    return MODE(
        call.language,
        strategy=current.strategy,
        model=literal(current.model or models[0]),
        strategies=", ".join(f"{name} ({STRATEGY_HINTS[name](call.language)})" for name in STRATEGIES),
        models=literal(", ".join(models)),
    )


async def instructions(call: CommandCall) -> Reply | str:
    everywhere, text = _flag_and_text(call.arguments)
    preferences = call.bot.store.preferences
    if text:
        if not call.admin and (everywhere or not call.place.private):
            return admins_only(call.sender, call.language)
        if len(text) > MAX_INSTRUCTIONS:
            return INSTRUCTIONS_TOO_LONG(call.language)
        scope, owner = (WHOLE_BOT, None) if everywhere else (call.place.chat_key, _owner(call))
        await preferences.set(scope, owner, instructions=None if text.lower() == "clear" else text)

    whole_bot, chat, _ = await preferences.get(call.place.chat_key, call.place.conversation)
    scopes = ((INSTRUCTIONS_FOR_BOT, whole_bot, EVERYONE), (INSTRUCTIONS_HERE, chat, call.place.chat_key))
    shown = [
        f"{title(call.language)}\n{fenced(found.instructions)}"
        for title, found, home in scopes
        if found.instructions and call.audience.may_see(home)
    ]
    return "\n\n".join([*(shown or [NO_INSTRUCTIONS(call.language)]), INSTRUCTIONS_HELP(call.language)])


async def in_place_of_instructions(bot: Bot, edit: Incoming) -> str | None:
    """If the message had set the instructions that stand, the command that makes them follow it."""
    place, own = edit.place, await bot.store.messages.find(key_of(edit))
    if own is None or own.kind != MessageKind.SETTING:
        return None
    whole_bot, chat, _ = await bot.store.preferences.get(place.chat_key, place.conversation)
    for said in await bot.store.messages.since([place.conversation], own.received_at):
        name, _, arguments = said.incoming.text.partition(" ")
        if (said.incoming.id, name) == (edit.id, "/instructions") and said.incoming.edited_at <= edit.edited_at:
            everywhere, text = _flag_and_text(arguments)
            if text == (whole_bot if everywhere else chat).instructions:
                _, new = _flag_and_text(edit.text.removeprefix(name) if edit.text.startswith(name) else "")
                return None if new == text else " ".join(filter(None, (name, everywhere, new or "clear")))
    return None


def _flag_and_text(arguments: str) -> tuple[str, str]:
    everywhere = next((flag for flag in EVERYWHERE if arguments.lstrip().startswith(flag)), "")
    return everywhere, arguments.lstrip().removeprefix(everywhere).strip()


def _owner(call: CommandCall) -> str | None:
    return call.sender.id if call.place.private else None


COMMANDS = (
    Command("new", "", Phrase("Start a new conversation", "开始新的对话"), new, in_order=True),
    Command(
        "mode",
        "[STRATEGY] [MODEL]",
        Phrase("Show or set this conversation's strategy and model", "查看或设置本对话的策略和模型"),
        mode,
        in_order=True,
    ),
    Command(
        "instructions",
        "[--everywhere] [TEXT|clear]",
        Phrase("Show or set standing instructions", "查看或设置长期指示"),
        instructions,
        in_order=True,
    ),
)
