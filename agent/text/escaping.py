"""Putting untrusted text into Markdown so that it stays text."""

import re

_MARKS = re.compile(
    r"[\\`*_\[\]<>&~$|#!\n]"  # a line break too, which would end the quote, cell or emphasis round the text
    r"|\A[-+](?!\w)|\A[0-9](?=[0-9]*[.)](?:\s|\Z))"  # the start of a list or a rule
    r"|\A\s|\s\Z"  # indentation, and a space that would undo emphasis
)


def literal(text: str) -> str:
    """Escape text so that it stays as it is inside Markdown."""
    # A character reference, because a backslash before a bracket would open LaTeX.
    return _MARKS.sub(lambda mark: f"&#{ord(mark[0])};", re.sub(r"\r\n?", "\n", text))


def fenced(text: str) -> str:
    """A code block that the text cannot break out of."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"
