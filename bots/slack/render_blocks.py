"""Spans as Block Kit. Every form used here shows its text as it is, so none can mention anyone."""

import re
from collections.abc import Sequence
from html import escape
from itertools import groupby
from typing import Any

from bots.core.delivery.markup.spans import Span, merged, plain, trimmed

Block = dict[str, Any]

# An underscore within a word, as in a file's name, opens nothing.
_MRKDWN_MARKS = re.compile(r"[*~`]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|:\w+:")
_ENDS_A_MARK = re.compile(r"[\s,.:;]")


def escaped(text: str) -> str:
    return escape(text, quote=False)


def plain_text(text: str) -> Block:
    return {"type": "plain_text", "text": text, "emoji": False}


def context(text: str) -> Block:
    return {"type": "context", "elements": [plain_text(text)]}


def rich_text(spans: Sequence[Span]) -> Block:
    parts = []
    for part, run in groupby(spans, key=_part):
        # Each part starts on a new line by itself.
        if leaves := trimmed(list(run)):
            parts.append({"type": part, "elements": [_leaf(span) for span in leaves]})
    return {"type": "rich_text", "elements": parts}


def _part(span: Span) -> str:
    if span.kind == "listing":
        return "rich_text_preformatted"
    return "rich_text_quote" if span.quoted else "rich_text_section"


def _leaf(span: Span) -> Block:
    leaf: Block = {"type": "link", "url": span.url} if span.url else {"type": "text"}
    leaf["text"] = span.text
    if span.styles and span.kind == "prose":
        leaf["style"] = dict.fromkeys(sorted(span.styles), True)
    return leaf


def section(spans: Sequence[Span]) -> Block:
    """Styled where that is safe: mrkdwn has no way to escape its own marks."""
    if any(_would_be_misread(span) for span in spans):
        return {"type": "section", "text": plain_text(plain(spans))}
    # Without `verbatim`, Slack turns a bare @here into a mention.
    return {"type": "section", "text": {"type": "mrkdwn", "text": _mrkdwn(spans), "verbatim": True}}


def _would_be_misread(span: Span) -> bool:
    if span.kind == "listing":
        return "`" in span.text
    if "code" in span.styles:
        return "`" in span.text or "\n" in span.text
    return _MRKDWN_MARKS.search(span.text) is not None or "|" in span.url


def _mrkdwn(spans: Sequence[Span]) -> str:
    spans = merged(spans)
    edges = ["\n", *(span.text for span in spans), "\n"]
    parts = []
    for span, before, after in zip(spans, edges, edges[2:], strict=False):
        text = escaped(span.text)
        if span.kind == "listing":
            text = f"```\n{text}\n```"
        elif span.url:
            text = f"<{escaped(span.url)}|{text}>"
        elif "code" in span.styles:
            text = f"`{text}`"
        elif "strike" in span.styles or (span.styles and before[-1].isspace() and _ENDS_A_MARK.match(after)):
            text = _marked(text, span)
        parts.append(text)
    return "".join(parts)


def _marked(text: str, span: Span) -> str:
    """A mark works only round one line, and next to its words."""
    mark = "~" if "strike" in span.styles else "*" if "bold" in span.styles else "_"
    if "\n" in text or mark in text or text != text.strip():
        return text
    return f"{mark}{text}{mark}"
