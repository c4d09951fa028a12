"""What a program hands back: values, not prose."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from agent.text.language import Phrase
from agent.tools.result_function import RESULT_MARK

MOST_RESULTS = 200
DEDUCTION_MARK = "\x1ededuction "
NO_SOLUTION = Phrase("no solution", "无解")
SEVERAL_SOLUTIONS = Phrase("several solutions", "多个解")

_HANDED_BACK = re.compile(rf"{RESULT_MARK}(.*)\n?")
_DEDUCED = re.compile(rf"{DEDUCTION_MARK}(.*)\n?")
_LABELLED = re.compile(r"(?:(.{1,120})(?:: |：| = |  ))?\s*(\S.*)")
_BRACKETED = re.compile(r"\b([^\W\d]\w{0,120})\[([^\[\]\n]+)\][ ,]*(?=$|\S{1,120}\[)", re.MULTILINE)
_PANDAS_FOOTER = re.compile(r"(?:Name: .*)?dtype: ")
_NOISY_FLOAT = re.compile(r"(?<![\d.])\d+\.\d{9,}(?![\d.eE])")
_SURE_DIGITS = 13  # a double holds 16, and arithmetic spoils the last few


@dataclass(frozen=True, slots=True)
class ProgramResult:
    label: str
    members: tuple[str, ...]  # one value, or a list's in their order
    unit: str = ""
    is_sentence: bool = False  # a printed line with no label, whose words may be only that

    @property
    def value(self) -> str:
        return f"{', '.join(self.members)} {self.unit}".strip()

    def __str__(self) -> str:
        return f"{self.label}: {self.value}" if self.label else self.value


@dataclass(frozen=True, slots=True)
class Deduction:
    """What a search through a puzzle's clues found."""

    clues: tuple[str, ...]
    answers: tuple[tuple[ProgramResult, ...], ...]  # none, the only one, or two of several
    conflict: tuple[str, ...]  # the clues that leave no answer, or else that a proposed answer breaks

    @property
    def is_unique(self) -> bool:
        return len(self.answers) == 1

    @property
    def finding(self) -> Phrase | None:
        """The words with which a reply must close, unless there is just one answer."""
        return None if self.is_unique else SEVERAL_SOLUTIONS if self.answers else NO_SOLUTION

    @property
    def results(self) -> tuple[ProgramResult, ...]:
        if not self.finding:
            return self.answers[0]
        shown = (ProgramResult(f"solution {n}", tuple(map(str, answer))) for n, answer in enumerate(self.answers, 1))
        conflict = () if self.answers else (ProgramResult("clues that conflict", self.conflict or ("the rules",)),)
        return (ProgramResult("", (self.finding.en,)), *shown, *conflict)


def split_deduction(output: str) -> tuple[str, Deduction | None]:
    """A program's output as a person would read it, and what its last call of `deduce` found."""
    found: list[Deduction] = []

    def shown(line: re.Match[str]) -> str:
        with suppress(ValueError, TypeError, KeyError, AttributeError):
            told = json.loads(line[1])
            answers = (
                tuple(ProgramResult(label, tuple(map(_text, values))) for label, values in answer.items())
                for answer in told["answers"][:2]
            )
            found.append(Deduction(tuple(map(str, told["clues"])), tuple(answers), tuple(map(str, told["conflict"]))))
            heading = "The only solution:\n" if found[-1].is_unique else ""
            return heading + "".join(f"{result}\n" for result in found[-1].results)
        return ""

    return _DEDUCED.sub(shown, output), found[-1] if found else None


def split_results(output: str) -> tuple[str, tuple[ProgramResult, ...]]:
    """A program's output as a person would read it, and what it handed back by calling `result`."""
    found: list[ProgramResult] = []

    def shown(line: re.Match[str]) -> str:
        results: list[ProgramResult] = []
        with suppress(ValueError, TypeError, RecursionError):  # the limit on output may have cut the line
            label, value, unit = json.loads(line[1])
            results = list(_results(str(label), value, str(unit)))
        found.extend(results)
        return "".join(f"{result}\n" for result in results)

    return _HANDED_BACK.sub(shown, output), tuple(dict.fromkeys(found))[:MOST_RESULTS]


def printed_results(output: str) -> tuple[ProgramResult, ...]:
    """For a model that prints lines of "label: value" in place of calling `result`."""
    lines = [line for line in map(str.strip, without_brackets(output).splitlines()) if not _PANDAS_FOOTER.match(line)]
    rows = [row for line in lines if re.search(r"\w", line) and (row := _LABELLED.fullmatch(line))]
    rows = [row for row in rows if row[1]] or rows  # beside labelled lines, the others are headings
    results = [
        ProgramResult((row[1] or "").strip(), (without_noise(row[2]),), is_sentence=not row[1])
        for row in rows[-MOST_RESULTS:]
    ]
    return () if any(result.value in ("nan", "None") for result in results) else tuple(dict.fromkeys(results))


def without_brackets(text: str) -> str:
    """Such as "low[2], high[9]", turned into lines of "label: value"."""
    return _BRACKETED.sub(r"\1: \2\n", text).strip()


def without_noise(text: str) -> str:
    """29.999999999999996 is 30."""
    return _NOISY_FLOAT.sub(lambda number: _text(float(number[0])), text)


def _results(label: str, value: object, unit: str) -> Iterator[ProgramResult]:
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _results(f"{label}, {key}", each, unit)
    elif isinstance(value, list):
        yield ProgramResult(label, tuple(map(_text, value)) or ("none",), unit)
    elif value is not None and not (isinstance(value, float) and math.isnan(value)):
        yield ProgramResult(label, (_text(value),), unit)


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return repr(float(f"{value:.{_SURE_DIGITS}g}")).removesuffix(".0")
    if isinstance(value, list | dict):
        return f"({', '.join(map(_text, value.values() if isinstance(value, dict) else value))})"
    return str(value)
