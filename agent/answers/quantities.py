"""An answer that is one number, perhaps with a unit, and when two such numbers are equal."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction

from agent.answers.numerals import Numeral, read_numeral
from agent.answers.units import Unit, begins_like_unit, compatible, read_unit

_PREFIX = re.compile(
    r"(?:(?:about|approximately|approx\.?|roughly|around|exactly|大约|大概|约为|约|第|≈|~|=) ?)?"
    r"(?P<sign>[-+负]|minus |negative |零下)? ?(?P<unit>[$¥€£]|(?:US\$|USD|RMB|CNY|EUR|GBP)|百分之)? ?(?P<late>-)?",
    re.IGNORECASE,
)
_NOISE = Fraction(1, 10**11)  # relative; a double holds 16 digits, and a long sum spoils the last few
_MAX_DECIMALS = 1000
_MAX_NOISE = Fraction(1, 10**6)
_RAW_STEP = Fraction(1, 10**12)  # only a program writes so many places
_CENT = Fraction(1, 100)
_CURRENCIES = frozenset("$¥€£")


@dataclass(frozen=True, slots=True)
class Quantity:
    numeral: Numeral
    unit: Unit = frozenset()


@dataclass(frozen=True, slots=True)
class Precision:
    """How close two numbers must be."""

    digits: int  # a rounding stands for the exact value when it keeps this many significant digits
    decimals: int | None = None  # or else both are rounded to this many places
    shares: bool = True  # whether 0.25 may stand for 25%
    cents: bool = False  # whether money may be rounded to the cent, from however few places

    def equal(self, a: Numeral, b: Numeral) -> bool:
        if a.value == b.value:
            return True
        if self.decimals is not None:
            step = Fraction(10) ** -min(self.decimals, _MAX_DECIMALS)
            return _rounded(a.value, step) == _rounded(b.value, step)
        noise = min(_MAX_NOISE, _NOISE * max(abs(a.value), abs(b.value)))
        return abs(a.value - b.value) <= noise or self._rounds_to(a, b) or self._rounds_to(b, a)

    def _rounds_to(self, long: Numeral, short: Numeral) -> bool:
        if short.step is None or short.step >= 1:
            return False
        raw = long.step is not None and long.step <= _RAW_STEP and short.value.denominator > 1
        digits = max(self.digits, 3) if short.step >= Fraction(1, 10) and not raw else self.digits
        if abs(short.value) < short.step * 10 ** (digits - 1):
            return False
        # 9.112 beside 9.11 is more likely another number than a finer reading of the same one.
        much_longer = (long.value / short.step * 10).denominator > 1
        return much_longer and _rounded(long.value, short.step) == short.value


LOOSE = Precision(digits=2, cents=True)
STRICT = Precision(digits=6)


def read_quantity(text: str) -> Quantity | None:
    """The quantity that this plain text is, if it is nothing else."""
    prefix = _PREFIX.match(text)
    if not prefix or not (found := read_numeral(text[prefix.end() :])):
        return None
    numeral, rest = found
    if rest and text[prefix.end()].isalpha() and not begins_like_unit(rest):
        return None
    unit = read_unit(rest)
    if unit is None or (prefix["sign"] and prefix["late"]):
        return None
    if prefix["unit"]:
        unit |= read_unit(prefix["unit"].upper().replace("百分之", "%").replace("US$", "$")) or set()
    negative = prefix["late"] or prefix["sign"] not in (None, "+")
    return Quantity(numeral.times(-1) if negative else numeral, unit)


def same_quantity(a: Quantity, b: Quantity, precision: Precision) -> bool | None:
    """None where the units differ, since 5 km may yet be 5000 m."""
    if not compatible(a.unit, b.unit):
        return None
    if precision.equal(a.numeral, b.numeral):
        return True
    if precision.cents and (_is_in_cents(a, b) or _is_in_cents(b, a)):
        return True
    # A bare number may give a percentage either way: 25% is 25 or 0.25.
    for share, bare in ((a, b), (b, a)):
        if precision.shares and "%" in share.unit and not bare.unit:
            return precision.equal(share.numeral.times(Fraction(1, 100)), bare.numeral)
    return False


def _is_in_cents(price: Quantity, exact: Quantity) -> bool:
    if not price.unit & _CURRENCIES or price.numeral.step != _CENT or abs(price.numeral.value) < 10 * _CENT:
        return False
    return _rounded(exact.numeral.value, _CENT) == price.numeral.value


def _rounded(value: Fraction, step: Fraction) -> Fraction:
    """Halves go away from zero, as people round."""
    size = math.floor(abs(value) / step + Fraction(1, 2)) * step
    return size if value >= 0 else -size
