"""Numbers in English words and in Chinese numerals."""

import re
from fractions import Fraction

from agent.notation.figure import Number

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_PARTS = "half third quarter fifth sixth seventh eighth ninth tenth"
WORDS = {word: value for value, word in enumerate(_SMALL.split())}
WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
PARTS = {word: value for value, word in enumerate(_PARTS.split(), 2)} | {"fourth": 4}
MULTIPLES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_HAN_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"〇": 0, "两": 2}
_HAN_MULTIPLES = {"亿": 10**8, "万": 10**4, "千": 10**3, "百": 100, "十": 10}

HAN_THOUSAND = "千(?![克米瓦卡焦帕牛]|分之)"  # and not "kilo"
# Where a number in words may begin. "A fifth of it" is one, and "a fifth person" is none.
OPENING = (
    rf"(?<![A-Za-z])(?ai:{'|'.join(WORDS)}|half|a (?:{'|'.join(MULTIPLES)})"
    rf"|an? (?:{'|'.join(PARTS)})(?! (?!of\b|off\b|as\b|more\b|less\b)[a-z]))(?![A-Za-z])"
    r"|[零〇一二两三四五六七八九十半]"
)
_HAN = rf"[零〇一二两三四五六七八九十](?:[零〇一二两三四五六七八九十百万亿]|{HAN_THOUSAND}){{0,30}}"
_CHINESE = re.compile(
    rf"(?P<half>一?半)|(?P<bottom>{_HAN})分之(?P<top>{_HAN})"
    rf"|(?P<whole>{_HAN})(?:(?<![万亿])点(?P<decimals>[零〇一二三四五六七八九]{{1,20}}))?"
)
_HALF = re.compile(r"half(?: an?\b)?", re.IGNORECASE)
_AND_A_HALF = re.compile(r" and a half\b")
_WORD = re.compile(r"(?P<joint>[ -]?(?:and )?)(?P<word>[A-Za-z]+)")
_POINT = re.compile(rf" point((?: (?:{'|'.join(_SMALL.split()[:10])})\b){{1,20}})")


def read_words(text: str, start: int) -> tuple[Number, int] | None:
    """The number at an `OPENING`, and its end. A closing "million" or 万 is left to be read as its scale."""
    return _english(text, start) if text[start].isascii() else _chinese(text, start)


def chinese_integer(text: str) -> int:
    for sign, multiple in _HAN_MULTIPLES.items():
        high, found, low = text.partition(sign)
        if found:
            shortened = len(low) == 1 and low in _HAN_DIGITS  # 一万五 is 15,000
            remainder = _HAN_DIGITS[low] * multiple // 10 if shortened else chinese_integer(low)
            return (chinese_integer(high) or 1) * multiple + remainder
    return int("".join(str(_HAN_DIGITS.get(digit, digit)) for digit in text) or 0)


def _chinese(text: str, start: int) -> tuple[Number, int] | None:
    if not (match := _CHINESE.match(text, start)):
        return None
    if match["half"]:
        return _exact(1, 2), match.end()
    if match["bottom"]:
        bottom = chinese_integer(match["bottom"])
        return (_exact(chinese_integer(match["top"]), bottom), match.end()) if bottom else None
    whole, decimals = match["whole"], match["decimals"] or ""
    if len(whole) == 2 and _HAN_DIGITS.keys() >= set(whole) and not text.startswith("折", match.end()):
        return None  # 三四个 is "three or four"
    if not {"万", "亿"} & set(head := whole.rstrip("万亿")) and head != whole:
        return _decimal(chinese_integer(head)), start + len(head)
    return _decimal(chinese_integer(whole), [_HAN_DIGITS[digit] for digit in decimals]), match.end()


def _english(text: str, start: int) -> tuple[Number, int] | None:
    if half := _HALF.match(text, start):
        return _exact(1, 2), half.end()
    total = group = 0
    end, largest = start, 10**15
    unscaled = None  # the number before its only scale, while that is the last word
    while match := _WORD.match(text, end):
        word, joined = match["word"].lower(), "and" in match["joint"]
        value = 1 if end == start and word in ("a", "an") else WORDS.get(word)
        part = PARTS.get(word.removesuffix("s"), 0)
        if value is not None and (end == start or _has_room(total, group, value, joined=joined)):
            group, unscaled = group + value, None
        elif joined or not group:
            break
        elif word in ("hundred", "dozen") and group < 100:
            group *= MULTIPLES[word]
        elif 1000 <= MULTIPLES.get(word, 0) < largest:
            unscaled, largest = None if total else (_decimal(group), end), MULTIPLES[word]
            total, group = total + group * largest, 0
        elif group < part and not total and not (word == "quarters" and match["joint"] == " " and group != 3):
            return _exact(group, part), match.end()
        else:
            break
        end = match.end()
    if end == start:
        return None
    if half := _AND_A_HALF.match(text, end):
        return unscaled or (_exact(2 * (total + group) + 1, 2), half.end())
    if point := _POINT.match(text, end):
        return _decimal(total + group, [WORDS[word] for word in point[1].split()]), point.end()
    return unscaled or (_decimal(total + group), end)


def _has_room(total: int, group: int, value: int, *, joined: bool) -> bool:
    """Whether a word carries the number on, as in "twenty-one" or "a hundred and six"."""
    if group % 100 == 0:
        return bool(total or group) and value > 0
    return not joined and group % 10 == 0 and group % 100 > 10 > value > 0


def _decimal(whole: int, decimals: list[int] | None = None) -> Number:
    step = Fraction(1, 10 ** len(decimals or ()))
    return Number(whole + int("".join(map(str, decimals or [0]))) * step, step)


def _exact(top: int, bottom: int) -> Number:
    return Number(Fraction(top, bottom), Fraction(0))
