"""What one page of a PDF shows: its words with their places, the lines that rule or strike them, and its pictures."""

import ctypes
import math
import re
from array import array
from collections.abc import Iterator
from enum import Enum, auto
from functools import reduce
from itertools import compress, groupby, repeat
from typing import Any

from pypdfium2 import raw

from agent.materials.documents.marks import HIDDEN, STRUCK
from agent.materials.documents.printed.layout import Box, PageLayout, Word

LINE = 1.15  # times the size of its letters
THIN = 2.5  # points: a shape that is no thicker is a line
MOST_SHAPES = 5000  # more are a drawing, and no table's rules
DEEPEST = 4  # forms within forms

Matrix = tuple[float, ...]

_WORD = re.compile(r"[^\s\ufffe\x02]+[\ufffe\x02]?")  # those two are hyphens at the end of a line
# Asking for a letter's place is what takes the time, so several words in the middle of a sentence go as one.
_PHRASE = re.compile(rf"[A-Za-z]+,?(?: [a-z][a-z’'-]*,?)+(?= [a-z]{{2}})|{_WORD.pattern}")
_LETTERS = re.compile(r"[A-Za-z]+[,.;:]?")
_WIDEST_LETTERS = 0.5  # of their height, on average, in a phrase that hides no gap


def _on_addresses(function: Any, result: Any, *arguments: Any) -> Any:
    """Several times as fast as with typed pointers, and a page may have an object for each letter."""
    return ctypes.PYFUNCTYPE(result, ctypes.c_void_p, *arguments)(ctypes.cast(function, ctypes.c_void_p).value or 0)


_object_at = _on_addresses(raw.FPDFPage_GetObject, ctypes.c_void_p, ctypes.c_int)
_object_in = _on_addresses(raw.FPDFFormObj_GetObject, ctypes.c_void_p, ctypes.c_ulong)
_kind_of = _on_addresses(raw.FPDFPageObj_GetType, ctypes.c_int)
_piece_at = _on_addresses(raw.FPDFText_GetTextObject, ctypes.c_void_p, ctypes.c_int)
_mode_of = _on_addresses(raw.FPDFTextObj_GetTextRenderMode, ctypes.c_int)
_get_colour = _on_addresses(raw.FPDFPageObj_GetFillColor, ctypes.c_int, *[ctypes.c_void_p] * 4)
_get_bounds = _on_addresses(raw.FPDFPageObj_GetBounds, ctypes.c_int, *[ctypes.c_void_p] * 4)
_get_box = _on_addresses(raw.FPDFText_GetLooseCharBox, ctypes.c_int, ctypes.c_int, ctypes.c_void_p)
_size_at = _on_addresses(raw.FPDFText_GetFontSize, ctypes.c_double, ctypes.c_int)
_get_matrix = _on_addresses(raw.FPDFText_GetMatrix, ctypes.c_int, ctypes.c_int, ctypes.c_void_p)
_get_origin = _on_addresses(raw.FPDFText_GetCharOrigin, ctypes.c_int, ctypes.c_int, *[ctypes.c_void_p] * 2)

# Where those leave their results.
_sides, _colour, _origin, _matrix = _results = (
    array("f", [0] * 4),
    array("I", [0] * 4),
    array("d", [0] * 2),
    array("f", [0] * 6),
)
_SIDES, _COLOUR, _ORIGIN, _MATRIX = (
    [ctypes.c_void_p(each.buffer_info()[0] + at * each.itemsize) for at in range(len(each))] for each in _results
)


class Ink(Enum):
    SEEN = auto()
    WHITE = auto()
    NONE = auto()


