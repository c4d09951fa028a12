"""Cells as a file holds them, before anyone has looked for a header."""

import math
import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, time
from decimal import Decimal
from functools import cache
from typing import Any

from agent.materials.archive import check_unpacked
from agent.materials.unreadable import Unreadable
from agent.text.language import Phrase

Cell = tuple[int, int]  # its row and column, from 0

UNCALCULATED = "#UNCALCULATED!"  # stands for a formula that has no result, and that we cannot work out
ERROR = re.compile(r"#(?:N/A|NAME\?|DIV/0!|[A-Z]{3,12}!)|Err:5\d\d")

TOO_MANY_CELLS = Phrase(
    "it is over the limit of {cells:,} cells. Send a part of it.", "文件超过 {cells:,} 个单元格，请只发送其中一部分。"
)


@dataclass(frozen=True, slots=True)
class SheetLimits:
    """What a packed table may unpack to."""

    size: int = 100_000_000
    cells: int = 5_000_000

    def check(self, *, size: int = 0, cells: int = 0) -> None:
        check_unpacked(size, self.size)
        if cells > self.cells:
            raise Unreadable(TOO_MANY_CELLS, cells=self.cells)


USUAL_LIMITS = SheetLimits()
LIMITS = SheetLimits(size=600_000_000, cells=10_000_000)  # of a workbook that is attached


@dataclass(frozen=True, slots=True)
class CellFormula:
    """One that works only on other rows of its own column."""

    spans: tuple[tuple[int, int], ...]  # the first and last row of each reference, counted from its own
    adds: bool  # and does nothing else


@dataclass(slots=True)
class Sheet:
    name: str = ""
    rows: dict[int, list[Any]] = field(default_factory=dict)  # those that hold something. An error is its text.
    columns: Sequence[int] = ()  # that the places in a row stand for
    hidden: bool = False
    merges: Sequence[tuple[Cell, Cell]] = ()  # first and last
    hidden_rows: set[int] = field(default_factory=set)  # by hand or by a filter
    hidden_columns: set[int] = field(default_factory=set)
    units: dict[Cell, str] = field(default_factory=dict)  # that a format shows beside a number
    scales: dict[int, int] = field(default_factory=dict)  # by which a format divides a column, for show
    formulas: dict[Cell, CellFormula] = field(default_factory=dict)
    comments: dict[Cell, str] = field(default_factory=dict)
    stale: Sequence[Cell] = ()  # whose stored results were not those of their formulas
    plain: bool = False  # its kind of file gives us values, and none of the above

    def put(self, cell: Cell, value: object) -> None:
        row, column = cell
        self.rows.setdefault(row, [""] * len(self.columns))[bisect_left(self.columns, column)] = value

    def shown(self) -> dict[int, list[Any]]:
        """With 12% for 0.12, and a cell that is merged downwards in each of its rows."""
        rows = {number: list(cells) for number, cells in sorted(self.rows.items())}
        places = {column: place for place, column in enumerate(self.columns)}
        for (row, column), unit in self.units.items():
            if unit == "%":
                rows[row][places[column]] = f"{text_of(rows[row][places[column]] * 100)}%"
        numbers = list(rows)
        for (top, left), (bottom, _) in self.merges:
            for row in numbers[bisect_left(numbers, top + 1) : bisect_left(numbers, bottom + 1)]:
                if top in rows and left in places:
                    rows[row][places[left]] = rows[top][places[left]]
        return rows

    def texts(self) -> list[list[str]]:
        """For reading as a document, with the units and with what is said about a cell."""

        def text(cell: Cell, value: object) -> str:
            words = [text_of(value), self.units.get(cell, "").strip("%")]
            if words[0] and (cell[0] in self.hidden_rows or cell[1] in self.hidden_columns):
                words.append("(hidden)")
            if cell in self.comments:
                words.append(f"(comment: {self.comments[cell]})")
            return " ".join(filter(None, words))

        return [
            [text((row, column), value) for column, value in zip(self.columns, cells, strict=True)]
            for row, cells in self.shown().items()
        ]


def letters_of(column: int) -> str:
    return (letters_of(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


@cache
def column_of(letters: bytes) -> int:
    return (column_of(letters[:-1]) + 1) * 26 + letters[-1] - ord("A") if letters else -1


def address(first: Cell, last: Cell | None = None) -> str:
    cells = dict.fromkeys((first, last or first))
    return ":".join(f"{letters_of(column)}{row + 1}" for row, column in cells)


def text_of(value: object) -> str:
    """A value as a person would write it."""
    if isinstance(value, str):  # ahead of the slower match, as it is most of a table
        return value.strip().replace("\r\n", "\n")
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float() if math.isnan(value):  # how pandas writes a blank
            return ""
        case float():  # spreadsheets show 15 digits; the rest is binary noise
            return str(int(value)) if value.is_integer() else format(Decimal(f"{value:.15g}"), "f")
        case datetime() if value.time() == time():
            return str(value.date())
        case _:
            return str(value)
