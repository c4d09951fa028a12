"""Telling a formula from a price, a shell variable or a stray backslash."""

import re
from typing import Literal, NamedTuple

Form = Literal["inline", "display", "dollars", "bare"]

_INLINE = re.compile(r"\\\(((?:[^\\`]|\\[^()]){1,4000})\\\)", re.DOTALL)
_DISPLAY = re.compile(
    r"\\\[((?:[^\\`]|\\[^\[\]]){1,4000})\\\]"
    r"|(\\begin\{(?P<name>(?:align|aligned|eqnarray|equation|gather)\*?)\}"
    r"(?:(?!\\begin\{(?P=name))[^`]){1,4000}?\\end\{(?P=name)\})"
    r"|\$\$((?:[^\\`$]|\\.){1,4000})\$\$",
    re.DOTALL,
)
_DOLLARS = re.compile(r"(?<![A-Za-z0-9$])\$((?:[^\\`$\n]|\\.){1,1000})\$(?![A-Za-z0-9_{$])")
_NOTATION = re.compile(r"\\[A-Za-z]|[\^_=]|\A\s*[A-Za-z]\s*\Z")
_PROSE = re.compile(r"[\u2e80-\uffef]|\*\*|\A[\d.,]+\b.*\s[A-Za-z]{2}")

_GROUP = r"\{[^{}]*+\}"
for _ in range(5):
    _GROUP = rf"\{{(?:[^{{}}]|{_GROUP})*\}}"
_COMMAND = (
    rf"\\(?:boxed|[dt]?frac|binom|sqrt(?:\[\w+\])?|text(?:bf)?|math(?:bf|rm|bb)|overline)(?:{_GROUP})+"
    r"|\\(?:times|div|cdot|pm|approx|[lgn]eq|pi|infty|[Rr]ightarrow)(?![A-Za-z\\])"
)
_BARE = re.compile(rf"(?<![A-Za-z.])(?:{_COMMAND})(?: ?(?:{_COMMAND})|[\^_]{_GROUP}|\^?[A-Za-z0-9(])*")


class Formula(NamedTuple):
    latex: str
    form: Form
    before: str  # the characters on either side of it
    after: str
    end: int


def formula_at(source: str, position: int) -> Formula | None:
    form: Form
    if found := _INLINE.match(source, position):
        latex, form = found[1], "inline"
    elif found := _DISPLAY.match(source, position):
        latex, form = next(filter(None, found.groups())), "display"
    elif (found := _DOLLARS.match(source, position)) and _is_maths(found[1]):
        latex, form = found[1], "dollars"
    elif found := _BARE.match(source, position):
        latex, form = found[0], "bare"
    else:
        return None
    end = found.end()
    return Formula(latex, form, source[position - 1 : position], source[end : end + 1], end)


def _is_maths(between_dollars: str) -> bool:
    padding = between_dollars[0].isspace(), between_dollars[-1].isspace()
    if any(padding):
        return all(padding) and _NOTATION.search(between_dollars) is not None
    return "\\" in between_dollars or not _PROSE.search(between_dollars)
