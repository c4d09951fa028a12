"""What every format is read into: named columns and numbered rows."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from agent.errors import DatasetError
from agent.evals.datasets.limits import check_size
from agent.materials.tables.sheet import text_of as text_of

NESTED = (list, dict, bytes)  # what a cell can hold besides text and numbers
Record = tuple[int, Mapping[str, Any]]  # a row's number, and its fields by name


class NoColumns(DatasetError):
    """The table has no question or no answer, so it may not be meant as a dataset at all."""


@dataclass(slots=True)
class Row:
    number: int  # where a person finds it in the file
    cells: dict[int, Any]  # by the column's position

    def cell(self, column: int | None) -> Any:
        return None if column is None else self.cells.get(column)

    def text(self, column: int | None) -> str:
        value = self.cell(column)
        if isinstance(value, NESTED):
            raise self.error(f"{quoted(value)} stands where plain text or a number should.")
        return text_of(value)

    def error(self, cause: str) -> DatasetError:
        return DatasetError(f"Row {self.number}: {cause}")


@dataclass(frozen=True)
class DatasetTable:
    names: list[str]
    rows: list[Row]
    notes: list[str] = field(default_factory=list)
    sheet: str = ""  # its name, where a workbook has several

    @classmethod
    def of_records(cls, records: Iterable[Record]) -> "DatasetTable":
        """Fields whose names differ from row to row only in case or spacing make one column."""
        table = cls([], [])
        positions: dict[str, int] = {}

        @lru_cache
        def columns_of(names: tuple[str, ...]) -> list[int]:
            columns = {}
            for name in names:
                key = key_of(name)
                while key in columns:  # in one row they are two columns
                    key += "'"
                if key not in positions:
                    positions[key] = len(table.names)
                    table.names.append(name.strip())
                columns[key] = positions[key]
            return list(columns.values())

        for number, record in records:
            cells = dict(zip(columns_of(tuple(record)), record.values(), strict=True))
            if not all(map(is_blank, cells.values())):
                table.rows.append(Row(number, cells))
        check_size(rows=len(table.rows))
        return table

    def records(self) -> Iterator[Record]:
        return ((row.number, {self.names[column]: cell for column, cell in row.cells.items()}) for row in self.rows)

    def is_filled(self, column: int) -> bool:
        return not all(is_blank(row.cells.get(column)) for row in self.rows)


@lru_cache(maxsize=1024)
def key_of(name: str) -> str:
    """A name without its case, spaces and punctuation: "Answer Key" and "answer_key" are one."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def is_blank(value: object) -> bool:
    if isinstance(value, str):
        return not value or value.isspace()
    return not (value if isinstance(value, NESTED) else text_of(value))


def note(notes: list[str], text: str) -> None:
    """Say this once, however many rows it is true of."""
    if text not in notes:
        notes.append(text)


def quoted(value: object) -> str:
    """A piece of a dataset, short and printable enough for a message."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:59] + "…")


def quoted_list(values: Iterable[object], most: int = 20) -> str:
    shown = [quoted(value) for value in values]
    return ", ".join(shown[:most]) + (", …" if len(shown) > most else "")
