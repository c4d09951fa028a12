"""Files that write 3,5 for 3.5."""

import re
from collections.abc import Sequence
from dataclasses import replace

from agent.evals.datasets.table import quoted
from agent.evals.types import Item
from agent.notation.digits import UNSIGNED, read_digits

_ONE_NUMBER = re.compile(rf"(?P<before>-?[$€£]?)(?P<digits>{UNSIGNED[',']})(?P<after>\s?[^\d,.;\s][^\d,;]{{0,20}}|)")
_WITH_POINT = re.compile(r"\d\.\d\d?(?!\d)")


def with_decimal_points(items: Sequence[Item], notes: list[str]) -> list[Item]:
    """Only where some answer cannot be grouped thousands, and none has a decimal point."""
    telling = (item.answer for item in items if (match := _with_comma(item)) and _is_telling(match))
    example = next(telling, None)
    if not example or any(_WITH_POINT.search(item.answer) for item in items if not item.options):
        return list(items)
    notes.append(f"Took the comma in answers such as {quoted(example)} for a decimal comma.")
    return [_with_point(item) for item in items]


def _with_comma(item: Item) -> re.Match[str] | None:
    match = None if item.options else _ONE_NUMBER.fullmatch(item.answer)
    return match if match and "," in match["digits"] else None


def _is_telling(match: re.Match[str]) -> bool:
    return len(read_digits(match["digits"])) == 1


def _with_point(item: Item) -> Item:
    if not (match := _with_comma(item)):
        return item
    digits = re.sub(r"[^\d,]", "", match["digits"]).replace(",", ".")
    # A reply may write it as the file does, unless that would read as thousands.
    as_written = (item.answer,) if _is_telling(match) else ()
    return replace(
        item, answer=match["before"] + digits + match["after"], alternatives=(*item.alternatives, *as_written)
    )
