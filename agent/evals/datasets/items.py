"""From a table to a dataset's items."""

import re
import unicodedata
from collections import Counter
from dataclasses import replace

from agent.errors import DatasetError
from agent.evals.datasets.columns import Columns, Layout
from agent.evals.datasets.golds import open_answer, option_letters, read_gold
from agent.evals.datasets.options import read_options
from agent.evals.datasets.table import Row, Table, key_of, quoted, text_of
from agent.evals.types import AnswerKind, Dataset, Item

GENERAL365_KINDS = {
    "number": AnswerKind.NUMBER,
    "interval": AnswerKind.INTERVAL,
    "text": AnswerKind.TEXT,
    "singlechoice": AnswerKind.CHOICE,
    "multiplechoice": AnswerKind.CHOICES,
}

_SURROGATE = re.compile("[\ud800-\udfff]")
_WHOLE_NUMBER = re.compile(r"(-?\d\d?)(?:\.0)?")


def dataset_of(name: str, table: Table, columns: Columns) -> Dataset:
    if not table.rows:
        raise DatasetError("The file holds no questions.")
    layout = Layout(table, columns)
    notes = table.notes + layout.notes
    questions = [_question(row, layout) for row in table.rows]
    golds = [read_gold(row, layout, read_options(row, layout)) for row in table.rows]
    letters = iter(option_letters([gold for gold in golds if gold.options.texts], layout, notes))
    ids = _unique_ids([row.text(layout.id) for row in table.rows], notes)
    categories, difficulties = _labels(table.rows, layout.category), _labels(table.rows, layout.difficulty)

    items = []
    for position, gold in enumerate(golds):
        item = Item(
            id=ids[position],
            question=questions[position],
            answer=next(letters) if gold.options.texts else open_answer(gold, layout, notes),
            options=gold.options.texts,
            category=categories[position],
            difficulty=difficulties[position],
        )
        items.append(_by_general365_rules(item, gold.row, layout) if layout.general365 else item)
    _check_text(table.rows, items, notes)
    return Dataset(name, tuple(items), tuple(notes), layout.general365)


def _question(row: Row, layout: Layout) -> str:
    if not (question := row.text(layout.question)):
        raise row.error("the question is blank. Fill it in, or remove the row.")
    passage = row.text(layout.passage)
    return question if question.startswith(passage) else f"{passage}\n\n{question}"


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
        text = " ".join(
            filter(None, (item.id, item.question, item.answer, *item.options, item.category, item.difficulty))
        )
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


def _by_general365_rules(item: Item, row: Row, layout: Layout) -> Item:
    answer_type, float_round = row.text(layout.answer_type), row.text(layout.float_round) or "0"
    if answer_type and key_of(answer_type) not in GENERAL365_KINDS:
        raise row.error(
            f"the answer_type {quoted(answer_type)} should be number, interval, text, single_choice or multiple_choice."
        )
    if not (places := _WHOLE_NUMBER.fullmatch(float_round)):
        raise row.error(f"the float_round {quoted(float_round)} should be a whole number of decimals.")
    return replace(
        item,
        kind=GENERAL365_KINDS.get(key_of(answer_type)),
        decimals=int(places[1]) if int(places[1]) > 0 else None,
        group=item.id.partition("-")[0],
    )
