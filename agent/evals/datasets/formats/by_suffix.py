"""From a file's bytes to its tables, by the file's suffix."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath

from agent.errors import DatasetError
from agent.evals.datasets.columns import Columns
from agent.evals.datasets.formats.grid import find_header, rows_of, table_of
from agent.evals.datasets.formats.json_rows import read_json, table_of_objects
from agent.evals.datasets.limits import check_size
from agent.evals.datasets.table import DatasetTable, quoted_list
from agent.materials.archive import gunzip
from agent.materials.bounded import Bounds, bounded_in_thread
from agent.materials.tables.readers import delimited, parquet, workbook
from agent.materials.tables.sheet import ERROR, Sheet
from agent.materials.unreadable import decode

PLAIN_SUFFIXES = (".parquet", ".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx", ".yaml", ".yml")
SUFFIXES = (*PLAIN_SUFFIXES, ".zip")
WORKBOOK_BOUNDS = Bounds(seconds=120, megabytes=2000)


def suffix_of(name: str) -> str:
    """Of what is inside, if it is gzipped."""
    return PurePath(name.lower().removesuffix(".gz")).suffix


def is_dataset(name: str) -> bool:
    return suffix_of(name) in SUFFIXES


def read_tables(name: str, content: bytes, columns: Columns) -> list[DatasetTable]:
    """One, but for a workbook with questions on several sheets."""
    check_size(size=len(content))
    if name.lower().endswith(".gz"):
        content = gunzip(content)
    match suffix_of(name):
        case ".json" | ".jsonl" | ".ndjson":
            return [read_json(decode(content), columns)]
        case ".yaml" | ".yml":
            from agent.evals.datasets.formats.yaml_text import yaml_as_json

            return [read_json(yaml_as_json(decode(content)), columns)]
        case ".csv":
            return [_delimited(decode(content), ",", columns)]
        case ".tsv":
            return [_delimited(decode(content), "\t", columns)]
        case ".xlsx":
            return _sheets(content, columns)
        case ".parquet":
            check_size(rows=len(records := parquet.records_of(content)))
            return [table_of_objects(enumerate(records, 1))]
        case _:
            raise DatasetError(f"This kind of file cannot be read. Save it as one of {', '.join(SUFFIXES)}.")


def _delimited(text: str, expected: str, columns: Columns) -> DatasetTable:
    separator = delimited.separator_of(text, expected, lambda grid: _header_width(grid, columns) > 1)
    check_size(cells=text.count(separator))
    try:
        rows = rows_of(enumerate(delimited.split(text, separator)))
    except delimited.BrokenQuotes:
        if separator != "\t":
            raise
        # In plain TSV, a quotation mark is only text.
        rows = rows_of(enumerate(delimited.split(text, separator, quotes=False)))
    return table_of(rows, columns)


def _header_width(grid: delimited.Rows, columns: Columns) -> int:
    rows = rows_of(enumerate(grid))
    return 0 if (header := find_header(rows, columns)) is None else len(rows[header].cells)


def _sheets(content: bytes, columns: Columns) -> list[DatasetTable]:
    """Those with a header, or else the first."""
    sheets = bounded_in_thread(workbook.sheets_of, content, bounds=WORKBOOK_BOUNDS)
    filled = [(sheet, rows) for sheet in sheets if (rows := rows_of(_without_errors(sheet)))]
    shown = {sheet.name: rows for sheet, rows in filled if not sheet.hidden}
    if not shown:
        return [DatasetTable([], [])]
    chosen = [name for name, rows in shown.items() if find_header(rows, columns) is not None] or list(shown)[:1]
    tables = [replace(table_of(shown[name], columns), sheet=name if len(chosen) > 1 else "") for name in chosen]
    if len(chosen) < len(filled):
        everything = quoted_list(sheet.name for sheet, _ in filled)
        tables[0].notes.append(f"Of the sheets {everything}, read only {quoted_list(chosen)}.")
    return tables


def _without_errors(sheet: Sheet) -> Iterator[tuple[int, list[object]]]:
    """An answer of #REF! is a missing one."""
    for number, cells in sheet.shown().items():
        yield number, ["" if isinstance(cell, str) and ERROR.fullmatch(cell) else cell for cell in cells]
