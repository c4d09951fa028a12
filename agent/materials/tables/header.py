"""Which of a table's first rows are its header. Datasets ask this too, so it works without pandas."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from statistics import median_low

from agent.notation.digits import GROUPING
from agent.notation.units import CURRENCY, symbol_of, unit_named

TOP = 40  # rows in which the header is looked for
SAMPLE = 200  # rows that show what the table is like
DEEPEST = 4  # rows of one header

MINUS = "\u2212\u2013"
SIGN = rf"{CURRENCY}|[￥元%]|kr|zł"
_BESIDE = rf"[{GROUPING}]*(?:{SIGN})?[{GROUPING}]*"
FIGURE = rf"[-+({MINUS}]?{_BESIDE}[-({MINUS}]?\.?\d[\d.,{GROUPING}]*(?:[eE][-+]?\d+)?{_BESIDE}[-)]?{_BESIDE}"
DATE = r"(?:\d\d?[./-]\d\d?[./-]\d{4}|\d\d?/\d\d?/\d\d|\d\d[.-]\d\d[.-]\d\d)(?:[ T,]+\d\d?:\d\d.*)?"
YEAR = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])?"
_NO_VALUE = ("NA", "N/A", "n/a", "n.a.", "na", "N.A.", "NULL", "null", "None", "NaN", "nan", "<NA>")
BLANKS = ("", "-", "--", "---", "\u2013", "—", "?", ".", "..", "/", "$-", "$ -", *_NO_VALUE)  # among figures

_LATIN = "total|totaux|totaal|summe|gesamt|sum"
_OTHER = "合计|总计|小计|汇总|共计|合計|總計|小計|итого|всего"
TOTAL_WORDS = f"{_LATIN}|{_OTHER}"
TOTAL = rf"\b(?:sub|zwischen|gesamt)?(?:{_LATIN})[se]?\b|{_OTHER}|[合总小]\s+计"
GRAND_TOTAL = rf"(?i)(?:grand |overall )?(?:{TOTAL_WORDS})[se]?[:：]?"

_FIGURE, _DATE, _YEAR = map(re.compile, (FIGURE, DATE, YEAR))

Row = Mapping[int, str]  # its filled cells, by column


def find_header(rows: Mapping[int, Row], merged: Collection[int] = ()) -> tuple[list[int], int]:
    """The header's rows, and the first row below the titles. `merged` are the rows with a cell across columns."""
    numbers = list(rows)
    lower = [rows[number] for number in numbers[min(len(numbers) // 2, TOP) :]]
    if not any(len(row) > 1 for row in rows.values()):
        start = _after_title(rows)
        return [] if is_figure(*rows[start].values()) and not _are_years(rows[start]) else [start], start
    width = median_low([len(row) for row in lower if len(row) > 1] or [2])
    numeric = _numeric_columns(lower)
    start = next((number for number in numbers[:TOP] if _is_wide(number, rows, width)), numbers[0])
    below = [rows[number] for number in numbers if number > start]
    if _is_data(rows[start], below, numeric):
        above = [
            number for number in numbers if (number < start and len(rows[number]) > 1) or _heads(number, start, rows)
        ]
        if not above or _is_data(rows[above[-1]], below, numeric) or not numeric & rows[above[-1]].keys():
            return [], start
        start = above[-1]  # a header that leaves many columns without a name
    header = [start]
    for number in numbers[numbers.index(start) + 1 : -1][: DEEPEST - 1]:
        if number != header[-1] + 1 or not _continues(rows[number], rows[header[-1]], numeric, header[-1] in merged):
            break
        header.append(number)
    while len(header) < DEEPEST and _spans(rows.get(header[0] - 1, {}), rows[header[0]], header[0] - 1 in merged):
        header.insert(0, header[0] - 1)
    return header, header[0]


def is_figure(text: str) -> bool:
    return bool(_FIGURE.fullmatch(text)) and not _DATE.fullmatch(text)


def is_unit(text: str) -> bool:
    bare = text.strip("()[]（） ")
    return bool(symbol_of(bare)) or (len(bare) < 16 and not re.search("[1-9]", bare) and unit_named(bare)[0] > 1)


def _heads(number: int, start: int, rows: Mapping[int, Row]) -> bool:
    """Whether a lone word names the one column of figures below it."""
    return number == start - 1 and min(rows[number]) > min(rows[start]) and len(rows[start]) == 2


def _figures(row: Row) -> list[str]:
    return list(filter(is_figure, row.values()))


def _numeric_columns(rows: Sequence[Row]) -> set[int]:
    columns = {column for row in rows for column in row}
    cells = {column: [row[column] for row in rows if row.get(column, "") not in BLANKS] for column in columns}
    return {column for column, texts in cells.items() if texts and 2 * sum(map(is_figure, texts)) >= len(texts)}


def _is_wide(number: int, rows: Mapping[int, Row], width: int) -> bool:
    """Titles and the settings of a report are narrower than the table, or stand apart above its header."""
    row, following = rows[number], [later for later in rows if later > number][:12]
    if len(row) < 2:
        return False
    names = (later for later in following if len(rows[later]) > 1 and _is_names(rows[later]))
    names = (later for later in names if len(_figures(rows[later])) != 1)  # one year alone may well be an amount
    header = next(names, None)
    if header is None or header == following[-1]:
        return True
    first, *others = row.values()
    if first.endswith((":", "：")) and not others[0].endswith((":", "：")):
        return False
    is_narrow = 2 * len(row) <= width or (max(row) < max(rows[header]) and len(row) == 2 and header > number + 1)
    is_apart = any(row not in rows for row in range(number, header)) and len(row) == 2
    return not (is_narrow and len(rows[header]) > len(row)) and not (is_apart and _figures(rows[following[-1]]))


def _is_names(row: Row) -> bool:
    return not _figures(row) or _are_years(row)


def _are_years(row: Row) -> bool:
    return all(map(_YEAR.fullmatch, _figures(row)))


def _is_data(row: Row, below: Sequence[Row], numeric: set[int]) -> bool:
    """Whether it has figures where the others do, and they are not years or a count."""
    cells = [text for column, text in row.items() if column in numeric and text not in BLANKS]
    figures = list(filter(is_figure, cells))
    if 2 * len(figures) <= len(cells) or _are_years(row):
        return False
    counts = all(map(str.isdecimal, figures)) and all(int(b) == int(a) + 1 for a, b in pairwise(figures))
    lacks_corner = bool(below) and all(min(other) < min(row) for other in below)
    return not (counts and len(figures) > 1) and not lacks_corner


def _continues(row: Row, above: Row, numeric: set[int], is_merged: bool) -> bool:
    """A second row of names fills gaps in the first, or gives units. Words among figures could be data too."""
    words = [text for column, text in row.items() if column in numeric and text not in BLANKS]
    if not words or not _is_names(row):
        return False
    has_gaps = is_merged or bool(row.keys() & numeric - above.keys())
    is_indented = min(row) > min(above) or row[min(row)] in BLANKS
    return has_gaps or all(map(is_unit, words)) or (is_indented and not _figures(row))


def _spans(row: Row, below: Row, is_merged: bool) -> bool:
    """Whether a row above the header names groups of its columns."""
    if not row or not _is_names(row) or not row.keys() <= below.keys() | {min(below) - 1}:
        return False
    is_repeated = len(set(below.values())) < len(below)
    is_indented = min(row) > min(below)
    return (len(row) > 1 and is_indented) or ((len(row) > 1 or is_indented) and (is_merged or is_repeated))


def _after_title(rows: Mapping[int, Row]) -> int:
    """In a single column, only a gap below it tells a title from the header."""
    numbers = list(rows)
    gaps = [below for above, below in pairwise(numbers[:5]) if below > above + 1]
    return gaps[0] if len(gaps) == 1 and not _figures(rows[gaps[0]]) else numbers[0]
