"""Turning a stored message into the question that a strategy gets."""

import re
from dataclasses import dataclass, replace
from datetime import datetime

from agent.errors import MulloverError
from agent.language import Phrase
from agent.materials.reading import Reading
from agent.models.spec import ModelSpec
from agent.tokens import tokens_in
from agent.types import Attachment, Question
from bots.core.answering.attachments import MAX_FILES, Attachments
from bots.core.answering.history import History, author_of, history_before
from bots.core.answering.mode import Mode
from bots.core.bot import Bot
from bots.service.window import Window, reader_for
from storage.files import HeldFiles
from storage.messages import StoredMessage
from storage.types import Incoming

SHORT_QUESTION = 50  # tokens
FIGURE = re.compile(r"(?<![\w.,])(?!(?:19|20)\d\d\b)\d+", re.ASCII)  # not a year or "Q3"
LOOKS_BACK = re.compile(
    r"\b(?:above|earlier|previous\w*|so far|at the (?:start|beginning)|first message|conversation|chat|picture|image"
    r"|photo|screenshot|(?:I|we|you) (?:have )?(?:said|told|sent|gave|listed|mentioned|discussed|pasted)"
    r"|all (?:of )?(?:these|those|them))\b|上面|以上|上述|前面|之前|刚才|开头|目前为止|对话|图片|截图",
    re.IGNORECASE,
)

CUT_SHORT = Phrase(
    "🧵 I did not see all of this conversation, which is too long. Repeat what matters, or use /new.",
    "🧵 对话太长，我没有看到全部内容。请重述要点，或使用 /new。",
)
THREAD_NOT_READ = Phrase("🧵 I could not read the rest of this thread.", "🧵 我没能读取这个话题中的其他消息。")
TOO_LONG = Phrase(
    "That is about {tokens:,} tokens, and this model can take {room:,} in a question. Send only the part that matters.",
    "这段内容约 {tokens:,} token，而这个模型每个问题最多接受 {room:,}。请只发送相关部分。",
)
NO_WORDS = Phrase(
    "Answer the question in what I sent. If it holds none, say briefly what it is about.",
    "请回答我发来的内容中的问题。如果其中没有问题，请简要说明它的内容。",
)


@dataclass(frozen=True, slots=True)
class Briefing:
    question: Question
    files: tuple[Attachment, ...]  # the uploads that were read, to be kept for follow-ups
    notes: tuple[str, ...]
    alone: bool
    blind: bool  # it came with files, and none could be read
    read_from: float  # it has no message that was sent before this
    checking: str = ""  # the text to check, if that is what was asked


async def brief(bot: Bot, message: StoredMessage, mode: Mode, model: ModelSpec, files: HeldFiles) -> Briefing:
    incoming, language, window = message.incoming, message.language, Window(model.window)
    size = tokens_in(incoming.text) + sum(tokens_in(quote.text) for quote in incoming.quotes)
    if size > window.attachments:
        raise MulloverError(TOO_LONG(language, tokens=size, room=window.attachments))

    history = await history_before(bot, message, window.history)
    reader = reader_for(model, mode.strategy, language, taken=size)
    attachments = Attachments(bot.courier(incoming), files, reader, history.kept)
    own = await attachments.read(incoming)
    blind = bool(own.notes and not own.attachments)
    if blind and not (incoming.quotes or _stands_alone(incoming.text)):
        raise MulloverError("\n".join(own.notes))

    posted = Reading()
    for said in reversed(history.unread[-MAX_FILES:]):
        reading = await attachments.read(said)
        # Whoever asked about a file that could not be read has been told, and may have moved on.
        was_told = said.addressed and said.sender.id == incoming.sender.id
        moved_on = was_told and (own.attachments or _stands_alone(incoming.text))
        posted = (replace(reading, notes=()) if moved_on else reading) + posted
    read = await attachments.recall() + posted + own + Reading(notes=_unseen(bot, history, message))

    question = Question(
        incoming.text or NO_WORDS(language),
        language,
        history=history.turns,
        attachments=(*read.shown, *incoming.quotes),
        instructions=mode.instructions,
        asked_at=datetime.fromtimestamp(message.received_at, bot.settings.timezone),
        author=author_of(incoming),
        incomplete=bool(read.notes),
    )
    notes = (*read.notes, *(posted + own).doubts)
    kept = tuple(replace(file, image=None) for file in (posted + own).attachments)
    oldest = history.exchanges[0].said if history.exchanges else incoming
    read_from = 0 if history.cut else oldest.sent_at  # files outlast the messages that are cut
    briefing = Briefing(question, kept, notes, history.people <= {incoming.sender.id}, blind, read_from)
    return _to_check(briefing, incoming, read) if incoming.is_check else briefing


def _to_check(briefing: Briefing, incoming: Incoming, read: Reading) -> Briefing:
    """The conversation is left out, since it holds the text itself, which must not vouch for its own figures."""
    words = incoming.text.removeprefix("/check").strip()
    text, asked = (incoming.quotes[0].text, words) if incoming.quotes else (words, "")
    attachments = (*read.shown, *incoming.quotes[1:])
    question = replace(briefing.question, text=asked, history=(), attachments=attachments, author="", instructions="")
    return replace(briefing, question=question, checking=text)


def _stands_alone(text: str) -> bool:
    """Whether it may be answered without its file, as "total this" cannot."""
    return tokens_in(text) > SHORT_QUESTION or len(FIGURE.findall(text)) > 1


def _unseen(bot: Bot, history: History, message: StoredMessage) -> tuple[str, ...]:
    """A thread is about one thing. An open chat drifts, so its start matters only to a question that looks back."""
    incoming = message.incoming
    if incoming.is_check:
        return ()
    if history.incomplete:
        return (THREAD_NOT_READ(message.language),)
    in_thread = bot.platforms[incoming.place.platform].has_threads and incoming.place.thread
    matters = in_thread or LOOKS_BACK.search(incoming.text) or (history.paste_cut and not _stands_alone(incoming.text))
    return (CUT_SHORT(message.language),) if history.cut and matters else ()
