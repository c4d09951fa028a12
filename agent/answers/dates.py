"""An answer that is a date, a time of day or a weekday."""

import re
from dataclasses import astuple, dataclass, replace
from itertools import product

from agent.notation import Moment, figures_in
from agent.notation.moments import MONTHS

_WEEKDAYS = ("mon一", "tue二", "wed三", "thu四", "fri五", "sat六", "sun日天")
_WEEKDAY = re.compile(
    r"\b(mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?|(?:星期|周|礼拜)([一二三四五六日天])",
    re.IGNORECASE | re.ASCII,
)
_FILLER = re.compile(r"\b(?:on|at|the|in|an?)\b|[ ,()]", re.IGNORECASE)
_MAX_LENGTH = 60


@dataclass(frozen=True, slots=True)
class When:
    days: tuple[Moment, ...]  # each reading of its date
    times: tuple[int, ...]  # and of its time, in seconds of the day
    weekday: int | None

    @property
    def has_year(self) -> bool:
        return any(day.year for day in self.days)


def read_when(text: str) -> When | None:
    """The moment that this plain text names, if it does nothing else."""
    if len(text) > _MAX_LENGTH or text.isdecimal():
        return None
    weekday = None
    if named := _WEEKDAY.search(text):
        weekday = next(at for at, names in enumerate(_WEEKDAYS) if (named[2] or named[1][:3].lower()) in names)
        text = f"{text[: named.start()]} {text[named.end() :]}"
    days: list[Moment] = []
    times: list[int] = []
    for figure in reversed(figures_in(text)):
        if not (moments := figure.moments) or (days and moments[0].month) or (times and moments[0].hour is not None):
            return None
        days += [Moment(each.year, each.month, each.day) for each in moments if each.month]
        times += [_second(each) for each in moments if each.hour is not None]
        text = text[: figure.start] + text[figure.end :]
    rest = _FILLER.sub("", text).lower()
    if rest in MONTHS and not days:
        days, rest = [Moment(month=MONTHS[rest])], ""
    if rest or not (days or times or named):
        return None
    return When(tuple(dict.fromkeys(days)), tuple(dict.fromkeys(times)), weekday)


def same_when(a: When, b: When) -> bool | None:
    """A year or weekday may be left out beside a date. None where one leaves out more, or can be read both ways."""
    if a == b:
        return True
    if None not in (a.weekday, b.weekday) and a.weekday != b.weekday:
        return False
    if (a.times and b.times and not set(a.times) & set(b.times)) or (
        a.days and b.days and all(_conflict(*pair) for pair in product(a.days, b.days))
    ):
        return False
    if a.days and b.days and a.days[0].day:
        undated = [[replace(day, year=None) for day in each.days] for each in (a, b)]
        same_day = undated[0] == undated[1]
        return (same_day and (a.times or (0,))[0] == (b.times or (0,))[0]) or None  # a program adds 00:00:00
    return (a.days, a.times[:1], a.weekday) == (b.days, b.times[:1], b.weekday) or None


def _second(time: Moment) -> int:
    return (time.hour or 0) * 3600 + (time.minute or 0) * 60 + (time.second or 0)


def _conflict(a: Moment, b: Moment) -> bool:
    return any(x != y for x, y in zip(astuple(a), astuple(b), strict=True) if x is not None and y is not None)
