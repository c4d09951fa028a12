"""The answer in what a program printed."""

import re

from agent.answers.choices import read_letters
from agent.answers.extract import stated_answer
from agent.answers.quantities import read_quantity
from agent.answers.questions import numbers_in
from agent.answers.text import INEXACT
from agent.types import Question

_FLOAT = re.compile(r"(?<![\d.])\d+\.\d{9,}(?![\d.eE])")
_SURE_DIGITS = 13  # a double holds 16, and arithmetic spoils the last few
_ROUND_DIGITS = 9
_NO_UNIT = "for|in|on|at|to|of|by|per|each|after|before|from|with|when|if|so|the|this|that"
_VALUE = re.compile(
    rf"(?<![\w.])([-$¥€£]*(\d+(?:,\d{{3}})*(?:\.\d+)?))(?![./:]?\d)(%| (?!(?:{_NO_UNIT})\b)\w+)?", re.ASCII
)
_WORDS_OF_A_SENTENCE = 4


def answer_in(output: str, code: str, question: Question) -> str | None:
    """The last line, unless one `print` gave several values: the last of two roots is not the answer."""
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    if code.count("print(") == 1 and "\\n" not in code and len(set(lines)) > 1:
        return None
    answer = _FLOAT.sub(_without_noise, stated_answer(output) or lines[-1])
    if question.options:
        return read_letters(answer, question.options)
    return re.sub(r"^(\W*\d+)\.0(?= |%|$)", r"\1", _value_in_sentence(answer, question) or answer)


def _without_noise(number: re.Match[str]) -> str:
    """29.999999999999996 is 30, but a third keeps its digits."""
    short, sure = (f"{float(number[0]):.{digits}g}" for digits in (_ROUND_DIGITS, _SURE_DIGITS))
    return short if short == sure and "e" not in short else number[0]


def _value_in_sentence(line: str, question: Question) -> str | None:
    """What was computed for "It takes 95 minutes to peel 60 potatoes": the one number that was not given."""
    if len(line.split()) < _WORDS_OF_A_SENTENCE or INEXACT.search(line) or read_quantity(line):
        return None
    computed = numbers_in(line) - numbers_in(question.text)
    values = [value for value in _VALUE.finditer(line) if value[2].replace(",", "") in computed]
    if len(computed) != 1 or len(values) != 1:
        return None
    return values[0][0] if read_quantity(values[0][0]) else values[0][1]
