"""Markdown with LaTeX, turned into styled text that any platform can show."""

from bots.core.markup.parse import parse
from bots.core.markup.spans import plain


def readable(markdown: str) -> str:
    """Plain text for a terminal."""
    return plain(parse(markdown))
