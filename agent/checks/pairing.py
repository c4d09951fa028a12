"""Holding a program's results against a reply: which it bears out, and which of its claims they contradict."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice

from agent.answers.compare import Comparer
from agent.answers.phrases import read_truth
from agent.checks.captions import caption_of, naming_words
from agent.checks.figures import Entry, Figure, agrees, is_slip, rewritten, values_in
from agent.checks.programs import Program, Result, units_asked_for
from agent.checks.quotes import sentences_of, terms_of
from agent.types import Question, Verdict

_BOLD = re.compile(r"\*\*[^*\n]{1,120}\*\*")
_MOST_BOLD = 200
_LONE_FIELD = re.compile(r"\W{0,4}\w{1,80}\W{0,2}[\[:：=]\W{0,3}(\w{1,8})\W{0,4}")  # as in {"is_late": false}
_BETWEEN_CLAIMS = re.compile(r" (?:and|while|but) |[;，；、和而]|, ")


@dataclass(frozen=True, slots=True)
class Clash:
    """A result that the reply does not hold."""

    claim: str  # what stands in its place, if anything does
    computed: str
    entry: Entry | None = None
    result: Figure | None = None
    certain: bool = False  # only the unit differs, and the question names it; or it is `misplaced`
    misplaced: bool = False  # the figure is another result, and right wherever else it stands


@dataclass(frozen=True, slots=True)
class Pairing:
    clashes: tuple[Clash, ...] = ()
    complete: bool = False  # the reply holds every result, and concludes nothing else

    @property
    def agrees(self) -> bool:
        return self.complete and not self.clashes


async def pair(
    program: Program, reply: str, short: str | None, entries: Sequence[Entry], question: Question, comparer: Comparer
) -> Pairing:
    last = program.results[-1]
    says_the_last = short is not None and await comparer.same(short, last.text, question.options, question.text)
    if question.options:
        return Pairing(complete=True) if says_the_last else Pairing((Clash(short or "", last.text),))

    answer = entries[0].figure.text if len(entries) == 1 else short
    if len(program.results) == 1 and answer == last.label and not says_the_last:
        return Pairing()  # "57: 6.45" names the row that was asked for, and adds its value

    claims = _Claims(reply, short, entries, question, program.results)
    if claims.are_totals():
        return Pairing(complete=True)
    results = [(result, figure) for result in program.results for figure in result.figures]
    holders = [claims.holding(figure, result) for result, figure in results]
    matched = [entry for found in holders for entry in found]
    concluded = claims.conclusion()
    clashes = claims.misplaced() if all(holders) else []
    complete = True

    for (result, figure), found in zip(results, holders, strict=True):
        taken = [*matched, *(clash.entry for clash in clashes if clash.entry)]
        if found and (rival := claims.misstating(figure, result, found, taken)):
            clashes.append(claims.clash(rival, figure))
        elif found or (result is last and says_the_last and not concluded):
            continue
        elif rival := claims.rival_of(figure, result, taken, decisive=result is last):
            clashes.append(claims.clash(rival, figure))
        elif result is last and short and not concluded and len(program.results) == 1:
            clashes.append(Clash(short, result.text))
        elif result is last or claims.may_stand_for(figure, taken):
            complete = False

    for result in (result for result in program.results if not result.figures):
        if (result is last and says_the_last) or claims.say(result.text):
            continue
        complete = False
        if result is last and short and len(program.results) == 1:
            needs_label = read_truth(result.text) is not None and read_truth(short) is None
            clashes.append(Clash(short, str(result) if needs_label else result.text))

    # The reply may hold a result on its way, and go on to conclude something else.
    beyond = [entry for entry in concluded if not any(_same(entry, other) for other in matched)]
    if beyond and results and not clashes and not (says_the_last and len(concluded) == 1):
        complete = False
        if len(beyond) == len(concluded) and _comparable(beyond[-1].figure, results[-1][1]):
            clashes.append(claims.clash(beyond[-1], results[-1][1]))
    return Pairing(tuple(clashes), complete)


class _Claims:
    def __init__(
        self, reply: str, short: str | None, entries: Sequence[Entry], question: Question, results: Sequence[Result]
    ) -> None:
        self._reply = reply
        self._short = short
        self._entries = entries
        self._results = results
        self._own_terms = _own_terms(results)
        self._asked_units = units_asked_for(question)
        self._asked_terms = _singular_terms(question.text)
        self._derived = [entry for entry in entries if entry.verdict not in (Verdict.GIVEN, Verdict.SOURCED)]
        self._sentences = sentences_of(reply)
        self._bold = stressed(reply, self._derived)

    def conclusion(self) -> list[Entry]:
        """The figures that the reply gives as its answer, where that can be told."""
        if self._short is not None:
            stated = [figure for figure in values_in(self._short) if not figure.is_year]
            latest = {entry.figure.value: entry for entry in self._entries}
            found = [latest[figure.value] for figure in stated if figure.value in latest]
            return [entry for entry in found if entry in self._derived] or found
        if not self._derived:
            return []
        first, last = self._derived[0], self._derived[-1]
        leads = not first.stated and bool(self._sentences) and first.figure.text in self._sentences[0]
        if leads or self._bold:
            return []
        return [last] if last.stated else []

    def are_totals(self) -> bool:
        """Whether the results are a finer breakdown: each is part of one claim, by name, and the parts add up."""
        parts = [(_singular_terms(each.label), each.figures[0]) for each in self._results if len(each.figures) == 1]
        is_finer = 1 < len(self._derived) < len(parts) == len(self._results)
        if not is_finer or not all(part.is_number for _, part in parts):
            return False
        names = [_name_of(entry.figure) for entry in self._derived]
        shared = set.intersection(*names)
        groups = [[part for label, part in parts if label & (name - shared)] for name in names]
        return sum(map(len, groups)) == len(parts) and all(
            group and agrees(entry.figure, _total_of(group)) for entry, group in zip(self._derived, groups, strict=True)
        )

    def holding(self, figure: Figure, result: Result) -> list[Entry]:
        """The claims that give this result, unless they give it under another result's name."""
        own = self._own_terms[result]
        others = set[str]().union(*self._own_terms.values()) - own
        found = [entry for entry in self._entries if self._agrees(as_meant(entry), figure)]
        misnamed = all(others & (label := _name_of(entry.figure)) and not own & label for entry in found)
        named_elsewhere = any(own & _name_of(entry.figure) for entry in self._derived if entry not in found)
        return [] if misnamed and named_elsewhere and self._is_anothers(own, found) else found

    def misplaced(self) -> list[Clash]:
        """The claims that give one result under the very name of another, as a summary does that repeats it wrongly."""
        named = [(naming_words(each.label), each.figures[0]) for each in self._results if len(each.figures) == 1]
        clashes = []
        for entry in self._derived:
            claim, caption = as_meant(entry), caption_of(entry.figure, self._reply)
            due = [figure for name, figure in named if caption and name == caption]
            is_anothers = any(self._agrees(claim, figure) for _, figure in named)
            if len(due) == 1 and is_anothers and _comparable(claim, due[0]) and not self._agrees(claim, due[0]):
                right = rewritten(entry.figure, due[0])
                clashes.append(Clash(entry.figure.text, right, entry, due[0], certain=True, misplaced=True))
        return clashes

    def rival_of(self, figure: Figure, result: Result, taken: Sequence[Entry], *, decisive: bool) -> Entry | None:
        """The claim that stands where this result should: by its number, its place, its name or its size."""
        concluded, named = self.conclusion(), _singular_terms(result.label)
        working = [operand for entry in taken for operand in entry.operands]
        free = [e for e in (*self._derived, *concluded) if not any(_same(e, other) for other in taken)]

        is_asked_for = bool(named) and named <= self._asked_terms

        def likelihood(entry: Entry) -> tuple[bool, bool, bool, int, bool, float]:
            same_number, doubtful = entry.figure.value == figure.value, not entry.verdict.confirmed
            slipped = doubtful and figure.is_number and entry.figure.is_number and is_slip(entry.figure, figure)
            is_answer = decisive and (entry in concluded or entry in self._bold)
            suspect = doubtful or (is_asked_for and self.may_stand_for(figure, taken, entry))
            in_common = len(named & _name_of(entry.figure))
            return same_number, slipped, is_answer, in_common, suspect, -_distance(entry.figure, figure)

        rivals = [
            entry
            for entry in free
            if entry.figure.value == figure.value
            or (
                _comparable(entry.figure, figure)
                and (any(likelihood(entry)[1:5]) or (decisive and entry not in working))
            )
        ]
        return max(reversed(rivals), key=likelihood, default=None)

    def may_stand_for(self, figure: Figure, taken: Sequence[Entry], only: Entry | None = None) -> bool:
        """Whether a claim in this result's unit rests on a sum that code guessed, which may not be the right sum."""
        working = [operand.figure for entry in self._entries for operand in entry.operands]
        return any(
            figure.unit and entry.figure.unit == figure.unit and entry.operands and not entry.stated
            for entry in ([only] if only else self._derived)
            if entry.figure not in working and not any(_same(entry, other) for other in taken)
        )

    def misstating(
        self, figure: Figure, result: Result, found: Sequence[Entry], taken: Sequence[Entry]
    ) -> Entry | None:
        """The claim that gets a result wrong, where the reply holds it only in another unit, in part, or as another."""
        twins = sum(agrees(figure, other) for each in self._results for other in each.figures)
        if sum(_has_form_of(entry.figure, figure) for entry in found) >= twins:
            return None
        free = (entry for entry in self._derived if not entry.verdict.confirmed and entry not in taken)
        alike = (entry for entry in free if _has_form_of(entry.figure, figure) and _comparable(entry.figure, figure))
        own = self._own_terms[result]
        return next((entry for entry in alike if twins == 1 or own & _name_of(entry.figure)), None)

    def clash(self, entry: Entry, result: Figure) -> Clash:
        certain = entry.figure.value == result.value and result.unit in self._asked_units
        computed = f"{result.text.split()[0].removesuffix('.0')} {result.unit}" if certain else ""
        return Clash(entry.figure.text, computed or rewritten(entry.figure, result), entry, result, certain)

    def say(self, words: str) -> bool:
        """Whether the reply's answer is in these words. Its working may name every rival too, so that is not read."""
        headline = self._short or " ".join((*self._sentences[:1], *self._sentences[-1:]))
        if (truth := read_truth(words)) is not None:
            field = _LONE_FIELD.fullmatch(headline)
            said = field[1] if field else re.split(r"[\s,.，。!]", headline.lstrip("*"), maxsplit=1)[0]
            return read_truth(said) is truth
        is_weekday = any(agrees(entry.figure, value) for value in values_in(words) for entry in self._derived)
        return is_weekday or bool(re.search(rf"(?<![a-z]){re.escape(words)}(?![a-z])", headline, re.IGNORECASE))

    def _agrees(self, claim: Figure, result: Figure) -> bool:
        """Where the two differ only in their unit, the one that was asked for is right."""
        return agrees(claim, result) or (claim.unit in self._asked_units and agrees(claim, replace(result, unit="")))

    def _is_anothers(self, own: set[str], found: Sequence[Entry]) -> bool:
        """Whether the claim under this result's name gives another result: then the two were swapped."""
        named = [entry for entry in self._derived if entry not in found and own & _name_of(entry.figure)]
        return any(agrees(e.figure, figure) for e in named for result in self._results for figure in result.figures)


