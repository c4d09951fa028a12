"""An answer with several parts: a list, a tuple, a set or an interval."""

import re
from dataclasses import dataclass

from agent.answers.text import plain

# "x = 1 or x = 2" lists two roots, whereas "1 or 2" is a hedge.
_PIECE = re.compile(r"[(\[{]|[)\]}]|,? and |[,;、和→]|->| ?(?:\bor|或) ?(?=[a-z] ?=)")
_BRACKETED = re.compile(r"\\?([(\[{])(.*?)\\?([)\]}])")
_MAX_PARTS = 200


@dataclass(frozen=True, slots=True)
class Listing:
    parts: tuple[str, ...]
    brackets: str  # such as "[)"; empty for a bare list

    @property
    def is_roots(self) -> bool:
        """Whether each part is a value of one unknown, so that their order says nothing."""
        unknowns = {part.partition("=")[0].strip() for part in self.parts}
        return len(unknowns) == 1 and all("=" in part for part in self.parts)


def read_listing(text: str) -> Listing | None:
    """The parts of this plain text, where commas, "and" or brackets show that it has parts."""
    if (match := _BRACKETED.fullmatch(text)) and (parts := _split(match[2])):
        return Listing(parts, match[1] + match[3])
    parts = _split(text)
    return Listing(parts, "") if len(parts) > 1 else None


def spaced_listing(text: str) -> Listing:
    """The text as a list with only spaces between its parts, which is plausible beside another list."""
    return Listing(tuple(text.split()), "")


def brackets_agree(a: Listing, b: Listing) -> bool:
    """Around two parts, brackets may be an interval's, and then their shape matters."""
    if a.brackets == b.brackets:
        return True
    if {a.brackets, b.brackets} & {"[)", "(]"}:
        return False
    return not a.brackets or not b.brackets or len(a.parts) != 2


def _split(text: str) -> tuple[str, ...]:
    parts, start, depth = [], 0, 0
    for piece in _PIECE.finditer(text):
        if piece[0] in "([{":
            depth += 1
        elif piece[0] in ")]}":
            depth -= 1
        elif depth == 0:
            parts.append(text[start : piece.start()])
            start = piece.end()
        if depth < 0 or len(parts) > _MAX_PARTS:
            return ()
    return tuple(plain(part) for part in (*parts, text[start:]) if part.strip())
