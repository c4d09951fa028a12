"""From words and their places on a page to its text, in which a table keeps its columns. For PDFs and for scans."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from typing import NamedTuple

from agent.materials.documents.markdown import table
from agent.materials.documents.marks import RAISED, MarkedText, written

CELL_GAP = 0.8  # of the letters' height: a wider gap is no space between words
NEAR_LINES = 8  # that a cell of a table may wrap into
LOOSE_LINES = 3  # of one cell, that a table may have in a row
SHORT = 30  # characters

_FIGURE = re.compile(r"[-−+(]?(?:[$€£¥]|[A-Z]{3})? ?[-−(]?\d(?:[\d.,' ]*\d)?(?: ?[%)€元-]| ?[A-Z]{2,3}){0,2}|[—–]")
_OPENS, _CLOSES = ("$", "€", "£", "¥", "(", "$("), (")", "%", ")%", "%)")


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def height(self) -> float:
        return self.top - self.bottom

    def is_level_with(self, other: "Box") -> bool:
        if self.bottom == other.bottom:
            return True
        return min(self.top, other.top) - max(self.bottom, other.bottom) > 0.4 * min(self.height, other.height)

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.bottom <= y <= self.top


class Word(NamedTuple):
    text: str
    box: Box
    spaced: bool = True  # from the word before it
    mark: str = ""


class _TextCell(NamedTuple):
    text: str
    left: float
    right: float


@dataclass(slots=True, eq=False)
class _TextLine:
    box: Box  # of its first full-sized word
    cells: list[_TextCell]
    depth: float = 0  # that its wrapped cells reach below it

    @property
    def is_short(self) -> bool:
        return all(len(cell.text) <= SHORT for cell in self.cells)


@dataclass(slots=True)
class _Column:
    left: float
    right: float
    cells: dict[int, str] = field(default_factory=dict)  # by row


class PageLayout:
    """For the pages of one document, in their order."""

    def __init__(self) -> None:
        self._tables: list[list[_Column]] = []  # of the page before

    def text(self, words: Iterable[Word], upright_rules: Sequence[Box] = ()) -> str:
        """Words stay in the order in which they are drawn, as columns of prose need, unless they make a table."""
        lines = _rejoined(_line(words, upright_rules) for words in _on_one_line(words))
        parts, done, earlier, self._tables = [], 0, self._tables, []
        for start, end in _tables(lines):
            columns = _columns(lines[start:end], upright_rules)
            if any(_FIGURE.fullmatch(cell.text) for cell in lines[start].cells[1:]):  # it has no heading
                columns = next(filter(None, (_continued(each, columns) for each in reversed(earlier))), columns)
            self._tables.append(columns)
            grid = [[column.cells.get(row, "") for column in columns] for row in range(end - start)]
            parts += [*map(_prose, lines[done:start]), table(grid, keep_empty_columns=True)]
            done = end
        return "\n".join([*parts, *map(_prose, lines[done:])])


def _continued(earlier: list[_Column], columns: list[_Column]) -> list[_Column]:
    """A table that goes on from the page before keeps the columns in which this page has nothing, if it fits."""
    fitting = [[column for column in columns if _overlap(column, old)] for old in earlier]
    if [column for found in fitting for column in found] != columns or any(len(found) > 1 for found in fitting):
        return []
    return [found[0] if found else _Column(old.left, old.right) for old, found in zip(earlier, fitting, strict=True)]


def _prose(line: _TextLine) -> str:
    return " ".join(cell.text for cell in line.cells)


def _on_one_line(words: Iterable[Word]) -> Iterator[list[Word]]:
    line: list[Word] = []
    for word in words:
        if line and not word.box.is_level_with(line[-1].box):
            yield line
            line = []
        line.append(word)
    yield from [line] if line else []


def _line(words: list[Word], rules: Sequence[Box]) -> _TextLine:
    box = max(words[:2], key=lambda word: word.box.height).box
    borders = _borders(box, rules)
    groups = [[words[0]]]
    for last, word in pairwise(words):
        start, end = last.box.right, word.box.left
        wide = end - start > CELL_GAP * word.box.height and end - start > CELL_GAP * last.box.height
        apart = wide or (borders and any(start - 0.5 <= x <= end + 0.5 for x in borders))
        if apart and word.text not in _CLOSES and not (last.text in _OPENS and len(groups[-1]) == 1):
            groups.append([word])
        else:
            groups[-1].append(word)
    return _TextLine(box, [_TextCell(_text(group), group[0].box.left, group[-1].box.right) for group in groups])


def _borders(line: Box, rules: Sequence[Box]) -> list[float]:
    middle = line.bottom + line.height / 3
    return [rule.left for rule in rules if rule.bottom <= middle <= rule.top]


def _text(words: list[Word]) -> str:
    if all(word.spaced and not word.mark and word.box.bottom == words[0].box.bottom for word in words):
        return " ".join(word.text for word in words)
    spans, last_mark = [], ""
    beside = words[1].box if len(words) > 1 and words[1].box.height > words[0].box.height else words[0].box
    for place, (text, box, spaced, mark) in enumerate(words):
        lift = box.bottom - beside.bottom
        if lift > 0.2 * beside.height and (box.height < 0.9 * beside.height or not spaced):
            mark = mark or RAISED
        else:
            beside = box
        spans += [MarkedText(" " * (spaced and place > 0), mark if mark == last_mark else ""), MarkedText(text, mark)]
        last_mark = mark
    return written(spans)


def _rejoined(drawn: Iterable[_TextLine]) -> list[_TextLine]:
    """After a cell that wraps, and in a table that is drawn by columns, the rest of a row comes later."""
    lines: list[_TextLine] = []
    passed: list[tuple[_TextLine, list[_TextLine]]] = []  # a row that was gone back to, and the lines that lay between
    for line in drawn:
        went_back = lines and line.box.top > lines[-1].box.bottom + line.box.height / 2
        if went_back and (row := _row_of(line, lines)):
            row.cells = sorted(row.cells + line.cells, key=lambda cell: cell.left)
            passed.append((row, lines[lines.index(row) + 1 :]))
        else:
            lines.insert(_place_of(line, lines) if went_back else len(lines), line)
    for row, between in passed:
        if len(between) < NEAR_LINES and all(len(line.cells) == 1 for line in between):
            for line in between:
                _unwrap(line, row)
    return [line for line in lines if line.cells]


def _place_of(line: _TextLine, earlier: list[_TextLine]) -> int:
    """A heading that has more lines than those to its left begins above them."""
    lower = list(takewhile(lambda each: each.box.bottom < line.box.bottom, reversed(earlier)))
    is_beside = all(each.cells[-1].right < line.cells[0].left for each in lower)
    return len(earlier) - len(lower) * (line.is_short and len(lower) <= LOOSE_LINES and is_beside)


def _unwrap(line: _TextLine, row: _TextLine) -> None:
    """Moves the next line of a cell into that cell."""
    (rest,), above = line.cells, [place for place, cell in enumerate(row.cells) if _overlap(cell, line.cells[0])]
    if len(above) == 1 and not _FIGURE.fullmatch(rest.text):
        first = row.cells[above[0]]
        row.cells[above[0]] = _TextCell(
            f"{first.text} {rest.text}", min(first.left, rest.left), max(first.right, rest.right)
        )
        row.depth, line.cells = row.box.bottom - line.box.bottom, []


def _row_of(line: _TextLine, earlier: list[_TextLine]) -> _TextLine | None:
    has_figure = any(_FIGURE.fullmatch(cell.text) for cell in line.cells)
    if not has_figure and not line.is_short:
        return None
    for back, row in enumerate(reversed(earlier)):
        if row.box.is_level_with(line.box):
            is_free = not any(_overlap(cell, other) for cell in line.cells for other in row.cells)
            fits = back < NEAR_LINES or (len(line.cells) == 1 and (has_figure or row.is_short))
            return row if is_free and fits else None
    return None


def _overlap(first: _TextCell | _Column, second: _TextCell | _Column) -> bool:
    return first.left < second.right and second.left < first.right


def _tables(lines: list[_TextLine]) -> Iterator[tuple[int, int]]:
    """Where each starts and ends. Two cells of words to a line are a list, or a form."""
    runs: list[list[int]] = []
    for place, line in enumerate(lines):
        if len(line.cells) > 1 and not _is_item(line):
            if runs and _goes_on(lines[runs[-1][-1] : place + 1]):
                runs[-1].append(place)
            else:
                runs.append([place])
    done = 0
    for run in runs:
        rows = [lines[place].cells for place in run]
        has_columns = len(run) > 1 and any(len(cells) > 2 or _FIGURE.fullmatch(cells[1].text) for cells in rows)
        if has_columns or len(rows[0]) > 3:
            start, labels_end = run[0], min(cells[0].right for cells in rows)
            while start > max(done, run[0] - LOOSE_LINES) and _heads(lines[start - 1], lines[start], labels_end):
                start -= 1
            yield start, (done := run[-1] + 1)


def _is_item(line: _TextLine) -> bool:
    """Of a list, or a footnote."""
    return len(line.cells) == 2 and len(line.cells[0].text) <= 3 and not _FIGURE.fullmatch(line.cells[1].text)


def _heads(line: _TextLine, below: _TextLine, labels_end: float) -> bool:
    """Whether it is the upper line of a column's heading."""
    is_close = -line.box.height < line.box.bottom - below.box.top < line.box.height / 2
    return is_close and line.is_short and line.cells[0].left > labels_end


