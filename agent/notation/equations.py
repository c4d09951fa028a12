"""The sums that a text writes out, done again."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from agent.notation.figure import Figure, Number
from agent.notation.formulas import Value, evaluate
from agent.notation.plain import PlainText
from agent.notation.scanning import in_source, scan
from agent.notation.sides import Side, chains_in
from agent.notation.units import CURRENCIES, SHARES, size_of

_LINK = re.compile(r"[=≈是为]|\bis\b|\bequals\b|等于")
# After these, a sum that does not hold may have left a step to its words, or follow other rules.
_QUALIFIED = re.compile(
    r"[^\n.;。=]{0,30}?(?:\b(?:round|incl|excl|after\b|with\b|net of|mod\b"
    r"|binary|hex|base \d|(?:a|per) year)|取整|进制|[含税])"
)
_MULTIPLIES = re.compile(r"[*/]")
_MOST_SIDES = 8  # that are held to one result
_NOISE = Fraction(1, 10**12)
_NEAR = Fraction(1, 5)


@dataclass(frozen=True, slots=True)
class Equation:
    """The figures have the reading first under which it holds, or else comes closest."""

    text: str
    start: int
    end: int
    operands: tuple[Figure, ...]
    result: Figure
    value: Value  # in the result's own scale and unit
    holds: bool


@dataclass(frozen=True, slots=True)
class _Evaluation:
    numbers: list[Number]  # a reading of each operand, and then of the result
    value: Value
    holds: bool

    @property
    def miss(self) -> Fraction:
        value, shown = Fraction(self.value), self.numbers[-1].value
        return abs(value - shown) / (max(abs(value), abs(shown)) or 1)


def equations_in(text: str) -> list[Equation]:
    """A sum whose words may be part of it is given only if it holds."""
    plain = PlainText(text)
    if not _LINK.search(plain.text):
        return []
    equations = []
    for chain in chains_in(plain.text, scan(plain.text)):
        for working, result, rough in _pairs(chain):
            evaluation = _best(working, result.figures[0], rough=rough)
            if evaluation and (evaluation.holds or _is_sure(plain.text, working, result)):
                *operands, shown = (
                    in_source(replace(figure, numbers=tuple(dict.fromkeys((number, *figure.numbers)))), plain)
                    for figure, number in zip((*working.figures, result.figures[0]), evaluation.numbers, strict=True)
                )
                quoted = plain.quote(min(working.start, result.start), max(working.end, result.end))
                equations.append(Equation(*quoted, tuple(operands), shown, evaluation.value, evaluation.holds))
    return equations


def _pairs(chain: list[Side]) -> Iterator[tuple[Side, Side, bool]]:
    """Each side that works something out, the figure that it is said to give, and whether only roughly."""
    for at, side in enumerate(chain):
        if side.is_figure and side.figures[0].numbers[0].step:
            continue
        later = chain[at + 1 : at + 1 + _MOST_SIDES]
        if later and not later[0].is_figure:  # 3 + 4 = 7 × 2 = 14 carries its result on
            carried = replace(later[0], formula="{}", figures=later[0].figures[:1], end=later[0].figures[0].end)
            if (evaluation := _best(side, carried.figures[0], rough=False)) and evaluation.holds:
                yield side, carried, False
                continue
        if result := next((each for each in later if each.is_figure), None):
            yield side, result, any(each.link == "≈" for each in later if each.start <= result.start)
        elif at == 1 and chain[0].is_figure and not side.is_figure:  # "Day 1 = 3 × 4" says nothing of 1
            is_amount = bool(chain[0].figures[0].unit) and chain[0].figures[0].unit in CURRENCIES
            yield side, replace(chain[0], whole=chain[0].whole and is_amount), side.link == "≈"


def _is_sure(text: str, working: Side, result: Side) -> bool:
    """Whether the sum can mean nothing but what its signs say."""
    if not (working.whole and result.whole) or _QUALIFIED.match(text, result.end):
        return False
    if any(each.spelled or _may_be_algebra(text, each) for each in (*working.figures, *result.figures)):
        return False
    if working.is_figure and (result.link == "is" or result.figures[0].unit not in ("", "%")):  # 2/5 = 12 hectares
        return False
    if working.formula == "({}) - ({})" and " " not in text[working.start : working.end]:  # a range
        return False
    units = {figure.unit for figure in working.figures}
    if "%" in units and len(units) > 1 and not _MULTIPLIES.search(working.formula):  # $100 + 20%
        return False
    units = (units | {result.figures[0].unit}) - SHARES - {""}
    return len(units) < 2 or (len(units & CURRENCIES) < 2 and all(size_of(unit) == 1 for unit in units))


def _may_be_algebra(text: str, figure: Figure) -> bool:
    """2L is two litres, or twice L."""
    return bool(re.fullmatch(r"-?\d+[A-Za-z]", text[figure.start : figure.end]))


def _best(working: Side, result: Figure, *, rough: bool) -> _Evaluation | None:
    evaluations = []
    for numbers in _readings((*working.figures, result)):
        for manner, factors in enumerate(_factors(working, result)):
            try:
                evaluation = _redo(working, numbers, factors, rough=rough)
            except ValueError:
                continue
            if evaluation.holds:
                return evaluation
            if manner == 0 or evaluation.miss < _NEAR:  # so near a miss shows which way was meant
                evaluations.append(evaluation)
    return min(evaluations, key=lambda evaluation: evaluation.miss, default=None)


def _readings(figures: Sequence[Figure]) -> list[list[Number]]:
    """The figures under each decimal mark that fits them all, with brackets as brackets and as a minus."""
    readings = []
    for mark in ".,":
        fitting = [[n for n in figure.numbers if n.mark in ("", mark) and not n.part] for figure in figures]
        if all(fitting):
            readings += [[pick(numbers, key=lambda number: number.value) for numbers in fitting] for pick in (max, min)]
            readings.insert(-2, [numbers[0] for numbers in fitting])
    distinct = [reading for at, reading in enumerate(readings) if reading not in readings[:at]]
    return distinct or [[figure.numbers[0] for figure in figures]]


def _factors(working: Side, result: Figure) -> Iterator[list[Fraction]]:
    """What each operand, and then the result, may stand to be multiplied by. The plainest way comes first."""
    figures = (*working.figures, result)
    shares = [size_of(figure.unit) if figure.unit in SHARES else Fraction(1) for figure in figures]
    plainest = [figure.scale * share for figure, share in zip(figures, shares, strict=True)]
    yield plainest
    if (converted := [figure.scale * size_of(figure.unit) for figure in figures]) != plainest:  # 2 h + 30 min
        yield converted
    scaled = [figure.scale > 1 for figure in figures]
    if any(scaled[:-1]) != scaled[-1]:  # 1.2 + 3.4 = $4.6M
        yield shares
    has_hundred = any(figure.numbers[0].value == 100 and not figure.unit for figure in working.figures)
    if result.unit in SHARES and has_hundred:  # 40 / 200 × 100 = 20%
        yield [*plainest[:-1], result.scale]
    units = {figure.unit for figure in figures}
    if units & SHARES and units <= SHARES | {""} and not _MULTIPLIES.search(working.formula):
        yield [figure.scale for figure in figures]  # 15% - 12% = 3


def _redo(working: Side, numbers: list[Number], factors: list[Fraction], *, rough: bool) -> _Evaluation:
    *operands, shown = numbers

    def worked(values: list[Fraction]) -> Value:
        scaled = (value * factor for value, factor in zip(values, factors, strict=False))
        return evaluate(f"({working.formula.format(*scaled)}) / ({factors[-1]})")

    values = [number.value for number in operands]
    value = worked(values)
    step = shown.step
    while rough and step and shown.value and shown.value % (step * 10) == 0 and abs(shown.value) >= step * 100:
        step *= 10  # ≈ 1,200 may be to the hundred
    beyond = abs(Fraction(value) - shown.value) - step / 2 - abs(shown.value) * _NOISE * isinstance(value, float)
    for at, (figure, number) in enumerate(zip(working.figures, operands, strict=True)):
        if beyond > 0 and _may_be_rounded(figure, number):
            moved = worked([*values[:at], number.value + number.step / 2, *values[at + 1 :]])
            beyond -= abs(Fraction(moved) - Fraction(value))
    return _Evaluation(numbers, value, beyond <= 0)


def _may_be_rounded(figure: Figure, number: Number) -> bool:
    """1.5 and 0.25 are taken at their word. 0.33, 12.4 and $1.2M may stand for more digits."""
    if not 0 < number.step < 1:
        return False
    digits = abs(number.value) / number.step
    return figure.scale > 1 or digits >= 100 or (digits >= 10 and digits % 5 != 0)
