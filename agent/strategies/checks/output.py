"""The answer in what a program printed."""

import re

from agent.answers.choices import read_letters
from agent.answers.extract import stated_answer
from agent.types import Question

_FLOAT = re.compile(r"(?<![\d.])\d+\.\d{9,}(?![\d.eE])")
_SURE_DIGITS = 13  # a double holds 16, and arithmetic spoils the last few
_ROUND_DIGITS = 9


def answer_in(output: str, code: str, question: Question) -> str | None:
    """The last line, unless one `print` gave several values: the last of two roots is not the answer."""
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    if code.count("print(") == 1 and "\\n" not in code and len(set(lines)) > 1:
        return None
    answer = _FLOAT.sub(_without_noise, stated_answer(output) or lines[-1])
    return read_letters(answer, question.options) if question.options else answer.removesuffix(".0")


def _without_noise(number: re.Match[str]) -> str:
    """29.999999999999996 is 30, but a third keeps its digits."""
    short, sure = (f"{float(number[0]):.{digits}g}" for digits in (_ROUND_DIGITS, _SURE_DIGITS))
    return short if short == sure and "e" not in short else number[0]
