"""Reading one amount: its digits or words, with the sign, currency, scale and unit that stand round them."""

import re
from dataclasses import replace
from fractions import Fraction

from agent.answers.measures import CURRENCIES, SYMBOLS, converted, symbol_of
from agent.answers.numerals import SCALES, chinese_integer, read_numeral
from agent.answers.units import CLASSIFIERS
from agent.checks.figures.figure import Figure

_CODES = "USD|EUR|GBP|RMB|CNY|JPY|INR|CHF|HKD|CAD|AUD|SGD|NZD|SEK|NOK|DKK|PLN"
_HEDGES = (
    r"about|around|approx(?:imately|\.)?|roughly|nearly|almost|some|over|under|than|close to|[~≈]|约为?|大概|近|超过"
)
_BEFORE = re.compile(
    rf"(?:(?P<hedge>{_HEDGES}) ?)?(?P<sign>(?<![\w)%-])[-–](?! )|(?<=[^\x00-\x7f])-(?! )|负|零下|negative )?"
    rf"(?:(?P<currency>(?:\b(?:US|HK|CA|AU|NZ|[ACS]))?\$|[€£¥₹]|(?<![A-Za-z])(?:{_CODES})|人民币|百分之) ?)?"
    r"(?P<late>(?<=[$€£¥])-|\()?\Z",
    re.IGNORECASE,
)
_MAY_LEAD = frozenset("-–($€£¥₹~≈ 负下币之约为概近过DRPBYFKN")  # what `_BEFORE` can end in, to spare most searches
# A space parts a table's cells too, so it groups thousands only in a price, or before a group that begins with a zero.
_SPACED = (
    r"(?<![A-Za-z\d.,])(?:(?<=[$€£¥])|(?=[\d ,]{5,24}(?:€|EUR)(?! ?\d))|(?=\d{1,3}(?: \d{3}){0,4} 0\d\d(?!\d)))"
    r"[1-9]\d{0,2}(?: \d{3}){1,5}(?:[.,]\d\d?)?(?![\d%]|[.,]\d)"
)
_NUMBER = re.compile(
    r"(?P<fraction>(?:\d{1,3} {1,2})?\d{1,2}/\d{1,3}(?![\d/]|[.,]\d))"
    rf"|(?P<spaced>{_SPACED})"
    r"|(?P<european>\d{1,3}(?:\.\d{3}){1,5},\d\d?(?!\d)|\d{1,9},\d\d?(?= ?(?:€|EUR|%)))"
    r"|(?:(?<![A-Za-z\d],)\d{1,3}(?:(?:,\d\d){0,3},\d{3}){1,12}(?!\d|,[A-Za-z\d])|\d{1,60})(?:\.\d{1,60})?|\.\d{1,60}"
)
_SPEED = re.compile(r"(?:时速|每小时)\D{0,2}\Z")
_HAN_DISCOUNT = re.compile(r"[一二三四五六七八九]{2}(?=折)")
_HALF = re.compile(r"[Hh]alf(?: an?\b)?|一?半")
_EXPONENT = re.compile(r"[eE]([-+]?\d{1,3})\b| ?[×x*] ?10\^(?:([-+]?\d{1,3})|\(([-+]?\d{1,3})\))(?!\d)")
_SCALE = re.compile(
    r"[ -]?(?P<word>(?i:thousand|million|billion|trillion|lakh|crore)|bn|mn|mln)s?(?![A-Za-z])"
    r"|(?P<letter>MM|mm|[kKmMbBT])(?![A-Za-z\dΩ])| (?P<spaced>[kKMB])(?![A-Za-z\dΩ])"
    r"| ?多?(?P<han>[百千]?万亿?|[十百千]?亿|千(?![克米瓦卡焦帕牛]))"
)
_FACTORS = SCALES | {"lakh": 10**5, "crore": 10**7, "k": 10**3, "b": 10**9, "bn": 10**9, "t": 10**12}
_FACTORS |= dict.fromkeys(("m", "mm", "mn", "mln"), 10**6)
_HAN_UNITS = "|".join(sorted((name for name in SYMBOLS if name >= "一"), key=len, reverse=True))
_PHRASES = "|".join(name for name in SYMBOLS if " " in name)
_NAME = rf"(?i:{_PHRASES})s?\b|° ?[CF]\b|[A-Za-zµμΩ]{{1,12}}(?![A-Za-z])|{_HAN_UNITS}|[%‰°℃℉€£¢]|\$(?! ?[\d(])"
_FACTOR = re.compile(rf"(?P<area>square |sq\.? ?|平方)?(?P<volume>cubic |立方)?(?P<name>{_NAME})(?:\^(?P<power>[23]))?")
_JOINT = re.compile(r" ?/ ?| per | an? (?=hour|day|week|month|year)|每|(?P<times> ?· ?)")
_PERIODS = {"月": "month", "日": "day", "时": "h"}
_NOUN = re.compile(rf" ([a-z]{{2,20}}(?<![su])s|people|staff|children)\b| ?([{CLASSIFIERS}])")
_VERBS = frozenset("was has does gives makes equals means shows plus minus times comes becomes yields its this".split())  # noqa: SIM905
_NEXT_PART = re.compile(r",? ?(?:and |零)?(?=\d)")
_PARTS = {"h": "min", "min": "s", "day": "h", "week": "day", "year": "month", "ft": "in"}


