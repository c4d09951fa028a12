"""Turning a stored message into the question that a strategy gets."""

import asyncio
import re
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo

from agent.errors import MulloverError
from agent.materials.documents import document_of
from agent.materials.documents.places import with_places
from agent.materials.reading import ReadFiles
from agent.models.spec import ModelSpec
from agent.strategies.verified import LONGEST_CHECKED
from agent.text.language import Language, Phrase
from agent.text.tokens import tokens_in
from agent.types import Attachment, Question
from bots.core.answering.attachments import MAX_FILES, Attachments
from bots.core.answering.earlier_checks import own_work
from bots.core.answering.eval_run import run_followed
from bots.core.answering.exchanges import author_of, dated_quotes, zone_of
from bots.core.answering.history import History, history_before, is_in_thread
from bots.core.answering.mode import Mode
from bots.core.answering.view import View, framed, newest, searched
from bots.core.bot import Bot
from bots.service.audience import Audience
from bots.service.evals.results.visible_runs import VisibleRuns
from bots.service.window_shares import WindowShares, recipient_for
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
CHECKED = Phrase(
    "📎 {name} is what was checked. For another of the files, write its name after /check.",
    "📎 核对的是 {name}。要核对其他文件，请在 /check 后写上文件名。",
)
NO_DOCUMENT = Phrase(
    "None of these files is a document to check. Add one, or write the text after /check.",
    "这些文件中没有可核对的文档。请附上文档，或在 /check 后写上文字。",
)
TOO_LONG_TO_CHECK = Phrase(
    f"{{name}} holds over {LONGEST_CHECKED:,} characters. Check it in parts.",
    f"{{name}} 超过 {LONGEST_CHECKED:,} 个字符，请分段核对。",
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
    run: int = 0  # the eval run that it holds


async def brief(
    bot: Bot, message: StoredMessage, mode: Mode, model: ModelSpec, files: HeldFiles, audience: Audience
) -> Briefing:
    """Nothing in it comes from the clock, so that after a crash the same calls are made, and found."""
    incoming, language, window = message.incoming, message.language, WindowShares(model.window)
    size = tokens_in(incoming.text) + sum(tokens_in(quote.text) for quote in incoming.quotes)
    if size > window.attachments:
        raise MulloverError(TOO_LONG(language, tokens=size, room=window.attachments))

    # In an open chat, the start matters only to a question that looks back.
    looks_back = bool(LOOKS_BACK.search(incoming.text))
    reaches_back, zone = looks_back or is_in_thread(bot, incoming), zone_of(bot, incoming.sender)
    history = await history_before(bot, message, window.transcript if reaches_back else window.history)
    recipient = recipient_for(model, mode.strategy, language, taken=size)
    view = await _view(history, incoming, zone, window, reaches_back)
    is_cut = (reaches_back and (history.cut or view.cut)) or (view.transcript and not recipient.tools)
    unseen = [THREAD_NOT_READ] if history.incomplete else [CUT_SHORT] if is_cut else []

    runs = VisibleRuns(bot.store, audience, language)
    run = None if incoming.is_check else await run_followed(bot, message, history, runs, recipient.room // 2)
    shown_run = ReadFiles((run.attachment,) if run else ())
    recipient = replace(recipient, room=recipient.room - shown_run.tokens)
    attachments = Attachments(bot.courier(incoming), files, recipient, history.kept)
    own = await attachments.read(incoming)
    blind = bool(own.notes and not own.attachments)
    if blind and not (incoming.quotes or _stands_alone(incoming.text)):
        raise MulloverError("\n".join(own.notes))

    posted = ReadFiles()
    above = [each.said for each in history.above if each.said.uploads and looks_back and not history.exchanges]
    for said in (*history.unread[:MAX_FILES], *above[-1:]):
        theirs = await attachments.read(said)
        # Whoever asked about a file that could not be read has been told, and may have moved on.
        was_told = said.addressed and said.sender.id == incoming.sender.id
        moved_on = was_told and (own.attachments or _stands_alone(incoming.text))
        posted = (replace(theirs, notes=()) if moved_on else theirs) + posted
    read = await attachments.recall() + posted + own
    read += ReadFiles(notes=() if incoming.is_check else tuple(note(language) for note in unseen))
    work = own_work(
        view.exchanges, incoming.sender.id, audience, min(window.history // 4, recipient.room - read.tokens)
    )

    question = Question(
        incoming.text or NO_WORDS(language),
        language,
        history=view.turns,
        attachments=(*shown_run.attachments, *read.shown, *dated_quotes(incoming, zone)),
        instructions=mode.instructions,
        asked_at=datetime.fromtimestamp(incoming.edited_at or incoming.sent_at, zone),
        author=author_of(incoming),
        incomplete=bool(read.notes),
        transcript=view.transcript,
        own_work=work,
        may_offer=True,
    )
    notes = (*read.notes, *(posted + own).doubts)
    kept = tuple(replace(file, image=None) for file in (posted + own).attachments)
    oldest = min(said.sent_at for said in (incoming, *(each.said for each in view.exchanges)))
    read_from = 0 if history.cut or view.cut or view.transcript else oldest  # files outlast the messages that are cut
    alone = history.people <= {incoming.sender.id}
    briefing = Briefing(question, kept, notes, alone, blind, read_from, run=run.id if run else 0)
    return await _to_check(briefing, incoming, read, own, files) if incoming.is_check else briefing


async def _view(history: History, incoming: Incoming, zone: tzinfo, window: WindowShares, reaches_back: bool) -> View:
    room = window.thread if reaches_back else window.history
    view = newest(history.exchanges, zone, room)
    matters = reaches_back or (view.paste_cut and not _stands_alone(incoming.text))
    if view.cut and matters and not incoming.is_check:
        view = await asyncio.to_thread(searched, history.exchanges, zone, incoming.text, room, window.transcript)
    return framed(view, history, zone, window.history // 4)


async def _to_check(
    briefing: Briefing, incoming: Incoming, read: ReadFiles, own: ReadFiles, files: HeldFiles
) -> Briefing:
    """The conversation is left out, since it holds the text itself, which must not vouch for its own figures."""
    words, whole = incoming.text.removeprefix("/check").strip(), briefing.question
    text, asked = (incoming.quotes[0].text, words) if incoming.quotes else (words, "")
    attachments = (*read.shown, *incoming.quotes[1:])
    if not text or words in own.names:
        checked = _checked_file(incoming, own, words, whole.language)
        text, asked = with_places(await document_of(checked, files)), ""
        if len(text) > LONGEST_CHECKED:
            raise MulloverError(TOO_LONG_TO_CHECK(whole.language, name=checked.name))
        pictures = f"{checked.name}, page "
        attachments = tuple(
            each for each in attachments if each.id != checked.id and not each.name.startswith(pictures)
        )
        briefing = replace(briefing, notes=(CHECKED(whole.language, name=checked.name), *briefing.notes))
    question = Question(
        asked, whole.language, attachments=attachments, asked_at=whole.asked_at, incomplete=whole.incomplete
    )
    return replace(briefing, question=question, checking=text)


def _checked_file(incoming: Incoming, own: ReadFiles, named: str, language: Language) -> Attachment:
    """The document that is named, or else the one that is replied to, or else the first."""
    replied_to = [upload.name for upload in incoming.quoted.uploads] if incoming.quoted else []
    if not (documents := [each for each in own.attachments if each.form == "document"]):
        raise MulloverError("\n".join((*own.notes, NO_DOCUMENT(language))))
    return min(documents, key=lambda each: (each.name != named, each.name not in replied_to))


def _stands_alone(text: str) -> bool:
    """Whether it may be answered without its file, as "total this" cannot."""
    return tokens_in(text) > SHORT_QUESTION or len(FIGURE.findall(text)) > 1
