"""JSON and JSON Lines, and the shapes in which benchmarks and data tools keep their rows."""

import json
import re
from collections.abc import Iterator
from typing import Any

from agent.errors import DatasetError
from agent.evals.datasets.columns import Columns
from agent.evals.datasets.grid import rows_of, table_of
from agent.evals.datasets.limits import check_size
from agent.evals.datasets.names import OPTIONS, QUESTION
from agent.evals.datasets.table import Table, key_of, quoted, quoted_list

_NEXT_VALUE = re.compile(r"[^\s\ufeff]")


def read_json(text: str, columns: Columns) -> Table:
    check_size(cells=sum(map(text.count, ",[{")))  # an upper bound that costs no parsing
    values = list(_values(text))
    if len(values) == 1:
        return _document(values[0][1], columns)
    return _rows(values, columns)


def record_of(number: int, value: Any) -> tuple[int, dict[str, Any]]:
    """A row's fields, with those that benchmarks nest brought to the top."""
    if not isinstance(value, dict):
        raise DatasetError(f'Row {number}: {quoted(value)} should be like {{"question": "…", "answer": "…"}}.')
    if isinstance(nested := value.get("question"), dict) and "stem" in nested:  # ARC, CommonsenseQA
        value = value | {"question": nested["stem"], "choices": nested.get("choices")}
    if isinstance(scores := value.get("target_scores"), dict):  # BIG-bench
        value = value | {"options": list(scores), "target": [option for option in scores if scores[option] == 1]}
    return number, value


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


def _rows(values: list[tuple[int, Any]], columns: Columns) -> Table:
    if all(isinstance(value, list) for _, value in values):
        return table_of(rows_of(value for _, value in values), columns)
    return Table.of_records(record_of(number, value) for number, value in values if value is not None)


def _document(document: Any, columns: Columns) -> Table:
    if isinstance(document, list):
        check_size(rows=len(document))
        return _rows(list(enumerate(document, 1)), columns)
    if not isinstance(document, dict) or _is_row(document, columns):
        return _rows([(1, document)], columns)
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):  # pandas, "split"
        return _document([document["columns"], *document["data"]], columns)
    if lists := dict(_row_lists(document)):
        return _unwrap(lists, columns)
    if all(isinstance(row, dict) and _is_row(row, columns) for row in document.values()):  # keyed by id
        return _document([{"id": key} | row for key, row in document.items()], columns)
    if all(isinstance(cells, list | dict) for cells in document.values()):
        return _document(_transposed(document), columns)
    return _rows([(1, document)], columns)


def _is_row(value: dict[str, Any], columns: Columns) -> bool:
    flagged = key_of(columns.question or "question")
    keys = [key_of(name) for name, field in record_of(1, value)[1].items() if isinstance(field, str)]
    return any(key == flagged or QUESTION.rank(key) is not None for key in keys) and not any(
        _has_questions(rows) for _, rows in _row_lists(value)
    )


def _has_questions(rows: list[dict[str, Any]]) -> bool:
    return any(QUESTION.rank(key_of(name)) is not None for name in rows[0])


def _row_lists(wrapper: dict[str, Any], depth: int = 3) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    for key, value in wrapper.items():
        if isinstance(value, list) and value and isinstance(value[0], dict) and key_of(key) not in OPTIONS:
            yield key, value
        elif isinstance(value, dict) and depth:
            yield from ((f"{key}.{inner}", rows) for inner, rows in _row_lists(value, depth - 1))


def _unwrap(lists: dict[str, list[dict[str, Any]]], columns: Columns) -> Table:
    keys = [key for key, rows in lists.items() if _has_questions(rows)] or list(lists)
    if len(keys) > 1 and "test" not in keys:
        raise DatasetError(f"There are rows under each of {quoted_list(keys)}. Save the ones to run as their own file.")
    table = _document(lists["test" if "test" in keys else keys[0]], columns)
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
