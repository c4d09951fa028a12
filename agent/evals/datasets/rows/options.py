"""A row's options, from the many ways of writing them down."""

import ast
import json
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

from agent.evals.datasets.layout import DatasetLayout
from agent.evals.datasets.sampling import lot
from agent.evals.datasets.table import NESTED, Row, is_blank, quoted, text_of

_LEADING_LABEL = re.compile(
    r"(?:[(（\[](?P<inside>[A-Za-zＡ-Ｚ])[)）\]][.．]?|(?P<bare>[A-Za-zＡ-Ｚ]) ?[.．、:：)）])\s*"
)
_INNER_LABEL = re.compile(r"(?<![A-Za-z(（])" + _LEADING_LABEL.pattern)
_BETWEEN_TEXTS = re.compile(r"""(?<=[^\[]['"])\s++(?=['"])""")
_LONGEST_LITERAL = 100_000  # Python's parser needs hundreds of bytes for each character


@dataclass(slots=True)
class Options:
    texts: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()  # the dataset's own, where it gives them: ARC has some rows of "1" to "4"


def read_options(row: Row, layout: DatasetLayout) -> Options:
    labels: list[Any] = []
    if layout.option_columns:
        values = [row.text(column) for column in layout.option_columns]
    elif layout.wrong_options:  # GPQA and SciQ keep the right option apart, so its place must be drawn
        values = [row.text(column) for column in (layout.answer, *layout.wrong_options)]
        values = sorted(filter(None, values), key=lambda text: lot(row.text(layout.question), text))
    elif layout.options is not None:
        values, labels = _from_cell(row.cells.get(layout.options))
    else:
        return Options()

    texts = [text_of(value) for value in values if not isinstance(value, NESTED)]
    if len(texts) < len(values):
        raise row.error(f"the options {quoted(values)} should be a list of texts.")
    while texts and not texts[-1]:
        texts.pop()
    if len(texts) == 1:
        raise row.error(f'{quoted(texts[0])} reads as one option. Write the options like ["red", "blue"].')
    if len(texts) > len(ascii_uppercase):
        raise row.error(f"it has {len(texts)} options, and there are letters for {len(ascii_uppercase)}.")
    if "" in texts:
        raise row.error(f"option {ascii_uppercase[texts.index('')]} is blank. Fill it in.")
    return Options(_unlettered(texts), tuple(map(str.upper, map(text_of, labels[: len(texts)]))))


def split_label(text: str) -> tuple[str, str]:
    """The letter and the rest of "(b) Paris"; no letter where it has none."""
    if not (match := _LEADING_LABEL.match(text)):
        return "", text
    return unicodedata.normalize("NFKC", match["inside"] or match["bare"]).upper(), text[match.end() :]


def unpacked(value: Any) -> Any:
    """A list or mapping that was saved into a cell as JSON or as Python prints it; anything else as it is."""
    if not isinstance(value, str) or not value.lstrip().startswith(("[", "{")) or len(value) > _LONGEST_LITERAL:
        return value
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return _parsed(value.strip(), parse)
    return value


def _parsed(text: str, parse: Callable[[str], Any]) -> Any:
    """NumPy prints a list without commas, and Python would read its texts as one."""
    value = parse(text)
    if parse is ast.literal_eval and isinstance(value, list) and len(value) == 1:
        return parse(_BETWEEN_TEXTS.sub(", ", text))
    return value


def _from_cell(cell: Any) -> tuple[list[Any], list[Any]]:
    """The options in one cell, and their labels if they have any."""
    match cell := unpacked(cell):
        case {"text": list(texts), "label": list(labels)}:
            return texts, labels
        case {"text": list(texts)}:
            return texts, []
        case dict():
            lettered = all(len(text_of(label)) == 1 for label in cell)
            labels = sorted(cell, key=text_of) if lettered else list(cell)
            return [cell[label] for label in labels], labels
        case [{"text": _}, *_] if all(isinstance(option, dict) and "text" in option for option in cell):
            return [option["text"] for option in cell], [option.get("label") for option in cell]
        case list():
            return cell, []
        case _:
            return ([] if is_blank(cell) else _split(text_of(cell))), []


def _split(text: str) -> list[str]:
    """Options typed into one cell: after their letters, or else between separators."""
    starts: list[int] = []
    for label in _INNER_LABEL.finditer(text) if split_label(text)[0] == "A" else ():
        if ord(split_label(label[0])[0]) == ord("A") + len(starts):
            starts.append(label.start())
    if len(starts) > 1:
        return [text[start:end].rstrip(" \t\n,，;；|") for start, end in zip(starts, [*starts[1:], None], strict=True)]
    separator = next((mark for mark in "\n|;；" if mark in text), "\n")
    return [part for part in text.split(separator) if part.strip()]


def _unlettered(texts: list[str]) -> tuple[str, ...]:
    """Letters come off only where they run A, B, C, so "E. coli" keeps its E."""
    rests = []
    for letter, text in zip(ascii_uppercase, texts, strict=False):
        label, rest = split_label(text)
        if label != letter or not rest:
            return tuple(texts)
        rests.append(rest)
    return tuple(rests)
