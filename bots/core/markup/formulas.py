"""Telling a formula from a price, a shell variable or a stray backslash."""

import re

from bots.core.markup.latex import to_unicode

_DELIMITED = re.compile(
    r"\\\(((?:[^\\`]|\\[^()]){1,4000}+)\\\)"
    r"|\\\[((?:[^\\`]|\\[^\[\]]){1,4000}+)\\\]"
    r"|\$\$((?:[^\\`$]|\\.){1,4000}+)\$\$",
    re.DOTALL,
)
_DOLLARS = re.compile(r"(?<![A-Za-z0-9$])\$((?:[^\\`$\n]|\\.){1,1000}+)\$(?![A-Za-z0-9_{$])")
_NOTATION = re.compile(r"\\[A-Za-z]|[\^_=]|\A\s*[A-Za-z]\s*\Z")
_PROSE = re.compile(r"[\u2e80-\uffef]|\*\*|\A[\d.,]+\b.*\s[A-Za-z]{2}")

_GROUP = r"\{[^{}]*+\}"
for _ in range(5):
    _GROUP = rf"\{{(?:[^{{}}]|{_GROUP})*+\}}"
_COMMAND = (
    rf"\\(?:boxed|[dt]?frac|binom|sqrt(?:\[\w+\])?|text(?:bf)?|math(?:bf|rm|bb)|overline)(?:{_GROUP})++"
    r"|\\(?:times|div|cdot|pm|approx|[lgn]eq|pi|infty|[Rr]ightarrow)(?![A-Za-z\\])"
)
_BARE = re.compile(rf"(?<![A-Za-z.])(?:{_COMMAND})(?: ?(?:{_COMMAND})|[\^_]{_GROUP}|\^?[A-Za-z0-9(])*+")


def formula_at(source: str, position: int) -> tuple[str, int] | None:
    """The formula that starts here, made readable, and where it ends."""
    if found := _DELIMITED.match(source, position):
        text = to_unicode(found[1] or found[2] or found[3])
    elif (found := _DOLLARS.match(source, position)) and _is_maths(found[1]):
        text = to_unicode(found[1])
    elif found := _BARE.match(source, position):
        # What stands just before it decides on brackets: 2\frac{1}{2} is not 21/2.
        before = source[position - 1] if position and source[position - 1] in "0123456789)/÷" else ""
        text = to_unicode(before + found[0]).removeprefix(before)
    else:
        return None
    return (text, found.end()) if text else None


def _is_maths(between_dollars: str) -> bool:
    padding = between_dollars[0].isspace(), between_dollars[-1].isspace()
    if any(padding):
        return all(padding) and _NOTATION.search(between_dollars) is not None
    return "\\" in between_dollars or not _PROSE.search(between_dollars)
