"""The neutral form: a flat run of styled text, which can be cut anywhere and still be well formed."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby
from typing import Literal, NamedTuple

Style = Literal["bold", "italic", "strike", "code"]

JOINER = "\u2060"  # invisible, and enough to stop a platform from seeing a mention

_UNSENDABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_MENTION = re.compile(r"(?<![A-Za-z0-9])@(?=\w|\Z)|tg:(?=/)", re.IGNORECASE | re.ASCII)
_BLANK_LETTERS = "\u115f\u1160\u2800\u3164\uffa0\ufffc"


class Span(NamedTuple):
    text: str
    styles: frozenset[Style] = frozenset()
    url: str = ""
    kind: Literal["prose", "listing", "status"] = "prose"  # a listing is a code block or a table
    language: str = ""  # of a listing
    quoted: bool = False

    def styled(self, style: Style) -> "Span":
        return self._replace(styles=self.styles | {style})

    def saying(self, text: str) -> "Span":
        return Span(text, *self[1:])


class SpanRun:
    """Spans that can be cut by character position."""

    def __init__(self, spans: Sequence[Span]) -> None:
        self.spans = spans
        self.text = text_of(spans)
        self._starts = [0, *accumulate(len(span.text) for span in spans)]

    def cut(self, start: int, end: int) -> list[Span]:
        end = min(end, len(self.text))
        if start >= end:
            return []
        first, last = bisect_right(self._starts, start) - 1, bisect_left(self._starts, end) - 1
        spans = list(self.spans[first : last + 1])
        for index in {first, last}:
            span, offset = self.spans[index], self._starts[index]
            spans[index - first] = span.saying(span.text[max(start - offset, 0) : end - offset])
        return spans

    def span_at(self, position: int) -> tuple[Span, int]:
        """The span that holds a character, and where that span starts."""
        index = bisect_right(self._starts, position) - 1
        return self.spans[index], self._starts[index]


def text_of(spans: Iterable[Span]) -> str:
    return "".join(span.text for span in spans)


def joined(parts: Iterable[Sequence[Span]], gap: str = "\n\n") -> list[Span]:
    """The parts that are not empty, with a gap between each two."""
    spans: list[Span] = []
    for part in filter(None, parts):
        spans += [Span(gap), *part] if spans else part
    return spans


def merged(spans: Iterable[Span]) -> list[Span]:
    """The same text in the fewest spans."""
    runs = groupby((span for span in spans if span.text), key=lambda span: span[1:])
    return [Span(text_of(run), *look) for look, run in runs]


def trimmed(spans: Sequence[Span]) -> list[Span]:
    """Without line breaks at either end. Spaces stay, because they may be indentation."""
    passage = SpanRun(spans)
    return passage.cut(len(passage.text) - len(passage.text.lstrip("\n")), len(passage.text.rstrip("\n")))


def by_quote(spans: Iterable[Span]) -> Iterator[tuple[bool, list[Span]]]:
    for quoted, run in groupby(spans, key=lambda span: span.quoted):
        yield quoted, list(run)


def plain(spans: Iterable[Span]) -> str:
    """The text without styles, each link followed by its target."""
    parts = []
    for quoted, run in by_quote(spans):
        text = "".join(span.text if span.url in ("", span.text) else f"{span.text} ({span.url})" for span in run)
        parts.append("> " + text.replace("\n", "\n> ") if quoted else text)
    return "".join(parts)


def sendable(text: str) -> str:
    """Without what a platform refuses or a terminal obeys: controls become their pictures, such as ␀."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return _UNSENDABLE.sub(lambda odd: chr(0x2400 + ord(odd[0])) if odd[0] < " " else "\ufffd", text)


def defused(text: str) -> str:
    """Looks the same, but holds no @name or tg:// link for a platform to find."""
    return _MENTION.sub(lambda start: start[0] + JOINER, text) if "@" in text or ":/" in text else text


def is_blank(text: str) -> bool:
    return all(char.isspace() or char in _BLANK_LETTERS or unicodedata.category(char) in ("Cf", "Mn") for char in text)


def units(text: str) -> int:
    """Length in UTF-16 units, as the platforms count it."""
    return len(text.encode("utf-16-le")) // 2


def clipped(text: str, limit: int) -> str:
    """Sendable text of at most `limit` units, ending in an ellipsis if it was longer."""
    text = sendable(text)
    if units(text) <= limit:
        return text
    return text.encode("utf-16-le")[: 2 * (limit - 1)].decode("utf-16-le", errors="ignore") + "…"
