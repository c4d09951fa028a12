"""An answer that is one number, perhaps with a unit or the thing counted."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from agent.answers.text import INEXACT
from agent.notation import Number, conversion, figures_in
from agent.notation.units import CLASSIFIERS, symbol_of
from agent.notation.words import MULTIPLES, PARTS

_OPENING = re.compile(
    r"(?:(?:about|approximately|approx\.?|roughly|around|exactly|大约|大概|约为|约|第|≈|~|=) ?)?(?P<minus>- )?",
    re.IGNORECASE,
)
_FRACTION = re.compile(r"(?<![\d.,^/])(-?\d{1,30}) ?/ ?(-?[1-9]\d{0,29})(?![\d.,^/])")
_LATEX_FRACTION = re.compile(r"\\frac\{(-?\d+)\}\{(-?\d+)\}")
_WORD = re.compile(rf"[{CLASSIFIERS}每]|[A-Za-z][A-Za-z'-]*|[\u3400-\u9fff]+|\S")
_SYNONYMS = dict.fromkeys(("/", "each", "every", "每"), "per")
_FILLERS = {"a", "an", "the", "of", "in", "total", "altogether", "old", "左右", *CLASSIFIERS}
# Words that change the number before them, or that make it part of something else.
_NOT_COUNTED = re.compile(
    r"(?:and|but|to|plus|minus|squared|cubed|factorial|pi|point|below|is|are|sin|cos|tan|log|ln|sqrt|am|pm|bce?|grand"
    rf"|halve|{'|'.join(PARTS)}|(?:{'|'.join(MULTIPLES)})(?:th)?)s?|[a-z]"
    r"|.*(?:[半多几余到至和与比是折成十百千万亿负π]|[平立次]方).*"
)
_MAY_BE_NO_NUMBER = re.compile(r"-?\d+,(?:\d\d?|\d{4,})|\(.*\)|-?[\d.]+[kKMB]")
_MAX_WORDS = 6


@dataclass(frozen=True, slots=True)
class Quantity:
    numbers: tuple[Number, ...]  # its readings with their scale applied, the likeliest first
    unit: str = ""
    words: frozenset[str] = frozenset()  # the rest: "eggs", "per day"
    sure: bool = True  # it can be nothing but a number. "2,5" may be a list, and "2k" algebra

    @property
    def value(self) -> Fraction:
        return self.numbers[0].value


@lru_cache(maxsize=256)  # a gold or an option is read again for each comparison
def read_quantity(text: str) -> Quantity | None:
    """The quantity that this plain text is, if it is nothing else."""
    opening = _OPENING.match(text)
    assert opening  # every part of it is optional
    text = "-" * bool(opening["minus"]) + text[opening.end() :]
    text = _FRACTION.sub(_in_lowest_terms, _LATEX_FRACTION.sub(_with_a_slash, text))
    figures = figures_in(text)
    if len(figures) != 1 or (figure := figures[0]).start or not figure.numbers or re.search("[多余]", figure.text):
        return None
    rest = text[figure.end :]
    if (words := _words(rest)) is None or (figure.spelled and rest[:2].isupper()):  # One Direction
        return None
    numbers = tuple(number.times(figure.scale) for number in figure.numbers if not number.part)
    return Quantity(numbers, figure.unit, words, not _MAY_BE_NO_NUMBER.fullmatch(text))


def compatible(a: Quantity, b: Quantity, *, translated: bool = False) -> bool:
    """Whether one says no more than the other of what is counted. `translated` nouns get the benefit of the doubt."""
    if a.unit and b.unit and (conversion(a.unit, b.unit) != 1 or {a.unit, b.unit} == {"%", "pp"}):
        return False
    first, second = (each.words | ({"unit"} if each.unit else set()) for each in (a, b))
    if first <= second or second <= first:
        return True
    in_two_languages = all(map(str.isascii, first - second)) != all(map(str.isascii, second - first))
    return translated and in_two_languages and not any(word == "unit" or symbol_of(word) for word in first ^ second)


def _with_a_slash(fraction: re.Match[str]) -> str:
    after_whole = fraction.string[: fraction.start()][-1:].isdecimal()
    return f"{' ' * after_whole}{fraction[1]}/{fraction[2]}"


def _in_lowest_terms(fraction: re.Match[str]) -> str:
    """In prose 6/8 may be two figures, but as a whole answer it is one."""
    value = Fraction(int(fraction[1]), int(fraction[2]))
    return f"{value.numerator}/{value.denominator}" if value else "0"


def _words(text: str) -> frozenset[str] | None:
    """Each in one spelling. None where the text does more than say what is counted."""
    written = [_SYNONYMS.get(word, word) for word in _WORD.findall(text.lower())]
    if len(written) > _MAX_WORDS or INEXACT.search(text) or written == ["a"]:
        return None
    words = [word for word in written if word not in _FILLERS]
    if any(not word[0].isalpha() or (_NOT_COUNTED.fullmatch(word) and not _is_rate(word, words)) for word in words):
        return None
    return frozenset(symbol_of(word) or re.sub(r"(?<=[a-z]{2})(?<!s)s$", "", word) for word in words)


def _is_rate(word: str, words: list[str]) -> bool:
    return words[0] == "per" and bool(symbol_of(word))  # the h of $5/h is no variable
