"""What every format is read into: named columns and numbered rows."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, time
from decimal import Decimal
from functools import lru_cache
from typing import Any

from agent.errors import DatasetError
from agent.evals.datasets.limits import check_size

NESTED = (list, dict, bytes)  # what a cell can hold besides text and numbers
Record = tuple[int, Mapping[str, Any]]  # a row's number, and its fields by name


@dataclass(slots=True)
class Row:
    number: int  # where a person finds it in the file
    cells: dict[int, Any]  # by the column's position

    def text(self, column: int | None) -> str:
        value = None if column is None else self.cells.get(column)
        if isinstance(value, NESTED):
            raise self.error(f"{quoted(value)} stands where plain text or a number should.")
        return text_of(value)

    def error(self, cause: str) -> DatasetError:
        return DatasetError(f"Row {self.number}: {cause}")


@dataclass(frozen=True)
class Table:
    names: list[str]
    rows: list[Row]
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of_records(cls, records: Iterable[Record]) -> "Table":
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

    def is_filled(self, column: int) -> bool:
        return not all(is_blank(row.cells.get(column)) for row in self.rows)


@lru_cache(maxsize=1024)
def key_of(name: str) -> str:
    """A name without its case, spaces and punctuation: "Answer Key" and "answer_key" are one."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def text_of(value: object) -> str:
    """A value as a person would write it."""
    if isinstance(value, str):  # ahead of the slower match, as it is most of a dataset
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


def is_blank(value: object) -> bool:
    if isinstance(value, str):
        return not value or value.isspace()
    return not (value if isinstance(value, NESTED) else text_of(value))


def quoted(value: object) -> str:
    """A piece of a dataset, short and printable enough for a message."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:59] + "…")


def quoted_list(values: Iterable[object]) -> str:
    shown = [quoted(value) for value in values]
    return ", ".join(shown[:20]) + (", …" if len(shown) > 20 else "")
