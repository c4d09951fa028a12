"""The button that makes an offered line a standing instruction."""

from agent.text.escaping import fenced
from agent.text.language import Phrase
from bots.core.bot import Bot
from bots.core.commands.buttons import GONE, on_question
from bots.core.commands.command import NOT_AN_ADMIN, ButtonCall
from bots.core.commands.conversation import INSTRUCTIONS_TOO_LONG, MAX_INSTRUCTIONS
from bots.core.delivery.reply import Reply
from bots.service.erasing import takes_from
from storage.messages import StoredMessage
from storage.types import Incoming, Place

REMEMBERED = Phrase(
    "📌 This is now a standing instruction here. /instructions shows them all.",
    "📌 已加入这里的长期指示。/instructions 可查看全部。",
)
ALREADY_REMEMBERED = Phrase("That is a standing instruction already.", "这已经是长期指示了。")
WITHDRAWN = Phrase(
    "📌 A standing instruction came from a message that was edited or deleted, so I have removed it.",
    "📌 一条长期指示的来源消息已被修改或删除，因此我已将它移除。",
)


async def remember(call: ButtonCall, message: StoredMessage) -> str | None:
    place = message.incoming.place
    if not (line := _offered_in(message)):
        return GONE(call.language)
    if not (call.admin or place.private):
        return NOT_AN_ADMIN(call.language)
    if line in (lines := await _lines(call.bot, place)):
        return ALREADY_REMEMBERED(call.language)
    if len("\n".join((*lines, line))) > MAX_INSTRUCTIONS:
        return INSTRUCTIONS_TOO_LONG(call.language)
    await _set(call.bot, message.incoming, [*lines, line])
    await call.follow(Reply(f"{REMEMBERED(call.language)}\n{fenced(line)}", language=call.language))
    return None


async def withdraw(bot: Bot, edit: Incoming) -> StoredMessage | None:
    """Remove a remembered line whose words are taken back. Returns the question that it came from."""
    for question in await bot.store.messages.askings_of(edit):
        line = _offered_in(question)
        if takes_from(line, question.incoming, edit) and line in (lines := await _lines(bot, edit.place)):
            await _set(bot, question.incoming, [each for each in lines if each != line])
            return question
    return None


def _offered_in(message: StoredMessage) -> str:
    return message.outcome.solution.answer.to_remember if message.outcome else ""


async def _lines(bot: Bot, place: Place) -> list[str]:
    _, chat, _ = await bot.store.preferences.get(place.chat_key, place.conversation)
    return (chat.instructions or "").splitlines()


async def _set(bot: Bot, question: Incoming, lines: list[str]) -> None:
    owner = question.sender.id if question.place.private else None
    await bot.store.preferences.set(question.place.chat_key, owner, instructions="\n".join(lines) or None)


ACTIONS = {"remember": on_question(remember)}
