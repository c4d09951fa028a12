"""Answers that come inside a few words: "9.8 is larger", "Yes, it is", "x = 5", "She has 18 eggs"."""

import re
from dataclasses import dataclass

from agent.answers.precision import LOOSE, same_quantity
from agent.answers.quantities import read_quantity
from agent.answers.questions import SENSES, numbers_in
from agent.answers.text import DOUBT, HEDGE, INEXACT
from agent.notation import equations_in

_TRUTHS = dict.fromkeys(("yes", "true", "correct", "是", "是的", "对", "对的", "正确", "真", "能", "可以", "会"), True)
_TRUTHS |= dict.fromkeys(
    ("no", "false", "incorrect", "否", "不", "不是", "不对", "错", "错误", "不正确", "假", "不能", "不可以", "不会"),
    False,
)
_SENSE = f"(?P<sense>{'|'.join(SENSES)})"
_COMPARISONS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?P<subject>.+?) is (?:the )?{_SENSE}(?: one| number| value)?(?: than (?P<rival>.+))?",
        rf"(?P<subject>.+?) ?比 ?(?P<rival>[^较]+?) ?[更要]?{_SENSE}",
        r"(?P<subject>[-.\d]+) ?(?P<sense>[<>]) ?(?P<rival>[-.\d]+)",
        rf"(?P<subject>.+?) ?{_SENSE}于 ?(?P<rival>.+)",
        rf"(?P<subject>.+?) ?(?:更|比较|较|最|(?<=[\d ])){_SENSE}(?:一些|一点)?",
    )
]
_ASSIGNMENT = re.compile(r"(?:\\?[^\W\d]\w*(?:\([a-z]\))?|[-+×*/÷^(). \d]+) ?(?:=|≈|∈|\\in\b) ?([^=]+)")
_LEAD = re.compile(
    r"([^=]+?)(?:\b(?:is|are|was|were|be|has|have|had|equals|makes?|costs?|needs?|takes?|earns?|pays?|gets?"
    r"|spends?|holds?|contains?|comes to|total of) |(?<!\d)(?<!\d ): ?|(?:是|为|共有|有|共|需要|等于|剩下|剩) ?)(.+)"
)
_LABELLED = re.compile(
    r"(total(?: (?!(?:over|under|above|below|minus|plus|times)\b)[a-z]+s)?) (\W?\d.*)", re.IGNORECASE
)
_SETTING = re.compile(r"(.*\d ?[a-z]+) (?:in|for|across) (?:all |the )?([\d.,]+) [a-z]{3,}")
_YES_OR_NO = re.compile(r"(\w+) ?[,.;:!。—-] ?(.+)")
_ASIDE = re.compile(r"(.+?) ?\(([^()]+)\)")
_RESTATED = re.compile(r"(.+?)(?:,? \(?or | ?[(=≈或] ?)([^()]+)\)?")
_MAX_LENGTH = 160


@dataclass(frozen=True, slots=True)
class Gist:
    text: str
    frame: str  # what the dropped words said. Two gists are comparable only within one frame


def read_truth(text: str) -> bool | None:
    return _TRUTHS.get(text.lower().rstrip("!"))


def assigned_value(text: str) -> str | None:
    """What "x = 5" or "2 + 3 = 5" comes to."""
    match = _ASSIGNMENT.fullmatch(text)
    return match[1] if match else None


def without_working(text: str) -> str:
    """The 18 of "18 (6 × 3)": brackets that stand apart, and whose sum gives the value, are no factor."""
    match = _ASIDE.fullmatch(text) if len(text) <= _MAX_LENGTH else None
    if not match or text[match.end(1)] != " " or not read_quantity(match[1]):
        return text
    sums = equations_in(f"{match[2].partition('=')[0]} = {match[1]}")
    return match[1] if sums and sums[0].holds and sums[0].start == 0 else text


def other_reading(text: str) -> str | None:
    """What this plain text is if its "!" only exclaims, or its brackets only remark."""
    if text.endswith("!"):
        return without_working(text.rstrip("! "))
    match = _ASIDE.fullmatch(text) if len(text) <= _MAX_LENGTH else None
    is_apart = match and text[match.end(1)] == " " and read_quantity(match[1]) and re.search(r"\d", match[2])
    return match[1] if match and is_apart and not _is_one_number(match[1], match[2]) else None


def read_gist(text: str, question: str = "") -> Gist | None:
    """The answer within this plain text, where the words around it neither deny nor qualify it."""
    if len(text) > _MAX_LENGTH:
        return None
    if (match := _RESTATED.fullmatch(text)) and _is_one_number(match[1], match[2]):
        return Gist(match[1], "")
    if HEDGE.search(text):
        return None
    if (match := _YES_OR_NO.fullmatch(text)) and read_truth(match[1]) is not None:
        qualified = re.search(r"\b(?:yes|no|true|false|but|only)\b|但|^[是否对错](?:,|$)", match[2], re.IGNORECASE)
        return None if qualified else Gist(match[1], match[2])
    if DOUBT.search(text):
        return None
    for pattern in _COMPARISONS:
        if match := pattern.fullmatch(text):
            return _comparison(match)
    if value := assigned_value(text):
        return Gist(value, text.removesuffix(value).replace(" ", ""))
    if INEXACT.search(text):
        return None
    if (match := _ASIDE.fullmatch(text)) and read_quantity(with_unit := f"{match[1]} {match[2]}"):
        return Gist(with_unit, "")
    return _in_sentence(text, question)


def _in_sentence(text: str, question: str) -> Gist | None:
    """The value that a sentence ends on. Any other number in it must be one that the question gave."""
    value, frame = text, ""
    if (match := _SETTING.fullmatch(value)) and numbers_in(match[2]) <= numbers_in(question):
        value, frame = match[1], value.removeprefix(match[1])
    if match := _LEAD.fullmatch(value) or _LABELLED.fullmatch(value):
        numbers = numbers_in(match[1])
        # In "5, and the remainder is 3", the 5 is a part of the answer.
        if numbers and (re.search("[,;]", match[1]) or not numbers <= numbers_in(question)):
            return None
        value, frame = match[2], match[1].lower() + frame
    return Gist(value, frame) if value != text else None


def _is_one_number(a: str, b: str) -> bool:
    """Whether "1/4 or 25%" is one number said twice, and no hedge."""
    first, second = read_quantity(a), read_quantity(b)
    return bool(first and second and same_quantity(first, second, LOOSE))


def _comparison(match: re.Match[str]) -> Gist | None:
    sense = {**SENSES, ">": "more", "<": "less"}.get(match["sense"].lower(), "")
    subject, rival = read_quantity(match["subject"]), read_quantity(match.groupdict().get("rival") or "")
    if rival and not subject:  # "x is greater than 5" is a bound
        return None
    # "9.8 is less than 9.11" must not pass for a program's 9.8, the larger.
    if subject and rival and (subject.value > rival.value) != (sense == "more"):
        return None
    return Gist(match["subject"], sense)
