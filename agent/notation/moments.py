"""Dates and times of day."""

import re
from dataclasses import replace
from datetime import date

from agent.notation.figure import Moment
from agent.notation.words import chinese_integer

_NAMES = """
    january jan januar janvier enero; february feb februar février febrero; march mar märz marzo; april apr avril abril;
    may mai mayo; june jun juni juin junio; july jul juli juillet julio; august aug août agosto;
    september sep sept septembre septiembre; october oct oktober octobre octubre; november nov novembre noviembre;
    december dec dezember décembre diciembre
"""
MONTHS = {name: number for number, names in enumerate(_NAMES.split(";"), 1) for name in names.split()}
MONTH = rf"(?:(?i:{'|'.join(name for name in MONTHS if name != 'may')})|May|MAY|may(?=,? \d{{4}}))(?![A-Za-z])"
PERIOD = "凌晨|早上|早晨|上午|中午|下午|傍晚|晚上"

_MONTH = rf"(?P<month>{MONTH})(?:\.(?=,? \d))?"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|er)?(?![\d%A-Za-z]|[.:]\d|,\d{3}(?!\d))"
_YEAR = r"(?P<year>[12]\d{3})(?![\d%]|[.,]\d)"
_HAN = "[零〇一二两三四五六七八九十]"
_IN_PYTHON = r"(?:(?<=\.date\()|(?<=\.datetime\())"  # as a list of dates is printed
_END = r"(?!\d|(?P=mark)\d)"
_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<year>[12]\d{{3}})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?){_END}",
        rf"(?P<first>\d\d?)(?P<mark>[-/.])(?P<other>\d\d?)(?P=mark)(?P<year>[12]\d{{3}}){_END}",
        rf"(?P<first>\d\d?(?=/)|\d\d(?=\.\d\d))(?P<mark>[/.])(?P<other>\d\d?)(?P=mark)(?P<year>\d\d){_END}",
        rf"{_IN_PYTHON}(?P<year>\d{{4}}), (?P<month>\d\d?), (?P<day>\d\d?)",
        r"(?P<year>(?:19|20)\d\d)-(?P<month>[01]\d)(?![\d%-]|[.,]\d{3})",
        rf"{_DAY}(?:\.? |-)(?:of |de )?{_MONTH}(?:(?:,? |-| de ){_YEAR}|(?! [0-3]?\d(?![\d:])))",
        rf"{_MONTH} {{1,2}}(?:the )?{_DAY}(?:(?:, {{0,2}}| ){_YEAR})?",
        rf"{_MONTH}(?:,? |-| of ){_YEAR}",
        rf"(?:(?P<year>\d{{4}}|{_HAN}{{4}}) ?年 ?)?(?P<month>\d\d?|{_HAN}{{1,2}}) ?月份?"
        rf"(?: ?(?P<day>\d\d?|{_HAN}{{1,3}}) ?[日号])?",
    )
]
_TIMES = [
    re.compile(pattern)
    for pattern in (
        r"(?P<hour>[01]?\d)(?:[:.](?P<minute>\d\d)(?::(?P<second>\d\d))?)? ?(?P<period>[apAP])(?:[mM]\b|\.[mM]\b\.?)",
        rf"(?:(?P<period>{PERIOD}) ?)?(?P<hour>\d\d?):(?P<minute>\d\d|0(?![.,]\d))"  # some exports write 9:0
        r"(?::(?P<second>\d\d)(?:\.\d{{1,9}})?)?"
        r"(?!\d|:\d)(?:Z\b|(?<=:\d\d:\d\d)[-+]\d\d:\d\d)?",
        rf"(?:(?P<period>{PERIOD}) ?)?"
        rf"(?P<hour>\d\d?|(?(period){_HAN}{{1,3}}|{_HAN}{{1,3}}(?=点(?:[钟半整]|{_HAN}{{2,3}}分))))"
        rf" ?(?:点|(?(period)时|时(?=\d\d?分)))"
        rf"(?:钟|整|(?P<half>半)| ?(?P<minute>\d\d?(?!\d)|{_HAN}{{1,3}}(?=分))(?: ?分)?)?(?!\d)",
        r"(?P<hour>\d\d?)(?:\.(?P<minute>\d\d))? (?:o['’]clock|Uhr)",
        r"(?i:(?:12 )?(?:(?P<noon>noon)|midnight))\b",
    )
]
_THEN = re.compile(r"T|,? (?:at )?|")
# Spares the patterns above most plain numbers.
_MAY_OPEN = re.compile(r"\D|\d{4}, \d|\d{1,4}(?:[-/:]\d|\.\d\d?[. apAP]|(?:[a-z]{2}|\.)?[ -]?(?:[A-Za-z]|[年月点时]))")
_LEAP_YEAR = 2000


def read_moments(text: str, start: int) -> tuple[tuple[Moment, ...], int] | None:
    """Every reading of the date or time that begins here, and its end."""
    if not _MAY_OPEN.match(text, start):
        return None
    for pattern in _DATES:
        if (match := pattern.match(text, start)) and (days := _days(match.groupdict())):
            then = _THEN.match(text, match.end())
            if then and days[0].day and (found := _times(text, then.end())):
                times, end = found
                return tuple(replace(time, year=d.year, month=d.month, day=d.day) for d in days for time in times), end
            return days, match.end()
    return _times(text, start)


def _days(parts: dict[str, str | None]) -> tuple[Moment, ...]:
    year = _number(parts["year"])
    if year is not None and year < 100:
        year += 2000 if year < 70 else 1900
    orders = [(_number(parts.get("month")), _number(parts.get("day")))]
    if "first" in parts:
        first, other = _number(parts["first"]), _number(parts["other"])
        orders = [(first, other), (other, first)][:: 1 if parts["mark"] == "/" else -1]
    return tuple(Moment(year, month, day) for month, day in dict.fromkeys(orders) if _exists(year, month, day))


def _exists(year: int | None, month: int | None, day: int | None) -> bool:
    try:
        date(year or _LEAP_YEAR, month or 0, 1 if day is None else day)
    except ValueError:
        return False
    return True


def _times(text: str, start: int) -> tuple[tuple[Moment, ...], int] | None:
    if not (match := next(filter(None, (pattern.match(text, start) for pattern in _TIMES)), None)):
        return None
    parts = match.groupdict()
    if "noon" in parts:
        return (Moment(hour=12 if parts["noon"] else 0, minute=0),), match.end()
    hour, period = _number(parts["hour"]) or 0, (parts.get("period") or "").lower()
    minute, second = 30 if parts.get("half") else _number(parts["minute"]), _number(parts.get("second"))
    if hour > 24 or (minute or 0) > 59 or (second or 0) > 59:
        return None
    if hour == 12 and period in ("a", "凌晨", "晚上"):
        hour = 0
    elif (hour < 12 and period in ("p", "下午", "傍晚", "晚上")) or (hour < 3 and period == "中午"):
        hour += 12
    either_half = not period and 0 < hour < 12 and second is None and not match[0].startswith("0")
    return tuple(
        Moment(None, None, None, at, minute, second) for at in (hour, hour + 12)[: 1 + either_half]
    ), match.end()


def _number(text: str | None) -> int | None:
    if not text:
        return None
    return MONTHS.get(text.lower(), 0) if text[0].isalpha() and text < "〇" else chinese_integer(text)
