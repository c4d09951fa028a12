"""A rectangle of cells without its empty rows and columns, and how it falls apart into tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow.compute

from agent.materials.tables.header import BLANKS, DATE, FIGURE, TOTAL, YEAR, Row
from agent.materials.tables.sheet import ERROR, Cell, Sheet, text_of
from agent.materials.tables.table import Array, CellRange, CellRole, Frame

LOOK = 12  # rows on either side that show what a column holds
DEEPEST = 4  # cuts within cuts
LONGEST_LABEL = 80
FEW_CELLS = 20_000

_WIDE = {ord(wide): ord(wide) - 0xFEE0 for wide in "０１２３４５６７８９．，－＋％（）＄"}
_WIDE_FIGURE = r"[-\d.,０-９．，－＋％（）＄￥]*[０-９．，％][-\d.,０-９．，－＋％（）＄￥]*"


@dataclass(frozen=True)
class Grid:
    texts: Frame  # labelled with the sheet's rows and columns
    typed: Array  # the cells that a workbook holds as numbers, with NaN for the others
    figures: Array  # whether a cell is a number, or is written like one

    @classmethod
    def of_texts(cls, texts: Frame, typed: Array = None) -> "Grid":
        typed = np.full(texts.shape, np.nan) if typed is None else typed
        for column, wide in zip(texts.columns, _matching(texts, _WIDE_FIGURE).T, strict=True):
            if wide.any():
                texts.loc[wide, column] = texts[column][wide].str.translate(_WIDE)
        figures = (_matching(texts, FIGURE) & ~_matching(texts, DATE)) | ~np.isnan(typed)
        return cls(texts, typed, figures)[:, :]

    @classmethod
    def of_sheet(cls, sheet: Sheet) -> "Grid":
        numbers = sorted(sheet.rows)
        rows = [sheet.rows[number] for number in numbers]
        texts = pd.DataFrame([list(map(text_of, row)) for row in rows], numbers, list(sheet.columns), dtype=str)
        return cls.of_texts(
            texts, np.array([[v if type(v) in (int, float) else np.nan for v in row] for row in rows], float)
        )

    def __getitem__(self, places: tuple[Array, Array]) -> "Grid":
        rows, columns = np.arange(len(self))[places[0]], np.arange(len(self.columns))[places[1]]
        filled = self.filled[rows][:, columns]
        return self.take(rows[filled.any(axis=1)], columns[filled.any(axis=0)])

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: Array, columns: Array = slice(None)) -> "Grid":
        """Unlike a slice, this keeps what is empty."""
        return Grid(self.texts.iloc[rows, columns], self.typed[rows][:, columns], self.figures[rows][:, columns])

    @cached_property
    def rows(self) -> Array:
        return self.texts.index.to_numpy()

    @cached_property
    def columns(self) -> Array:
        return self.texts.columns.to_numpy()

    @cached_property
    def filled(self) -> Array:
        return (self.texts != "").to_numpy(bool)

    @cached_property
    def counts(self) -> Array:
        return self.filled.sum(axis=1)

    @cached_property
    def errors(self) -> Array:
        return _matching(self.texts, ERROR.pattern)

    @cached_property
    def words(self) -> Array:
        """The cells that hold neither a figure nor something in its stead."""
        return ~(self.figures | self.errors | self.texts.isin(BLANKS).to_numpy(bool))

    @cached_property
    def after_gap(self) -> Array:
        return np.diff(self.rows, prepend=self.rows[:1]) > 1

    @cached_property
    def says_total(self) -> Array:
        found = np.zeros(len(self), bool)
        for _, cells in self.texts.items():
            # For a pattern with word boundaries pandas turns to `re`, which is slow on a million rows.
            says = pyarrow.compute.match_substring_regex(pyarrow.array(cells), TOTAL, ignore_case=True)
            found |= np.asarray(says, bool) & (cells.str.len() <= LONGEST_LABEL).to_numpy(bool)
        return found

    def cell(self, row: int, column: int) -> Cell:
        return int(self.rows[row]), int(self.columns[column])

    def as_rows(self, places: Array) -> dict[int, Row]:
        texts, columns = self.texts.iloc[places], self.columns.tolist()
        return {
            int(number): {column: text for column, text in zip(columns, cells, strict=True) if text}
            for number, cells in zip(texts.index, texts.to_numpy().tolist(), strict=True)
        }

    def parts(self, role: CellRole, places: Array) -> list[CellRange]:
        """One for each of these rows."""
        rows = self.as_rows(places).items()
        return [CellRange(role, (at, min(row)), (at, max(row)), " | ".join(row.values())) for at, row in rows]


def _matching(texts: Frame, pattern: str) -> Array:
    if texts.size <= FEW_CELLS:  # as one column, since compiling the pattern for each would be most of the work
        cells = pd.Series(texts.to_numpy().ravel(), dtype=str)
        return cells.str.fullmatch(pattern).to_numpy(bool).reshape(texts.shape)
    found = np.zeros(texts.shape, bool)
    for place, (_, cells) in enumerate(texts.items()):
        found[:, place] = cells.str.fullmatch(pattern).to_numpy(bool)
    return found


def blocks_of(grid: Grid, depth: int = DEEPEST) -> Iterator[Grid]:
    """Each holds one table at most, with the lines of text around it."""
    if depth and (cut := next(_beside(grid), None)):
        yield from blocks_of(grid[:, :cut], depth - 1)
        yield from blocks_of(grid[:, cut:], depth)
    elif depth and (cuts := list(_beneath(grid))):
        for start, end in pairwise([0, *cuts, len(grid)]):
            yield from blocks_of(grid[start:end, :], depth - 1)
    elif len(grid):
        yield grid


def _beside(grid: Grid) -> Iterator[int]:
    """Where an empty column parts two tables. One that only spaces a statement's figures has no labels after it."""
    wide = grid.counts > 1
    used = np.flatnonzero(grid.filled[wide].any(axis=0))
    for before, after in pairwise(used):
        if grid.columns[after] == grid.columns[before] + 1:
            continue
        left, right = grid.filled[:, :after].sum(axis=1) > 1, grid.filled[:, after:].sum(axis=1) > 1
        if left.sum() < 2 or right.sum() < 2:
            continue
        first_names = {grid.texts.iat[rows.argmax(), column] for rows, column in ((left, used[0]), (right, after))}
        is_labelled = (
            grid.words[right, after].mean() > 0.7 and grid.figures[:, :after].any() == grid.figures[:, after:].any()
        )
        is_apart = (right & ~grid.filled[:, :after].any(axis=1)).sum() > right.sum() / 2
        if is_labelled or is_apart or (len(first_names) == 1 and first_names != {""}):
            yield int(after)


