"""What is edited away or deleted is erased. A conversation's latest question is also asked again, in its new words."""

from collections.abc import Sequence
from dataclasses import replace

from agent.text.language import Phrase, language_of
from bots.core.access import Standing, standing_of
from bots.core.bot import Bot
from bots.core.commands import ASK, split_command
from bots.core.commands.conversation import in_place_of_instructions
from bots.core.commands.remembering import WITHDRAWN, withdraw
from bots.core.delivery.reply import Reply
from bots.core.intake.threads import first_question
from bots.core.jobs.backlog import Backlog
from bots.core.jobs.limits import not_now
from bots.service.erasing import amend
from storage.messages import Arrival, MessageKind, StoredMessage, key_of
from storage.types import Incoming

LOOK_BACK = 40  # messages, since people may have talked in the thread meanwhile
MENTION_COUNTS_FOR = 86400  # seconds

CAME_IN_PARTS = Phrase(
    "That question came in several parts, so I cannot follow an edit to it. Please send it again.",
    "这个问题是分几条发来的，我无法跟进对它的修改，请重新发送。",
)


async def take_edit(
    bot: Bot, backlog: Backlog, edit: Incoming, was: Incoming | None, arrivals: Sequence[Arrival]
) -> None:
    """`arrivals` are the sender's."""
    edit = _as_stored(edit)
    if source := await withdraw(bot, edit):
        notice = Reply(WITHDRAWN(source.language), language=source.language)
        await backlog.tell(edit, source.language, notice, key=f"withdrawn:{_key_of_edit(edit)}")
    if command := await in_place_of_instructions(bot, edit):
        language = language_of(edit.text, edit.sender.language or "en")
        await backlog.accept(replace(edit, text=command), MessageKind.SETTING, language, key=_key_of_edit(edit))
    elif edit.is_empty:
        if was and not was.is_empty and (was.addressed or await first_question(bot, was)):
            # The platform may yet deliver the message itself, which must then be taken for a second delivery.
            await bot.store.messages.add(edit, MessageKind.NOTICE, "en", done=True)
    elif not split_command(edit.text) and (question := await _outdated_question(bot, edit)):
        await _ask_again(bot, backlog, question, edit, arrivals)
        was = was or question.incoming  # an open question is reworded in its place
    await amend(bot.store, edit, was and _as_stored(was))


async def gained_a_mention(bot: Bot, edit: Incoming, was: Incoming | None) -> bool:
    """Whether a message that was people's talk is now meant for the bot."""
    if edit.is_empty or edit.place.private or not edit.addressed or (was and was.addressed):
        return False
    if known := await bot.store.messages.find(key_of(edit)):
        return known.kind == MessageKind.OVERHEARD
    # Without its last wording, an old one may be a question that was answered, and has since been erased by age.
    return was is not None or edit.edited_at - edit.sent_at < MENTION_COUNTS_FOR


def _key_of_edit(edit: Incoming) -> str:
    return f"edit:{key_of(edit)}:{edit.edited_at}"


def _as_stored(message: Incoming) -> Incoming:
    name, text = split_command(whole := message.text.strip()) or (ASK.name, whole)
    return replace(message, text=text if name == ASK.name else f"/{name} {text}".strip())


async def _ask_again(
    bot: Bot, backlog: Backlog, question: StoredMessage, edit: Incoming, arrivals: Sequence[Arrival]
) -> None:
    """The new answer takes the place of the old."""
    if await standing_of(bot, edit.sender, edit.place) == Standing.STRANGER:
        return

    asked, first = question.incoming, question.reruns or question.id
    language, key = language_of(edit.text, question.language), _key_of_edit(edit)
    if any(each.kind == MessageKind.PART and each.id > first for each in arrivals):
        if not (asked.quotes or asked.uploads):
            await bot.store.messages.stop(question)
            await backlog.tell(edit, language, Reply(CAME_IN_PARTS(language)), key=key)
            return
        edit = replace(edit, quotes=asked.quotes, uploads=asked.uploads)  # the rest of an album, or a forward

    if refusal := await not_now(bot, edit.sender.id, language):
        await backlog.tell(edit, language, Reply(refusal), key=key)
    elif not await bot.store.messages.revise(question, edit, language):
        fields = {"key": f"edit:{question.id}", "reruns": first, "posted": question.posted}
        await backlog.accept(edit, MessageKind.QUESTION, language, **fields)


async def _outdated_question(bot: Bot, edit: Incoming) -> StoredMessage | None:
    """The latest, if it is the message that was edited, in an earlier wording."""
    said = await bot.store.messages.latest(edit.place.conversation, LOOK_BACK)
    last = next((message for message in said if message.kind != MessageKind.OVERHEARD), None)
    if last is None or last.kind != MessageKind.QUESTION:
        return None
    asked = last.incoming
    is_earlier = asked.edited_at <= edit.edited_at and asked.typed != edit.text
    return last if (asked.id, asked.sender.id) == (edit.id, edit.sender.id) and is_earlier else None
