"""Reading one amount: its numeral, and the sign, currency, scale and unit that stand round it."""

import math
import re
from dataclasses import replace
from fractions import Fraction

from agent.notation.digits import read_digits
from agent.notation.figure import Figure, Number
from agent.notation.units import CURRENCIES, CURRENCY, conversion, read_scale, read_unit, symbol_of
from agent.notation.words import read_words

_LEAD = re.compile(
    r"(?P<sign>(?<![A-Za-z\d)\]%⟩-])[-–+]|负|零下|\b(?i:negative) |^(?i:minus) )?"
    rf"(?:(?P<currency>(?<![A-Za-z])(?:{CURRENCY})|人民币|百分之|千分之) {{0,2}}(?P<late>-|\( ?)?)?\Z"
)
_LONGEST_LEAD = 18
_SHARES = {"百分之": "%", "千分之": "‰"}
_SPACED = re.compile(r"[1-9]\d{0,2}(?: \d{3}){1,6}(?:[.,]\d+)?(?![\d%/:]|[.,]\d)")
_RUN = re.compile(r"\.?\d+(?:[.,]\d+|['’\u202f]\d{3}(?!\d))*")
_CELL = re.compile(r"\.?\d+(?:\.\d+)*")
_FRACTION = re.compile(
    r"(?<![/^])(?:(?P<whole>\d{1,3})[ 又])?(?!(?:19|20)\d\d/)"
    r"(?P<top>\d{1,30})/(?P<bottom>[1-9]\d{0,29})(?![\d/^]|[.,]\d)"
)
_EXPONENT = re.compile(
    r"[eE]([-+]?\d{1,3})(?![A-Za-z\d])| ?[×x*·] ?10\^(?:([-+]?\d{1,3})|\(([-+]?\d{1,3})\))(?![\d.]\d|\d)"
)
_MONEY_AFTER = re.compile(rf"[A-Za-z]{{0,2}} ?(?:{CURRENCY}|(?i:euro|dollar))(?! ?\(?\d)")
_ORDINAL = re.compile(r"(?:st|nd|rd|th)\b|(?= ?(?:号|日(?!元)))")
_PROSE_IN = re.compile(r"in(?: (?![x×] )[\w$€£¥(\"“]|-)")
_NEXT_PART = re.compile(r" ?(?:and |零)?(?=\d)")
_SMALLER = {"h": "min", "min": "s", "day": "h", "year": "month", "ft": "in"}
_HOURS_AND_MINUTES = re.compile(r"(?<![a-z])h(?:\d\d| \d\d(?! *\w))(?![.,]?\d)")  # 4 h 15, but not 4 h 15 people
_SHORT_NAMES = {"min": re.compile(r" ?(?:分|m\b)")}


def read_amount(text: str, start: int, done: int, *, cell: bool = False) -> Figure | None:
    """The amount whose numeral begins at `start`. What lies before `done` belongs to another figure.

    In a `cell` of a row, a comma ends it. The figure's text is left for the caller to fill in."""
    lead = _LEAD.search(text, max(done, start - _LONGEST_LEAD), start)
    assert lead  # every part of it is optional
    currency = _SHARES.get(lead["currency"]) or symbol_of(lead["currency"] or "")
    if not (figure := _numeral(text, start, cell=cell, money=currency in CURRENCIES)):
        return None
    bracketed = bool(lead["late"]) and lead["late"] != "-"
    if bracketed and text.startswith(")", figure.end):  # $(370) million
        figure = _with_suffix(text, replace(figure, end=figure.end + 1), currency)
    elif bracketed:
        if not text.startswith(")", (figure := _with_suffix(text, figure, currency)).end):
            return figure
        figure = replace(figure, end=figure.end + 1)
    else:
        figure = _with_smaller_parts(text, _with_suffix(text, figure, currency))
    # A dash that touches the figure before it makes a range.
    sign = "" if lead.start() == done > 0 and lead["sign"] in ("-", "–", "+") else lead["sign"]
    figure = replace(figure, start=lead.start() if sign or not lead["sign"] else lead.end("sign"))
    if lead["late"] or (sign and sign != "+"):
        return replace(figure, numbers=_negated(figure.numbers))
    return figure if sign or figure.start <= done else _with_brackets(text, figure)


def row_end(text: str, start: int) -> int:
    """Where digits end that commas part into cells, as in 12,340,5. If they make one number, `start`."""
    run = _RUN.match(text, start)
    return run.end() if run and "," in run[0] and not read_digits(run[0]) else start


def _numeral(text: str, start: int, *, cell: bool, money: bool) -> Figure | None:
    if not (run := (_CELL if cell else _RUN).match(text, start)):
        found = read_words(text, start)
        return found and Figure("", start, found[1], (found[0],), spelled=True)
    if not money and (fraction := _FRACTION.match(text, start)):
        whole, top, bottom = (int(part or 0) for part in fraction.groups())
        if math.gcd(top, bottom) == 1 and top and (top < bottom or not whole):  # 45/60 is two figures
            return Figure("", start, fraction.end(), (Number(whole + Fraction(top, bottom), Fraction(0)),))
    if not cell and (spaced := _SPACED.match(text, start)):
        is_one = " 0" in spaced[0] or _MONEY_AFTER.match(text, spaced.end()) or (money and text[start - 1] != " ")
        return Figure("", *spaced.span(), read_digits(spaced[0]) + (() if is_one else _parts(spaced[0], " ")))
    if not (numbers := read_digits(run[0])):
        return None
    if "," in run[0] and not money and _may_be_cells(text, *run.span(), numbers[0]):
        numbers += _parts(run[0], ",")
    if exponent := _EXPONENT.match(text, run.end()):
        factor = Fraction(10) ** int(exponent[exponent.lastindex or 0])
        return Figure("", start, exponent.end(), tuple(number.times(factor) for number in numbers))
    return Figure("", *run.span(), numbers)


