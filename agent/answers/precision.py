"""When two quantities are equal, when they differ, and when only the question could tell."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

from agent.answers.quantities import Quantity, compatible
from agent.notation import Number, conversion
from agent.notation.units import CURRENCIES, units_like

_NOISE = Fraction(1, 10**11)  # relative; a double holds 16 digits, and a long sum spoils the last few
_MAX_NOISE = Fraction(1, 10**6)
_MAX_DECIMALS = 1000
_RAW_STEP = Fraction(1, 10**12)  # only a program writes so many places
_TENTH, _CENT = Fraction(1, 10), Fraction(1, 100)
_SCALES = [Fraction(10) ** (sign * power) for power in (3, 4, 6, 8, 9) for sign in (1, -1)]


@dataclass(frozen=True, slots=True)
class Precision:
    """How close a number must be to another, which is the gold where there is one."""

    digits: int  # a rounding stands for the exact value when it keeps this many significant digits
    decimals: int | None = None  # or else both are rounded to this many places
    tolerance: Fraction = Fraction(0)  # or it is this near
    relative: bool = False  # then the tolerance is a share of the gold
    lenient: bool = False  # between two attempts the likeliest reading will do, where a grade needs a sure one
    shares: bool = True  # whether 0.25 may stand for 25%

    def equal(self, a: Number, b: Number) -> bool:
        gap = abs(a.value - b.value)
        if gap <= self.tolerance * (abs(b.value) if self.relative else 1):
            return True
        if self.decimals is not None:
            step = Fraction(10) ** -min(self.decimals, _MAX_DECIMALS)
            return _rounded(a.value, step) == _rounded(b.value, step)
        noise = min(_MAX_NOISE, _NOISE * max(abs(a.value), abs(b.value)))
        return gap <= noise or self._stands_for(a, b) or self._stands_for(b, a)

    def _stands_for(self, short: Number, long: Number) -> bool:
        if not 0 < short.step < 1 or (short.step == _TENTH and short.value.denominator == 1):
            return False
        raw = 0 < long.step <= _RAW_STEP and short.value.denominator > 1
        digits = max(self.digits, 3) if short.step >= _TENTH and not raw else self.digits
        if abs(short.value) < short.step * 10 ** (digits - 1):
            return False
        # 9.112 beside 9.11 is more likely another number than a finer reading of the same one.
        return (long.value / short.step * 10).denominator > 1 and _is_rounding(short, long)


LOOSE = Precision(digits=2, lenient=True)
STRICT = Precision(digits=6)


def same_quantity(a: Quantity, b: Quantity, precision: Precision) -> bool | None:
    """None where they may be one amount: in another unit, scale or notation, or rounded."""
    if not compatible(a, b, translated=precision.lenient):
        return None
    if any(precision.equal(a.numbers[0].times(factor), b.numbers[0]) for factor in _sure_factors(a, b, precision)):
        return precision.lenient or (a.sure and b.sure) or None
    if precision.lenient:
        return _is_in_cents(a, b) or _is_in_cents(b, a)
    return None if _may_be_equal(a, b, precision) else False


def _may_be_equal(a: Quantity, b: Quantity, precision: Precision) -> bool:
    """Under any reading of either. A question may ask for millions or hours, and a word may be the sign: "a loss"."""
    factors = {Fraction(1), *_SCALES, *_conversions(a.unit), *(1 / factor for factor in _conversions(b.unit))}
    if "°" in (a.unit, b.unit):  # the other may be in radians
        factors.add(Fraction(math.pi / 180) ** (1 if a.unit else -1))
    if a.words or b.words:
        factors |= {-factor for factor in factors}
    may_round = precision.decimals is None and not precision.tolerance
    return any(
        precision.equal(moved := first.times(factor), second)
        or (may_round and ((first.step != 1 and _is_rounding(moved, second)) or _is_rounding(second, moved)))
        for first, second, factor in product(a.numbers, b.numbers, factors)
    )


def _conversions(unit: str) -> list[Fraction]:
    return [factor for other in ("", *units_like(unit)) if (factor := conversion(unit, other))] if unit else []


def _sure_factors(a: Quantity, b: Quantity, precision: Precision) -> list[Fraction]:
    """What puts `a` in the terms of `b`. Beside a percentage, a bare 0.25 is a ratio and a bare 25 is per cent."""
    if {a.unit, b.unit} != {"%", ""} or (bare := b if a.unit else a).words or not precision.shares:
        return [Fraction(1)]
    as_ratio = _CENT if a.unit else 1 / _CENT
    if precision.lenient:
        return [Fraction(1), as_ratio]
    return [as_ratio if abs(bare.value) <= 1 else Fraction(1)]


def _is_rounding(short: Number, long: Number) -> bool:
    """A whole number is never taken for one, unless it has a scale."""
    return short.step not in (0, 1) and bool(short.value) and _rounded(long.value, short.step) == short.value


def _is_in_cents(price: Quantity, exact: Quantity) -> bool:
    number = price.numbers[0]
    is_price = price.unit in CURRENCIES and number.step == _CENT and abs(number.value) >= _TENTH
    return is_price and _is_rounding(number, exact.numbers[0])


def _rounded(value: Fraction, step: Fraction) -> Fraction:
    """Halves go away from zero, as people round."""
    size = math.floor(abs(value) / step + Fraction(1, 2)) * step
    return size if value >= 0 else -size
