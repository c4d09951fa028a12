"""Whether the answer that a reply states is what a program computed. No reading has a say in this."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.answers.choices import read_letters
from agent.answers.compare import Comparer
from agent.checks.figures import figures_claimed, figures_of, holds
from agent.checks.quotes import stands_in, words_of
from agent.notation import Figure, figures_in
from agent.tools.results import ProgramResult
from agent.types import Question

_BETWEEN_PARTS = re.compile(r", |[;；，、\n]| and |(?<=[^\W\d]),(?=[^\W\d])")
_NAME_BEFORE = re.compile(r"\A[^\d:：=]*[:：=]\s*")
_ALGEBRA = re.compile(r"[√π^!²³]|\\(?:sqrt|pi)")
_MOST_PARTS = 50


async def agrees(stated: str, results: Sequence[ProgramResult], question: Question, comparer: Comparer) -> bool:
    """Every part of the answer is one of the results. A list is given whole, and in its order."""
    if question.options:
        letters = read_letters(stated, question.options)
        return bool(letters) and letters == read_letters(results[-1].value, question.options)
    if _spells_out(stated, results):
        return True

    results = results[:_MOST_PARTS]
    matcher = _Matcher(stated, results, question, comparer)
    if any([await matcher.is_same(stated, result) for result in results]):
        return True
    parts = [part for part in _BETWEEN_PARTS.split(stated) if part.strip()]
    if len(parts) == 1:  # such as "$120 (15%)"
        return all(map(is_numeric, results)) and matcher.shows(stated, results)

    places: list[int] = []
    for part in parts[: _MOST_PARTS + 1]:
        open_places = (place for place in _named_by(part, results) or range(len(results)) if place not in places)
        if not (found := [place for place in open_places if await matcher.is_same(part, results[place])]):
            return False
        places.append(found[0])
    # Values that carry no names can only be told apart by their order.
    return places == sorted(places) or all(_named_by(part, results) for part in parts)


def holds_in_order(stated: str, results: Sequence[ProgramResult]) -> bool:
    """Whether the answer has every value in its order, after its label if it has that, and no other figure.

    That is no agreement by itself, since the words between may undo it.
    """
    known = [figure for result in results for figure in (*figures_of(result), *figures_in(result.label))]
    if not all(any(holds(each, figure) for each in known) for figure in figures_claimed(stated)):
        return False
    lists = [[replace(result, members=(each,)) for each in result.members] for result in results if result.members[1:]]
    singles: list[ProgramResult] = []
    for result in (each for each in results if not each.members[1:]):
        singles += [ProgramResult("", (result.label,)), result] if stands_in(result.label, stated) else [result]
    return bool(results) and all(_stand_in_turn(values, stated) for values in (singles, *lists))


def _stand_in_turn(values: Sequence[ProgramResult], text: str) -> bool:
    for value in values:
        if is_numeric(value):
            [computed] = figures_of(value)
            ends = (each.end for each in figures_claimed(text) if holds(computed, each, signed=True))
        else:
            pattern = rf"(?<![A-Za-z\d]){re.escape(value.value)}(?![A-Za-z\d])"
            ends = (each.end() for each in re.finditer(pattern, text, re.IGNORECASE))
        if (end := next(ends, None)) is None:
            return False
        text = text[end:]
    return True


def is_numeric(result: ProgramResult) -> bool:
    """Whether each member is one figure, with at most a word after it, such as a unit that we do not know."""

    def is_one_figure(text: str) -> bool:
        match figures_in(text):
            case [figure]:
                return not re.search(r"\w", text[: figure.start]) and len(text[figure.end :].split()) <= 1
        return False

    return all(map(is_one_figure, result.members))


@dataclass(frozen=True)
class _Matcher:
    stated: str
    results: Sequence[ProgramResult]
    question: Question
    comparer: Comparer

    async def is_same(self, said: str, result: ProgramResult) -> bool:
        if result.is_sentence and self._is_taken_from(said, result):
            return True
        if not is_numeric(result) or _ALGEBRA.search(said):
            wordings = dict.fromkeys((said, _NAME_BEFORE.sub("", said)))
            return any([await self.comparer.same(each, result.value, (), self.question.text) for each in wordings])
        # Words beside a figure only label it, unless some result is itself in words: then the answer must name one.
        in_words = [each for each in self.results if not is_numeric(each)]
        is_named = not in_words or any(stands_in(each.value, self.stated) for each in in_words)
        return (is_named or not _words_beside(said)) and self.shows(said, [result])

    def shows(self, said: str, results: Sequence[ProgramResult]) -> bool:
        figures = [self._as_meant(figure) for figure in figures_claimed(said) or figures_in(said)]
        computed = [figure for result in results for figure in figures_of(result)]
        has_direction = len(_words_beside(_NAME_BEFORE.sub("", said))) > 1  # "$400 under budget" may stand for -400
        return (
            len(figures) == len(computed)
            and not _ALGEBRA.search(said)
            and all(
                holds(each, figure, signed=not has_direction or figure.text[0] in "-−+")
                for figure, each in zip(figures, computed, strict=True)
            )
        )

    def _is_taken_from(self, said: str, sentence: ProgramResult) -> bool:
        """It gives the sentence's one figure, and no word that the sentence lacks."""
        is_within = set(_words_beside(said)) <= set(words_of(sentence.value))
        return is_within and len(figures_of(sentence)) == 1 and self.shows(said, [sentence])

    def _as_meant(self, figure: Figure) -> Figure:
        """$1,250 is not 1.25. Only euros, or a question that plainly writes so, allow the other decimal mark."""
        marks = {each.numbers[0].mark for each in figures_in(self.question.text[:2000]) if len(each.numbers) == 1}
        first, *others = figure.numbers or (None,)
        if first is None or figure.unit == "EUR":
            return figure
        return replace(figure, numbers=(first, *(each for each in others if each.mark in {first.mark, *marks})))


def _named_by(part: str, results: Sequence[ProgramResult]) -> list[int]:
    """The results whose labels share the most words with it, unless that is all of them."""
    words = set(_words_beside(part))
    shared = [len(words & set(words_of(result.label))) for result in results]
    return [place for place, count in enumerate(shared) if count == max(shared)] if max(shared) > min(shared) else []


def _spells_out(stated: str, results: Sequence[ProgramResult]) -> bool:
    """Whether it is all the results in their order, as a table or a list gives them, with no word but their labels'."""
    wanted = [word for result in results for member in result.members for word in words_of(member)]
    labels = {word for result in results for word in words_of(result.label)}
    place = 0
    for word in words_of(stated):
        if wanted[place : place + 1] == [word]:
            place += 1
        elif word not in labels:
            return False
    return 1 < place == len(wanted) and not all(map(is_numeric, results))


def _words_beside(said: str) -> list[str]:
    """Those that are no part of a figure."""
    for figure in reversed(figures_in(said)):
        said = f"{said[: figure.start]} {said[figure.end :]}"
    return words_of(said)
