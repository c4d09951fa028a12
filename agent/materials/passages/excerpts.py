"""Cutting a page down to the lines that bear on a query, for a model that has no room for all of it."""

import asyncio
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from agent.materials.passages.cutting import TABLE_RULE
from agent.materials.passages.embedder import Embedder, embed_promptly
from agent.materials.passages.gists import is_row, wording
from agent.materials.passages.terms import terms_in

GAP = "[…]"
HEADER_BYTES = 200
TIGHT_BYTES = 2000  # with less room than this, it is worth embedding each line

_LONGEST_SENTENCE = 400
_PIECE = re.compile(r"[^\n]{0,300}?(?:\n|\Z|[.!?;] (?=[A-Z(“\"])|[。！？；]\n?)|[^\n]{1,300} |[^\n]{1,300}")
_LOOSE_LINES = 3  # a table may have so many lines without figures in a row


@dataclass(frozen=True, slots=True)
class Unit:
    """A sentence, a heading or a table's row."""

    text: str
    is_row: bool = False

    @property
    def size(self) -> int:
        return len(self.text.encode())


async def excerpt(text: str, query: str, room: int, embedder: Embedder | None) -> str:
    """At most about `room` bytes. It keeps the page's title, and each row's header."""
    if len(text.encode()) <= room:
        return text
    units = list(_units(text))
    worth = await asyncio.to_thread(_by_words, units, query)
    if room < TIGHT_BYTES:
        vectors = await embed_promptly(embedder, [query, *(wording(unit.text) or "-" for unit in units)])
        if vectors is not None:
            cosines = vectors[1:] @ vectors[0] / np.linalg.norm(vectors[1:], axis=1)
            worth = _reciprocal_ranks(worth) + _reciprocal_ranks(cosines)

    kept = set(_within(units, range(len(units)), min(HEADER_BYTES, room // 5)))
    # A neighbour of a good line comes before a line that has nothing to do with the query.
    shared = np.convolve(worth, [0.2, 1, 0.1], "full")[1:-1]
    headers = _headers(units)
    for place in map(int, np.argsort(-shared, kind="stable")):
        wanted = kept | {place, *headers.get(place, ())}
        if sum(units[at].size + (len(GAP) + 3) * (at + 1 not in wanted) for at in wanted) <= room:
            kept = wanted
    lines = [
        unit.text if at in kept else f"\n{GAP}\n" for at, unit in enumerate(units) if {at, at - 1} & kept or not at
    ]
    return "".join(lines).replace(f"\n\n{GAP}", f"\n{GAP}").strip()


def _units(text: str) -> Iterator[Unit]:
    sentence = ""
    for line in text.splitlines(keepends=True):
        if is_row(line):
            yield from [Unit(sentence)] if sentence else []
            yield Unit(line, is_row=True)
            sentence = ""
            continue
        for piece in _PIECE.findall(line):
            sentence += piece
            # In a PDF a long line that ends without a stop goes on in the next.
            runs_on = len(line.encode()) > 60 and piece.rstrip()[-1:] not in ".!?;:。！？；："
            if sentence and (not runs_on or len(sentence.encode()) > _LONGEST_SENTENCE):
                yield Unit(sentence)
                sentence = ""
    yield from [Unit(sentence)] if sentence else []


def _headers(units: Sequence[Unit]) -> dict[int, list[int]]:
    """For each row: its table's first row, and the lines just above that, where a PDF has the columns' names."""
    headers: dict[int, list[int]] = {}
    header: list[int] = []
    last_row = -_LOOSE_LINES - 2
    for place, unit in enumerate(units):
        if unit.is_row:
            marked = place + 1 < len(units) and TABLE_RULE.fullmatch(units[place + 1].text.strip())
            if marked or place - last_row > _LOOSE_LINES + 1:
                above = _within(units, range(place - 1, max(last_row, -1), -1), HEADER_BYTES)
                header = [*above, place, *([place + 1] if marked else [])]
            headers[place], last_row = header, place
    return headers


def _within(units: Sequence[Unit], places: range, room: int) -> Iterator[int]:
    for place in places:
        if (room := room - units[place].size) < 0:
            return
        yield place


def _by_words(units: Sequence[Unit], query: str) -> np.ndarray:
    wanted = set(terms_in(query))
    held = [wanted.intersection(terms_in(unit.text)) for unit in units]
    holders = Counter(term for terms in held for term in terms)
    return np.array([math.fsum(math.log1p(len(units) / holders[term]) for term in terms) for terms in held])


def _reciprocal_ranks(scores: np.ndarray) -> np.ndarray:
    ranks: np.ndarray = (scores > 0) / (5 + np.argsort(np.argsort(-scores, kind="stable")))
    return ranks
