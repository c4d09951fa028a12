"""Writing a value the way that a figure is written, so that it can take the figure's place."""

import math
import re
from fractions import Fraction

from agent.answers.measures import converted
from agent.answers.moments import Moment
from agent.checks.figures.agreement import calendar_day, in_unit_of
from agent.checks.figures.figure import Figure
from agent.checks.figures.reading import values_in

_MARK = re.compile(r"\{,\}|\\,|[,\s]")  # between thousands
_DIGITS = re.compile(rf"\d+(?:(?:{_MARK.pattern})\d{{3}})*(?:\.\d+)?|\.\d+")
_EUROPEAN = re.compile(r"\d[\d.\s]{0,24},\d\d?(?!\d)")
_EXPONENT = re.compile(r"\d ?(?:[eE][-+]?\d|(?:[×x*]|\\times|\\cdot) ?10)")
_SIGN = re.compile(r"[-−–]|负|零下|negative ")
_PART = re.compile(r"\d+\D+")
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905


def rewritten(figure: Figure, exact: Figure) -> str:
    """The other's value in this figure's format, or as it is itself written where that format cannot hold it."""
    if isinstance(figure.value, Moment) and isinstance(exact.value, Moment):
        return _moment(figure.text, figure.value, exact.value) or exact.text
    if not figure.is_number or not exact.is_number:
        return exact.text
    if not (values := in_unit_of(figure, exact)):
        return exact.text or f"{decimal(exact.amount)} {exact.unit}"
    value, text = values[0], figure.text
    numbers = _DIGITS.findall(text)
    if _EXPONENT.search(text):
        return f"{scientific(value, max(len(figure.digits), 2))} {figure.unit}".strip()
    if not figure.step and len(numbers) > 1 and value.denominator <= 1000:
        return rf"\frac{{{value.numerator}}}{{{value.denominator}}}" if "frac" in text else str(value)
    if european := _EUROPEAN.search(text):
        marks = str.maketrans({",": next(filter(str.isspace, european[0]), "."), ".": ","})
        return text.replace(european[0], fixed(value / figure.scale, 2, ",").translate(marks))
    if "²" in figure.unit or "³" in figure.unit:  # the 2 of m^2 is no part of the number
        numbers = numbers[:1]
    if len(numbers) > 1 and (parts := _in_parts(figure, value)):
        return parts
    if not numbers or "折" in text or len(numbers) > 1:
        return f"{decimal(value)}{'' if figure.is_share else ' '}{figure.unit}".strip()
    size = abs(value) / figure.scale
    mark = next(iter(_MARK.findall(numbers[0])), "")
    if not mark and figure.is_money and text.isascii() and abs(figure.amount) < 1000 * figure.scale:
        mark = ","
    written = text.replace(numbers[0], fixed(size, _places(figure, numbers[0], size), mark), 1)
    if figure.amount < 0 <= value:
        return _SIGN.sub("", written, count=1).replace("(", "").replace(")", "")
    return f"-{written}" if value < 0 <= figure.amount else written


def decimal(value: Fraction) -> str:
    """A value that has no format to follow, to six digits or so."""
    places = max(2, 5 - _magnitude(value))
    return fixed(value, places, ",").rstrip("0").rstrip(".") if places < 16 else scientific(value, 4)


def fixed(value: Fraction, places: int, mark: str) -> str:
    whole, part = divmod(math.floor(abs(value) * 10**places + Fraction(1, 2)), 10**places)
    return ("-" if value < 0 else "") + f"{whole:,}".replace(",", mark) + (f".{part:0{places}}" if places else "")


def scientific(value: Fraction, digits: int) -> str:
    power = _magnitude(value)
    return f"{fixed(value / Fraction(10) ** power, digits - 1, '')} × 10^{power}"


def _magnitude(value: Fraction) -> int:
    return math.floor(math.log10(abs(value.numerator)) - math.log10(value.denominator)) if value else 0


def _places(figure: Figure, digits: str, size: Fraction) -> int:
    """As many as the figure has, and more where it has none or would lose the value."""
    places = len(digits.partition(".")[2])
    if places or size.denominator == 1:
        return max(places, min(1 - _magnitude(size), 12)) if size < Fraction(1, 10) and size else places
    if figure.rough and size >= 10:
        return 0
    if figure.is_money and figure.scale == 1:
        return 2
    exact = next((more for more in (1, 2) if (size * 10**more).denominator == 1), None)
    return exact or min(max(0, 2 - _magnitude(size)), 12)


def _in_parts(figure: Figure, value: Fraction) -> str | None:
    """Spreads a value over the units of "1 h 30 min"."""
    written, left = "", Fraction(round(value))
    for part in _PART.findall(figure.text):
        unit = values_in(part)[0].unit or figure.unit
        if not unit or value < 0 or not (size := converted(Fraction(1), unit, figure.unit) or unit == "m"):
            return None
        count, left = divmod(left, size)
        written += f"{count}{part.lstrip('0123456789')}"
    return written


def _moment(text: str, said: Moment, right: Moment) -> str | None:
    if said.second is not None:
        return None if right.second is None else _time(text, right.second)
    if said.weekday is not None:
        day = calendar_day(right)
        if (weekday := day.weekday() if day else right.weekday) is None:
            return None
        if not text.isascii():
            return text[:-1] + "一二三四五六日"[weekday]
        return _WEEKDAYS[weekday] if text.endswith("day") else _WEEKDAYS[weekday][:3]
    if not right.month or (said.day and not right.day):
        return None
    year, month, day_number = right.year or said.year, right.month, right.day or 0
    if "月" in text:
        return (f"{year}年" if said.year else "") + f"{month}月" + (f"{day_number}日" if said.day else "")
    if numeric := re.fullmatch(r"(\d+)(\D)\d+\D\d+", text):
        order = (day_number, month, year) if int(numeric[1]) == said.day else (month, day_number, year)
        return numeric[2].join(f"{part:02}" for part in ((year, month, day_number) if len(numeric[1]) == 4 else order))

    def part(match: re.Match[str]) -> str:
        if match["year"]:
            return str(year)
        if match["month"]:
            return _MONTHS[month - 1] if match[0].title() in _MONTHS else _MONTHS[month - 1][:3]
        return f"{day_number}{_ordinal(day_number) if match['ordinal'] else ''}"

    return re.sub(r"(?P<year>\d{4})|\d\d?(?P<ordinal>st|nd|rd|th)?|(?P<month>[A-Za-z]{3,})", part, text)


def _ordinal(day: int) -> str:
    return "th" if 11 <= day <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th")


def _time(text: str, second: int) -> str:
    hour, minute = second // 3600, second // 60 % 60
    seconds = f":{second % 60:02}" if text.count(":") == 2 else ""
    if period := re.search(r"( ?)([ap])(\.?m\.?)", text, re.IGNORECASE):
        letter = "ap"[hour >= 12]
        clock = f"{hour % 12 or 12}" + (f":{minute:02}{seconds}" if minute or ":" in text else "")
        return f"{clock}{period[1]}{letter.upper() if period[2].isupper() else letter}{period[3]}"
    return f"{hour:0{1 if text[1:2] == ':' else 2}}:{minute:02}{seconds}"
