"""Gathering the conversation so far, from what is stored and from the platform."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile

from agent.materials.names import free_name
from agent.text.tokens import tokens_in
from agent.types import Attachment
from bots.core.answering.exchanges import Exchange
from bots.core.bot import Bot
from bots.core.delivery.outlet import PlatformError
from storage.messages import MessageKind, StoredMessage
from storage.types import Incoming

FIRST_PAGE = 40  # stored messages. In an open chat, files stay for as many
SILENCE_SECONDS = 6 * 3600
IMAGES_STAY_FOR = 3  # messages
MADE_EARLIER = "(You made this file for an earlier answer. Programs find it in their folder.)"


@dataclass(frozen=True, slots=True)
class History:
    exchanges: tuple[Exchange, ...]  # oldest first
    above: tuple[Exchange, ...]  # the channel's recent messages, if the conversation began with a question there
    replied_to: Exchange | None  # the exchange whose answer the question replies to, however old it is
    anchor: StoredMessage | None  # what the question replies to or its thread hangs from, if that is ours
    incomplete: bool  # the platform would not give a thread of which we have stored only a part
    cut: bool  # there are earlier messages than these, or images that have had their time
    kept: tuple[Attachment, ...]  # the stored files
    began_at: float  # in an open chat, nothing before this is part of it

    @property
    def people(self) -> set[str]:
        return {exchange.said.sender.id for exchange in self.exchanges if not exchange.said.sender.bot}

    @property
    def unread(self) -> list[Incoming]:
        """Messages with files that nobody has had an answer about, newest first."""
        unanswered = takewhile(lambda exchange: not exchange.answer, reversed(self.exchanges))
        return [exchange.said for exchange in unanswered if exchange.said.uploads]


def is_in_thread(bot: Bot, incoming: Incoming) -> bool:
    """A thread is about one thing. An open chat drifts."""
    return bot.platforms[incoming.place.platform].has_threads and bool(incoming.place.thread)


async def history_before(bot: Bot, message: StoredMessage, reach: int) -> History:
    """Stored messages are read back until they hold `reach` tokens."""
    incoming, place = message.incoming, message.incoming.place
    stored, goes_further = await _stored_before(bot, message, reach)
    in_thread = is_in_thread(bot, incoming)
    is_reply = in_thread and place.thread != incoming.id
    anchor_id = place.thread if is_reply else incoming.quoted.id if incoming.quoted else ""
    anchor = await bot.store.messages.behind(place, anchor_id) if anchor_id else None
    answered = Exchange(anchor.incoming, anchor.outcome) if anchor and anchor.kind == MessageKind.QUESTION else None

    written: Sequence[Incoming] = ()
    incomplete = False
    if is_reply:
        stored += [anchor] if anchor and answered and not anchor.incoming.place.thread else []
        try:
            written = await bot.courier(incoming).thread(incoming)
            stored = [old for old in stored if old.kind != MessageKind.OVERHEARD]  # since edited, perhaps, or deleted
        except PlatformError:
            incomplete = not place.private and all(old.incoming.id != place.thread for old in stored)

    by_id = {said.id: Exchange(said) for said in written if not said.text.startswith("/")}
    by_id |= {exchange.said.id: exchange for exchange in _exchanges(stored)}
    reset_at = next((old.incoming.sent_at for old in stored if _is_reset(old)), 0)
    # The sort is stable, so messages of the same second keep their stored order.
    ordered = [each for each in sorted(by_id.values(), key=lambda e: e.said.sent_at) if each.said.sent_at >= reset_at]
    if place.private and not place.thread:
        ordered = _since_last_silence(ordered, incoming.sent_at)

    kept, lapsed = _stored_files(ordered if in_thread else ordered[-FIRST_PAGE:])
    opener = ordered[0].said if is_reply and ordered else incoming
    return History(
        exchanges=tuple(ordered),
        above=() if reset_at or incoming.is_check else await _above(bot, opener),
        replied_to=None if is_reply else answered,
        anchor=anchor,
        incomplete=incomplete,
        cut=goes_further or lapsed,
        kept=kept,
        began_at=max(reset_at, 0 if in_thread else incoming.sent_at - SILENCE_SECONDS),
    )


async def _stored_before(bot: Bot, message: StoredMessage, reach: int) -> tuple[list[StoredMessage], bool]:
    """Newest first, and whether the conversation goes further back."""
    place, stored = message.incoming.place, list[StoredMessage]()
    while reach > 0:
        before, limit = stored[-1].id if stored else message.reruns or message.id, max(FIRST_PAGE, len(stored))
        stored += (page := await bot.store.messages.latest(place.conversation, limit, before))
        exchanges = _exchanges(stored)
        is_open_and_private = place.private and not place.thread
        has_lapsed = is_open_and_private and _since_last_silence(exchanges, message.incoming.sent_at) != exchanges
        if len(page) < limit or has_lapsed or any(map(_is_reset, page)):
            return stored, False
        reach -= sum(tokens_in(each.said.text + each.answer) for each in _exchanges(page))
    return stored, True


async def _above(bot: Bot, opener: Incoming) -> tuple[Exchange, ...]:
    """Other questions to the bot are left out, since each is a conversation of its own."""
    with suppress(PlatformError):  # the answer does without them
        if opener.addressed and opener.is_in_channel:
            recent = await bot.platforms[opener.place.platform].recent(opener)
            return tuple(Exchange(said, in_channel=True) for said in recent if not said.addressed)
    return ()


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
        for file in exchange.outcome.solution.answer.files if exchange.outcome else ():
            name = free_name(file.name, {name for name, _ in files})
            files[name, file.id] = Attachment(name, MADE_EARLIER, id=file.id)
    return tuple(files.values()), lapsed


def _is_reset(message: StoredMessage) -> bool:
    return message.kind == MessageKind.SETTING and message.incoming.text.split()[0] == "/new"


def _exchanges(newest_first: Sequence[StoredMessage]) -> list[Exchange]:
    """Oldest first, back to the last /new. A question that was asked again counts once, with its latest answer."""
    exchanges: dict[str, Exchange] = {}
    for message in takewhile(lambda message: not _is_reset(message), newest_first):
        later = exchanges.get(message.incoming.id)
        if message.kind != MessageKind.SETTING and not (later and later.answer):
            exchanges[message.incoming.id] = Exchange(message.incoming, message.outcome)
    return list(reversed(exchanges.values()))


def _since_last_silence(exchanges: list[Exchange], now: float) -> list[Exchange]:
    for index in reversed(range(len(exchanges))):
        if now - exchanges[index].said.sent_at > SILENCE_SECONDS:
            return exchanges[index + 1 :]
        now = exchanges[index].said.sent_at
    return exchanges
