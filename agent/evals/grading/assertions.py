"""Assertions on a reply's text, with the meanings that promptfoo gives them."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from agent.answers.extract import stated_answer, visible_text
from agent.evals.types import Assertion, Grade
from agent.materials.bounded import Bounds, bounded
from agent.materials.unreadable import Unreadable

_PATTERN_BOUNDS = Bounds(seconds=20)
_MOST_OPENINGS = 200  # brackets at which JSON may begin
_CLOSING_LINE = re.compile(r"[#*\s]{0,9}(?:the final answer is|最终答案)", re.IGNORECASE)
_FENCED = re.compile(r"```\w{0,20}\n(.*)```", re.DOTALL)


async def by_assertions(assertions: Sequence[Assertion], reply: str) -> Grade:
    """An eval asks for a closing line, so the text before that, or the answer in it, may stand for the reply."""
    whole, stated = visible_text(reply).strip(), stated_answer(reply)
    body, _, last = whole.rpartition("\n")
    closed = _CLOSING_LINE.match(last)
    readings = [whole, *filter(None, (body.strip(), stated) if closed else ())]
    for assertion in assertions:
        try:
            holds = await _holds(assertion, readings)
        except Unreadable:
            return Grade(None, stated, f"The pattern is not valid, or too slow: {assertion}")
        if holds == assertion.negated:
            return Grade(False, stated, f"The reply fails {assertion}")
    return Grade(True, stated, "The reply meets every assertion.")


async def _holds(assertion: Assertion, readings: list[str]) -> bool:
    kind, values, whole = assertion.kind, assertion.values, readings[0]
    if kind.startswith("icontains"):
        kind, values, whole = kind[1:], tuple(map(str.casefold, values)), whole.casefold()
    match kind:
        case "contains" | "contains-all":
            return all(value in whole for value in values)
        case "contains-any":
            return any(value in whole for value in values)
        case "starts-with":
            return any(text.startswith(values) for text in readings)
        case "regex":  # the pattern is the dataset's, so it may take any time
            return await bounded(_matches, values, readings, bounds=_PATTERN_BOUNDS)
        case "is-json":
            return any(map(_is_json, readings))
        case "contains-json":
            openings = islice(re.finditer(r"[\[{]", whole), _MOST_OPENINGS)
            return any(_json_end(whole, opening.start()) for opening in openings)
        case _:
            return any(text in values for text in readings)


def _matches(patterns: Sequence[str], texts: list[str]) -> bool:
    return any(re.search(pattern, text) for pattern in patterns for text in texts)


def _is_json(text: str) -> bool:
    inner = fenced[1].strip() if (fenced := _FENCED.fullmatch(text)) else text
    return inner.startswith(("{", "[")) and _json_end(inner, 0) == len(inner)


def _json_end(text: str, start: int) -> int | None:
    with suppress(ValueError, RecursionError):
        return json.JSONDecoder().raw_decode(text, start)[1]
    return None
