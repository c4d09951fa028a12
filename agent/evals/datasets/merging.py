"""One dataset from several files or sheets."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from agent.errors import DatasetError
from agent.evals.datasets import names
from agent.evals.datasets.columns import Columns
from agent.evals.datasets.file_sets import CompanionFiles, FileSet, visible
from agent.evals.datasets.formats.by_suffix import PLAIN_SUFFIXES, read_tables, suffix_of
from agent.evals.datasets.limits import check_size
from agent.evals.datasets.rows.items import dataset_of
from agent.evals.datasets.table import DatasetTable, NoColumns, key_of, quoted, quoted_list, text_of
from agent.evals.types import Dataset
from agent.materials.unreadable import Unreadable

TEST_SPLIT = re.compile(r"(?<![a-z])test(?![a-z])", re.IGNORECASE)

_OTHER_SPLIT = re.compile(r"(?<![a-z])(?:train|dev|val|validation|example)(?![a-z])", re.IGNORECASE)
_DATA_FOLDERS = ("test", "data", "tasks", "questions")


def read_file_set(name: str, files: FileSet, columns: Columns, only: Sequence[str] = ()) -> Dataset:
    """Every file of questions in it, or `only` these. The rest are there for the rows to name."""
    paths, notes = (list(only), []) if only else _data_files(visible(files))
    failures: dict[str, Exception] = {}
    tables: dict[str, list[DatasetTable]] = {}
    size = 0
    for path in paths:
        try:
            content = files.read(path)
            tables[path] = read_tables(path, content, columns)
        except (DatasetError, Unreadable) as error:
            failures[path] = error
        else:
            size += len(content)
        check_size(size=size)
    _join_answers(tables, notes)

    companions = CompanionFiles(files)
    parts: dict[tuple[str, str], Dataset] = {}
    for path, table in [(name, table) for name, found in tables.items() for table in found]:
        try:
            parts[path, table.sheet] = dataset_of(name, table, columns, companions)
        except DatasetError as error:
            blamed = type(error)(f"Sheet {quoted(table.sheet)}: {error}") if table.sheet else error
            if isinstance(error, NoColumns) and table.sheet and len(tables[path]) > 1:
                notes.append(f"Left out: {blamed}")
            failures.setdefault(path, blamed)
            if not isinstance(error, NoColumns):
                failures[path] = blamed

    parts = {place: part for place, part in parts.items() if place[0] not in companions.taken}
    failures = {path: error for path, error in failures.items() if path not in companions.taken}
    for path, failure in failures.items():
        if not parts or not isinstance(failure, NoColumns):
            raise DatasetError(f"In {quoted(path)}: {failure}") if len(paths) > 1 else failure
    if strays := [path for path in failures if all(path != read for read, _ in parts)]:
        notes.append(f"Left out {quoted_list(strays)}, which have no questions with answers.")
    if not parts:
        raise DatasetError(f"It holds no file of questions. Give it one of {', '.join(PLAIN_SUFFIXES)}.")
    several_files = len({path for path, _ in parts}) > 1
    labelled = {_label(path if several_files else "", sheet): part for (path, sheet), part in parts.items()}
    return replace(
        _merged(labelled if len(labelled) == len(parts) else _by_path(parts), notes), unstored=companions.unstored
    )


def is_data_file(path: str) -> bool:
    return suffix_of(path) in PLAIN_SUFFIXES and "dataset_info" not in path


def _data_files(paths: list[str]) -> tuple[list[str], list[str]]:
    """Those nearest the top, and of a dataset's splits only the test."""
    data = list(filter(is_data_file, paths))
    top = min((path.count("/") for path in data), default=0)
    chosen = [path for path in data if path.count("/") == top]
    for folder in _DATA_FOLDERS:
        if inside := [path for path in chosen if PurePosixPath(path).parent.name == folder]:
            chosen = inside
            break
    if any(map(TEST_SPLIT.search, chosen)):
        chosen = [path for path in chosen if TEST_SPLIT.search(path) or not _OTHER_SPLIT.search(path)]
    others = sorted(set(data) - set(chosen))
    return chosen, [f"Looked for questions only in {quoted_list(chosen)}."] if others else []


def _join_answers(tables: dict[str, list[DatasetTable]], notes: list[str]) -> None:
    """Where one file has the questions and another their answers, join them by id."""

    def only_with(present: names.ColumnRole, absent: names.ColumnRole) -> list[str]:
        return [
            path
            for path, (table, *others) in tables.items()
            if not others and _id_column(table) is not None and _has(table, present) and not _has(table, absent)
        ]

    asking, answering = only_with(names.QUESTION, names.ANSWER), only_with(names.ANSWER, names.QUESTION)
    if len(asking) != 1 or len(answering) != 1:
        return
    [questions], [answers] = tables[asking[0]], tables.pop(answering[0])
    by_id = dict(zip(_ids(answers), (fields for _, fields in answers.records()), strict=True))
    if len(by_id) < len(answers.rows):
        raise DatasetError(f"An id stands twice in {quoted(answering[0])}. Keep one answer for each question.")
    joined = DatasetTable.of_records(
        (number, {**by_id.get(item_id, {}), **fields})
        for item_id, (number, fields) in zip(_ids(questions), questions.records(), strict=True)
    )
    tables[asking[0]] = [replace(joined, notes=questions.notes)]
    notes.append(f"Took the answers from {quoted(answering[0])}, by id.")


def _has(table: DatasetTable, role: names.ColumnRole) -> bool:
    return any(role.rank(key_of(name)) is not None for name in table.names)


def _id_column(table: DatasetTable) -> int | None:
    return next((column for column, name in enumerate(table.names) if key_of(name) in names.ID), None)


def _ids(table: DatasetTable) -> list[str]:
    column = _id_column(table)
    return [text_of(row.cell(column)) for row in table.rows]


def _label(path: str, sheet: str) -> str:
    stem = PurePosixPath(path.removesuffix(".gz")).stem
    return "/".join(filter(None, (PurePosixPath(path).parent.name if stem == "task" else stem, sheet)))


def _by_path(parts: dict[tuple[str, str], Dataset]) -> dict[str, Dataset]:
    return {"/".join(filter(None, place)): part for place, part in parts.items()}


def _merged(parts: dict[str, Dataset], notes: list[str]) -> Dataset:
    """A part's name is the category of its items that have none, and goes before their ids if those clash."""
    first, *others = parts.values()
    notes = list(dict.fromkeys(notes + [text for part in parts.values() for text in part.notes]))
    if not others:
        return replace(first, notes=tuple(notes))
    ids = [item.id for part in parts.values() for item in part.items]
    check_size(rows=len(ids))
    clash = len(set(ids)) < len(ids)
    items = tuple(
        replace(item, id=f"{label}/{item.id}" if clash else item.id, category=item.category or label)
        for label, part in parts.items()
        for item in part.items
    )
    general365 = all(part.general365 for part in parts.values())
    return Dataset(first.name, items, (f"Read {quoted_list(parts)} as one dataset.", *notes), general365)
