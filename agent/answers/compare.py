"""Whether two answers are one answer. Cheap readings come first, and algebra last."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from agent.answers.algebra import DEADLINE, Algebra, as_latex
from agent.answers.choices import read_letters, same_label
from agent.answers.dates import read_when, same_when
from agent.answers.lists import Listing, brackets_agree, read_listing, spaced_listing
from agent.answers.phrases import Gist, assigned_value, other_reading, read_gist, read_truth, without_working
from agent.answers.precision import LOOSE, Precision, same_quantity
from agent.answers.quantities import Quantity, read_quantity
from agent.answers.questions import asks_for_percentage, echoed_truth, senses_in
from agent.answers.text import MAX_ANSWER, plain, wording

_STANDS_FOR_MANY = re.compile(r"(?<!-)[<>≤≥±]|\\(?:le|ge)q?(?![a-z])|\\pm")
_MAX_NESTING = 8
_MAX_SHUFFLE = 12  # members of a set that are tried against each member of the other


class Comparer:
    """Costs nothing until two answers need algebra. Close it to end the process that this starts."""

    def __init__(self, deadline: float = DEADLINE) -> None:
        self._algebra = Algebra(deadline)

    async def aclose(self) -> None:
        await self._algebra.aclose()

    async def same(self, a: str, b: str, options: Sequence[str] = (), question: str = "") -> bool:
        """Symmetric, and false where in doubt. One number may be a fair rounding of the other."""
        if max(len(a), len(b)) > MAX_ANSWER:
            return a.strip() == b.strip()
        if options:
            first, second = read_letters(a, options), read_letters(b, options)
            if first or second:
                return first == second
        a, b = sorted((_one_line(a), _one_line(b)))
        if same_label(a, b, question):
            return True
        if not a or _at_cross_purposes(a, b, question):
            return False
        gist_a, gist_b = _gist(a, question), _gist(b, question)
        pairs = [(a, b)]
        if gist_a:
            pairs.append((gist_a.text, b))
        if gist_b:
            pairs.append((a, gist_b.text))
        if gist_a and gist_b and (gist_a.frame == gist_b.frame or not gist_a.frame or not gist_b.frame):
            pairs.append((gist_a.text, gist_b.text))
        return await self._any(pairs, replace(LOOSE, shares=not asks_for_percentage(question))) is True

    async def matches(self, answer: str, gold: str, precision: Precision) -> bool | None:
        """Whether the answer says all that the gold says. None wherever there is a doubt."""
        if max(len(answer), len(gold)) > MAX_ANSWER:
            return answer.strip() == gold.strip() or None
        answer, gold = _one_line(answer), _one_line(gold)
        found = await self._gives(answer, gold, precision)
        if answer != gold and (other := other_reading(answer)):
            return found if found == await self._gives(other, gold, precision) else None
        return found

    async def _gives(self, answer: str, gold: str, precision: Precision) -> bool | None:
        said, expected = read_when(answer), read_when(gold)
        if said and expected and expected.has_year and not said.has_year:
            return None
        pairs = [(answer, gold)]
        # Whether "Ann is shorter" or "The loser is Ann" gives the gold "Ann" depends on the question.
        if (gist := read_gist(answer)) and not senses_in(answer) and _is_value(gist.text, answer):
            pairs.append((gist.text, gold))
        if value := assigned_value(gold):
            pairs.append((answer, value))
        return await self._any(pairs, precision)

    async def _any(self, pairs: list[tuple[str, str]], precision: Precision) -> bool | None:
        """Whether any reading is a match. The shortest go first, since they seldom need algebra."""
        outcomes = []
        for a, b in reversed(pairs):
            if found := await self._compare(a, b, precision):
                return True
            outcomes.append(found)
        return outcomes[0]

    async def _compare(self, a: str, b: str, precision: Precision, depth: int = 0) -> bool | None:
        if a == b:
            return True
        if None not in (truths := (read_truth(a), read_truth(b))):
            return truths[0] == truths[1]
        when_a, when_b = read_when(a), read_when(b)
        if when_a and when_b:
            return same_when(when_a, when_b)
        first, second = read_quantity(a), read_quantity(b)
        as_numbers = same_quantity(first, second, precision) if first and second else False
        if first and second and ((first.sure and second.sure) or (as_numbers and (first.sure or second.sure))):
            return as_numbers
        if wording(a) == wording(b):
            return True
        if when_a or when_b:
            return None
        found = await self._by_parts(
            a, b, [each if each and each.sure else None for each in (first, second)], precision, depth
        )
        return found or (None if as_numbers is None else found)

    async def _by_parts(
        self, a: str, b: str, quantities: Sequence[Quantity | None], precision: Precision, depth: int
    ) -> bool | None:
        list_a, list_b = (
            None if quantity else read_listing(text) for text, quantity in zip((a, b), quantities, strict=True)
        )
        if (list_a or list_b) and depth < _MAX_NESTING:
            found = await self._lists(list_a or spaced_listing(a), list_b or spaced_listing(b), precision, depth + 1)
            # Algebra would take a list for a set, but it knows that (1, 3) is 1 < x < 3, and what ± means.
            if found or bool(_STANDS_FOR_MANY.search(a)) == bool(_STANDS_FOR_MANY.search(b)):
                return found
        return await self._by_algebra(a, b, quantities, precision)

    async def _lists(self, a: Listing, b: Listing, precision: Precision, depth: int) -> bool | None:
        """Order counts, except in a set. The same members in another order are in doubt."""
        if len(a.parts) != len(b.parts):
            return False if min(len(a.parts), len(b.parts)) > 1 and all(map(as_latex, a.parts + b.parts)) else None

        async def compare(part: str, other: str) -> bool | None:
            return await self._compare(*_values(part, other), precision, depth)

        in_order = await _paired(a.parts, b.parts, compare, reach=1)
        if not brackets_agree(a, b):
            return None if in_order and "{}" in (a.brackets, b.brackets) else False
        is_set = a.is_roots or b.is_roots or b.brackets == "{}" or (a.brackets == "{}" and precision.lenient)
        if in_order or (precision.lenient and not is_set):
            return in_order
        shuffled = await _paired(sorted(a.parts), sorted(b.parts), compare, reach=_MAX_SHUFFLE)
        if shuffled and is_set:
            return True
        return False if in_order is False and shuffled is False else None

    async def _by_algebra(
        self, a: str, b: str, quantities: Sequence[Quantity | None], precision: Precision
    ) -> bool | None:
        latex_a, latex_b = (
            str(quantity.value) if quantity else as_latex(text)
            for text, quantity in zip((a, b), quantities, strict=True)
        )
        if not latex_a or not latex_b:
            return None
        if _is_equation(a) != _is_equation(b):  # math-verify would take x + y = 0 for 0
            return False
        if not (outcome := await self._algebra.compare(latex_a, latex_b)):
            return None
        first, second = (
            quantity or read_quantity(value or "") for quantity, value in zip(quantities, outcome.values, strict=True)
        )
        if first and second and (any(quantities) or precision.decimals is not None or precision.tolerance):
            return same_quantity(first, second, precision)
        return outcome.equal


async def _paired(
    parts: Sequence[str], others: Sequence[str], compare: Callable[[str, str], Awaitable[bool | None]], reach: int
) -> bool | None:
    """Whether each part has a match of its own among the next `reach` others. False once one can have none."""
    unmatched, outcome = list(others), True
    for part in parts:
        doubtful = None
        for other in unmatched[:reach]:
            if found := await compare(part, other):
                unmatched.remove(other)
                break
            if found is None and doubtful is None:
                doubtful = other
        else:
            if doubtful is None:
                return False
            unmatched.remove(doubtful)
            outcome = False
    return outcome or None


def _one_line(answer: str) -> str:
    """Plain text, in which the lines that a program printed have become a list."""
    return without_working(plain(", ".join(line.strip().rstrip(",") for line in answer.splitlines() if line.strip())))


def _is_value(gist: str, answer: str) -> bool:
    """Whether the words round it can only lead up to it."""
    if read_truth(gist) is not None:
        return not re.fullmatch(r"\w{1,8}(?:, ?\w{1,8})+", answer)  # "no, unknown" is a list
    return bool(read_quantity(gist) or read_when(gist) or assigned_value(answer))


def _at_cross_purposes(a: str, b: str, question: str) -> bool:
    """Whether one answer compares the other way from the second, or from the question where the second is bare."""
    first, second = senses_in(a), senses_in(b)
    if not first and not second:
        return False
    asked = senses_in(question) or first or second
    return (first or asked) != (second or asked)


def _gist(text: str, question: str) -> Gist | None:
    if (truth := echoed_truth(text, question)) is not None:
        return Gist(str(truth), text)
    gist = read_gist(text, question)
    # "0.5 (50%)" must not pass for a program's 0.5 per cent.
    if gist and text.endswith(("%", "%)")) and "%" not in gist.text and asks_for_percentage(question):
        return None
    return gist


def _is_equation(text: str) -> bool:
    return "=" in text.replace("<=", "").replace(">=", "")


def _values(a: str, b: str) -> tuple[str, str]:
    """Drops "x =" from one of two list parts. Where both have a name, the names must match too."""
    value_a, value_b = assigned_value(a), assigned_value(b)
    return (a, b) if value_a and value_b else (value_a or a, value_b or b)
