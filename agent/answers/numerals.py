"""Reading the number that a text begins with, in digits, English words or Chinese numerals."""

import re
from dataclasses import dataclass
from fractions import Fraction

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_PARTS = "half third quarter fifth sixth seventh eighth ninth tenth"
WORDS = {word: value for value, word in enumerate(_SMALL.split())}
WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
PARTS = {word: value for value, word in enumerate(_PARTS.split(), 2)} | {"fourth": 4}
SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_HAN_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"〇": 0, "两": 2}
_HAN_SCALES = {"十": 10, "百": 100, "千": 10**3, "万": 10**4, "亿": 10**8}

# Exponents have three digits at most, so that no value is too large to hold.
_DECIMAL = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|[1-9]\d{0,2}(?: \d{3})+(?![\d/])|\d+)(?:\.\d+)?|\.\d+"
_DIGITS = re.compile(rf"({_DECIMAL})(?:(?:[eE]| ?[×x*] ?10\^)([-+]?\d{{1,3}})(?!\d))?")
_FRACTION = re.compile(r"(?:(\d+)[ 又])?(\d+) ?/ ?(-?\d+)|(?:(\d+) ?)?\\frac\{(-?\d+)\}\{(-?\d+)\}")
_SCALE = re.compile(rf" ?({'|'.join(SCALES)})\b| ?([百千]?万亿?|[百千]?亿|千(?![克米瓦卡焦帕]))", re.IGNORECASE)
_HAN = r"[零〇一二两三四五六七八九十](?:[零〇一二两三四五六七八九十百万亿]|千(?![克米瓦卡焦帕]))*"
_HAN_NUMBER = re.compile(rf"({_HAN})(?:点([零〇一二三四五六七八九]+))?")
_HAN_FRACTION = re.compile(rf"({_HAN}|\d+)分之({_HAN}|\d+)")
_WORD = re.compile(r"[ -]?(?:and )?([A-Za-z]+)")
_IMPLIED_ONE = re.compile(rf"^an? (?=(?:{'|'.join(SCALES | PARTS)})\b)|^(?=half$)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Numeral:
    value: Fraction
    step: Fraction | None = None  # the worth of its last decimal, where it may have been rounded there

    def times(self, factor: Fraction | int) -> "Numeral":
        return Numeral(self.value * factor, None if self.step is None else self.step * abs(Fraction(factor)))


def read_numeral(text: str) -> tuple[Numeral, str] | None:
    """The unsigned number at the start of the text, and what follows it."""
    found = _fraction(text) or _digits(text) or _chinese(text) or _english(text)
    if not found:
        return None
    numeral, rest = found
    if scale := _SCALE.match(rest):
        factor = SCALES[scale[1].lower()] if scale[1] else chinese_integer("一" + scale[2])
        return numeral.times(factor), rest[scale.end() :]
    return found


def chinese_integer(text: str) -> int:
    for sign, scale in reversed(_HAN_SCALES.items()):
        high, found, low = text.partition(sign)
        if found:
            shortened = len(low) == 1 and low in _HAN_DIGITS  # 一万五 is 15,000
            remainder = _HAN_DIGITS[low] * scale // 10 if shortened else chinese_integer(low)
            return (chinese_integer(high) or 1) * scale + remainder
    return int("".join(str(_HAN_DIGITS.get(digit, digit)) for digit in text) or 0)


def _fraction(text: str) -> tuple[Numeral, str] | None:
    if match := _FRACTION.match(text):
        whole, top, bottom = (int(match[group] or match[group + 3] or 0) for group in (1, 2, 3))
    elif match := _HAN_FRACTION.match(text[:40]):
        whole, top, bottom = 0, chinese_integer(match[2]), chinese_integer(match[1])
    else:
        return None
    if bottom == 0 or (whole and not 0 < top < bottom):
        return None
    return Numeral(whole + Fraction(top, bottom)), text[match.end() :]


def _digits(text: str) -> tuple[Numeral, str] | None:
    if not (match := _DIGITS.match(text)):
        return None
    whole, _, decimals = match[1].replace(",", "").replace(" ", "").partition(".")
    step = Fraction(1, 10 ** len(decimals))
    numeral = Numeral(int(whole + decimals) * step, None if decimals in ("", "0") else step)
    if match[2]:
        numeral = numeral.times(Fraction(10) ** int(match[2]))
    return numeral, text[match.end() :]


def _chinese(text: str) -> tuple[Numeral, str] | None:
    if text.startswith("一半"):
        return Numeral(Fraction(1, 2)), text[2:]
    if not (match := _HAN_NUMBER.match(text[:40])):
        return None
    if len(match[1]) == 2 and _HAN_DIGITS.keys() >= set(match[1]):  # 三四个 is "three or four"
        return None
    decimals = "".join(str(_HAN_DIGITS[digit]) for digit in match[2] or "")
    if decimals and match[1][-1] in "万亿":
        return None
    found = _digits(f"{chinese_integer(match[1])}.{decimals}")
    return found and (found[0], text[match.end() :])


def _english(text: str) -> tuple[Numeral, str] | None:
    text = _IMPLIED_ONE.sub("one ", text)
    total = group = end = 0
    while match := _WORD.match(text, end):
        word = match[1].lower()
        has_room = group % 100 == 0 or (group % 10 == 0 and group % 100 > 10 > WORDS.get(word, 0))  # "twenty-one"
        if word in WORDS and has_room and (end or match.start(1) == 0):
            group += WORDS[word]
        elif end and word in ("hundred", "dozen"):
            group *= SCALES[word]
        elif end and word in SCALES:
            total, group = total + group * SCALES[word], 0
        elif 0 < group < PARTS.get(word.removesuffix("s"), 0) and not total and "and" not in match[0]:
            return Numeral(Fraction(group, PARTS[word.removesuffix("s")])), text[match.end() :]
        else:
            break
        end = match.end()
    return (Numeral(Fraction(total + group)), text[end:]) if end else None
