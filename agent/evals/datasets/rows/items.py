"""From a table to a dataset's items."""

import re
import unicodedata
from collections import Counter, defaultdict

from agent.errors import DatasetError
from agent.evals.datasets import general365
from agent.evals.datasets.columns import Columns
from agent.evals.datasets.file_sets import CompanionFiles
from agent.evals.datasets.layout import DatasetLayout
from agent.evals.datasets.limits import check_size
from agent.evals.datasets.rows.assertions import read_expectations
from agent.evals.datasets.rows.decimal_commas import with_decimal_points
from agent.evals.datasets.rows.golds import open_answers, option_letters, read_alternatives, read_gold, without_working
from agent.evals.datasets.rows.named_files import Attached, Attacher
from agent.evals.datasets.rows.options import read_options
from agent.evals.datasets.rows.questions import read_question
from agent.evals.datasets.rows.rules import read_rubric, read_tests, read_tolerance
from agent.evals.datasets.table import DatasetTable, NoColumns, Row, quoted, quoted_list, text_of
from agent.evals.types import NAMED_VALUE, AnswerKind, Dataset, Item

_SURROGATE = re.compile("[\ud800-\udfff]")


def dataset_of(name: str, table: DatasetTable, columns: Columns, companions: CompanionFiles) -> Dataset:
    if not table.rows:
        raise NoColumns("The file holds no questions.")
    layout = DatasetLayout(table, columns)
    rule_columns = general365.columns_in(table)
    notes = table.notes + layout.notes
    golds = [read_gold(row, layout, read_options(row, layout)) for row in table.rows]
    letters = iter(option_letters([gold for gold in golds if gold.options.texts and gold.parts], layout, notes))
    ids = _unique_ids([row.text(layout.id) for row in table.rows], notes)
    categories, difficulties = _labels(table.rows, layout.category), _labels(table.rows, layout.difficulty)
    files = Attacher(table, layout, companions, notes)

    items, rows, size = [], [], 0
    left_out: dict[str, list[int]] = defaultdict(list)
    for position, gold in enumerate(golds):
        row = gold.row
        answers = [next(letters)] if gold.options.texts and gold.parts else open_answers(gold, layout, notes)
        if not rule_columns:
            answers = [without_working(answer, layout, notes) for answer in answers]
        expected = read_expectations(row, layout, notes)
        if expected.not_understood:
            left_out[f"Left out rows with {expected.not_understood[0]}, which cannot be applied here"].append(
                row.number
            )
            continue
        answer, *alternatives = dict.fromkeys([*answers, *expected.answers, *read_alternatives(row, layout)] or [""])
        attached = files.of(row)
        question, history = read_question(row, layout, attached.stand_in)
        check_size(size=(size := size + len(question)))  # one passage may go with many questions
        item = Item(
            id=ids[position],
            question=question,
            answer=answer,
            options=gold.options.texts,
            category=categories[position],
            difficulty=difficulties[position],
            kind=AnswerKind.NAMED if NAMED_VALUE.match(answer) else None,
            alternatives=tuple(alternatives),
            tolerance=read_tolerance(row, layout),
            rubric="\n".join(filter(None, (read_rubric(row, layout), *expected.rubrics))),
            assertions=tuple(expected.assertions),
            tests=read_tests(row, layout),
            history=history,
            files=attached.files,
        )
        if cause := _why_left_out(item, row, layout, attached):
            left_out[cause].append(row.number)
        else:
            items.append(general365.with_its_rules(item, row, rule_columns) if rule_columns else item)
            rows.append(row)

    omissions = [f"{cause}: {len(numbers):,}, the first in row {numbers[0]}." for cause, numbers in left_out.items()]
    if not items:
        raise DatasetError(" ".join(["No question is left.", *omissions, *files.advice()]))
    notes += omissions + files.advice()
    _check_text(rows, items, notes)
    if not rule_columns:
        items = with_decimal_points(items, notes)
    if unused := layout.unused(besides=rule_columns) + files.unused():
        notes.append(f"Did not use {quoted_list(unused, most=200)}.")
    return Dataset(name, tuple(items), tuple(notes), general365=bool(rule_columns))


def _why_left_out(item: Item, row: Row, layout: DatasetLayout, attached: Attached) -> str:
    """Grading such a row on what there is would give a score that means nothing."""
    if attached.missing:
        return "Left out rows whose file is missing"
    if item.answer or item.rubric or item.assertions or item.tests:
        return ""
    if layout.assertions:
        return "Left out rows that assert nothing"
    raise row.error("the answer is blank. Fill it in, or remove the row.")


def _labels(rows: list[Row], column: int | None) -> list[str | None]:
    """Each row's category or difficulty. "Easy" and "easy." are one label, spelled the commoner way."""
    if column is None:
        return [None] * len(rows)
    cells = (row.cells.get(column) for row in rows)
    labels = [", ".join(map(text_of, cell)) if isinstance(cell, list) else text_of(cell) for cell in cells]
    commonest: dict[str, str] = {}
    spellings = {
        label: commonest.setdefault(unicodedata.normalize("NFKC", label).casefold().rstrip(".。"), label)
        for label, _ in Counter(labels).most_common()
    }
    return [spellings[label] or None for label in labels]


def _check_text(rows: list[Row], items: list[Item], notes: list[str]) -> None:
    """JSON can spell characters that databases refuse, and it reads the start of some LaTeX as a control character."""
    garbled = []
    for row, item in zip(rows, items, strict=True):
        labels = filter(None, (item.id, item.category, item.difficulty))
        text = " ".join((*labels, item.question, item.expected, *item.options, *(turn.text for turn in item.history)))
        if "\0" in text or (not text.isascii() and _SURROGATE.search(text)):
            raise row.error("it holds something that is not a character of text. Save the file again as UTF-8.")
        if "\frac" in text or "\boxed" in text or "\times" in text:
            garbled.append(row.number)
    if garbled:
        notes.append(rf"Row {garbled[0]} has LaTeX that lost a backslash. In JSON, write each one twice: \\frac.")


def _unique_ids(given: list[str], notes: list[str]) -> list[str]:
    """An item without an id gets its position. An id that is taken gets #2, #3 and so on."""
    reserved, used = set(given), set()
    copies: Counter[str] = Counter()
    ids = []
    for position, own in enumerate(given, 1):
        item_id = wanted = own or str(position)
        while item_id in used or (item_id != own and item_id in reserved):
            copies[wanted] += 1
            item_id = f"{wanted}#{copies[wanted] + 1}"
        used.add(item_id)
        ids.append(item_id)
    if copies:
        example = next(iter(copies))
        notes.append(f"Some ids are used twice, so repeats of {quoted(example)} and the like end in #2, #3 and so on.")
    return ids
