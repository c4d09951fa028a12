"""The conversation so far, as the model will see it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from agent.tokens import tokens_in
from agent.types import Attachment, Turn
from bots.core.bot import Bot
from bots.core.delivery.outlet import THREAD_MESSAGES, PlatformError
from storage.messages import MessageKind, StoredMessage
from storage.types import Incoming

MAX_MESSAGES = 40
SILENCE_SECONDS = 6 * 3600
IMAGES_STAY_FOR = 3  # messages
WORTH_SHORTENING_TO = 200  # tokens


@dataclass(frozen=True, slots=True)
class Exchange:
    """What someone said, and the bot's answer if it gave one."""

    said: Incoming
    answer: str = ""
    files: tuple[Attachment, ...] = ()
    confined: bool = False  # the answer drew on documents that no other chat may see
    results: tuple[str, ...] = ()  # of the answer, that code bore out

    def turns(self) -> list[Turn]:
        said = self.said
        quotes = (f"[{quote.name}]\n{quote.text}" for quote in said.quotes)
        text = "\n\n".join(filter(None, (*quotes, said.text, *(f"[{upload.name}]" for upload in said.uploads))))
        asked = [Turn("user", text, author_of(said))] if text else []
        return [*asked, Turn("assistant", self.answer, results=self.results)] if self.answer else asked


@dataclass(frozen=True, slots=True)
class History:
    exchanges: tuple[Exchange, ...]  # oldest first
    turns: tuple[Turn, ...]
    incomplete: bool = False  # the platform would not give a thread of which we have stored only a part
    cut: bool = False  # earlier messages or their images were left out, or shortened
    paste_cut: bool = False  # one long message is there without its middle
    kept: tuple[Attachment, ...] = ()  # the stored files, also those whose messages were left out
    unread: tuple[Incoming, ...] = ()  # messages with files that nobody has had an answer about

    @property
    def people(self) -> set[str]:
        return {exchange.said.sender.id for exchange in self.exchanges if not exchange.said.sender.bot}

    def files(self, room: int) -> list[Attachment]:
        """The newest of the earlier files that fit, so that a follow-up can still ask about them."""
        kept: list[Attachment] = []
        for file in (file for exchange in reversed(self.exchanges) for file in reversed(exchange.files)):
            if (size := tokens_in(file.text)) <= room:
                kept.insert(0, file)
                room -= size
        return kept


def author_of(incoming: Incoming) -> str:
    return "" if incoming.place.private else incoming.sender.name or incoming.sender.id


async def history_before(bot: Bot, message: StoredMessage, room: int) -> History:
    incoming, place = message.incoming, message.incoming.place
    stored = await bot.store.messages.latest(place.conversation, MAX_MESSAGES, before=message.reruns or message.id)
    written: Sequence[Incoming] = ()
    incomplete, is_full = False, len(stored) == MAX_MESSAGES
    if bot.platforms[place.platform].has_threads and place.thread not in ("", incoming.id):
        stored += await _where_thread_began(bot, incoming)
        try:
            written = await bot.courier(incoming).thread(incoming)
            stored = [old for old in stored if old.kind != MessageKind.OVERHEARD]  # since edited, perhaps, or deleted
        except PlatformError:
            incomplete = not place.private and all(old.incoming.id != place.thread for old in stored)

    exchanges = {exchange.said.id: exchange for exchange in _exchanges(stored)}
    for said in written:
        if not said.text.startswith("/"):
            exchanges.setdefault(said.id, Exchange(said))
    # The sort is stable, so messages of the same second keep their stored order.
    ordered = sorted(exchanges.values(), key=lambda exchange: exchange.said.sent_at)
    known = len(ordered)
    if reset := next((old.incoming for old in stored if _is_reset(old)), None):
        ordered = [exchange for exchange in ordered if exchange.said.sent_at >= reset.sent_at]
    if place.private and not place.thread:
        ordered = _since_last_silence(ordered, incoming.sent_at)
    history = _capped(ordered, room)
    kept, lapsed = _stored_files(ordered)
    goes_further = (is_full or len(written) >= THREAD_MESSAGES) and not reset and len(ordered) == known
    unanswered = reversed(list(takewhile(lambda exchange: not exchange.answer, reversed(ordered))))
    unread = tuple(exchange.said for exchange in unanswered if exchange.said.uploads)
    return replace(history, incomplete=incomplete, cut=history.cut or goes_further or lapsed, kept=kept, unread=unread)


