"""Formulas as readable text, since no platform draws them."""

import re

from markdown_it.token import Token

from agent.markup.formulas import Formula
from bots.core.delivery.markup.latex import to_unicode

_TOUCHING = re.compile(r"[\w.,:$\]}]")


def in_unicode(formula: Formula) -> Token | None:
    if formula.form == "display":
        # It is meant to stand apart, so its writer may have left no space round it.
        left = " " if _TOUCHING.match(formula.before) else ""
        text = left + to_unicode(formula.latex) + (" " if formula.after.isalnum() else "")
    elif formula.form == "dollars":
        text = to_unicode(formula.latex)
    else:
        text = _following(formula.before, formula.latex)
    if formula.form == "bare" and not text.strip():
        text = formula.latex  # or a run of empty ones would be read again from each of them
    return Token("text", "", 0, content=text) if text.strip() else None


def _following(before: str, latex: str) -> str:
    """The character before a formula decides on its brackets: 2\\frac{1}{2} is not 21/2."""
    operand = before if before in "0123456789)/÷" else ""
    return to_unicode(operand + latex).removeprefix(operand)
