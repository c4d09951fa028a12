"""A table that was found, and what there is to say about it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from agent.materials.tables.sheet import Cell, address
from agent.text.language import Language

Frame = Any  # a DataFrame. Only the process that reads tables imports pandas.
Column = Any  # a Series
Array = Any  # of numpy's

NAMED_CELLS = 4


class CellRole(StrEnum):
    TITLE = "title"
    HEADER = "header"
    DATA = "data"
    TOTAL = "total"
    NOTE = "note"


@dataclass(frozen=True, slots=True)
class CellRange:
    """Cells that share a role."""

    role: CellRole
    first: Cell
    last: Cell
    text: str = ""  # of those that the frame does not hold

    @property
    def address(self) -> str:
        return address(self.first, self.last)


@dataclass(slots=True)
class Table:
    language: Language = "en"  # of the doubts and faults
    frame: Frame = None  # its data rows
    place: str = ""  # in its file: a sheet, or the keys that lead to it
    parts: list[CellRange] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)  # by column
    remarks: list[str] = field(default_factory=list)  # for the model
    doubts: list[str] = field(default_factory=list)  # for the asker: what the file left to be guessed
    faults: list[str] = field(default_factory=list)  # for whoever relies on it: why its figures cannot be vouched for
    untied: int = 0  # rows of totals that the data does not add up to

    @property
    def area(self) -> str:
        own = [part for part in self.parts if part.role in (CellRole.HEADER, CellRole.DATA, CellRole.TOTAL)]
        rows, columns = zip(*(cell for part in own for cell in (part.first, part.last)), strict=True)
        return address((min(rows), min(columns)), (max(rows), max(columns)))


def clip(text: object, length: int) -> str:
    flat = " ".join(str(text).split())
    return flat if len(flat) <= length else flat[: length - 1] + "…"


def some(items: Sequence[str], most: int = NAMED_CELLS) -> str:
    return ", ".join(items[:most]) + (f" (+{len(items) - most:,})" if len(items) > most else "")
