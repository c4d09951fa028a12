"""The one evaluator of arithmetic. It is exact where it can be, and runs no code."""

import ast
import math
import operator
import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any

Value = Fraction | float

_MAX_LENGTH = 4000
_MAX_BITS = 20_000  # of a numerator or a denominator
_MAX_PLACES = 400
_NUMERAL = re.compile(r"(?<![\w.])(?:\d+(?:_\d+)*\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?(?![\w.])")


def evaluate(formula: str) -> Value:
    """Python's arithmetic on plain numerals. Raises ValueError for anything else, and for what has no value."""
    tree, numerals = _parsed(formula)
    try:
        return _value(tree, numerals)
    except (ArithmeticError, TypeError, RecursionError) as error:
        raise ValueError(f"the formula has no value: {error}") from error


def operands(formula: str) -> list[Fraction]:
    """Its numerals in their order, unsigned."""
    return list(_parsed(formula)[1].values())


def _parsed(formula: str) -> tuple[ast.expr, dict[str, Fraction]]:
    """Each numeral becomes a name, so that none passes through a float."""
    if len(formula) > _MAX_LENGTH:
        raise ValueError("the formula is too long")
    numerals: dict[str, Fraction] = {}

    def named(numeral: re.Match[str]) -> str:
        numerals[name := f"N{len(numerals)}"] = Fraction(numeral[0])
        return name

    source = _NUMERAL.sub(named, " ".join(formula.split()))
    if re.search(r"[^-+*/%()\[\], .\d_a-zE]", formula.replace("\n", " "), re.ASCII) or re.search(r"\b\d", source):
        raise ValueError("the formula is not plain arithmetic")
    try:
        return ast.parse(source, mode="eval").body, numerals
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise ValueError("the formula is not plain arithmetic") from error


def _value(node: ast.expr, numerals: dict[str, Fraction]) -> Value:
    match node:
        case ast.Name(name) if name in numerals:
            return numerals[name]
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
            return _value(operand, numerals) * (-1 if isinstance(sign, ast.USub) else 1)
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _bounded(_OPERATORS[type(sign)](_value(left, numerals), _value(right, numerals)))
        case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
            if name in ("min", "max", "sum") and arguments and isinstance(arguments[0], ast.List | ast.Tuple):
                arguments = arguments[0].elts + arguments[1:]
            return _bounded(_FUNCTIONS[name](*(_value(argument, numerals) for argument in arguments)))
    raise ValueError("the formula is not plain arithmetic")


def _bounded(value: Value | int | complex) -> Value:
    if isinstance(value, int | Fraction):
        if _bits(value) > _MAX_BITS:
            raise OverflowError("it is too large")
        return Fraction(value)
    if not isinstance(value, float) or not math.isfinite(value):
        raise ArithmeticError("it is no real number")
    return value


def _bits(value: Fraction | int) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _power(base: Value, exponent: Value) -> Value | complex:
    if isinstance(base, Fraction) and exponent == int(exponent) and _bits(base) * abs(int(exponent)) <= _MAX_BITS:
        return base ** int(exponent)
    power: float | complex = float(base) ** float(exponent)
    return power


def _root(value: Value) -> Value:
    if isinstance(value, Fraction) and value >= 0:
        root = Fraction(math.isqrt(value.numerator), math.isqrt(value.denominator))
        if root * root == value:
            return root
    return math.sqrt(value)


def _round(value: Value, places: Value = Fraction(0)) -> Value:
    if places != int(places) or abs(int(places)) > _MAX_PLACES:
        raise ValueError("the formula rounds to no sensible number of places")
    return round(Fraction(value), int(places))


def _sum(*terms: Value) -> Value:
    total: Value = Fraction(0)
    for term in terms:
        total = _bounded(total + term)
    return total


_OPERATORS: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "round": _round,
    "sum": _sum,
    "sqrt": _root,
    "log": math.log,
    "exp": math.exp,
    "floor": math.floor,
    "ceil": math.ceil,
}
