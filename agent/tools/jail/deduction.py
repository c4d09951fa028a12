"""`deduce`: a model translates a puzzle's clues, z3 searches, and this says whether it has no answer, one or several.

It runs in the jail. z3 is imported only by a program that calls it.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from agent.tools.results import DEDUCTION_MARK


def deduce(
    clues: Mapping[str, Any],
    ask: Mapping[str, Any],
    rules: Iterable[Any] = (),
    *,
    proposed: Mapping[str, Sequence[str]],
) -> dict[str, Any] | str:
    """The asked values if they are unique, and else "none" or "several". `proposed` is a reply's own solution."""
    import z3

    solver = z3.Solver()
    solver.add(*_flat(rules))
    marks = {z3.Bool(f"clue {number}"): str(words) for number, words in enumerate(clues)}
    for mark, constraint in zip(marks, clues.values(), strict=True):
        solver.add(z3.Implies(mark, z3.And(*_flat(constraint))))
    asked = {str(label): parts if isinstance(parts, list | tuple) else [parts] for label, parts in ask.items()}
    if not asked:
        raise ValueError("`ask` is empty. Give it the values that the question asks for.")

    answers, conflict = [], []
    if _is_possible(solver, marks):
        model = solver.model()
        answers.append(_values(asked, model))
        conflict = _broken_by(proposed, asked, solver, marks)
        # Only what was asked for need be unique.
        solver.add(z3.Or([term != model.eval(term, model_completion=True) for term in _terms(asked)]))
        if _is_possible(solver, marks):
            answers.append(_values(asked, solver.model()))
    else:
        conflict = _fewest_in_conflict(solver, marks)
    print(DEDUCTION_MARK + json.dumps({"clues": list(marks.values()), "answers": answers, "conflict": conflict}))
    if len(answers) != 1:
        return "several" if answers else "none"
    return {
        label: values if isinstance(ask.get(label), list | tuple) else values[0] for label, values in answers[0].items()
    }


def _flat(constraints: Any) -> list[Any]:
    if isinstance(constraints, Iterable):
        return [each for part in constraints for each in _flat(part)]
    return [constraints]


def _is_possible(solver: Any, marks: Iterable[Any]) -> bool:
    outcome = str(solver.check(*marks))
    if outcome == "unknown":
        raise TimeoutError(f"z3 could not decide it ({solver.reason_unknown()})")
    return outcome == "sat"


def _terms(asked: Mapping[str, Sequence[Any]]) -> list[Any]:
    import z3

    parts = (part for parts in asked.values() for part in parts)
    return [
        term for part in parts for term in (part.values() if isinstance(part, dict) else [part]) if z3.is_expr(term)
    ]


def _values(asked: Mapping[str, Sequence[Any]], model: Any) -> dict[str, list[Any]]:
    return {label: [_value(part, model) for part in parts] for label, parts in asked.items()}


def _value(part: Any, model: Any) -> Any:
    """A dict stands for those of its names whose condition holds."""
    import z3

    if isinstance(part, dict):
        return ", ".join(str(name) for name, condition in part.items() if _value(condition, model) is True) or "none"
    if not z3.is_expr(part):
        return part
    value = model.eval(part, model_completion=True)
    if z3.is_bool(value):
        return z3.is_true(value)
    if z3.is_int_value(value) or z3.is_bv_value(value):
        return value.as_long()
    return float(value.as_fraction()) if z3.is_rational_value(value) else str(value)


def _fewest_in_conflict(solver: Any, marks: Mapping[Any, str]) -> list[str]:
    """Clues that cannot all hold, though they can once any one of them is dropped. The last check must have failed."""
    core = {mark.get_id() for mark in solver.unsat_core()}
    needed = [mark for mark in marks if mark.get_id() in core]
    for mark in list(needed):
        if not _is_possible(solver, rest := [other for other in needed if other is not mark]):
            needed = rest
    return [marks[mark] for mark in needed]


def _broken_by(
    proposed: Mapping[str, Sequence[str]], asked: Mapping[str, Sequence[Any]], solver: Any, marks: Mapping[Any, str]
) -> list[str]:
    import z3

    pairs = [pair for label, values in proposed.items() for pair in zip(asked.get(label, ()), values, strict=False)]
    solver.push()
    for part, value in pairs:
        if isinstance(part, dict):
            solver.add([condition for name, condition in part.items() if str(name).casefold() == value.casefold()])
        elif z3.is_int(part) and value.lstrip("-").isdecimal():
            solver.add(part == int(value))
    broken = [] if not pairs or _is_possible(solver, marks) else _fewest_in_conflict(solver, marks)
    solver.pop()
    return broken
