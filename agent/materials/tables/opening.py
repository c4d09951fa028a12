"""The tables in a file, each loaded by the very line that a program is given. This runs in a bounded process."""

import io
import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from agent.language import Language, Phrase
from agent.materials.kinds import Kind, suffix_of
from agent.materials.tables import delimited, parquet, workbook
from agent.materials.tables.layout import find_table
from agent.materials.tables.loading import Frame, Loading, Table
from agent.materials.tables.notation import read_notation
from agent.materials.tables.sheet import Limits, Sheet
from agent.materials.unreadable import Unreadable, decode

LIMITS = Limits(size=600_000_000, cells=10_000_000)
PARQUET_LIMITS = Limits(size=1_000_000_000, cells=100_000_000)

TOO_WIDE = Phrase(
    "row {row} has more cells than the header. Put quotes around text that holds the separator.",
    "第 {row} 行的单元格比表头多。请用引号括起含有分隔符的文字。",
)
UNCALCULATED = Phrase(
    'in the sheet "{sheet}", {count:,} formulas were saved without results, and count as blank. '
    "Open the file in a spreadsheet program and save it again.",
    "工作表“{sheet}”中有 {count:,} 个公式没有保存结果，按空白处理。请用表格软件打开并重新保存。",
)


def tables_in(name: str, path: Path, kind: Kind, language: Language) -> list[Table]:
    match kind:
        case Kind.DELIMITED:
            return list(_delimited(name, path, language))
        case Kind.WORKBOOK:
            sheets = workbook.sheets_of(path.read_bytes(), LIMITS, as_shown=False)
            pd.set_option("io.excel.xlsx.reader", "calamine")  # as in the jail
            return [table for sheet in sheets for table in _sheet(sheet, name, path, language)]
        case Kind.PARQUET:
            parquet.measure(path.read_bytes(), PARQUET_LIMITS)
            return [_loaded("A table", Loading("pd.read_parquet("), path)]
    return [_loaded(title, loading, path) for title, loading in islice(_json_loadings(decode(path.read_bytes())), 20)]


def _loaded(title: str, loading: Loading, path: Path) -> Table:
    # The line is ours: whatever it takes from the file is in it as a `repr`.
    return Table(title, loading, eval(loading.line(str(path)), {"pd": pd, "json": json, "re": re}))


def _with_trimmed_names(table: Table) -> Table:
    """Nobody sees the space beside a column's name, so nobody types it."""
    names = list(table.frame.columns)
    trimmed = [name.strip() for name in names if isinstance(name, str)]
    if trimmed == names or len(set(trimmed)) < len(names):
        return table
    table.loading.closing += ".rename(columns=str.strip)"
    return Table(table.title, table.loading, table.frame.rename(columns=str.strip))


def _names(loading: Loading, path: Path, count: int) -> list[Any]:
    """As pandas will spell them, with blank and repeated ones renamed."""
    heading = Loading(loading.opening, options=loading.options | {"nrows": 1})
    names = list(_loaded("", heading, path).frame.columns)
    return [name if isinstance(name, str | int) else None for name in names][:count]


def _columns(body: Frame, names: list[Any]) -> dict[Any, Any]:
    return {name: body[position] for position, name in enumerate(names) if name is not None}


def _delimited(name: str, path: Path, language: Language) -> Iterator[Table]:
    text = decode(path.read_bytes())
    opening = text[: delimited.SAMPLE]
    if not opening.strip(" \r\n\t,;|"):
        return
    loading = Loading("pd.read_csv(", language)
    separator = delimited.separator_of(opening, "\t" if suffix_of(name) in (".tsv", ".tab") else ",")
    if re.fullmatch(r"[^,;\t|\n]+\n(?:-?[\d.]+(?:,\d+)?\s+)+", opening[: opening.rfind("\n") + 1]) and "," in opening:
        separator = ";"  # one column, with decimal commas
    if separator != ",":
        loading.options["sep"] = separator
    if separator != "\t" and opening.count(f"{separator} ") > 0.9 * opening.count(separator):
        loading.options["skipinitialspace"] = True
    widths = _widths(text, separator, loading)
    del text
    cells = {"header": None, "names": range(max(widths)), "dtype": str, "na_filter": False, "skip_blank_lines": False}
    grid = pd.read_csv(path, **loading.options, **cells).fillna("").apply(lambda column: column.str.strip())
    if not (grid != "").any(axis=None):
        return
    lengths = pd.Series(widths).reindex(grid.index, fill_value=0)
    header, body = find_table(grid, loading, blank_lines=lengths <= 1)
    if header is not None and (lengths[body.index] > widths[header]).any():
        beyond = (body.iloc[:, widths[header] :] != "").any(axis=1)
        if beyond.all() and (lengths[body.index] == widths[header] + 1).all():  # R names no column for its row labels
            body = body.iloc[:, 1:].set_axis(range(body.shape[1] - 1), axis=1)
        elif beyond.any():
            raise Unreadable(TOO_WIDE, row=int(beyond.idxmax()) + 1)
        else:
            loading.options |= {"index_col": False, "usecols": range(widths[header])}
    read_notation(_columns(body, _names(loading, path, body.shape[1])), loading, continental=separator == ";")
    del grid, body
    yield _with_trimmed_names(_loaded("A table", loading, path))