def _parts(written: str, separator: str) -> tuple[Number, ...]:
    return tuple(replace(number, part=True) for part in written.split(separator) for number in read_digits(part))


def _may_be_cells(text: str, start: int, end: int, likeliest: Number) -> bool:
    before, after = text[max(0, start - 2) : start], text[end : end + 2]
    if before.endswith(",") or (after.startswith(",") and after[1:].strip() not in ("", '"', "”")):
        return True
    if before.endswith("\n") and after[:1] in "\n":  # a line of its own, under one that has commas
        return "," in text[text.rfind("\n", 0, start - 1) + 1 : start]
    return before.endswith(("[", "⟨")) or (before.endswith("(") and after.startswith(")") and likeliest.mark == ",")


def _with_suffix(text: str, figure: Figure, currency: str | None) -> Figure:
    if ordinal := _ORDINAL.match(text, figure.end):
        return replace(figure, end=ordinal.end(), may_be_day=True)
    at = _past_gap(text, figure.end)
    is_money = currency in CURRENCIES or bool(_MONEY_AFTER.match(text, at))
    if scale := read_scale(text, at, money=is_money):
        figure = replace(figure, scale=Fraction(scale[0]), end=scale[1])
        at = _past_gap(text, figure.end)
    unit, end = _unit(text, at, figure) or ("", figure.end)
    if currency:  # in "a $5 day pass" the word after the price is not its unit
        fits = unit in CURRENCIES and conversion(unit, currency) == 1
        return replace(figure, unit=max(unit, currency, key=len), end=end) if fits else replace(figure, unit=currency)
    if text.startswith("折", at) and 0 < figure.numbers[0].value < 100:  # 8折 and 85折 are the share that is paid
        paid = figure.numbers[0].times(10 if figure.numbers[0].value < 10 else 1)
        return replace(figure, numbers=(paid,), unit="%", end=at + 1)
    if unit == "m" and text[figure.end : end] == "m":  # 1.2m may be millions
        figure = replace(figure, numbers=(*figure.numbers, figure.numbers[0].times(10**6)))
    return replace(figure, unit=unit, end=end)


def _past_gap(text: str, end: int) -> int:
    """A space, or the hyphen of "a 30-day trial"."""
    return end + (text.startswith(" ", end) or (text.startswith("-", end) and text[end + 1 : end + 3].islower()))


def _unit(text: str, at: int, figure: Figure) -> tuple[str, int] | None:
    if not (found := read_unit(text, at)) or _PROSE_IN.match(text, at):
        return None
    unit, end = found
    if text[at:end] == "年" and figure.numbers[0].value > 1000:
        return None
    leads_next = unit in CURRENCIES and text[at] < "一" and not text[at:end].islower()
    return None if leads_next and re.match(r" ?\(?\.?\d", text[end : end + 4]) else found


def _with_smaller_parts(text: str, figure: Figure) -> Figure:
    """Joins "1 h 30 min" or "1亿2000万" into one figure, in its smallest unit."""
    is_han_scale = not figure.unit and text[figure.end - 1] in "万亿"
    if not (is_han_scale or figure.unit in _SMALLER) or not (gap := _NEXT_PART.match(text, figure.end)):
        return figure
    if not (part := _numeral(text, gap.end(), cell=False, money=False)):
        return figure
    part = _with_suffix(text, bare := part, None)
    smaller = _SMALLER.get(figure.unit, "")
    if part.unit != smaller and smaller in _SHORT_NAMES and (short := _SHORT_NAMES[smaller].match(text, bare.end)):
        part = replace(bare, unit=smaller, end=short.end())
    if _HOURS_AND_MINUTES.match(text, figure.end - 1) and part == bare:
        part = replace(bare, unit=smaller)
    number = part.numbers[0]
    if is_han_scale and gap[0] in ("", "零"):
        one = figure.scale / part.scale
        if number.value < 10 and part.scale == 1 and not gap[0]:  # 3万5 is 35,000
            number = number.times(one / 10)
    elif smaller and part.unit == smaller:
        one = conversion(figure.unit, smaller) or Fraction(1)
    else:
        return figure
    if one <= 1 or number.value >= one or figure.numbers[0].step != 1:
        return figure
    joined = Number(figure.numbers[0].value * one + number.value, number.step)
    return _with_smaller_parts(text, replace(part, start=figure.start, numbers=(joined,)))


def _with_brackets(text: str, figure: Figure) -> Figure:
    """Brackets round a figure may be an accountant's minus. Those of a call, such as float64(2.5), are not."""
    before = text[max(0, figure.start - 2) : figure.start]
    if figure.spelled or not text.startswith(")", figure.end) or not re.fullmatch(r"[^A-Za-z\d_]?\(", before):
        return figure
    is_grouped = figure.numbers[0].value >= 1000 and figure.numbers[0].mark
    wholes = [number for number in figure.numbers if not number.part]
    signed = [number.times(sign) for number in wholes for sign in ((-1, 1) if is_grouped else (1, -1))]
    figure = replace(
        figure, start=figure.start - 1, end=figure.end + 1, numbers=(*signed, *figure.numbers[len(wholes) :])
    )
    return figure if figure.unit or figure.scale > 1 else _with_suffix(text, figure, None)


def _negated(numbers: tuple[Number, ...]) -> tuple[Number, ...]:
    """Of the cells of a row, the sign is only the first one's."""
    first_cell = next((at for at, number in enumerate(numbers) if number.part), len(numbers))
    return tuple(number.times(-1) if at <= first_cell else number for at, number in enumerate(numbers))
