"""A number, date or time as it is written, with every way to read it."""

from dataclasses import dataclass, field, replace
from fractions import Fraction


@dataclass(frozen=True, slots=True)
class Number:
    """One way to read a written number, before its scale."""

    value: Fraction
    step: Fraction  # the worth of its last digit; 0 for an exact fraction
    mark: str = field(default="", compare=False)  # the decimal mark that this reading assumes, if it assumes one
    part: bool = field(default=False, compare=False)  # it takes the figure for cells of a row: the 500 of "12 500"

    def times(self, factor: Fraction | int) -> "Number":
        return replace(self, value=self.value * factor, step=self.step * abs(Fraction(factor)))


@dataclass(frozen=True, slots=True)
class Moment:
    """One way to read a date or a time. A part that is not written is None."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    hour: int | None = None
    minute: int | None = None
    second: int | None = None


@dataclass(frozen=True, slots=True)
class Figure:
    text: str  # with its sign, currency, scale and unit
    start: int
    end: int
    numbers: tuple[Number, ...] = ()  # the likeliest first; none for a date or a time
    moments: tuple[Moment, ...] = ()
    scale: Fraction = Fraction(1)  # a million for $1.2M
    unit: str = ""  # a symbol of `units`
    spelled: bool = False  # in words
    may_be_day: bool = False  # of some month: the 21st, 21 号, or the 21 of "21 and 22 May"
