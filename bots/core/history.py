"""The conversation so far, as the model will see it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.types import Attachment, Turn
from bots.core.attachments import IMAGES
from bots.core.bot import Bot
from bots.core.window import tokens_in
from storage.messages import Kind, Message
from storage.types import Incoming, Upload

MAX_MESSAGES = 40
SILENCE_SECONDS = 6 * 3600
IMAGES_STAY_FOR = 3  # messages


@dataclass(frozen=True, slots=True)
class Exchange:
    """What someone said, and the bot's answer if it gave one."""

    said: Incoming
    answer: str = ""
    files: tuple[Attachment, ...] = ()

    def turns(self) -> list[Turn]:
        said = self.said
        quotes = (f"[{quote.name}]\n{quote.text}" for quote in said.quotes)
        text = "\n\n".join(filter(None, (*quotes, said.text, *(f"[{upload.name}]" for upload in said.uploads))))
        asked = [Turn("user", text, author_of(said))] if text else []
        return [*asked, Turn("assistant", self.answer)] if self.answer else asked


@dataclass(frozen=True, slots=True)
class History:
    exchanges: tuple[Exchange, ...]  # oldest first
    turns: tuple[Turn, ...]

    @property
    def authors(self) -> set[str]:
        return {exchange.said.sender.id for exchange in self.exchanges}

    def files(self, room: int) -> list[Attachment]:
        """The newest of the earlier files that fit, so that a follow-up can still ask about them."""
        kept: list[Attachment] = []
        for file in (file for exchange in reversed(self.exchanges) for file in reversed(exchange.files)):
            if (size := tokens_in(file.text)) <= room:
                kept.insert(0, file)
                room -= size
        return kept

    def images(self) -> list[Upload]:
        recent = self.exchanges[-IMAGES_STAY_FOR:]
        return [upload for exchange in recent for upload in exchange.said.uploads if upload.media_type in IMAGES]


def author_of(incoming: Incoming) -> str:
    return "" if incoming.place.private else incoming.sender.name or incoming.sender.id


async def history_before(bot: Bot, message: Message, room: int) -> History:
    incoming, place = message.incoming, message.incoming.place
    earlier = await bot.store.messages.latest(place.conversation, MAX_MESSAGES, before=message.reruns or message.id)
    exchanges = {exchange.said.id: exchange for exchange in _stored(earlier)}
    if place.thread and place.thread != incoming.id:
        for said in await bot.platforms[place.platform].thread(incoming):
            if not said.text.startswith("/"):
                exchanges.setdefault(said.id, Exchange(said))
    # The sort is stable, so messages of the same second keep their stored order.
    ordered = sorted(exchanges.values(), key=lambda exchange: exchange.said.sent_at)
    if reset := next((old.incoming for old in earlier if _is_reset(old)), None):
        ordered = [exchange for exchange in ordered if exchange.said.sent_at >= reset.sent_at]
    if place.private and not place.thread:
        ordered = _since_last_silence(ordered, incoming.sent_at)
    return _capped(ordered, room)


def _is_reset(message: Message) -> bool:
    return message.kind == Kind.SETTING and message.incoming.text.split()[0] == "/new"


def _stored(newest_first: Sequence[Message]) -> list[Exchange]:
    """Oldest first, back to the last /new. A question that was asked again counts once, with its latest answer."""
    exchanges: dict[str, Exchange] = {}
    for message in newest_first:
        if _is_reset(message):
            break
        later = exchanges.get(message.incoming.id)
        if message.kind == Kind.SETTING or (later and later.answer):
            continue
        exchange = Exchange(message.incoming)
        if outcome := message.outcome:
            exchange = Exchange(message.incoming, outcome.solution.answer.text, outcome.files)
        exchanges[message.incoming.id] = exchange
    return list(reversed(exchanges.values()))


def _since_last_silence(exchanges: list[Exchange], now: float) -> list[Exchange]:
    for index in reversed(range(len(exchanges))):
        if now - exchanges[index].said.sent_at > SILENCE_SECONDS:
            return exchanges[index + 1 :]
        now = exchanges[index].said.sent_at
    return exchanges


def _capped(exchanges: list[Exchange], room: int) -> History:
    """The newest exchanges that fit whole. If even the last does not, a shortened one is better than none."""
    kept: list[Exchange] = []
    left = room
    for exchange in reversed(exchanges):
        left -= sum(tokens_in(turn.text) for turn in exchange.turns())
        if left < 0:
            break
        kept.insert(0, exchange)
    if kept or not exchanges:
        return History(tuple(kept), tuple(turn for exchange in kept for turn in exchange.turns()))
    last = exchanges[-1]
    return History((last,), tuple(replace(turn, text=_shortened(turn.text, room // 2)) for turn in last.turns()))


def _shortened(text: str, tokens: int) -> str:
    if tokens_in(text) <= tokens:
        return text
    half = len(text) * tokens // tokens_in(text) // 2
    return f"{text[:half]}\n[…]\n{text[-half:]}"
