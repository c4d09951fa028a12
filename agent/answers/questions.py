"""What a question asks for, as far as that changes whether two attempts agree. Grading never looks at it."""

import re
from fractions import Fraction

from agent.answers.text import DOUBT, plain
from agent.notation import figures_in

_WORDS = {
    "more": "larger largest greater greatest bigger biggest higher highest taller tallest longer longest more maximum"
    " 大 高 多 长",
    "less": "smaller smallest less lesser least lower lowest shorter shortest fewer fewest minimum 小 低 少 矮 短",
    "older": "older oldest",
    "younger": "younger youngest",
    "faster": "faster fastest 快",
    "slower": "slower slowest 慢",
    "heavier": "heavier heaviest 重",
    "lighter": "lighter lightest 轻",
}
SENSES = {word: sense for sense, words in _WORDS.items() for word in words.split()}
_ENGLISH = "|".join(word for word in SENSES if word.isascii())
_CHINESE = "".join(word for word in SENSES if not word.isascii())
_COMPARATIVE = re.compile(
    rf"(?<!\bat )\b(?P<english>{_ENGLISH})\b(?P<than> than\b)?"
    rf"|(?:^|[更较最\d ]|[谁哪]\w{{0,5}}?|比[^较,，]{{1,20}}?)"
    rf"(?<![多大])(?P<chinese>[{_CHINESE}])(?=[的于一值是呢了谁\d\W]|$)"
)
_PERCENTAGE = re.compile(r"(?<!\d)(?<!\d )(?:\bper ?cent|%)|百分之(?:几|多少)|百分[比率数点]", re.IGNORECASE)
_YES_OR_NO = re.compile(r"(?:is|are) (.+?)\??|(.+?)(?:是不是|是否[是为]?)(.+?)\??|(.+?)是(.+?)吗\??")
_CLAIM = re.compile(r"(.+?)(?: (?:is|are)(n't| not)? |(不)?是)(.+)")


def senses_in(text: str) -> set[str]:
    """Which ways the text compares, such as "more". "Taller than Bob" counts only where nothing else does."""
    found = list(_COMPARATIVE.finditer(text.lower()))
    chief = [match for match in found if not match["than"]] or found
    return {SENSES[match["chinese"] or match["english"]] for match in chief}


def asks_for_percentage(question: str) -> bool:
    return bool(_PERCENTAGE.search(question))


def numbers_in(text: str) -> set[Fraction]:
    return {figure.numbers[0].value for figure in figures_in(text) if figure.numbers and not figure.spelled}


def echoed_truth(text: str, question: str) -> bool | None:
    """Yes or no, where this plain text says the question back word for word: "91 is not prime" to "Is 91 prime?"."""
    claim = _CLAIM.fullmatch(text.lower())
    if not claim or not (asked := _YES_OR_NO.fullmatch(plain(question).lower())):
        return None
    matter = "".join(part for part in asked.groups() if part)
    if DOUBT.search(matter) or matter.replace(" ", "") != (claim[1] + claim[4]).replace(" ", ""):
        return None
    return not (claim[2] or claim[3])
