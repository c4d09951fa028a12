"""When a program and an attempt differ, one of them misread the question, or the attempt miscalculated. Which?"""

import ast
import re

from agent.answers.text import plain
from agent.strategies.attempts import Attempt
from agent.strategies.work import Work

_TERM = r"\(*\d+(?:\.\d+)?\)*"
# A sum and its value, with nothing on either side that might be a part of them.
_EQUATION = re.compile(
    r"(?:^|[=,\u3400-\u9fff] ?|(?<!\d): ?|(?<!half of)(?<!% of)(?<!times)(?<=[a-z]{2}) (?!\()|[.:] )"
    rf"({_TERM}(?: ?[-+*/] ?{_TERM})+) ?= ?(-?\d+(?:\.\d+)?)"
    r"(?![\d%a-z…万亿]|[.:]\d|\.\.| ?[-+*/^余]| \d| (?:remainder|r|percent|[mb]illion|thousand)\b)",
    re.MULTILINE,
)
_NOTATIONS = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"[$¥€£]|(?<=\d),(?=\d{3})|^[-*•] |\n(?==)", ""),
        (r" ?× ?| x |(?<=\d)x(?=\d)", " * "),
        (r"÷", "/"),
        (r"(?<=\d)(?:[ /](?![mb]illion|thousand|percent|dozen)[a-z]{2,}){1,4}(?= [-+*/=] |\))", ""),  # units
        (r"(?<=\d) ?(?![万亿])[\u3400-\u9fff]{1,3}(?= ?[-+*/=)])", ""),
    )
]
_MAX_EQUATIONS = 40
_CALCULATORS_CALLS = {"print", "int", "float", "round", "sum", "abs", "ceil", "floor"}
_BEYOND_A_CALCULATOR = (ast.For, ast.While, ast.comprehension, ast.Compare, ast.Subscript, ast.Pow, ast.Mod)


async def differ_in_reading(attempt: Attempt, program: Attempt, work: Work) -> bool:
    """Whether the program did nothing that the attempt could not: only sums, and the attempt's own sums hold."""
    return _is_plain_arithmetic(program.text) and await _adds_up(attempt, work)


def _is_plain_arithmetic(program: str) -> bool:
    for node in ast.walk(ast.parse(program)):
        match node:
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if name not in _CALCULATORS_CALLS:
                return False
            case _ if isinstance(node, _BEYOND_A_CALCULATOR):
                return False
    return True


async def _adds_up(attempt: Attempt, work: Work) -> bool:
    """Whether every equation holds, and one of them gives the answer."""
    same = work.tools.comparer.same
    reaches_answer = False
    for sum_, claimed in equations_in(attempt.text)[-_MAX_EQUATIONS:]:
        execution = await work.tools.sandbox.run(f"print({sum_})")
        if execution.error:
            continue
        if not await same(execution.output.strip(), claimed):
            return False
        reaches_answer = reaches_answer or await same(claimed, attempt.answer or "")
    return reaches_answer


def equations_in(text: str) -> list[tuple[str, str]]:
    text = "\n".join(plain(line) for line in text.splitlines()).lower()
    for pattern, replacement in _NOTATIONS:
        text = pattern.sub(replacement, text)
    return _EQUATION.findall(text)
