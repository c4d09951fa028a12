"""Text that does not stand plainly on its line, written so that it never runs into its neighbours."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

RAISED, LOWERED = "^", "_"
STRUCK, HIDDEN = "struck out", "hidden"
DELETED, ADDED = "deleted", "added"  # tracked changes, which may go on " by Ann"
FROM_A_SCAN = "[read from a scan]"
HIDDEN_SLIDE = "[hidden slide: it is not shown in the presentation]"
PRINTED_AS = "[page {number} of the file is printed as page {label}]"

_NO_MARKS = ("st", "nd", "rd", "th", "®", "™")
_FIGURE_START = re.compile(r"(?:[$€£¥]?\d[\d.,]{0,30}|[$€£¥])\Z")
_FIGURE_END = re.compile(r"(?:[.,]?\d)*%?")
_SIGN_BEFORE = re.compile(rf"([$€£¥])\[({STRUCK}|{HIDDEN}): (\d[\d.,]*)\] (?=\d)")
_INSIDE = r"((?:[^\[\]]|\[[^\[\]]*\])*)\]"
_TAKEN_BACK = re.compile(rf"\[(?:{STRUCK}|{HIDDEN}|{DELETED})(?: by [^:\]]*)?: {_INSIDE} ?")
_PUT_IN = re.compile(rf"\[{ADDED}(?: by [^:\]]*)?: {_INSIDE}")
_REMARKS = (re.escape(FROM_A_SCAN), re.escape(HIDDEN_SLIDE), re.sub(r"\\\{\w+\\\}", ".+", re.escape(PRINTED_AS)))
_ASIDES = re.compile(
    "|".join((*_REMARKS, r" ?\[(?:footnote|endnote) \d+\]|^\[comment \d.*| \[comment \d+\]")), re.MULTILINE
)


class MarkedText(NamedTuple):
    text: str
    mark: str = ""


def written(spans: Iterable[MarkedText]) -> str:
    """Such as "$120^1", or "[struck out: 30] 60 days"."""
    runs = groupby((span for span in spans if span.text), key=lambda span: span.mark)
    pieces: list[str] = []
    closed = False
    for text, mark in _whole_figures([MarkedText("".join(span.text for span in run), mark) for mark, run in runs]):
        piece = marked(text, mark)
        pieces += [" " * (closed and (piece[0].isalnum() or piece[0] == "[")), piece]
        closed = piece != text and not piece[-1].isspace()
    return _SIGN_BEFORE.sub(r"[\2: \1\3] \1", "".join(pieces))


def marked(text: str, mark: str) -> str:
    words = text.strip()
    if not mark or not words or (mark == RAISED and words in _NO_MARKS):
        return text
    return text.replace(words, mark + words if mark in (RAISED, LOWERED) else f"[{mark}: {words}]", 1)


def as_it_stands(text: str) -> str:
    """With its changes accepted, and without the remarks on how it was read."""
    return _ASIDES.sub("", _PUT_IN.sub(r"\1", _TAKEN_BACK.sub("", text)))


def _whole_figures(spans: list[MarkedText]) -> list[MarkedText]:
    """A change to one digit of 1,200 is shown as a change of the whole figure."""
    groups = [list(group) for _, group in groupby(spans, key=lambda span: span.mark.startswith((DELETED, ADDED)))]
    for place, change in enumerate(groups):
        if not change[0].mark.startswith((DELETED, ADDED)) or not all(re.fullmatch(r"[\d.,]+", s.text) for s in change):
            continue
        before, after = groups[place - 1] if place else [], groups[place + 1] if place + 1 < len(groups) else []
        start = end = ""
        if before and not before[-1].mark and (found := _FIGURE_START.search(before[-1].text[-40:])):
            start, before[-1] = found[0], MarkedText(before[-1].text.removesuffix(found[0]))
        if after and not after[0].mark and (found := _FIGURE_END.match(after[0].text)):
            end, after[0] = found[0], MarkedText(after[0].text.removeprefix(found[0]))
        author = change[0].mark.removeprefix(DELETED).removeprefix(ADDED)
        sides = [[span for span in change if span.mark.startswith(kind)] for kind in (DELETED, ADDED)]
        change[:] = (
            MarkedText(figure, side[0].mark if side else kind + author)
            for kind, side in zip((DELETED, ADDED), sides, strict=True)
            if (figure := start + "".join(span.text for span in side) + end).strip("$€£¥%")
        )
    return [span for group in groups for span in group if span.text]
