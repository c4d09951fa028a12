"""Whether two answers are one answer. Cheap readings come first, and algebra last."""

from collections.abc import Sequence
from dataclasses import replace

from agent.answers.algebra import DEADLINE, Algebra, as_latex
from agent.answers.choices import read_letters
from agent.answers.lists import Listing, brackets_agree, read_listing, spaced_listing
from agent.answers.moments import read_moment, same_moment
from agent.answers.phrases import Gist, assigned_value, read_gist, read_truth
from agent.answers.quantities import LOOSE, Precision, Quantity, read_quantity, same_quantity
from agent.answers.questions import asks_for_percentage, echoed_truth, senses_in
from agent.answers.text import MAX_ANSWER, plain, wording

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

    async def matches(self, answer: str, gold: str, precision: Precision, question: str = "") -> bool | None:
        """Whether the answer says all that the gold says. None where plain comparison cannot tell."""
        if max(len(answer), len(gold)) > MAX_ANSWER:
            return answer.strip() == gold.strip() or None
        answer, gold = _one_line(answer), _one_line(gold)
        said, expected = read_moment(answer), read_moment(gold)
        if said and expected and expected.year and not said.year:
            return None
        pairs = [(answer, gold)]
        if (gist := read_gist(answer)) and not _at_cross_purposes(answer, gold, question):
            pairs.append((gist.text, gold))
        if value := assigned_value(gold):
            pairs.append((answer, value))
        return await self._any(pairs, precision)

    async def _any(self, pairs: list[tuple[str, str]], precision: Precision) -> bool | None:
        """Whether any reading is a match. The shortest go first, since they seldom need algebra."""
        outcome = None
        for a, b in reversed(pairs):
            found = await self._compare(a, b, precision)
            if found:
                return True
            if found is False:
                outcome = False
        return outcome

    async def _compare(self, a: str, b: str, precision: Precision, depth: int = 0) -> bool | None:
        if a == b:
            return True
        if None not in (truths := (read_truth(a), read_truth(b))):
            return truths[0] == truths[1]
        moment_a, moment_b = read_moment(a), read_moment(b)
        if moment_a and moment_b:
            return same_moment(moment_a, moment_b)
        quantity_a = None if moment_a else read_quantity(a)
        quantity_b = None if moment_b else read_quantity(b)
        if quantity_a and quantity_b:
            return same_quantity(quantity_a, quantity_b, precision)
        if wording(a) == wording(b):
            return True
        if moment_a or moment_b:
            return None
        list_a = None if quantity_a else read_listing(a)
        list_b = None if quantity_b else read_listing(b)
        if (list_a or list_b) and depth < _MAX_NESTING:
            found = await self._lists(list_a or spaced_listing(a), list_b or spaced_listing(b), precision, depth + 1)
            # Algebra would take a list for a set, but it knows that (1, 3) is 1 < x < 3, and what ± means.
            if found or not any(sign in a + b for sign in ("<", ">", "≤", "≥", "±", r"\le", r"\ge", r"\pm")):
                return found
        return await self._by_algebra(a, b, (quantity_a, quantity_b), precision)

    async def _lists(self, a: Listing, b: Listing, precision: Precision, depth: int) -> bool | None:
        if len(a.parts) != len(b.parts):
            return False if all(map(as_latex, a.parts + b.parts)) else None
        if not brackets_agree(a, b):
            return False
        any_order = a.is_roots or b.is_roots or {a.brackets, b.brackets} in ({"{}"}, {"{}", ""})
        parts, unmatched = (sorted(listing.parts) if any_order else list(listing.parts) for listing in (a, b))
        for part in parts:
            for other in unmatched[: _MAX_SHUFFLE if any_order else 1]:
                if found := await self._compare(*_values(part, other), precision, depth):
                    unmatched.remove(other)
                    break
            else:
                return found
        return True

    async def _by_algebra(
        self, a: str, b: str, quantities: tuple[Quantity | None, Quantity | None], precision: Precision
    ) -> bool | None:
        latex_a, latex_b = (
            str(quantity.numeral.value) if quantity else as_latex(text)
            for text, quantity in zip((a, b), quantities, strict=True)
        )
        if not latex_a or not latex_b:
            return None
        if _is_equation(a) != _is_equation(b):  # math-verify would take x + y = 0 for 0
            return False
        if not (finding := await self._algebra.compare(latex_a, latex_b)):
            return None
        first, second = (
            quantity or read_quantity(value or "") for quantity, value in zip(quantities, finding.values, strict=True)
        )
        if first and second and (any(quantities) or precision.decimals is not None):
            return same_quantity(first, second, precision)
        return finding.equal


def _one_line(answer: str) -> str:
    """Plain text, in which the lines that a program printed have become a list."""
    return plain(", ".join(line.strip().rstrip(",") for line in answer.splitlines() if line.strip()))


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