def read_amount(text: str, start: int) -> Figure | None:
    """The amount whose number begins here. Its span takes in a sign or currency before that."""
    if not (figure := _number(text, start)):
        return None
    lead = _BEFORE.search(text, max(0, start - 20), start) if text[start - 1 : start] in _MAY_LEAD else None
    currency = lead["currency"] if lead else None
    scaled = _with_scale(text, figure, bool(currency))
    figure = _with_unit(text, scaled)
    if currency and not figure.is_money:  # in "a $5 day pass" the word after the price is not its unit
        denominator, end = _denominator(text, scaled.end)
        figure = replace(scaled, end=end, unit=(symbol_of(currency) or "%") + denominator)
    figure = _with_smaller_parts(text, figure)
    if not figure.unit and (noun := _NOUN.match(text, figure.end)) and noun[1] not in _VERBS:
        figure = replace(figure, noun=noun[2] or noun[1].removesuffix("s"))
    if figure.unit == "km" and _SPEED.search(text, max(0, start - 5), start):
        figure = replace(figure, unit="km/h")
    if lead:
        figure = _with_lead(text, figure, lead)
    return replace(figure, text=text[figure.start : figure.end])


def _number(text: str, start: int) -> Figure | None:
    if half := _HALF.match(text, start):
        return Figure("", start, half.end(), Fraction(1, 2))
    if tenths := _HAN_DISCOUNT.match(text, start):
        return Figure("", start, tenths.end(), Fraction(chinese_integer(tenths[0])), step=Fraction(1))
    if not (match := _NUMBER.match(text, start)):
        if not (found := read_numeral(words := text[start : start + 80])):
            return None
        numeral, rest = found
        step = numeral.step or Fraction(1 if numeral.value.denominator == 1 else 0)  # "a third" is exact
        return Figure("", start, start + len(words) - len(rest), numeral.value, step=step)
    digits = match[0]
    if match["fraction"]:
        *whole, top, bottom = map(int, re.split("[ /]+", digits))
        if 0 < top < bottom:
            return Figure("", start, match.end(), sum(whole) + Fraction(top, bottom))
        digits = re.split("[ /]", digits)[0]
    end = start + len(digits)
    if match["european"]:
        digits = digits.replace(".", "").replace(",", ".")
    elif match["spaced"]:
        digits = digits.replace(" ", "").replace(",", ".")
    integer, _, decimals = digits.replace(",", "").partition(".")
    step = Fraction(1, 10 ** len(decimals))
    if exponent := _EXPONENT.match(text, end):
        step, end = step * Fraction(10) ** int(exponent[1] or exponent[2] or exponent[3]), exponent.end()
    return Figure("", start, end, int(integer + decimals) * step, step=step)