def _beneath(grid: Grid) -> Iterator[int]:
    """Where another table begins, with its titles: at a row of names, after a break, below rows of data."""
    lone = (grid.counts == 1) & ~grid.figures.any(axis=1)
    is_break = grid.after_gap | np.roll(lone | grid.says_total, 1)
    if not is_break[1:].any():
        return
    years = _matching(grid.texts, YEAR)
    is_names = (grid.counts > 1) & ~(grid.figures & ~years).any(axis=1)
    start = 0
    for place in np.flatnonzero(is_names[:-1] & is_break[:-1]).tolist():
        top = place
        while top > start and lone[top - 1] and (top == place or not grid.after_gap[top]):
            top -= 1
        if top > start and _starts_table(grid, start, top, place, years[place]):
            yield (start := top)


def _starts_table(grid: Grid, start: int, top: int, place: int, years: Array) -> bool:
    above, below = slice(max(start, top - LOOK), top), slice(place + 1, place + 1 + LOOK)
    if (grid.counts[above] > 1).sum() < 2 or (grid.says_total[place] and grid.says_total[place + 1]):
        return False
    header = start + int((grid.counts[start:top] > 1).argmax())
    if top == place and not grid.says_total[top - 1] and grid.texts.iloc[header].equals(grid.texts.iloc[place]):
        return False  # the same table goes on, as on a new page
    numeric = grid.figures[below].sum(axis=0) > grid.words[below].sum(axis=0)
    if years.any():
        steps = abs(np.diff(grid.texts.iloc[place][years].astype(int).to_numpy()))
        if not (len(steps) and steps.max() == 1) and not grid.words[place, numeric].any():
            return False
    if numeric.any():
        return bool(2 * (grid.words[place] | years)[numeric].sum() > numeric.sum())
    if grid.figures[above].any():
        return bool(grid.after_gap[top] and grid.words[place, grid.figures[above].any(axis=0)].any())
    is_reshaped = (grid.filled[above].any(axis=0) != grid.filled[place]).any() and grid.counts[place] >= grid.counts[
        below
    ].max()
    return bool(grid.after_gap[top] and is_reshaped and (top < place or grid.rows[top] - grid.rows[top - 1] > 2))
