"""Going through a plain text once, and reading each number, date and time in it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from agent.answers.moments import Moment, read_moment
from agent.answers.numerals import PARTS, WORDS
from agent.checks.figures.amounts import read_amount
from agent.checks.figures.figure import Figure
from agent.checks.figures.names import NO_FIGURE, is_glued, is_name

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?"
    r"|Nov(?:ember)?|Dec(?:ember)?|(?i:january|february|march|april|june|july|august|september|october|november"
    r"|december))(?![A-Za-z])"
)
_DAY = r"(?:[0-2]?\d|3[01])(?:st|nd|rd|th)?(?![\d%A-Za-z]|[.:]\d|,\d{3}(?!\d))"
_YEAR = r"[12]\d{3}(?![\d%]|[.,]\d)"
_HAN = "[一二三四五六七八九十]"
_DATE = (
    r"(?<![\d.])(?:[12]\d{3}(?P<mark>[-/.])[01]?\d(?P=mark)[0-3]?\d|[0-3]?\d(?P<dot>[-/.])[0-3]?\d(?P=dot)[12]\d{3})(?!\d)"
    rf"|(?<![\w.,$€£¥]){_DAY} (?:of )?{_MONTH}(?:\.?,? {_YEAR}|(?!\.? {_DAY}))"
    rf"|(?<![A-Za-z]){_MONTH}\.?(?: {{0,2}}{_DAY}(?:,?\s{{0,3}}{_YEAR})?|,? {_YEAR})"
    rf"|(?<!\d)(?:\d{{4}} ?年 ?)?[01]?\d ?月(?: ?[0-3]?\d ?[日号])?|{_HAN}{{1,2}}月{_HAN}{{1,3}}[日号]"
)
_PERIOD = "(?:凌晨|早上|早晨|上午|中午|下午|傍晚|晚上) ?"
_TIME = (
    r"(?<![\d:.])(?:[01]?\d(?:[:.][0-5]\d(?::[0-5]\d)?)? ?(?i:[ap]m\b|[ap]\.m\.)"
    rf"|(?:{_PERIOD})?[0-2]?\d:[0-5]\d(?::[0-5]\d)?(?![\d:])"
    rf"|(?:{_PERIOD}(?:[0-2]?\d|[两一二三四五六七八九十]{{1,2}})|[0-2]?\d) ?点(?:半|整| ?[0-5]?\d ?分)?(?!\d))"
)
_WEEKDAY = (
    r"\b(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|Mon|Tues?|Wed|Thu(?:rs)?|Fri|Sat|Sun)\b"
    r"|(?:星期|(?<![每\d两])周|礼拜)[一二三四五六日天]"
)
_MOMENT = rf"(?P<moment>{_DATE}|{_TIME}|{_WEEKDAY})"
_NUMBER = r"(?P<digits>[0-9]+|(?<![\w.)])\.[0-9]+)|(?P<han>[零一二两三四五六七八九十半])"
_A_PART = rf"an? (?:{'|'.join(PARTS)})(?= (?:of|as|off|more|less)\b)"  # and not "a fifth person"
_WORDS = rf"(?P<words>\b(?i:{'|'.join(WORDS)}|half|a (?:dozen|hundred|thousand|million|quarter|third)|{_A_PART})\b)"
# Most places are spaces or lie within a word. Passing over those at once makes the scan several times as fast.
_MAY_START = r"(?:(?=[^A-Za-z ])|(?<![A-Za-z])(?! )|(?<![^\n]))"
_IDIOMS: dict[str, Fraction | Moment] = {
    stem + ending: Fraction(factor)
    for stem, factor in {"halv": 0.5, "doubl": 2, "tripl": 3, "trebl": 3, "quadrupl": 4}.items()
    for ending in ("e", "es", "ed", "ing")
}
_IDIOMS |= {"twice": Fraction(2), "thrice": Fraction(3), "dozen": Fraction(12)}
_IDIOMS |= {"noon": Moment(None, None, None, None, 12 * 3600), "midnight": Moment(None, None, None, None, 0)}
_IDIOM = rf"(?P<idiom>\b(?ai:{'|'.join(_IDIOMS)})\b)"
_CLAIMS = re.compile(rf"{_MAY_START}(?:{_MOMENT}|(?P<skip>{NO_FIGURE})|{_NUMBER}|{_WORDS})")
_VALUES = re.compile(rf"{_MAY_START}(?:{_MOMENT}|{_NUMBER}|{_WORDS}|{_IDIOM})")
_REST_OF_WORD = re.compile(r"[A-Za-z0-9_]*(?:[-.][0-9][A-Za-z0-9_]*)*")
_LETTER = re.compile(r"(?!x\b)[A-Za-z0-9]")
_RANGE = re.compile(r"[-–~～到至]| (?:to|–) ")
_EITHER_WAY = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})")


def scan(text: str, *, claims: bool) -> list[Figure]:
    """With `claims`, only what a reply can be held to. Otherwise all that a reply could take a value from."""
    figures = list(_figures(text, claims))
    for index in range(1, len(figures)):
        low, high = figures[index - 1 : index + 1]
        if low.is_number and high.is_number and _RANGE.fullmatch(text, low.end, high.start):
            figures[index - 1 : index + 1] = _as_range(low, high)
    return figures


def _figures(text: str, claims: bool) -> Iterator[Figure]:
    pattern, at = _CLAIMS if claims else _VALUES, 0
    while match := pattern.search(text, at):
        kind, done, at = match.lastgroup, at, match.end()
        if kind == "moment" and (moment := _moment(match[0])):
            yield Figure(match[0], *match.span(), moment)
        elif kind == "idiom":
            yield Figure(match[0], *match.span(), _IDIOMS[match[0].casefold()])
        elif kind in ("digits", "han", "words") and (figure := read_amount(text, match.start())):
            at = max(at, figure.end)
            if figure.start < done:  # the sign or currency belongs to the figure before
                figure = replace(figure, start=match.start(), text=text[match.start() : figure.end])
            if not claims or (_is_claim(text, figure) if kind == "digits" else _is_spelled_claim(figure)):
                yield figure
            elif kind == "digits" and (rest := _REST_OF_WORD.match(text, at)):
                at = rest.end()


def _moment(text: str) -> Moment | None:
    moment = read_moment(" ".join(re.sub(r"(?<=,)|(?<=[a-z])(?=\d)", " ", text).split()))
    if not moment and (parts := _EITHER_WAY.fullmatch(text)):
        return Moment(int(parts[3]), int(parts[2]), int(parts[1]), None, None)
    return moment if moment and (moment.month or 0) <= 12 else None


def _is_claim(text: str, figure: Figure) -> bool:
    before, after = text[max(0, figure.start - 32) : figure.start], text[figure.end : figure.end + 32]
    if _LETTER.match(after) and figure.text[-1].isascii():
        return False
    if figure.is_money:
        return figure.amount != 1 or not before.endswith(("every ", "each ", "per ", "每"))
    if is_glued(before) or (before.endswith(("^", "^(")) and figure.text in ("2", "3")):
        return False
    if figure.unit:
        return not before.rstrip().endswith("第")
    if figure.text[-1] in "KMB" and figure.text[:-1].isdecimal():  # 3M and 4K are names, and "3M users" is not
        return bool(figure.noun) or len(figure.text) > 2
    return figure.scale > 1 or not is_name(figure.text, before, after, bool(figure.noun))


def _is_spelled_claim(figure: Figure) -> bool:
    """Words are mostly figures of speech ("one day", 十分, 一块), unless they make a price or a large measure."""
    if figure.text.isascii():
        return figure.is_money or figure.is_share or (bool(figure.unit) and figure.amount > 12)
    return bool(figure.unit) and (figure.amount > 10 or figure.is_share) and not figure.text.endswith("年")


def _as_range(low: Figure, high: Figure) -> tuple[Figure, Figure]:
    """The ends of "10–15%" or "$1.2–1.5M" share a unit and a scale."""
    scale = high.scale if low.scale == 1 else 1
    if not 0 <= low.amount * scale < high.amount or low.is_year:
        return low, high
    unit = low.unit or high.unit
    low = replace(low, value=low.amount * scale, step=low.step * scale, scale=low.scale * scale, unit=unit)
    return low, replace(high, unit=high.unit or unit)
