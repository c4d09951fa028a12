"""Going through a text once, and reading each number, date and time in it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from agent.notation.amounts import read_amount, row_end
from agent.notation.figure import Figure
from agent.notation.moments import MONTH, PERIOD, read_moments
from agent.notation.plain import PlainText
from agent.notation.units import CLASSIFIERS, CURRENCY
from agent.notation.words import OPENING

_NUMBERING = (
    r"(?<![^\n])(?:[ \t>#*+•-]{0,12}(?:\(?\d{1,3}[.)](?= +[^\s=×*/+-]|[\u3400-\u9fff])"
    r"|[\d一二三四五六七八九十]{1,3}、(?!\d))"
    r"|#{1,6} \d{1,2}(?:\.\d{1,2}){1,3} )"
)
_REST_OF_NAME = r"[A-Za-z0-9_]*(?:[-.]\d[A-Za-z0-9_]*)*"
# A word with digits in it or hung on it: Q1, v2.3.1, COVID-19, x^2. In USD100 and x3 they are figures.
_NAME = rf"(?<![A-Za-z])(?!(?:{CURRENCY}|x)-?\d)(?:[A-Za-z]+(?:_+|\^-?)?|[A-Za-z]*[A-Z]-)\d{_REST_OF_NAME}"
# Most places lie within a word. Passing over those at once makes the scan several times as fast.
_START = re.compile(
    rf"(?P<numbering>{_NUMBERING})(?! ?{MONTH})|(?<![A-Za-z])(?=[A-Za-z]|[^\x00-\x7f])"
    rf"(?:(?P<name>{_NAME})|(?P<moment>{MONTH}|{PERIOD}|(?i:noon|midnight)\b)|{OPENING})"
    r"|[0-9]|(?<![\w.)\]])\.[0-9]"
)
_PAST_NAME = re.compile(rf"\.?{_REST_OF_NAME}")
# What makes a name of the digits before it: 5G, 3f9a2c, 10-K. An unknown unit, as in 5dB, does not.
_GLUED = re.compile(r"(?!x\b|[a-z][A-Za-z]+(?![A-Za-z\d_]))[A-Za-z\d_]|-[A-Z]\b")
_HAN_WORD = re.compile(rf"(?![{CLASSIFIERS}])[\u3400-\u9fff]")
_RANGE = re.compile(r" ?[–~～到至] ?|-| to ")
_LISTED = re.compile(rf"{_RANGE.pattern}|,? (?:and|or|&) |, |、")


def figures_in(text: str) -> list[Figure]:
    """In the order of the text, and never overlapping."""
    plain = PlainText(text)
    return [in_source(figure, plain) for figure in scan(plain.text)]


def in_source(figure: Figure, plain: PlainText) -> Figure:
    text, start, end = plain.quote(figure.start, figure.end)
    return replace(figure, text=text, start=start, end=end)


def scan(text: str) -> list[Figure]:
    """The figures of a plain text, by their places in it."""
    figures = list(_figures(text))
    for index in range(1, len(figures)):
        low, high = figures[index - 1 : index + 1]
        if low.numbers and high.numbers and _RANGE.fullmatch(text, low.end, high.start):
            figures[index - 1 : index + 1] = _as_range(low, high)
        elif _ends_in_a_day(low, text) and _RANGE.fullmatch(text, low.end, high.start):  # May 5–9
            figures[index] = _as_a_day(high)
    for index in reversed(range(1, len(figures))):
        low, high = figures[index - 1 : index + 1]
        if _opens_with_a_day(high, text) and _LISTED.fullmatch(text, low.end, high.start):  # 3, 5 and 9 May
            figures[index - 1] = _as_a_day(low)
    return figures


def _figures(text: str) -> Iterator[Figure]:
    at = done = cells_end = 0
    while match := _START.search(text, at):
        start, at = match.span()
        if match["numbering"] or match["name"]:
            continue
        if found := read_moments(text, start):
            at = done = found[1]
            yield Figure("", start, at, moments=found[0])
        elif not match["moment"]:
            if start >= cells_end:
                cells_end = row_end(text, start)
            figure = read_amount(text, start, done, cell=start < cells_end)
            if figure and not _is_in_a_word(text, figure):
                at = done = figure.end
                yield figure
            elif figure and figure.spelled:
                at = figure.end
            elif rest := _PAST_NAME.match(text, start):
                at = max(at + (not text[start].isascii() and text[at : at + 1] in "二三四五六七八九"), rest.end())


def _is_in_a_word(text: str, figure: Figure) -> bool:
    if not figure.spelled:
        return text[figure.end - 1].isdecimal() and bool(_GLUED.match(text, figure.end))
    is_lone_character = figure.end - figure.start == 1 and not text.endswith("第", 0, figure.start)
    return is_lone_character and bool(_HAN_WORD.match(text, figure.end))  # 一定, 十分, 四川


def _as_range(low: Figure, high: Figure) -> tuple[Figure, Figure]:
    """The ends of "10–15%" or "$1-2M" share a unit and a scale. Those of "$900-1.2M" share no scale."""
    first, last = low.numbers[0].value, high.numbers[0].value
    if 1800 <= first <= 2100 and not low.numbers[0].mark and not low.unit and not first < last < 2 * first:
        return low, high  # a year, and what it came to
    scale = high.scale if low.scale == 1 and first < last else low.scale
    if first * scale >= last * high.scale:
        return low, high
    return replace(low, scale=scale, unit=low.unit or high.unit), replace(high, unit=high.unit or low.unit)


def _opens_with_a_day(figure: Figure, text: str) -> bool:
    days = (str(each.day) for each in figure.moments)
    return figure.may_be_day or any(text.startswith(f"{day} ", figure.start) for day in days)


def _ends_in_a_day(figure: Figure, text: str) -> bool:
    return any(text.endswith(f" {each.day}", 0, figure.end) for each in figure.moments)


def _as_a_day(figure: Figure) -> Figure:
    return replace(figure, may_be_day=True) if figure.numbers and not figure.unit and figure.scale == 1 else figure
