"""Whether a reply gives an item's gold answer. A rule decides only what is beyond doubt, whatever the question says."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from string import ascii_uppercase

from agent.answers.algebra import as_latex
from agent.answers.choices import options_in, read_letters
from agent.answers.compare import Comparer
from agent.answers.extract import final_answer, rival_answers, stated_answer, visible_text
from agent.answers.precision import STRICT, Precision, same_quantity
from agent.answers.quantities import read_quantity
from agent.answers.text import plain
from agent.evals.types import NAMED_VALUE, AnswerKind, Grade, Item

_UNLISTED = ("",) * len(ascii_uppercase)  # stands for options whose texts we cannot find
_EITHER = re.compile(r" or |或")
_HEDGE = Grade(False, None, "The reply does not settle on one answer.")
NO_ANSWER = Grade(False, None, "The reply gives no answer.")


async def by_golds(item: Item, reply: str, comparer: Comparer) -> Grade | None:
    """Right if it gives any accepted answer. None where that is for the judge to say."""
    stated = None if item.kind is AnswerKind.NAMED else stated_answer(reply)
    # A reply that states no answer is its own answer, and no part of it is picked out.
    grade = await _by_any_gold(item, stated or visible_text(reply), comparer, stated=bool(stated))
    if not grade:
        return None
    for rival in rival_answers(reply) if stated else ():
        other = await _by_any_gold(item, rival, comparer, stated=True)
        if not other or other.correct != grade.correct:
            return None
    return replace(grade, prediction=grade.prediction or final_answer(reply))


async def _by_any_gold(item: Item, answer: str, comparer: Comparer, *, stated: bool) -> Grade | None:
    grades: list[Grade | None] = []
    for gold in (item.answer, *item.alternatives):
        found = await _by_gold(replace(item, answer=gold) if grades else item, answer, comparer, stated=stated)
        if found and found.correct:
            return found
        grades.append(found)
    return None if None in grades else grades[0]


async def _by_gold(item: Item, answer: str, comparer: Comparer, *, stated: bool) -> Grade | None:
    if item.kind is AnswerKind.NAMED:
        return await _by_names(item, answer, comparer)
    if options := _options(item, answer):
        return _by_choice(item, answer, options, stated=stated)
    correct = None if "\n" in answer.strip() else await comparer.matches(answer, item.answer, _precision(item))
    if correct is None:
        is_one_number = (gold := read_quantity(plain(item.answer))) and gold.sure
        return _HEDGE if is_one_number and _hedges(answer) else None
    kind = item.kind or _kind_of(plain(item.answer))
    if correct and item.tolerance:
        return Grade(True, None, f"The {kind} is within {item.tolerance} of the gold.")
    return Grade(correct, None, f"The {kind} {'matches' if correct else 'differs from'} the gold.")


async def _by_names(item: Item, reply: str, comparer: Comparer) -> Grade | None:
    """Every value must be right. Where a name stands twice, its last value counts."""
    given, wanted = (dict(NAMED_VALUE.findall(text.replace("\\_", "_"))) for text in (reply, item.answer))
    prediction = " ".join(f"@{name}[{given[name]}]" for name in wanted if name in given) or None
    outcomes = []
    for name, gold in wanted.items():
        if name not in given:
            return Grade(False, prediction, f"The reply gives no @{name}[…].")
        value, gold = (re.sub(r"""["']""", "", text).strip() for text in (given[name], gold))
        outcomes.append(await comparer.matches(value, gold, _precision(item)))
        if outcomes[-1] is False:
            return Grade(False, prediction, f"@{name} differs from the gold.")
    return Grade(True, prediction, "Every value matches the gold.") if all(outcomes) else None


def _by_choice(item: Item, answer: str, options: Sequence[str], *, stated: bool) -> Grade | None:
    gold, chosen = read_letters(item.answer, options), read_letters(answer, options, alone=not stated)
    if not chosen:
        picks = {read_letters(part, options) for part in _EITHER.split(plain(answer))}
        return _HEDGE if len(picks) > 1 and None not in picks else None
    own_words = "".join(options[ascii_uppercase.index(letter)] for letter in chosen)
    if any(label[1] not in chosen and label not in own_words for label in re.findall(r"\([A-Z]\)", answer)):
        return None
    return Grade(chosen == gold, chosen, f"It chooses {chosen}; the gold is {gold}.")


def _hedges(answer: str) -> bool:
    """Whether it is just two different numbers, with "or" between them."""
    values = [read_quantity(part) for part in _EITHER.split(plain(answer), maxsplit=1)]
    return len(values) == 2 and bool(values[0] and values[1] and same_quantity(values[0], values[1], STRICT) is False)


def _precision(item: Item) -> Precision:
    if not item.tolerance:
        return replace(STRICT, decimals=item.decimals)
    amount = Fraction(str(item.tolerance.amount))
    return replace(STRICT, decimals=item.decimals, tolerance=amount, relative=item.tolerance.relative)


def _options(item: Item, answer: str) -> Sequence[str]:
    """The options to choose from, if this is a choice. Some datasets leave them in the question's text."""
    if item.options:
        return item.options if read_letters(item.answer, item.options) else ()
    gold = plain(item.answer)
    declared = item.kind in (AnswerKind.CHOICE, AnswerKind.CHOICES)
    # Several capitals may be an order, and a lone one a person or a point.
    is_letter = not item.kind and re.fullmatch(r"\([A-Z]\)|[A-Z]", gold)
    if not (declared or is_letter):
        return ()
    if read_letters(gold, listed := options_in(item.question)):
        return listed
    is_choice = declared or gold.startswith("(") or re.fullmatch(r"\(?[A-Z]\)?", plain(answer))
    return _UNLISTED if is_choice and read_letters(gold, _UNLISTED) else ()


def _kind_of(gold: str) -> AnswerKind:
    if read_quantity(gold):
        return AnswerKind.NUMBER
    if not as_latex(gold):
        return AnswerKind.TEXT
    return AnswerKind.INTERVAL if re.search(r"\\infty|\\cup|[∞∪]|^\(.*\]$|^\[.*\)$", gold) else AnswerKind.EXPRESSION
