"""The outline of a PDF without bookmarks: short lines that are set larger or bolder than its body text."""

import ctypes
import math
from collections import Counter
from typing import Any, NamedTuple

from pypdfium2 import raw

LONGEST = 100  # characters


class FontStyle(NamedTuple):
    """Ordered from the plainest to the most prominent."""

    points: int
    bold: bool
    capitals: bool = False


class Typography:
    def __init__(self) -> None:
        self._characters: Counter[FontStyle] = Counter()
        self._short_lines: list[tuple[str, FontStyle, int]] = []

    def observe(self, page: int, printed: str, letters: Any) -> None:
        start = 0
        for line in printed.split("\n"):
            if words := line.strip():
                first = start + line.index(words[0])
                style = _style(letters, first)
                self._characters[style] += len(words)
                if _may_be_title(words) and _style(letters, first + len(words) - 1) == style:
                    self._short_lines.append((words, style._replace(capitals=words.isupper()), page))
            start += len(line) + 1

    def headings(self) -> list[tuple[str, int, int]]:
        """Each one's title, level and page."""
        if not self._characters:
            return []
        [(body, _)] = self._characters.most_common(1)
        repeats = Counter(words for words, _, _ in self._short_lines)
        found = [line for line in self._short_lines if line[1][:2] > body[:2] and repeats[line[0]] < 4]
        # A style that only the cover uses would take a level for itself, and push the real ones down.
        pages = Counter(style for style, _ in {(style, page) for _, style, page in found})
        recurring = {style for style in pages if pages[style] > 2} or set(pages)
        headings = []
        enclosing: list[FontStyle] = []
        for words, style, page in found:
            enclosing = [outer for outer in enclosing if outer > style]
            headings.append((words, len(enclosing) + 1, page))
            if style in recurring:
                enclosing.append(style)
        return headings


def _may_be_title(words: str) -> bool:
    mostly_letters = sum(map(str.isalpha, words)) > max(len(words) * 0.6, 1)
    return len(words) <= LONGEST and mostly_letters and words[0].isalnum() and not words[0].islower()


def _style(letters: Any, position: int) -> FontStyle:
    index = raw.FPDFText_GetCharIndexFromTextIndex(letters, position)
    font, matrix = ctypes.create_string_buffer(128), raw.FS_MATRIX()
    raw.FPDFText_GetFontInfo(letters, index, font, len(font), None)
    raw.FPDFText_GetMatrix(letters, index, matrix)
    points = raw.FPDFText_GetFontSize(letters, index) * math.hypot(matrix.c, matrix.d)
    return FontStyle(round(points), any(weight in font.value.lower() for weight in (b"bold", b"black", b"heavy")))
