"""JSON and JSON Lines, and the shapes in which benchmarks and data tools keep their rows."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from agent.errors import DatasetError
from agent.evals.datasets.columns import Columns
from agent.evals.datasets.formats import promptfoo
from agent.evals.datasets.formats.grid import rows_of, table_of
from agent.evals.datasets.formats.nested_rows import Fields, flattened, for_every_row
from agent.evals.datasets.limits import check_size
from agent.evals.datasets.names import OPTIONS, QUESTION
from agent.evals.datasets.rows.questions import speaker_of
from agent.evals.datasets.table import DatasetTable, key_of, quoted_list

_NEXT_VALUE = re.compile(r"[^\s\ufeff]")


def read_json(text: str, columns: Columns) -> DatasetTable:
    check_size(cells=sum(map(text.count, ",[{")))  # an upper bound that costs no parsing
    values = list(_values(text))
    if len(values) == 1:
        return _document(values[0][1], columns)
    return _rows(values, columns)


def table_of_objects(values: Iterable[tuple[int, Any]], shared: Fields | None = None) -> DatasetTable:
    """`shared` has the fields that hold for every row."""
    notes: list[str] = []
    table = DatasetTable.of_records(
        (number, (shared or {}) | fields)
        for number, value in values
        if value is not None
        for fields in flattened(number, value, notes)
    )
    table.notes.extend(notes)
    return table


def _values(text: str) -> Iterator[tuple[int, Any]]:
    """Each top-level value with its line, so that neither kind of file depends on having the right suffix."""
    decoder = json.JSONDecoder()
    line, start, end, count = 1, 0, 0, 0
    while found := _NEXT_VALUE.search(text, end):
        line += text.count("\n", start, found.start())
        start, count = found.start(), count + 1
        check_size(rows=count)
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            row = f"Row {line}" if count > 1 or text.startswith('{"', start) else "The file"
            raise DatasetError(f"{row} is not valid JSON. {error.msg.removesuffix(' at')} at {place}.") from error
        except (RecursionError, ValueError) as error:
            raise DatasetError(f"Row {line}: the JSON is nested too deeply, or has too long a number.") from error
        yield line, value


def _rows(values: list[tuple[int, Any]], columns: Columns) -> DatasetTable:
    if all(isinstance(value, list) for _, value in values):
        return table_of(rows_of(enumerate(value for _, value in values)), columns)
    return table_of_objects(values)


def _document(document: Any, columns: Columns) -> DatasetTable:
    if isinstance(document, list):
        check_size(rows=len(document))
        return _rows(list(enumerate(document, 1)), columns)
    if isinstance(document, dict) and promptfoo.is_configuration(document):
        notes: list[str] = []
        table = _document(promptfoo.tests_of(document, notes), columns)
        table.notes.extend(notes)
        return table
    if not isinstance(document, dict) or _is_row(document, columns):
        return _rows([(1, document)], columns)
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):  # pandas, "split"
        return _document([document["columns"], *document["data"]], columns)
    if lists := dict(_row_lists(document)):
        return _unwrap(lists, for_every_row(document))
    if all(isinstance(row, dict) and _is_row(row, columns) for row in document.values()):  # keyed by id
        return _document([{"id": key} | row for key, row in document.items()], columns)
    if all(isinstance(cells, list | dict) for cells in document.values()):
        return _document(_transposed(document), columns)
    return _rows([(1, document)], columns)


def _is_row(value: dict[str, Any], columns: Columns) -> bool:
    if promptfoo.is_test(value) or value.keys() & {"paragraphs", "qas", "instances"}:
        return True
    flagged = key_of(columns.question or "question")
    keys = [key_of(name) for name, field in flattened(1, value, [])[0].items() if _is_question(field)]
    return any(key == flagged or QUESTION.rank(key) is not None for key in keys) and not any(
        _has_questions(rows) for _, rows in _row_lists(value)
    )


def _is_question(field: Any) -> bool:
    return isinstance(field, str) or (isinstance(field, list) and any(map(speaker_of, field)))


def _has_questions(rows: list[dict[str, Any]]) -> bool:
    return any(QUESTION.rank(key_of(name)) is not None for name in rows[0])


def _row_lists(wrapper: dict[str, Any], depth: int = 3) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    for key, value in wrapper.items():
        if isinstance(value, list) and value and isinstance(value[0], dict) and key_of(key) not in OPTIONS:
            yield key, value
        elif isinstance(value, dict) and depth:
            yield from ((f"{key}.{inner}", rows) for inner, rows in _row_lists(value, depth - 1))


def _unwrap(lists: dict[str, list[dict[str, Any]]], shared: Fields) -> DatasetTable:
    keys = [key for key, rows in lists.items() if _has_questions(rows)] or list(lists)
    if len(keys) > 1 and "test" not in keys:
        raise DatasetError(f"There are rows under each of {quoted_list(keys)}. Save the ones to run as their own file.")
    table = table_of_objects(enumerate(lists["test" if "test" in keys else keys[0]], 1), shared)
    if len(keys) > 1:
        table.notes.append(f"Of {quoted_list(keys)}, read only 'test'.")
    return table


def _transposed(by_column: dict[str, Any]) -> list[dict[str, Any]]:
    if len({len(cells) for cells in by_column.values()}) > 1:
        raise DatasetError(f"{quoted_list(by_column)} differ in length. Save the file as a list of rows.")
    rows: dict[object, dict[str, Any]] = {}
    for name, cells in by_column.items():
        check_size(rows=len(cells))
        for position, value in cells.items() if isinstance(cells, dict) else enumerate(cells):
            rows.setdefault(position, {})[name] = value
    return list(rows.values())