def _widths(text: str, separator: str, loading: Loading) -> list[int]:
    """Of every row. Where a quotation mark is left open, pandas would swallow rows without a word."""
    try:
        return list(map(len, delimited.split(text, separator)))
    except delimited.BrokenQuotes:
        if separator != "\t":
            raise
    loading.options["quoting"] = 3  # in plain TSV, a quotation mark is only text
    return [line.count("\t") + 1 for line in io.StringIO(text, newline=None)]


def _sheet(sheet: Sheet, name: str, path: Path, language: Language) -> Iterator[Table]:
    grid = pd.DataFrame(sheet.texts(), dtype=str)
    if not (grid != "").any(axis=None):
        return
    loading = Loading("pd.read_excel(", language, {"sheet_name": sheet.name})
    with path.open("rb") as file:
        if suffix_of(name) not in (".xlsx", ".xlsm") or file.read(2) != b"PK":
            loading.options["engine"] = "calamine"
    _, body = find_table(grid, loading)
    is_number = pd.DataFrame(
        [[type(cell) in (int, float) for cell in sheet.rows[row]] for row in body.index], body.index
    )
    names = _names(loading, path, body.shape[1])
    columns = _columns(body.mask(is_number, "0") if len(body) else body, names)  # only text can be misread
    read_notation(columns, loading, continental=False, typed=True)
    for column, (label, cells) in enumerate(columns.items()):
        if column in sheet.merged and isinstance(label, str) and (cells == "").any() and not is_number[column].any():
            loading.closing += f".assign(**{{{label!r}: lambda d: d[{label!r}].ffill()}})"
    if sheet.hidden_rows:
        loading.remarks.append(
            f"{sheet.hidden_rows:,} of its rows are hidden or filtered out in Excel, yet are loaded."
        )
    if sheet.uncalculated:
        loading.doubts.append(UNCALCULATED(language, sheet=sheet.name, count=sheet.uncalculated))
    title = f"{'Hidden sheet' if sheet.hidden else 'Sheet'} {sheet.name!r}"
    yield _with_trimmed_names(_loaded(title, loading, path))


def _json_loadings(text: str) -> Iterator[tuple[str, Loading]]:
    """None for JSON that holds no rows, or is broken: that is read as text."""
    encoding: dict[str, object] = {"encoding": "utf-8-sig"}
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        try:
            rows = [json.loads(line) for line in text.split("\n") if line.strip()]
        except (ValueError, RecursionError):
            return
        if _is_records(rows):
            yield (
                "A table",
                Loading("pd.json_normalize([json.loads(s) for s in open(", "en", encoding, ") if s.strip()])"),
            )
        return
    for keys, value in _parts(document, ""):
        title = f"The table at {keys}" if keys else "A table"
        if _is_records(value):
            yield title, Loading("pd.json_normalize(json.load(open(", "en", encoding, f")){keys})")
        elif isinstance(value, dict) and {"columns", "data"} <= value.keys() <= {"columns", "data", "index"}:
            yield title, Loading("pd.DataFrame(**json.load(open(", "en", encoding, f")){keys})")
        elif _is_columns(value):
            yield title, Loading("pd.DataFrame(json.load(open(", "en", encoding, f")){keys})")


def _parts(value: Any, keys: str, depth: int = 3) -> Iterator[tuple[str, Any]]:
    yield keys, value
    if isinstance(value, dict) and depth and len(value) <= 100 and not _is_columns(value):
        for key, inner in value.items():
            yield from _parts(inner, f"{keys}[{key!r}]", depth - 1)


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)


def _is_columns(value: Any) -> bool:
    if not isinstance(value, dict) or not value or not all(isinstance(cells, list) for cells in value.values()):
        return False
    return len({len(cells) for cells in value.values()}) == 1 and not any(map(_is_records, value.values()))