def _goes_on(lines: list[_TextLine]) -> bool:
    """Whether two rows, with the lines between them, are of one table. A paragraph or a wide gap ends it."""
    first, *between, last = lines
    long = (line.cells[0] for line in between if not line.is_short)
    is_prose = any(
        each.left < row.cells[0].right and each.right > row.cells[1].left for each in long for row in (first, last)
    )
    is_close = all(-b.box.height < a.box.bottom - b.box.top < 3 * b.box.height + a.depth for a, b in pairwise(lines))
    return len(between) <= LOOSE_LINES and is_close and not is_prose


def _columns(lines: list[_TextLine], rules: Sequence[Box]) -> list[_Column]:
    """Cells that stand above each other share a column. The narrow ones go first, since a wide one may span several."""
    cells = [(row, cell) for row, line in enumerate(lines) for cell in _between_rules(line, rules)]
    columns: list[_Column] = []
    for row, cell in sorted(cells, key=lambda each: (len(lines[each[0]].cells) == 1, each[1].right - each[1].left)):
        under = [column for column in columns if _overlap(column, cell)]
        rows = [row, *(taken for column in under for taken in column.cells)]
        if not under or (len(set(rows)) == len(rows) and len(lines[row].cells) > 1):
            parts = [*under, _Column(cell.left, cell.right, {row: cell.text})]
            merged = _Column(min(part.left for part in parts), max(part.right for part in parts))
            for part in parts:
                merged.cells |= part.cells
            columns = sorted([*(c for c in columns if c not in under), merged], key=lambda column: column.left)
        elif free := next((column for column in under if row not in column.cells), None):
            free.cells[row] = cell.text
        else:
            columns = sorted([*columns, _Column(cell.left, cell.right, {row: cell.text})], key=lambda c: c.left)
    body = next((row for row, line in enumerate(lines) if any(_FIGURE.fullmatch(c.text) for c in line.cells)), 1)
    for column, following in pairwise(columns):  # a heading set to the left, over figures set to the right
        if min(column.cells) < body <= min(following.cells) and not column.cells.keys() & following.cells.keys():
            following.cells, following.left, column.cells = following.cells | column.cells, column.left, {}
    return [column for column in columns if column.cells]


def _between_rules(line: _TextLine, rules: Sequence[Box]) -> Iterator[_TextCell]:
    """A cell that has the space between two rules to itself is as wide as that."""
    borders = _borders(line.box, rules)
    for cell in line.cells:
        left = max((x for x in borders if x <= cell.left + 1), default=None)
        right = min((x for x in borders if x >= cell.right - 1), default=None)
        wide = cell if left is None or right is None else _TextCell(cell.text, left + 1, right - 1)
        yield wide if sum(_overlap(wide, other) for other in line.cells) == 1 else cell
