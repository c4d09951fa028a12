"""When a program and an attempt differ, one of them misread the question, or the attempt miscalculated. Which?"""

import ast
import re

from agent.answers.text import plain
from agent.strategies.work import Work

_TERM = r"\(*\d+(?:\.\d+)?\)*"
# A sum and its value, with nothing on either side that might be a part of them.
_EQUATION = re.compile(
    r"(?:^|[=:,\u3400-\u9fff] ?|(?<!\bof)(?<!\btimes)(?<=[a-z]{2}) (?!\()|\. )"
    rf"({_TERM}(?: ?[-+*/] ?{_TERM})+) ?= ?(-?\d+(?:\.\d+)?)"
    r"(?![\d%a-z…]|\.[\d.]| ?[-+*/^(余]| \d| (?:remainder|r)\b)",
    re.MULTILINE,
)
_MAX_EQUATIONS = 40
_CALCULATORS_CALLS = {"print", "int", "float", "round", "sum", "abs", "ceil", "floor"}
_BEYOND_A_CALCULATOR = (ast.For, ast.While, ast.comprehension, ast.Compare, ast.Subscript, ast.Pow, ast.Mod)


async def differ_in_reading(attempt: str, program: str, work: Work) -> bool:
    """Whether the program did nothing that the attempt could not: only sums, and the attempt's own sums hold."""
    return _is_plain_arithmetic(program) and "=" in attempt and not await _has_slip(attempt, work)


def _is_plain_arithmetic(program: str) -> bool:
    for node in ast.walk(ast.parse(program)):
        match node:
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if name not in _CALCULATORS_CALLS:
                return False
            case _ if isinstance(node, _BEYOND_A_CALCULATOR):
                return False
    return True


async def _has_slip(attempt: str, work: Work) -> bool:
    for sum_, claimed in equations_in(attempt)[:_MAX_EQUATIONS]:
        execution = await work.tools.sandbox.run(f"print({sum_})")
        if not execution.error and not await work.tools.comparer.same(execution.output.strip(), claimed):
            return True
    return False


def equations_in(text: str) -> list[tuple[str, str]]:
    lines = "\n".join(plain(line) for line in text.splitlines())
    bare = re.sub(r"[$¥€£]|(?<=\d),(?=\d{3})", "", lines).replace("×", "*").replace("÷", "/").replace(" x ", " * ")
    return _EQUATION.findall(bare)
