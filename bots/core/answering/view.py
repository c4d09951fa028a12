"""Fitting a conversation to a model's window: the newest messages, and of the rest those that bear on the question."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo

from agent.prompts import texts
from agent.text.tokens import tokens_in
from agent.types import Attachment, Turn
from bots.core.answering.exchanges import Exchange
from bots.core.answering.history import History

WORTH_SHORTENING_TO = 200  # tokens
LONGEST_PIECE = 1200  # characters of one message that are searched and read together
OPENING = 3  # messages, which say what a thread is about


@dataclass(frozen=True, slots=True)
class View:
    exchanges: tuple[Exchange, ...]  # the newest, oldest first
    turns: tuple[Turn, ...]
    cut: bool = False  # earlier messages were left out, or shortened
    paste_cut: bool = False  # one long message is there without its middle
    transcript: tuple[Turn, ...] = ()  # to search, where `turns` are only a part

    def files(self, room: int) -> list[Attachment]:
        """The newest of the earlier files that fit, so that a follow-up can still ask about them."""
        kept: list[Attachment] = []
        for file in (file for exchange in reversed(self.exchanges) for file in reversed(exchange.files)):
            if (size := tokens_in(file.text)) <= room:
                kept.insert(0, file)
                room -= size
        return kept


def newest(exchanges: Sequence[Exchange], zone: tzinfo, room: int) -> View:
    """The newest exchanges whole, and before them one that is shortened to the room that is left."""
    kept: list[Exchange] = []
    turns: list[Turn] = []
    whole_room = room
    for exchange in reversed(exchanges):
        own = exchange.turns(zone)
        size = sum(turn.tokens for turn in own)
        if size > room:
            if room < WORTH_SHORTENING_TO:
                break
            own = [replace(turn, text=_shortened(turn.text, room // len(own))) for turn in own]
        kept.insert(0, exchange)
        turns[:0] = own
        room -= size
    paste_cut = room < 0 and tokens_in(kept[0].said.text) > whole_room // 2 if kept else False
    return View(tuple(kept), tuple(turns), cut=len(kept) < len(exchanges) or room < 0, paste_cut=paste_cut)


def searched(exchanges: Sequence[Exchange], zone: tzinfo, query: str, room: int, reach: int) -> View:
    """For a conversation that does not fit. It is `cut` only past `reach` tokens. Run it off the loop."""
    from agent.tools.conversation import fitting, matches

    recent = newest(exchanges, zone, room * 2 // 3)
    pieces = [list(_pieces(exchange.turns(zone))) for exchange in exchanges]
    whole = [piece for own in pieces for piece in own]
    places = fitting(whole, [*range(len(whole))[:OPENING], *reversed(range(len(whole)))], reach)
    transcript = [whole[place] for place in places]
    older = transcript[: -sum(map(len, pieces[-len(recent.exchanges) :]))] if recent.exchanges else transcript

    turns, shown_up_to = [], 0
    wanted = [*range(len(older))[:OPENING], *matches(older, query)] if older else []
    for place in (*fitting(older, wanted, room // 3), len(older)):
        if place > shown_up_to:
            turns.append(Turn("user", texts.LEFT_OUT.format(first=shown_up_to + 1, last=place)))
        turns += older[place : (shown_up_to := place + 1)]
    return View(recent.exchanges, (*turns, *recent.turns), len(transcript) < len(whole), transcript=tuple(transcript))


def framed(view: View, history: History, zone: tzinfo, room: int) -> View:
    """With the channel's messages above it, or the old exchange that the question replies to."""
    old, shown = history.replied_to, {exchange.said.id for exchange in view.exchanges}
    frame = newest([*history.above, *([old] if old and old.said.id not in shown else [])], zone, room)
    transcript = (*view.transcript, *frame.turns) if view.transcript else ()  # last, so that the numbers hold
    return replace(
        view, exchanges=frame.exchanges + view.exchanges, turns=frame.turns + view.turns, transcript=transcript
    )


def _pieces(turns: Sequence[Turn]) -> Iterator[Turn]:
    for turn in turns:
        text = turn.text
        while len(text) > LONGEST_PIECE:
            end = max(text.rfind(mark, 0, LONGEST_PIECE) for mark in ("\n", ". ", "。")) + 1
            end = end if end > LONGEST_PIECE // 2 else text.rfind(" ", 0, LONGEST_PIECE) + 1 or LONGEST_PIECE
            yield replace(turn, text=text[:end])
            text = text[end:]
        yield replace(turn, text=text)


def _shortened(text: str, tokens: int) -> str:
    if tokens_in(text) <= tokens:
        return text
    half = len(text) * tokens // tokens_in(text) // 2
    return f"{text[:half]}\n[…]\n{text[-half:]}"
