"""The tables in a file. This runs in a bounded process."""

import io
import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from agent.materials.kinds import Kind, suffix_of
from agent.materials.tables.grid import Grid
from agent.materials.tables.layout import tables_on
from agent.materials.tables.readers import delimited, number_formats, parquet, workbook
from agent.materials.tables.sheet import LIMITS, Sheet, SheetLimits
from agent.materials.tables.table import Array, CellRole, Frame, Table
from agent.materials.unreadable import Unreadable, decode
from agent.text.language import Language, Phrase

TEXT_LIMITS = SheetLimits(cells=60_000_000)
PARQUET_LIMITS = SheetLimits(size=1_000_000_000, cells=100_000_000)
MOST_JSON_TABLES = 20

TOO_WIDE = Phrase(
    "row {row} has more cells than the header. Put quotes around text that holds the separator.",
    "第 {row} 行的单元格比表头多。请用引号括起含有分隔符的文字。",
)


def tables_in(name: str, path: Path, kind: Kind, language: Language) -> dict[str, Table]:
    """By the names that programs know them by: the file's, and only where it takes more, the sheet's and the cells'."""
    tables = _tables(name, path, kind, language)
    places = [table.place for table in tables]
    named = {}
    for table in tables:
        place = table.place if len(set(places)) > 1 else ""
        area = table.area if places.count(table.place) > 1 else ""
        named["/".join(filter(None, (name, place, area)))] = table
    return named


def _tables(name: str, path: Path, kind: Kind, language: Language) -> list[Table]:
    match kind:
        case Kind.DELIMITED:
            return _delimited(name, decode(path.read_bytes()), language)
        case Kind.WORKBOOK:
            sheets = workbook.sheets_of(path.read_bytes(), LIMITS)
            for sheet in sheets:
                number_formats.durations_as_hours(sheet)
            return [table for sheet in sheets for table in tables_on(Grid.of_sheet(sheet), sheet, language)]
        case Kind.PARQUET:
            parquet.measure(path.read_bytes(), PARQUET_LIMITS)
            frame = pd.read_parquet(path)
            return [Table(language, frame.reset_index(drop=not any(frame.index.names)))]
    found = islice(_json_frames(decode(path.read_bytes())), MOST_JSON_TABLES)
    return [Table(language, frame, keys) for keys, frame in found]


def _delimited(name: str, text: str, language: Language) -> list[Table]:
    opening = text[: delimited.SAMPLE]
    if not opening.strip(" \r\n\t,;|"):
        return []
    separator = delimited.separator_of(opening, "\t" if suffix_of(name) in (".tsv", ".tab") else ",")
    if re.fullmatch(r"[^,;\t|\n]+\n(?:-?[\d.]+(?:,\d+)?\s+)+", opening[: opening.rfind("\n") + 1]) and "," in opening:
        separator = ";"  # one column, with decimal commas
    texts, widths = _cells(text, separator)
    if len(widths) > 2 and (widths[1:] == widths[0] + 1).all() and (texts.iloc[1:, -1] != "").all() and widths[0] > 1:
        texts.iloc[0] = ["", *texts.iloc[0, :-1]]  # R names no column for its row labels
        widths[0] += 1
    grid = Grid.of_texts(texts)
    tables = tables_on(grid, Sheet(), language, continental=None if separator == "," else separator == ";")
    for table in tables:
        _check_widths(table, grid, widths)
    return tables


def _cells(text: str, separator: str) -> tuple[Frame, Array]:
    """With the width of every row. Where a quotation mark is left open, pandas would swallow rows without a word."""
    options: dict[str, object] = {"sep": separator, "skipinitialspace": separator != "\t"}
    try:
        widths = list(map(len, delimited.split(text, separator)))
    except delimited.BrokenQuotes:
        if separator != "\t":
            raise
        options["quoting"] = 3  # in plain TSV, a quotation mark is only text
        widths = list(map(len, delimited.split(text, separator, quotes=False)))
    TEXT_LIMITS.check(cells=len(widths) * max(widths))
    options |= {"header": None, "names": range(max(widths)), "dtype": str, "na_filter": False}
    cells = pd.read_csv(io.BytesIO(text.encode()), skip_blank_lines=False, **options)
    return cells.fillna("").apply(lambda column: column.str.strip()), np.array(widths)


def _check_widths(table: Table, grid: Grid, widths: Array) -> None:
    """A separator that was not put in quotes shifts the rest of its row into the wrong columns."""
    if header := [part.first[0] for part in table.parts if part.role is CellRole.HEADER]:
        is_wider = grid.filled[:, grid.columns >= widths[header].max()].any(axis=1)
        for row in grid.rows[is_wider].tolist():
            if any(part.role is CellRole.DATA and part.first[0] <= row <= part.last[0] for part in table.parts):
                raise Unreadable(TOO_WIDE, row=row + 1)


def _json_frames(text: str) -> Iterator[tuple[str, Frame]]:
    """None for JSON that holds no rows, or is broken: that is read as text."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        try:
            document = [json.loads(line) for line in text.split("\n") if line.strip()]
        except (ValueError, RecursionError):
            return
    for keys, value in _parts(document, ""):
        if _is_records(value):
            yield keys, pd.json_normalize(value)
        elif isinstance(value, dict) and {"columns", "data"} <= value.keys() <= {"columns", "data", "index"}:
            yield keys, pd.DataFrame(**value)
        elif _is_columns(value):
            yield keys, pd.DataFrame(value)


def _parts(value: Any, keys: str, depth: int = 3) -> Iterator[tuple[str, Any]]:
    yield keys, value
    if isinstance(value, dict) and depth and len(value) <= 100 and not _is_columns(value):
        for key, inner in value.items():
            yield from _parts(inner, f"{keys}/{key}".removeprefix("/"), depth - 1)


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)


def _is_columns(value: Any) -> bool:
    if not isinstance(value, dict) or not value or not all(isinstance(cells, list) for cells in value.values()):
        return False
    return len({len(cells) for cells in value.values()}) == 1 and not any(map(_is_records, value.values()))
