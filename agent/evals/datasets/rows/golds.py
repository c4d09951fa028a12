"""The gold answer: out of a worked solution, or as the letter of an option."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from string import ascii_uppercase
from typing import Any

from agent.answers.text import closing_brace
from agent.evals.datasets import names
from agent.evals.datasets.layout import DatasetLayout
from agent.evals.datasets.rows.options import Options, split_label, unpacked
from agent.evals.datasets.table import NESTED, Row, note, quoted, text_of

_CLOSING_LINE = re.compile(r"(?:(?<!#)####|\nA:)([^\n#]+)\Z")  # GSM8K's two forms
_GROUPED_DIGITS = re.compile(r"-?\d{1,3}(?:,\d{3})+(?:\.\d+)?")
_BETWEEN_LETTERS = re.compile(r"\bAND\b|[\s,;、和|/&.()\[\]]")
_PLAIN_NUMBER = re.compile(r"-?[\d.]+")
_POSITION = re.compile(r"(\d\d?)(?:\.0)?")

UNANSWERABLE = "The text does not say."


@dataclass(slots=True)
class Gold:
    """An answer as the file gives it, beside its options."""

    row: Row
    parts: list[str]  # several where it is a list
    options: Options


def read_gold(row: Row, layout: DatasetLayout, options: Options) -> Gold:
    """It has no parts where the answer is blank."""
    value = row.cell(layout.answer)
    if (options.texts and text_of(value) not in options.texts) or layout.lists_answers:
        value = unpacked(value)  # elsewhere "[1, 2]" is an interval
    if isinstance(value, str) and layout.lists_answers and not options.texts:
        value = value.split(" | ")
    return Gold(row, _texts(row, value), options)


def read_alternatives(row: Row, layout: DatasetLayout) -> list[str]:
    value = unpacked(row.cell(layout.alternatives))
    return _texts(row, re.split(r"[|;；\n]", value) if isinstance(value, str) else value)


def _texts(row: Row, value: Any) -> list[str]:
    match value:
        case {"text": []}:  # SQuAD 2 on the hub
            return [UNANSWERABLE]
        case {"text": texts}:
            value = texts
        case {"value": text, "aliases": list(aliases)}:  # TriviaQA
            value = [text, *aliases]
        case [[str(), _], *_] if all(isinstance(pair, list) and len(pair) == 2 for pair in value):  # DABench
            return [" ".join(f"@{name}[{text_of(named)}]" for name, named in value)]
    parts = value if isinstance(value, list) else [value]
    parts = [part["text"] if isinstance(part, dict) and "text" in part else part for part in parts]
    if any(isinstance(part, NESTED) for part in parts):
        raise row.error(f"the answer {quoted(value)} should be plain text or a number.")
    return [text for part in parts if (text := text_of(part))]


def open_answers(gold: Gold, layout: DatasetLayout, notes: list[str]) -> list[str]:
    """Each answer that is accepted to a question without options."""
    parts = list(dict.fromkeys(gold.parts))
    if len(parts) > 1 and not layout.lists_answers:
        if all(len(part) == 1 and part in ascii_uppercase for part in parts):
            return ["".join(sorted(parts))]
        if all(_PLAIN_NUMBER.fullmatch(part) for part in parts):
            raise gold.row.error(
                f"the answer is a list, {quoted(gold.parts)}. If all are needed, write them as one text. "
                "If any one will do, name the column 'answers'."
            )
    if len(parts) > 1:
        note(notes, "Where a row lists several answers, any one of them is right.")
    return parts


def without_working(text: str, layout: DatasetLayout, notes: list[str]) -> str:
    if match := _CLOSING_LINE.search(text):
        final = match[1].strip()
    elif not (layout.answer_name in names.SOLUTION and (final := _last_boxed(text))):
        return text
    note(notes, "Took each answer from the end of its worked solution.")
    return final.replace(",", "") if _GROUPED_DIGITS.fullmatch(final) else final


def _last_boxed(text: str) -> str:
    _, found, rest = text.rpartition("\\boxed{")
    end = closing_brace("{" + rest, 0) if found else None
    return rest[: end - 1].strip() if end else ""


def _by_letter(part: str, options: Options) -> list[int]:
    if part.upper() in options.labels:
        return [options.labels.index(part.upper())]
    if len(part) == 1 and (index := ascii_uppercase.find(part, 0, len(options.texts))) >= 0:
        return [index]
    if len(part) > 1 and _by_text(part, options):  # "bad" is a word before it is B, A and D
        return []
    letter, rest = split_label(part)
    if letter and _by_text(rest, options) == [ascii_uppercase.index(letter)]:
        part = letter
    letters = _BETWEEN_LETTERS.sub("", unicodedata.normalize("NFKC", part).upper())
    if len(set(letters)) < len(letters) or not set(letters) <= set(ascii_uppercase[: len(options.texts)]):
        return []
    return [ascii_uppercase.index(letter) for letter in letters]


def _by_text(part: str, options: Options) -> list[int]:
    exact = [index for index, text in enumerate(options.texts) if text == part]
    alike = exact or [index for index, text in enumerate(options.texts) if text.casefold() == part.casefold()]
    return alike if len(alike) == 1 else []


def _by_letter_or_text(part: str, options: Options) -> list[int]:
    return _by_letter(part, options) or _by_text(part, options)


def _by_position(first: int, part: str, options: Options) -> list[int]:
    match = _POSITION.fullmatch(part)
    return [index] if match and 0 <= (index := int(match[1]) - first) < len(options.texts) else []


Interpretation = Callable[[str, Options], list[int]]  # the options that an answer names, if it can be read this way

TEXT, FROM_0, FROM_1 = "the option's text", "the option's position from 0", "the option's position from 1"
INTERPRETATIONS: dict[str, Interpretation] = {
    TEXT: _by_text,
    FROM_0: partial(_by_position, 0),
    FROM_1: partial(_by_position, 1),
}


def option_letters(golds: list[Gold], layout: DatasetLayout, notes: list[str]) -> list[str]:
    """Each answer as letters. A 2 may be a position or a value, so one reading has to fit the whole file."""
    if not layout.wrong_options and all(letters := _read(golds, _by_letter)):
        return letters
    meanings = {name: _read(golds, interpret) for name, interpret in INTERPRETATIONS.items()}
    fitting = {name: letters for name, letters in meanings.items() if all(letters)}
    if not fitting:
        return _mixed(golds, list(meanings.values()))
    if layout.wrong_options and TEXT in fitting:
        notes.append("Shuffled the right answer in among the wrong ones, the same way every time.")
        return fitting[TEXT]
    if layout.answer_name in names.INDEX and len(fitting) > 1:
        fitting.pop(TEXT, None)
    if set(fitting) == {FROM_0, FROM_1} and layout.options is not None:  # lists count from 0, as on the hub
        notes.append("No answer is 0, so check that the options are not meant to count from 1.")
        del fitting[FROM_1]
    for gold, *letters in zip(golds, *fitting.values(), strict=True):
        if len(set(letters)) > 1:
            either = " or ".join(f"{letter} ({name})" for name, letter in zip(fitting, letters, strict=True))
            raise gold.row.error(f"the answer {_shown(gold)} could mean {either}. Write the answers as letters.")
    name = next(iter(fitting))
    notes.append(f"Read each answer as {name}.")
    return fitting[name]


def _mixed(golds: list[Gold], others: list[list[str]]) -> list[str]:
    """Letters in some rows and texts in others. Failing that, blame the row that spoils the likeliest reading."""
    likeliest = min([_read(golds, _by_letter_or_text), *others], key=lambda letters: letters.count(""))
    if all(likeliest):
        return likeliest
    gold = golds[likeliest.index("")]
    last = ascii_uppercase[len(gold.options.texts) - 1]
    raise gold.row.error(f"the answer {_shown(gold)} does not single out an option. Write its letter, A to {last}.")


def _read(golds: list[Gold], interpret: Interpretation) -> list[str]:
    """The letters of each gold, or "" where it cannot be read this way."""
    return [_letters(gold, interpret) for gold in golds]


def _letters(gold: Gold, interpret: Interpretation) -> str:
    indexes: set[int] = set()
    for part in gold.parts:
        if not (named := interpret(part, gold.options)):
            return ""
        indexes.update(named)
    return "".join([ascii_uppercase[index] for index in sorted(indexes)])


def _shown(gold: Gold) -> str:
    return quoted(", ".join(gold.parts))
