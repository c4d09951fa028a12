"""CSV and TSV, whichever separator they were saved with."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from agent.errors import DatasetError
from agent.evals.datasets.columns import Columns
from agent.evals.datasets.grid import TOP, find_header, rows_of, table_of
from agent.evals.datasets.limits import MAX_BYTES, check_size
from agent.evals.datasets.table import Table, quoted

SEPARATORS = ",\t;|"
SAMPLE = 200_000  # characters that the separator is chosen by

_DECIMAL_COMMA = re.compile(r"-?(?:\d+|\d{1,3}(?:[.\s]\d{3})+),\d\d?")

csv.field_size_limit(MAX_BYTES)


def read_delimited(text: str, expected: str, columns: Columns) -> Table:
    separator = max(expected + SEPARATORS, key=lambda separator: _fit(text[:SAMPLE], separator, columns))
    check_size(cells=text.count(separator))
    try:
        rows = rows_of(_split(text, separator))
    except _BrokenQuotes:
        if separator != "\t":
            raise
        rows = rows_of(_split(text, separator, quotes=False))  # in plain TSV, a quotation mark is only text
    table = table_of(rows, columns)
    cells = (cell for row in table.rows for cell in row.cells.values())
    if separator == ";" and (number := next(filter(_DECIMAL_COMMA.fullmatch, cells), None)):
        table.notes.append(f"Kept {quoted(number)} as written. If that is a decimal comma, write a point instead.")
    return table


class _BrokenQuotes(DatasetError):
    pass


def _split(text: str, separator: str, *, quotes: bool = True) -> Iterator[list[str]]:
    quote = '"' if quotes else None
    lines = io.StringIO(text, newline=None)
    number = 1
    try:
        for cells in csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True):
            yield cells
            number += 1
    except csv.Error as error:
        raise _BrokenQuotes(
            f"Row {number}: a quotation mark is not closed where its cell ends. "
            'Put quotes around the whole cell, and double those inside it ("").'
        ) from error


def _fit(text: str, separator: str, columns: Columns) -> tuple[bool, int]:
    """Whether this separator reveals a header, and how many rows it splits alike."""
    grid: list[list[str]] = []
    with suppress(_BrokenQuotes):  # the rows before the fault are still evidence
        for cells in islice(_split(text, separator, quotes=separator != "\t"), TOP):
            grid.append(cells)
    rows = rows_of(grid)
    widths = Counter(max(row.cells) for row in rows if len(row.cells) > 1)
    return find_header(rows, columns) is not None, max(widths.values(), default=0)
