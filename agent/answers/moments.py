"""An answer that is a date, a time of day or a weekday, in any of their usual spellings."""

import re
from dataclasses import dataclass

from agent.answers.numerals import chinese_integer

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_WEEKDAYS = "mon tue wed thu fri sat sun"
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?(?![\d:])"
_YEAR = r"(?:,? (?P<year>\d{4}))?"
_N = r"[\d零〇一二两三四五六七八九十]"
_DATES = [
    re.compile(pattern)
    for pattern in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)t?",
        # 03/05/2024 is read only where it cannot be read both ways.
        r"(?P<month>\d\d?)[-/.](?P<day>1[3-9]|[23]\d|(?P=month))[-/.](?P<year>\d{4})",
        r"(?P<day>1[3-9]|[23]\d)[-/.](?P<month>\d\d?)[-/.](?P<year>\d{4})",
        rf"(?<![\d:]){_DAY} (?:of )?{_MONTH}{_YEAR}",
        rf"\b{_MONTH}(?: (?:the )?{_DAY})?{_YEAR}",
        rf"(?:(?P<year>{_N}{{4}}) ?年 ?)?(?P<month>{_N}{{1,2}}) ?月份?(?: ?(?P<day>{_N}{{1,3}}) ?[日号])?",
    )
]
_WEEKDAY = re.compile(
    r"\b(mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?|(?:星期|周|礼拜)([一二三四五六日天])"
)
_PERIOD = r"(?P<period>凌晨|早上|早晨|上午|中午|下午|傍晚|晚上)? ?"
_TIMES = [
    re.compile(pattern)
    for pattern in (
        r"(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d)(?::(?P<second>\d\d))?)? ?(?P<period>[ap])\.?m\b\.?",
        rf"{_PERIOD}(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?",
        rf"{_PERIOD}(?P<hour>{_N}{{1,3}}) ?[点时](?:钟|整| ?(?P<minute>半|{_N}{{1,3}}(?= ?分)) ?分?)?",
        r"(?P<hour>\d\d?) o'clock",
    )
]
_FILLER = re.compile(r"\b(?:on|at|the|in|an?)\b|[ ,()]")
_MAX_LENGTH = 60


@dataclass(frozen=True, slots=True)
class Moment:
    year: int | None
    month: int | None
    day: int | None
    weekday: int | None
    second: int | None  # of the day


def read_moment(text: str) -> Moment | None:
    """The moment that this plain text names, if it does nothing else."""
    if len(text) > _MAX_LENGTH or text.isdecimal():
        return None
    text = re.sub(r"\b(?:12 )?noon\b", "12:00", text.lower())
    text = re.sub(r"\b(?:12 )?midnight\b", "0:00", text)
    weekday, text = _take([_WEEKDAY], text)
    date, text = _take(_DATES, text)
    time, text = _take(_TIMES, text)
    if _FILLER.sub("", text) or not (weekday or date or time):
        return None
    year, month, day = (_number(date[part]) if date else None for part in ("year", "month", "day"))
    second = _second(time.groupdict()) if time else None
    return Moment(year, month, day, _weekday(weekday) if weekday else None, second)


def same_moment(a: Moment, b: Moment) -> bool | None:
    """A year or weekday may be left out beside a date. None where one leaves out more than that."""
    pairs = ((a.year, b.year), (a.month, b.month), (a.day, b.day), (a.weekday, b.weekday), (a.second, b.second))
    if any(x != y for x, y in pairs if x is not None and y is not None):
        return False
    if (a.month, a.day) != (b.month, b.day):
        return None
    if a.day is None:
        return a == b or None
    return (a.second or 0) == (b.second or 0) or None  # a program prints a date with 00:00:00


def _take(patterns: list[re.Pattern[str]], text: str) -> tuple[re.Match[str] | None, str]:
    for pattern in patterns:
        if match := pattern.search(text):
            return match, f"{text[: match.start()]} {text[match.end() :]}"
    return None, text


def _number(text: str | None) -> int | None:
    if not text:
        return None
    if text[:3] in _MONTHS.split():
        return _MONTHS.split().index(text[:3]) + 1
    return 30 if text == "半" else chinese_integer(text)


def _weekday(match: re.Match[str]) -> int:
    if match[1]:
        return _WEEKDAYS.split().index(match[1][:3])
    return "一二三四五六日".index(match[2].replace("天", "日"))


def _second(parts: dict[str, str | None]) -> int:
    hour, minute, second = (_number(parts.get(part)) or 0 for part in ("hour", "minute", "second"))
    period = parts.get("period")
    if hour == 12 and period in ("a", "凌晨", "晚上"):
        hour = 0
    elif (hour < 12 and period in ("p", "下午", "傍晚", "晚上")) or (hour < 3 and period == "中午"):
        hour += 12
    return hour * 3600 + minute * 60 + second
