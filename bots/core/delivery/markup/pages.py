"""Dividing a reply among messages."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from agent.text.language import Phrase
from bots.core.delivery.markup.parse import parse
from bots.core.delivery.markup.spans import Span, SpanRun, is_blank, joined, merged, sendable, text_of, trimmed
from bots.core.delivery.reply import Reply

Fits = Callable[[Sequence[Span]], bool]

EMPTY = Phrase("(empty)", "（空）")

# Where to break, best first. A paragraph that ends in a colon belongs with what follows.
_BREAKS = [re.compile(after) for after in (r"(?<![:：\n])\n\n", r"\n", r"[.!?] |[。！？]", r"[ \t，；、]")]
_LONGEST_CLUSTER = 16


def paginate(reply: Reply, fits: Fits) -> list[list[Span]]:
    """The answer and then its status, on one page or more."""
    status = Span(sendable(reply.status).strip(), kind="status")
    spans = joined(part for part in (parse(reply.text), [status]) if not is_blank(text_of(part)))
    return split(spans, fits) or [[Span(EMPTY(reply.language))]]


def split(spans: Sequence[Span], fits: Fits) -> list[list[Span]]:
    """Pages that each fit, in order. None is blank."""
    passage = SpanRun(merged(spans))
    pages, start = [], 0
    while start < len(passage.text):
        end = _page_end(passage, start, fits)
        page = trimmed(passage.cut(start, end))
        if not is_blank(text_of(page)):
            pages.append(page)
        start = end
    return pages


def largest(most: int, holds: Callable[[int], bool], *, guess: int) -> int:
    """The largest number up to `most` for which something holds, or 0. Its cost follows the answer, not `most`."""
    low, high = 0, min(guess, most)
    while holds(high):
        if high == most:
            return most
        low, high = high, min(2 * high, most)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low


def _page_end(passage: SpanRun, start: int, fits: Fits) -> int:
    left = len(passage.text) - start
    room = largest(left, lambda size: fits(passage.cut(start, start + size)), guess=512)
    if room == left:
        return start + left
    end = _best_break(passage, start + room // 2, start + max(room, 1))
    span, span_start = passage.span_at(end)
    is_unit = span.kind != "prose" or span.url or "code" in span.styles
    return span_start if is_unit and span_start > start and fits([span]) else end


def _best_break(passage: SpanRun, earliest: int, latest: int) -> int:
    for pattern in _BREAKS:
        for found in reversed(list(pattern.finditer(passage.text, earliest, latest))):
            if not _follows_heading(passage, found.start()):
                return found.end()
    for end in range(latest, max(earliest, latest - _LONGEST_CLUSTER), -1):
        if not _within_cluster(passage.text, end):
            return end
    return latest


def _follows_heading(passage: SpanRun, position: int) -> bool:
    _, gap_start = passage.span_at(position)
    if not gap_start or passage.text[gap_start] != "\n" or position > gap_start + 1:
        return False
    span, start = passage.span_at(gap_start - 1)
    return "bold" in span.styles and passage.text[start - 1 : start] == "\n"


def _within_cluster(text: str, position: int) -> bool:
    """Whether a cut here would part a letter from its accent, or an emoji from its other half."""
    is_modifier = unicodedata.category(text[position]) in ("Mn", "Mc", "Me", "Sk")
    return is_modifier or "\u200d" in text[position - 1 : position + 1]