def _with_scale(text: str, figure: Figure, is_money: bool) -> Figure:
    if not (match := _SCALE.match(text, figure.end)):
        return figure
    name = match[match.lastgroup or 0]
    if not is_money and (name in ("m", "mm", "b", "T") or match["spaced"] in ("K", "B")):
        return figure
    scale = chinese_integer("一" + name) if match["han"] else _FACTORS[name.lower()]
    return replace(figure, end=match.end(), value=figure.amount * scale, step=figure.step * scale, scale=scale)


def _with_unit(text: str, figure: Figure) -> Figure:
    at = figure.end + (text[figure.end : figure.end + 1] in (" ", "-"))
    if text.startswith("折", at) and 0 < figure.amount < 100:  # 8折 and 85折 are the part of the price that is paid
        tenths = 10 if figure.amount < 10 else 1
        return replace(figure, end=at + 1, value=figure.amount * tenths, step=figure.step * tenths, unit="%")
    if not (found := _factor(text, at)):
        return figure
    unit, end = found
    is_word = unit == "in" and text[at:end] == "in" and re.match(r" [\w$]", text[end : end + 2])
    is_year = text[at:end] == "年" and figure.amount > 1000
    if is_word or is_year or (text[at:end] == "second" and figure.amount != 1 and text[at - 1] == " "):
        return figure
    denominator, end = _denominator(text, end)
    return replace(figure, end=end, unit=unit + denominator)


def _factor(text: str, at: int) -> tuple[str, int] | None:
    match = _FACTOR.match(text, at)
    if not match or not (symbol := symbol_of(match["name"].replace("° ", "°"))):
        return None
    power = "²" if match["area"] or match["power"] == "2" else "³" if match["volume"] or match["power"] else ""
    return symbol + power, match.end()


def _denominator(text: str, end: int) -> tuple[str, int]:
    """The "/month" of "$45 a month", and where it ends."""
    unit = ""
    while len(unit) < 20 and (joint := _JOINT.match(text, end)):
        period = _PERIODS.get(text[joint.end() : joint.end() + 1])
        if not (found := (period, joint.end() + 1) if period else _factor(text, joint.end())):
            break
        if found[0] in CURRENCIES and joint[0] != "/":  # 500 / USD 20 is a division
            break
        unit, end = unit + ("·" if joint["times"] else "/") + found[0], found[1]
    return unit, end


def _with_smaller_parts(text: str, figure: Figure, depth: int = 0) -> Figure:
    """Joins "1 h 30 min" or "1亿2000万" into one figure, in its smallest unit."""
    is_han_scale = not figure.unit and text[figure.end - 1] in "万亿"
    if depth > 2 or not (figure.unit in _PARTS or is_han_scale) or not (gap := _NEXT_PART.match(text, figure.end)):
        return figure
    if not (part := _number(text, gap.end())):
        return figure
    part = _with_unit(text, _with_scale(text, part, False))
    if figure.unit == "h" and not part.unit and text.startswith(("分", "m"), part.end):
        part = replace(part, end=part.end + 1, unit="min")
    elif figure.unit == "h" and part.unit == "m":
        part = replace(part, unit="min")
    if is_han_scale and not gap[0].strip("零") and part.amount < figure.scale:
        if part.amount < 10 and not gap[0]:  # 3万5 is 35,000
            part = replace(part, value=part.amount * figure.scale / 10, step=part.step * figure.scale / 10)
        whole, one = figure.amount, Fraction(figure.scale)
    elif part.unit == _PARTS.get(figure.unit):
        one = converted(Fraction(1), figure.unit, part.unit) or Fraction(1)
        whole = figure.amount * one
    else:
        return figure
    if part.amount >= one:
        return figure
    return _with_smaller_parts(text, replace(part, start=figure.start, value=whole + part.amount, scale=1), depth + 1)


def _with_lead(text: str, figure: Figure, lead: re.Match[str]) -> Figure:
    in_brackets = lead["late"] == "(" and lead["currency"] and text.startswith(")", figure.end)  # $(370)
    if lead["late"] == "(" and not in_brackets:
        return figure
    start = min((lead.start(part) for part in ("sign", "currency") if lead[part]), default=figure.start)
    negative = lead["sign"] or lead["late"]
    value = -figure.amount if negative else figure.amount
    return replace(figure, start=start, end=figure.end + bool(in_brackets), value=value, rough=bool(lead["hedge"]))
