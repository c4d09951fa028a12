"""Redoing arithmetic: the formulas that a reading gives, and the equations that a text writes out."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal, localcontext
from fractions import Fraction

from agent.checks.figures import shows
from agent.checks.findings import Finding
from agent.notation import Equation, Figure, equations_in, evaluate, operands
from agent.types import Check, Verdict

# What a formula may hold besides its cited operands: counts, the calendar, and changes of scale.
_CONSTANTS = frozenset(map(Fraction, (*range(13), 24, 30, 52, 60, 360, 365, 1024, 3600, "1/2")))
_DIGITS = re.compile(r"-?\d(?:[\d.,{}/ ]*\d)?")
_POWERS_OF_TEN = frozenset(Fraction(10) ** power for power in range(-12, 13))


def worked_out(figure: Figure, formula: str, cited: Sequence[Figure]) -> tuple[bool, str] | None:
    """Whether the formula gives the figure, and the sum as it truly is. None unless it rests on the cited figures."""
    try:
        value, used = evaluate(formula), operands(formula)
    except ValueError:
        return None
    known = {each for held in cited for each in _forms_of(held)}
    if known.isdisjoint(used) or not all(
        each in known or each in _CONSTANTS or each in _POWERS_OF_TEN for each in used
    ):
        return None
    in_its_terms = (value, value / figure.scale, value * 100 if figure.unit == "%" else value)
    return any(shows(figure, each) for each in in_its_terms), f"{formula} {_equals(value, figure)}"


def false_sums(sentence: str) -> Iterator[Finding]:
    for equation in equations_in(sentence):
        if not equation.holds:
            check = Check(equation.result.text, Verdict.WRONG, redone(equation))
            yield Finding(check, sentence, is_step=True, is_proven=True)


def redone(equation: Equation) -> str:
    """The equation with the value that it truly has."""
    left = equation.text.rpartition(equation.result.text)[0].rstrip(" =≈*")
    sign, value = _equals(equation.value, equation.result).split()
    shown, is_in_digits = _DIGITS.subn(value, equation.result.text.lstrip("-−("), count=1)
    return f"{left.removesuffix(' is')} {sign} {shown.rstrip(')') if is_in_digits == 1 else value}"


def _forms_of(figure: Figure) -> Iterator[Fraction]:
    for number in figure.numbers:
        value = abs(number.value)
        yield value
        yield from (value * figure.scale / scale for scale in (1, 10**3, 10**6, 10**9) if figure.scale != 1)
        if figure.unit == "%":
            yield from (value / 100, 1 + value / 100, abs(1 - value / 100))
    for moment in figure.moments:
        yield from (Fraction(part) for part in (moment.year, moment.day, moment.hour, moment.minute) if part)


def _equals(value: Fraction | float, like: Figure) -> str:
    """With at least as many decimals as the figure that it is set against."""
    exact = Fraction(value)
    least = len(str(like.numbers[0].step.denominator)) - 1 if like.numbers else 0
    shown = round(exact, max(least + 2, 4 if abs(exact) >= 1 else 10))
    with localcontext(prec=len(str(shown.numerator)) + 20):
        number = Decimal(shown.numerator) / shown.denominator
    places = max(least, len(f"{number:f}".partition(".")[2]))
    return f"{'=' if shown == exact else '≈'} {number:,.{places}f}"