class PageContent:
    def __init__(self, page: Any, letters: Any) -> None:
        self._letters, self._address = letters.raw, ctypes.cast(letters.raw, ctypes.c_void_p)
        count = letters.count_chars()
        self._text = letters.get_text_range()
        if len(self._text) != count:  # a letter's place in the text must be its index
            codes = (raw.FPDFText_GetUnicode(self._letters, index) for index in range(count))
            self._text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
        samples = [found.start() for at in range(0, count, count // 9 + 1) if (found := _WORD.search(self._text, at))]
        self._turn = self._upright(samples)
        self.pictures: list[Box] = []  # as they lie on the page, however its text is turned
        self._shapes: list[Box] = []
        self._strokes: dict[Box, int] = {}  # the thin shapes that run across, with their addresses
        address = ctypes.cast(page.raw, ctypes.c_void_p)
        self._observe(list(map(_object_at, repeat(address), range(raw.FPDFPage_CountObjects(page.raw)))))
        self._struck = list(self._struck_by_hand(page))
        self._sizes: dict[float, float] = {}  # of the first letter on each baseline
        self._inks: dict[int | None, Ink] = {None: Ink.SEEN}
        # A scanner lays the words that it made out over its picture.
        inkless = sum(self._ink(at) is Ink.NONE for at in samples)
        self.has_text_layer = bool(self.pictures) and 2 * inkless > len(samples)

    def text(self, layout: PageLayout) -> str:
        rules = [shape for shape in self._shapes if shape.right - shape.left <= THIN < shape.height]
        text = re.sub(r"[\ufffe\x02]\n?(?!\|)", "-", layout.text(self._words(_PHRASE, 0, len(self._text)), rules))
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def _words(self, pattern: re.Pattern[str], *stretch: int) -> Iterator[Word]:
        level, strikes = 0.0, list[Box]()
        for found in pattern.finditer(self._text, *stretch):
            text, (start, end) = found[0], found.span()
            left, bottom, _, top = first = self._box(start)
            right = self._extent(end - 1)[2]
            if level != (level := bottom):
                strikes = self._strikes(first)
            is_plain = not strikes and self._ink(start) is Ink.SEEN
            if " " in text:
                is_plain = is_plain and right - left < _WIDEST_LETTERS * (top - bottom) * len(text)
            elif is_plain and len(text) > 1 and not _LETTERS.fullmatch(text):
                is_plain = self._is_even(start, end, first)
            if is_plain:
                yield Word(text, Box(left, bottom, right, top))
            else:
                yield from self._words(_WORD, start, end) if " " in text else self._pieces(start, end, strikes)

    def _is_even(self, start: int, end: int, first: Box) -> bool:
        """Whether a word's digits and its last letter look as its first letter does."""
        if _piece_at(self._address, start) == _piece_at(self._address, end - 1):
            return True
        digits = [at for at in range(start + 1, end) if self._text[at].isdigit() or at == end - 1]
        is_level = all(abs(self._baseline(at) - first.bottom) < 0.1 * first.height for at in digits)
        return is_level and all(self._ink(at) is Ink.SEEN for at in digits[-1:])

    def _pieces(self, start: int, end: int, strikes: list[Box]) -> Iterator[Word]:
        """A word, cut wherever its letters change their height or their mark."""
        letters, level = [], self._box(start)
        for index in range(start, end):
            box = self._box(index)
            level = level if abs(box.bottom - level.bottom) < 0.15 * level.height else box
            is_struck = any(stroke.left <= (box.left + box.right) / 2 <= stroke.right for stroke in strikes)
            letters.append((index, box, level, HIDDEN if self._is_hidden(index, box) else STRUCK * is_struck))
        for (level, mark), group in groupby(letters, key=lambda letter: letter[2:]):
            run = list(group)
            box = Box(run[0][1].left, level.bottom, run[-1][1].right, level.top)
            yield Word(self._text[run[0][0] : run[-1][0] + 1], box, run[0][0] == start, mark)

    def _strikes(self, letter: Box) -> list[Box]:
        """The lines through the middle of letters at this height. One that runs on past the words is a rule."""
        low, high = letter.bottom + 0.13 * letter.height, letter.bottom + 0.42 * letter.height
        level = (line for line in self._strokes if low < (line.bottom + line.top) / 2 < high)
        through = (line for line in level if _is_dark(self._strokes[line]))
        ends_on_letters = [line for line in through if all(self._is_letter(x, line.top) for x in line[::2])]
        return ends_on_letters + [box for box in self._struck if box.bottom < (low + high) / 2 < box.top]

    def _is_letter(self, x: float, y: float) -> bool:
        cos, sin = self._turn
        return bool(raw.FPDFText_GetCharIndexAtPos(self._letters, x * cos - y * sin, x * sin + y * cos, 14, 4) >= 0)

    def _ink(self, index: int) -> Ink:
        if (piece := _piece_at(self._address, index)) not in self._inks:
            is_white = _get_colour(piece, *_COLOUR) and min(_colour[:3]) > 250
            is_invisible = _mode_of(piece) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
            self._inks[piece] = Ink.NONE if is_invisible else Ink.WHITE if is_white else Ink.SEEN
        return self._inks[piece]

    def _is_hidden(self, index: int, box: Box) -> bool:
        """Whether a letter is drawn with no ink, or in white on the bare page."""
        if (ink := self._ink(index)) is not Ink.WHITE:
            return ink is Ink.NONE and not self.has_text_layer
        grounds = [*self._shapes, *(self._turned(*picture) for picture in self.pictures)]
        middle = (box.left + box.right) / 2, box.bottom + box.height / 4
        return len(self._shapes) < MOST_SHAPES and not any(ground.holds(*middle) for ground in grounds)

    def _box(self, index: int) -> Box:
        """From its baseline up, and a line high. Fonts say too little that is true of their letters' height."""
        left, bottom, right, top = self._extent(index)
        if (baseline := self._baseline(index)) not in self._sizes:
            _get_matrix(self._address, index, _MATRIX[0])
            size = _size_at(self._address, index) * math.hypot(_matrix[2], _matrix[3])
            self._sizes[baseline] = size if size > (top - bottom) / 3 else top - bottom
        return Box(left, baseline, right, baseline + LINE * self._sizes[baseline])

    def _baseline(self, index: int) -> float:
        _get_origin(self._address, index, *_ORIGIN)
        return _origin[1] * self._turn[0] - _origin[0] * self._turn[1]

    def _extent(self, index: int) -> tuple[float, ...]:
        _get_box(self._address, index, _SIDES[0])
        left, top, right, bottom = _sides
        return (left, bottom, right, top) if self._turn[0] == 1 else self._turned(left, bottom, right, top)

    def _upright(self, samples: list[int]) -> tuple[int, int]:
        """The cosine and sine of the direction in which most of the text runs."""
        turns, matrix = [], raw.FS_MATRIX()
        for index in samples:
            raw.FPDFText_GetMatrix(self._letters, index, matrix)
            along = abs(matrix.a) >= abs(matrix.b)
            turns.append(((1 if matrix.a >= 0 else -1), 0) if along else (0, 1 if matrix.b > 0 else -1))
        return max(turns, key=turns.count, default=(1, 0))

    def _turned(self, left: float, bottom: float, right: float, top: float) -> Box:
        cos, sin = self._turn
        box = Box(left, bottom, right, top)
        return box if cos == 1 else _moved(box, (cos, -sin, sin, cos, 0, 0))

    def _observe(self, objects: list[int], within: tuple[Matrix, ...] = ()) -> None:
        for part in compress(objects, map(raw.FPDF_PAGEOBJ_TEXT.__ne__, map(_kind_of, objects))):
            kind = _kind_of(part)
            if kind == raw.FPDF_PAGEOBJ_FORM and len(within) < DEEPEST:
                form = ctypes.cast(part, raw.FPDF_PAGEOBJECT)
                raw.FPDFPageObj_GetMatrix(form, m := raw.FS_MATRIX())
                inside = list(map(_object_in, repeat(part), range(raw.FPDFFormObj_CountObjects(form))))
                self._observe(inside, ((m.a, m.b, m.c, m.d, m.e, m.f), *within))
                continue
            _get_bounds(part, *_SIDES)
            box = reduce(_moved, within, Box(*_sides))
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                self.pictures.append(box)
            elif len(self._shapes) < MOST_SHAPES:
                self._shapes.append(shape := self._turned(*box))
                if shape.height <= THIN < shape.right - shape.left:
                    self._strokes[shape] = part

    def _struck_by_hand(self, page: Any) -> Iterator[Box]:
        for index in range(raw.FPDFPage_GetAnnotCount(page)):
            annotation = raw.FPDFPage_GetAnnot(page, index)
            if raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_STRIKEOUT:
                for stretch in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
                    raw.FPDFAnnot_GetAttachmentPoints(annotation, stretch, quad := raw.FS_QUADPOINTSF())
                    xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
                    yield self._turned(min(xs), min(ys), max(xs), max(ys))
            raw.FPDFPage_CloseAnnot(annotation)


def _is_dark(address: int) -> bool:
    """A pale strip is part of a background."""
    shape, colour = ctypes.cast(address, raw.FPDF_PAGEOBJECT), [ctypes.c_uint() for _ in "rgba"]
    raw.FPDFPath_GetDrawMode(shape, ctypes.c_int(), is_outlined := ctypes.c_int())
    (raw.FPDFPageObj_GetStrokeColor if is_outlined else raw.FPDFPageObj_GetFillColor)(shape, *colour)
    return min(each.value for each in colour[:3]) < 170


def _moved(box: Box, matrix: Matrix) -> Box:
    a, b, c, d, e, f = matrix
    corners = [(a * x + c * y + e, b * x + d * y + f) for x in box[::2] for y in box[1::2]]
    xs, ys = zip(*corners, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))
