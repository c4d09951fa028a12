"""Whether the answer that a reply states is what a program computed. No reading has a say in this."""

import re
from collections.abc import Sequence

from agent.answers.choices import read_letters
from agent.answers.compare import Comparer
from agent.checks.figures import figures_claimed, figures_of, holds
from agent.checks.quotes import is_in
from agent.notation import Figure, figures_in
from agent.tools.results import Result
from agent.types import Question

_BETWEEN_PARTS = re.compile(r", |[;；，、\n]| and |(?<=[^\W\d]),(?=[^\W\d])")
_NAME_BEFORE = re.compile(r"\A[^\d:：=]*[:：=]\s*")
_WORD = re.compile(r"-?\d+(?:[.,]\d+)*|[^\W\d_]+")
_MOST_PARTS = 50


async def agrees(stated: str, results: Sequence[Result], question: Question, comparer: Comparer) -> bool:
    """Every part of the answer is one of the results. A list is given whole, and in its order."""
    if question.options:
        letters = read_letters(stated, question.options)
        return bool(letters) and letters == read_letters(results[-1].value, question.options)

    if _spells_out(stated, results):
        return True

    results = results[:_MOST_PARTS]
    in_words = [result for result in results if not is_numeric(result)]
    if any([await comparer.same(stated, result.value, (), question.text) for result in in_words]):
        return True

    # Words beside a figure only label it, unless some result is itself in words: then they must name one.
    may_have_words = not in_words or any(is_in(result.value, stated) for result in in_words)

    async def is_same(said: str, result: Result) -> bool:
        if result in in_words:
            return await comparer.same(_NAME_BEFORE.sub("", said), result.value, (), question.text)
        return (may_have_words or not _has_words(said)) and _shows_all(said, [result])

    if any([await is_same(stated, result) for result in results]) or (not in_words and _shows_all(stated, results)):
        return True
    parts = [part for part in _BETWEEN_PARTS.split(stated) if part.strip()]
    places: list[int] = []
    for part in parts[: _MOST_PARTS + 1]:
        found = [place for place, result in enumerate(results) if place not in places and await is_same(part, result)]
        if not found:
            return False
        places.append(found[0])
    # Values that carry no names can only be told apart by their order.
    return places == sorted(places) or all(
        _NAME_BEFORE.match(part) or (figures_in(part) and _has_words(part)) for part in parts
    )


def _spells_out(stated: str, results: Sequence[Result]) -> bool:
    """Whether it is all the results in their order, as a table or a list gives them, with no word but their labels'."""
    wanted = [word for result in results for member in result.members for word in _WORD.findall(member.casefold())]
    labels = {word for result in results for word in _WORD.findall(result.label.casefold())}
    place = 0
    for word in _WORD.findall(stated.casefold()):
        if wanted[place : place + 1] == [word]:
            place += 1
        elif word not in labels:
            return False
    return 1 < place == len(wanted) and not all(map(is_numeric, results))


def is_numeric(result: Result) -> bool:
    """Whether each member is one figure, with at most a word after it, such as a unit that we do not know."""

    def is_one_figure(text: str) -> bool:
        match figures_in(text):
            case [figure]:
                return not re.search(r"\w", text[: figure.start]) and len(text[figure.end :].split()) <= 1
        return False

    return all(map(is_one_figure, result.members))


def _shows_all(said: str, results: Sequence[Result]) -> bool:
    figures = figures_claimed(said) or figures_in(said)
    computed = [figure for result in results for figure in figures_of(result)]
    pairs = zip(figures, computed, strict=False)
    return len(figures) == len(computed) and all(
        holds(each, figure, signed=_is_signed(figure, said)) for figure, each in pairs
    )


def _is_signed(figure: Figure, said: str) -> bool:
    """In "$400 under budget" the words carry the sign, so it may stand for -400."""
    return (
        not _has_words(said)
        or figure.text != figure.text.lstrip("-−+")
        or any(each.value < 0 for each in figure.numbers)
    )


def _has_words(said: str) -> bool:
    for figure in reversed(figures_in(said)):
        said = f"{said[: figure.start]} {said[figure.end :]}"
    return bool(re.search(r"[^\W\d]", said))