def _stored_files(exchanges: Sequence[Exchange]) -> tuple[tuple[Attachment, ...], bool]:
    """Each one once, and whether any image has had its time. An image costs every call as much as a page does."""
    files: dict[tuple[str, str], Attachment] = {}
    lapsed = False
    for age, exchange in zip(range(len(exchanges), 0, -1), exchanges, strict=True):
        for file in exchange.files:
            files.pop(key := (file.name, file.id or file.text), None)
            if file.form == "image" and age > IMAGES_STAY_FOR:
                lapsed = True
            else:
                files[key] = file
    return tuple(files.values()), lapsed


async def _where_thread_began(bot: Bot, incoming: Incoming) -> list[StoredMessage]:
    """The exchange outside the thread that it hangs from, if it hangs from a question or answer of ours."""
    root = incoming.place.thread
    outside = await bot.store.messages.latest(incoming.place.chat_key, MAX_MESSAGES)
    return [old for old in outside if old.kind == MessageKind.QUESTION and root in (old.incoming.id, *old.posted)]


def _is_reset(message: StoredMessage) -> bool:
    return message.kind == MessageKind.SETTING and message.incoming.text.split()[0] == "/new"


def _exchanges(newest_first: Sequence[StoredMessage]) -> list[Exchange]:
    """Oldest first, back to the last /new. A question that was asked again counts once, with its latest answer."""
    exchanges: dict[str, Exchange] = {}
    for message in newest_first:
        if _is_reset(message):
            break
        later = exchanges.get(message.incoming.id)
        if message.kind == MessageKind.SETTING or (later and later.answer):
            continue
        exchange = Exchange(message.incoming)
        if outcome := message.outcome:
            answer = outcome.solution.answer
            exchange = Exchange(message.incoming, answer.text, outcome.files, outcome.solution.confined, answer.results)
        exchanges[message.incoming.id] = exchange
    return list(reversed(exchanges.values()))


def _since_last_silence(exchanges: list[Exchange], now: float) -> list[Exchange]:
    for index in reversed(range(len(exchanges))):
        if now - exchanges[index].said.sent_at > SILENCE_SECONDS:
            return exchanges[index + 1 :]
        now = exchanges[index].said.sent_at
    return exchanges


def _capped(exchanges: list[Exchange], room: int) -> History:
    """The newest exchanges whole, and before them one that is shortened to the room that is left."""
    kept: list[Exchange] = []
    turns: list[Turn] = []
    whole_room = room
    for exchange in reversed(exchanges):
        own = exchange.turns()
        size = sum(tokens_in(turn.text) for turn in own)
        if size > room:
            if room < WORTH_SHORTENING_TO:
                break
            own = [replace(turn, text=_shortened(turn.text, room // len(own))) for turn in own]
        kept.insert(0, exchange)
        turns[:0] = own
        room -= size
    paste_cut = room < 0 and tokens_in(kept[0].said.text) > whole_room // 2 if kept else False
    return History(tuple(kept), tuple(turns), cut=len(kept) < len(exchanges) or room < 0, paste_cut=paste_cut)


def _shortened(text: str, tokens: int) -> str:
    if tokens_in(text) <= tokens:
        return text
    half = len(text) * tokens // tokens_in(text) // 2
    return f"{text[:half]}\n[…]\n{text[-half:]}"
