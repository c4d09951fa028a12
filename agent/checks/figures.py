"""Whether a figure, as it is written, shows a value. Any reading that its notation allows will do."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import astuple, replace
from fractions import Fraction
from functools import lru_cache

from agent.notation import Figure, Moment, conversion, figures_in, unit_named
from agent.tools.results import ProgramResult

_NOISE = Fraction(1, 10**9)  # of a value that was worked out in floating point
_SOURCE_NUMBER = re.compile(r"\[\d{1,2}(?:, ?\d{1,2})*\](?!\()|(?<=\])\([^\s()]*\)")
_ASIDE = re.compile(r"[(（]([^()（）\n]{1,120})[)）]|^([^\n.。!?]{1,300})$", re.MULTILINE)
_SCALE_WORD = re.compile(r"(?<![^\W\d])(?<!\d)(?<!\d )[^\W\d]{2,12}")
_MOST_READ = 20_000  # characters, in the search for any figure
_MOST_IN_PASSING = 10  # "one of", "两种": so small a number in words is seldom a figure


def figures_claimed(sentence: str) -> list[Figure]:
    figures = figures_in(_SOURCE_NUMBER.sub(lambda mark: " " * len(mark[0]), sentence))
    # A row of evidence may hold "12,340" as two cells. A reply that writes it means one number.
    whole = (replace(each, numbers=tuple(number for number in each.numbers if not number.part)) for each in figures)
    return [each for each in whole if not each.spelled or each.unit or not _is_small(each)]


def has_figures(text: str) -> bool:
    """A year alone is only a label."""
    return not all(map(is_year, figures_claimed(text[:_MOST_READ])))


def figures_of(result: ProgramResult) -> list[Figure]:
    """With the result's unit. A program writes its decimals with a point, so each has one reading."""
    scale, unit = unit_named(result.unit)
    figures = (figure for member in result.members for figure in figures_in(member))
    return [
        replace(each, numbers=each.numbers[:1], scale=each.scale * scale, unit=each.unit or unit) for each in figures
    ]


def shows(figure: Figure, value: Fraction | float, *, signed: bool = False) -> bool:
    """Whether the value, rounded as the figure is, gives the figure as it is written, before its scale."""
    exact = Fraction(value)
    pairs = ((number, number.value - exact if signed else abs(number.value) - abs(exact)) for number in figure.numbers)
    return any(abs(gap) <= number.step / 2 + abs(exact) * _NOISE for number, gap in pairs)


def holds(held: Figure, figure: Figure, scales: Collection[Fraction] = (), *, signed: bool = False) -> bool:
    """Whether a figure of the evidence bears out one of the reply. Unless `signed`, words answer for its direction.

    `scales` are those that the evidence names apart from its figures, as a table's heading does.
    """
    if held.moments and (hours := conversion("h", figure.unit)):  # a program prints a duration as 5:30:00
        spans = (each for each in held.moments if each.hour is not None and each.day is None)
        minutes = (60 * (each.hour or 0) + (each.minute or 0) + Fraction(each.second or 0, 60) for each in spans)
        return any(shows(figure, each / 60 * hours) for each in minutes)
    if figure.moments or held.moments:
        return any(_is_part_of(said, known) for said in _moments(figure) for known in _moments(held))
    return any(shows(figure, value, signed=signed) for value in _in_terms_of(figure, held, scales))


def is_among(held: Sequence[Figure], figure: Figure, scales: Collection[Fraction] = ()) -> bool:
    """A moment's parts may stand apart: "31 January 2024 and 2023" holds both dates, and a time may follow later."""
    if figure.may_be_day and any(moment.day == figure.numbers[0].value for each in held for moment in each.moments):
        return True  # "the 21st" may rest on a date, though as a stated answer it needs its month
    years = {int(each.text) for each in held if is_year(each)}
    moments = tuple(replace(each, year=None) if each.day and each.year in years else each for each in figure.moments)
    if any(holds(each, replace(figure, moments=moments), scales) for each in held):
        return True
    halves = [(Moment(*astuple(each)[:3]), Moment(None, None, None, *astuple(each)[3:])) for each in moments]
    return any(
        day.day
        and time.hour is not None
        and all(is_among(held, replace(figure, moments=(half,))) for half in (day, time))
        for day, time in halves
    )


def is_year(figure: Figure) -> bool:
    return len(figure.text) == 4 and figure.text.isdecimal() and "1800" <= figure.text <= "2100"


@lru_cache(maxsize=64)
def scales_in(text: str) -> frozenset[Fraction]:
    """Those that it names apart from any figure, in brackets or a heading: "(in thousands)", "单位：万元"."""
    asides = {each for found in _ASIDE.findall(text) for each in found if each}
    words = {word for aside in asides for word in _SCALE_WORD.findall(aside)}
    return frozenset(unit_named(word)[0] for word in words)


def _in_terms_of(figure: Figure, held: Figure, scales: Collection[Fraction]) -> Iterator[Fraction]:
    """What `held` may come to in the figure's own unit and scale."""
    factors = [Fraction(1)]
    if figure.unit and held.unit:
        factor = conversion(held.unit, figure.unit)
        factors = [] if factor is None else [factor]
    elif "%" in (figure.unit, held.unit):
        factors.append(Fraction(100) if figure.unit else Fraction(1, 100))

    ratios = {held.scale / figure.scale}
    if held.scale == 1:
        ratios |= {scale / figure.scale for scale in scales}
    if (held.scale == 1 and not held.unit) or (figure.scale == 1 and not figure.unit):
        ratios.add(Fraction(1))  # a bare cell, or a bare answer, has its scale from elsewhere
    return (number.value * factor * ratio for number in held.numbers for factor in factors for ratio in ratios)


def _moments(figure: Figure) -> tuple[Moment, ...]:
    return (Moment(int(figure.text), None, None, None, None, None),) if is_year(figure) else figure.moments


def _is_part_of(said: Moment, known: Moment) -> bool:
    """A year may be left to the context. "8 pm" and "20:00:00" are the same."""
    (year, *date, hour, minute, second), (known_year, *known_date, known_hour, known_minute, known_second) = (
        astuple(said),
        astuple(known),
    )
    same_year = year in (None, known_year) or (known_year is None and any(date))
    same_day = all(part in (None, other) for part, other in zip(date, known_date, strict=True))
    same_time = hour is None or (
        (hour, minute or 0) == (known_hour, known_minute or 0) and second in (None, known_second or 0)
    )
    return same_year and same_day and same_time


def _is_small(figure: Figure) -> bool:
    return all(number.value * figure.scale <= _MOST_IN_PASSING for number in figure.numbers)
