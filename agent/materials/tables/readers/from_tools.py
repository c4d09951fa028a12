"""Finding the rows in what an outside tool returned. It goes by shape, and knows no server by name."""

import csv
import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, permutations
from typing import Any

from agent.materials.tables.bundles import bundle_of_rows

MOST_ROWS = 200_000  # of one result
GLIMPSE = 20  # the rows that are shown of a table that does not fit
_MOST_PARTS = 20  # a longer list is itself the rows, whatever its members hold
_SHORTEST_LINE = 20

_OPENING = re.compile(r"^[\[{]", re.MULTILINE)
_GAP = re.compile(r"\s*")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]+)?")  # not 007, nor an id too long for 64 bits
_SAYS_THERE_IS_MORE = re.compile(r"(?:is_?)?truncated|has_?more", re.IGNORECASE)

_WHOLE = '{count:,} row{s}, in Python as tables["{name}"]:'
_IN_PART = '{count:,} row{s}, all in Python as tables["{name}"]. Only the first {shown} follow:'

Row = dict[str, Any]


@dataclass(frozen=True, slots=True)
class FoundRows:
    shown: str  # to a model; empty if there are no rows
    names: tuple[str, ...]
    bundle: bytes
    is_cut: bool  # by our limit, or by the server's own word


def find_rows(text: str, data: str, name: str, room: int) -> FoundRows:
    """`data` is the structured content, as JSON. Tables are named after `name`, and shown in `room` characters."""
    finder = _Finder(name)
    around = finder.read(data)
    if not finder.tables:
        around = finder.read(text)
    elif len(text) < room // 10 and not _OPENING.match(text):  # a remark, where a longer text is the same rows again
        around = f"{text}\n{around}"
    if not finder.tables:
        return FoundRows("", (), b"", finder.is_cut)
    share = (room - len(around)) // len(finder.tables)
    shown = "\n".join((around, *(_shown(name, rows, share) for name, rows in finder.tables.items()))).strip()
    bundle = bundle_of_rows({name: _typed(rows) for name, rows in finder.tables.items()})
    return FoundRows(shown, tuple(finder.tables), bundle, finder.is_cut)


class _Finder:
    def __init__(self, name: str) -> None:
        self.tables: dict[str, list[Row]] = {}
        self.is_cut = False
        self._name = name
        self._rows_left = MOST_ROWS

    def read(self, text: str) -> str:
        """What is left of the text when its rows are taken out."""
        before, values, after = _json_in(text)
        if not values:
            if rows := _csv_in(text):
                self._take(rows)
            return ""
        rest = self._without_rows(values[0] if len(values) == 1 else values)
        return before + ("" if isinstance(rest, str) else json.dumps(rest, ensure_ascii=False)) + after

    def _without_rows(self, value: Any) -> Any:
        if _are_objects(value) and not (len(value) <= _MOST_PARTS and all(map(_holds_rows, value))):
            return self._take(value)
        if isinstance(value, list):
            return list(map(self._without_rows, value))
        if not isinstance(value, dict):
            return value
        self.is_cut |= any(each is True and _SAYS_THERE_IS_MORE.fullmatch(key) for key, each in value.items())
        return {key: self._without_rows(each) for key, each in _with_headings(value).items()}

    def _take(self, rows: list[Row]) -> str:
        name = f"{self._name}_{len(self.tables) + 1}" if self.tables else self._name
        self.tables[name] = rows[: self._rows_left]
        self.is_cut |= len(rows) > self._rows_left
        self._rows_left -= len(self.tables[name])
        return name


def _json_in(text: str) -> tuple[str, list[Any], str]:
    """The values that follow one another from the first line that opens one, and the words on either side."""
    start = end = opening.start() if (opening := _OPENING.search(text)) else len(text)
    values, decoder = [], json.JSONDecoder(strict=False)
    with suppress(ValueError, RecursionError):
        while (gap := _GAP.match(text, end)) and text.startswith(("[", "{"), gap.end()):
            value, end = decoder.raw_decode(text, gap.end())
            values.append(value)
    return text[:start], values, text[end:]


def _csv_in(text: str) -> list[Row]:
    """A heading for each of several columns, and as many cells on every line."""
    delimiter = max(",\t", key=text.partition("\n")[0].count)
    try:
        headings, *lines = filter(None, csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True))
    except (csv.Error, ValueError):
        return []
    is_prose = any(not heading or heading.startswith(" ") for heading in headings)
    if is_prose or len(headings) < 2 or any(len(cells) != len(headings) for cells in lines):
        return []
    return _named(headings, [[cell or None for cell in cells] for cells in lines])


def _are_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(each, dict) for each in value)


def _holds_rows(part: Row) -> bool:
    """As the result of one statement among several does."""
    return any(each == [] or _are_objects(each) for each in _with_headings(part).values())


def _with_headings(part: Row) -> Row:
    """Rows that are lists become objects, where a list beside them names their columns."""
    lists = {key: value for key, value in part.items() if isinstance(value, list) and value}
    for (key, lines), (beside, columns) in permutations(lists.items(), 2):
        headings: list[Any] = [each.get("name") if isinstance(each, dict) else each for each in columns]
        are_lines = all(isinstance(cells, list) and len(cells) == len(headings) for cells in lines)
        if are_lines and all(isinstance(heading, str) for heading in headings):
            return part | {key: _named(headings, lines), beside: headings}
    return part


def _named(headings: list[str], lines: list[list[Any]]) -> list[Row]:
    names = [f"{each}_{place + 1}" if each in headings[:place] else each for place, each in enumerate(headings)]
    return [dict(zip(names, cells, strict=True)) for cells in lines]


def _columns(rows: list[Row]) -> list[str]:
    return list(dict.fromkeys(column for row in rows for column in row))


def _typed(rows: list[Row]) -> list[Row]:
    """Drivers send exact numbers as strings, which a program would join where it meant to add."""
    for column in _columns(rows):
        written = [row for row in rows if row.get(column) is not None]
        if all(isinstance(row[column], str) and _NUMBER.fullmatch(row[column]) for row in written):
            for row in written:
                row[column] = (float if "." in row[column] else int)(row[column])
    return rows


def _shown(name: str, rows: list[Row], room: int) -> str:
    counted = {"name": name, "count": len(rows), "s": "s" * (len(rows) != 1)}
    columns, room = _columns(rows), room - len(_IN_PART) - len(name)
    if all(size < room for size in accumulate(len(line) + 1 for line in _as_csv(columns, rows))):
        return "\n".join((_WHOLE.format(**counted), *_as_csv(columns, rows)))
    heading, *lines = _as_csv(columns, rows[:GLIMPSE])
    longest = max((room - len(heading)) // len(lines) - 3, _SHORTEST_LINE)
    shortened = (_shortened(line, longest) for line in lines)
    return "\n".join((_IN_PART.format(**counted, shown=len(lines)), heading, *shortened))


def _as_csv(columns: list[str], rows: list[Row]) -> Iterator[str]:
    """With a space after each comma, since 12,345 would read as one number."""
    yield ", ".join(map(_cell, columns))
    for row in rows:
        yield ", ".join(_cell(row.get(column)) for column in columns)


def _cell(value: Any) -> str:
    is_plain = isinstance(value, str) and value and not re.search(r'[,"\r\n]', value)
    return str(value) if is_plain else json.dumps(value, ensure_ascii=False)


def _shortened(line: str, longest: int) -> str:
    """Half a figure would read as another, so that goes too."""
    return line if len(line) <= longest else f"{line[:longest].rstrip('0123456789.,')}…"
