"""Putting untrusted text into Markdown so that it stays text."""

import re


def literal(text: str) -> str:
    """Escape text so that it stays as it is inside Markdown."""
    # A character reference, because a backslash before a bracket would open LaTeX.
    return re.sub(r"[\\`*_\[\]<>&~$|#!]", lambda mark: f"&#{ord(mark[0])};", text)


def fenced(text: str) -> str:
    """A code block that the text cannot break out of."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"
