"""A dataset in rows of cells. Its header is known by its names, and failing those by where any table's lies."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from string import ascii_uppercase
from typing import Any

from agent.evals.datasets.columns import Columns
from agent.evals.datasets.limits import check_size
from agent.evals.datasets.names import ANSWER, QUESTION, RUBRIC, ColumnRole
from agent.evals.datasets.table import DatasetTable, NoColumns, Row, is_blank, key_of, quoted, text_of
from agent.materials.tables import header

TOP = 30  # a header is looked for in this many rows

_NAME = re.compile(r"[^?？。]{1,40}")
_TITLE = re.compile(r"[^?？]{1,120}")
_BARE_WORD = re.compile(r"[^\W\d]{2,20}")
_LETTERS = re.compile(r"\(?[A-Za-z]\)?|[A-Z](?:[ ,]*[A-Z])+")


def rows_of(grid: Iterable[tuple[int, Sequence[Any]]]) -> list[Row]:
    """The rows that hold something, numbered as a spreadsheet shows them."""
    rows, cells = [], 0
    for number, values in grid:
        cells += len(values) or 1
        if filled := {column: value for column, value in enumerate(values) if not is_blank(value)}:
            rows.append(Row(number + 1, filled))
        check_size(rows=len(rows) - TOP, cells=cells)
    return rows


def find_header(rows: list[Row], columns: Columns) -> int | None:
    """The first row that names both columns beyond doubt, or else the one that looks most like a header."""
    likely = []
    for position, row in enumerate(rows[:TOP]):
        cells = row.cells.values()
        keys = [key_of(text) for text in map(text_of, cells) if _NAME.fullmatch(text)]
        ranks = (_best_rank(QUESTION, columns.question, keys), _best_rank(ANSWER, columns.answer, keys))
        if any(key in RUBRIC for key in keys):  # which grades a reply without an answer
            ranks = (ranks[0], 1)
        if all(rank in (0, 1) for rank in ranks) or any(text_of(cell).startswith("__expected") for cell in cells):
            return position
        # A row of data can hold "Q" and "A" too, but beside a sentence, or below rows as wide as itself.
        only_names = len(keys) == len(row.cells) > 1
        widest_yet = all(len(above.cells) < len(row.cells) for above in rows[:position])
        if only_names and widest_yet and (None not in ranks or 0 in ranks):
            likely.append((ranks.count(None), position))
    return min(likely)[1] if likely else None


def _best_rank(role: ColumnRole, flag: str | None, keys: list[str]) -> int | None:
    if flag and not flag.isdecimal() and {key_of(flag), key_of(flag.rpartition(",")[2])} & set(keys):
        return 0
    return min((rank for rank in map(role.rank, keys) if rank is not None), default=None)


def table_of(rows: list[Row], columns: Columns) -> DatasetTable:
    start = find_header(rows, columns)
    has_header = start is not None
    if start is None:
        start = _below_titles(rows[: header.SAMPLE])
        has_header = _starts_with_names(rows[start : start + TOP])
    titles, rows = rows[:start], rows[start:]
    total = rows.pop() if len(rows) > 1 and _is_total(rows[-1]) else None
    table = _under_header(rows[0], rows[1:]) if has_header else _without_header(rows, columns)
    if titles:
        first = next(iter(titles[0].cells.values()))
        table.notes.append(f"Skipped what stands above row {rows[0].number}, starting with {quoted(first)}.")
    if total:
        table.notes.append(f"Skipped the total in row {total.number}.")
    check_size(rows=len(table.rows))
    return table


def _below_titles(rows: list[Row]) -> int:
    """As in any attached table. But a question that lacks its answer is no title, and must be reported."""
    texts = {row.number: {column: text_of(value) for column, value in row.cells.items()} for row in rows}
    start = list(texts).index(header.find_header(texts)[1]) if texts else 0
    return next((at for at, row in enumerate(list(texts.values())[:start]) if not _is_title(row)), start)


def _is_title(row: header.Row) -> bool:
    return all(map(_TITLE.fullmatch, row.values()))


def _is_total(row: Row) -> bool:
    return bool(re.fullmatch(header.GRAND_TOTAL, text_of(row.cells[min(row.cells)])))


def _starts_with_names(rows: list[Row]) -> bool:
    """Whether a first row of unknown words is a header all the same: no other row is made of bare words."""
    bare = [all(_BARE_WORD.fullmatch(text_of(value)) for value in row.cells.values()) for row in rows]
    return len(rows) > 1 and bare[0] and not any(bare[1:])


def _under_header(top: Row, rows: list[Row]) -> DatasetTable:
    names = [top.text(column) for column in range(max(top.cells) + 1)]
    rows = [row for row in rows if row.cells != top.cells]  # files that were joined repeat their header
    _check_width(rows, len(names))
    return DatasetTable(names, rows)


def _without_header(rows: list[Row], columns: Columns) -> DatasetTable:
    if not rows:
        return DatasetTable([], [])
    widths = Counter(max(row.cells) + 1 for row in rows if len(row.cells) > 1)
    if not widths:
        raise NoColumns("The file has one column. It needs a column of questions and a column of answers.")
    [(width, _)] = widths.most_common(1)
    _check_width(rows, width)
    names = [f"column {column + 1}" for column in range(width)]
    margin = min(min(row.cells) for row in rows)
    question = _position(columns.question, margin)
    answer = _position(columns.answer, width - 1)
    between = range(question + 1, min(answer, width))
    lettered = sum(bool(_LETTERS.fullmatch(row.text(answer))) for row in rows)
    has_options = 2 <= len(between) <= len(ascii_uppercase) and lettered > len(rows) / 2
    if has_options:
        names[between.start : between.stop] = ascii_uppercase[: len(between)]
    if has_options or width - margin == 2:
        if not columns.question:
            names[question] = "question"
        if not columns.answer:
            names[answer] = "answer"
    elif not (columns.question and columns.answer):
        raise NoColumns(
            f"The file has {width} columns and no header that names them. Add a first row with 'question' and "
            "'answer', or give their numbers with --question-column and --answer-column."
        )
    note = f"Found no header, so took column {question + 1} as the question and column {answer + 1} as the answer."
    return DatasetTable(names, rows, [f"{note} The options are between them." if has_options else note])


def _position(flag: str | None, default: int) -> int:
    return int(flag) - 1 if flag and flag.isdecimal() and int(flag) > 0 else default


def _check_width(rows: list[Row], width: int) -> None:
    for row in rows:
        if (last := max(row.cells)) >= width:
            raise row.error(
                f"{quoted(row.cells[last])} lies beyond the {width} columns of the table. "
                "Name its column in the header, or put quotes around text that holds the separator."
            )