def stressed(reply: str, entries: Sequence[Entry]) -> list[Entry]:
    """Those that stand in bold, as an answer does."""
    spans = [bold.span() for bold in islice(_BOLD.finditer(reply), _MOST_BOLD)]
    return [entry for entry in entries if any(start <= entry.figure.start < end for start, end in spans)]


def as_meant(entry: Entry) -> Figure:
    """The figure, or what the reply's own arithmetic comes to where it slipped."""
    redone = values_in(entry.right) if entry.right else []
    return replace(redone[0], label=entry.figure.label) if len(redone) == 1 else entry.figure


def _total_of(parts: Sequence[Figure]) -> Figure:
    return replace(parts[0], value=sum((part.amount for part in parts), Fraction()), step=Fraction())


def _singular_terms(text: str) -> set[str]:
    """A program's "customer count" is a reply's "customers"."""
    return {term.removesuffix("s") for term in terms_of(text)}


def _name_of(figure: Figure) -> set[str]:
    """In "Ann pays $30 and Bo pays $20", each figure is named by its own half."""
    parts = [part for part in _BETWEEN_CLAIMS.split(figure.label) if figure.text in part]
    return _singular_terms(parts[0] if len(parts) == 1 else figure.label)


def _own_terms(results: Sequence[Result]) -> dict[Result, set[str]]:
    """The words of each label that no other label has."""
    terms = {result: _singular_terms(result.label) for result in results}
    uses = Counter(term for label in terms.values() for term in label)
    return {result: {term for term in label if uses[term] == 1} for result, label in terms.items()}


def _same(a: Entry, b: Entry) -> bool:
    return a.figure.value == b.figure.value and a.figure.unit in (b.figure.unit, "") and a.right == b.right


def _comparable(claim: Figure, result: Figure) -> bool:
    if claim.is_number != result.is_number or claim.is_year != result.is_year:
        return False
    if not claim.is_number:
        return agrees(replace(claim, value=result.value), result) and _shape(claim) == _shape(result)
    return agrees(replace(claim, value=0 * claim.amount), replace(result, value=0 * result.amount))


def _has_form_of(claim: Figure, result: Figure) -> bool:
    if claim.is_number != result.is_number:
        return False
    if claim.is_number:
        return claim.unit == result.unit or not (claim.unit and result.unit)
    return not all(_shape(claim))  # a weekday alone is no date


def _shape(moment: Figure) -> tuple[bool, ...]:
    return tuple(getattr(moment.value, part) is None for part in ("day", "second"))


def _distance(claim: Figure, result: Figure) -> float:
    if not (claim.is_number and result.is_number and claim.amount and result.amount):
        return math.inf
    ratio = abs(claim.amount / result.amount)
    return abs(math.log(ratio.numerator) - math.log(ratio.denominator))
