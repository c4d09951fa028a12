"""What a message holds beside its text: forwards, pasted cells and alerts. All of it is left in Slack's encoding."""

import re
from collections.abc import Iterable, Iterator
from xml.sax.saxutils import escape

from agent.types import Attachment
from bots.slack.api import Json
from bots.slack.incoming.text import readable

# Where an element that has no case of its own may keep its words, best first.
_FALLBACKS = ("text", "fallback", "label", "alt_text", "value", "url")
_TS = re.compile(r"[0-9]{1,10}(?:\.[0-9]+)?")


def quotes_of(message: Json) -> list[Attachment]:
    quotes = [Attachment("Message content", _blocks_text(_beyond_text(message))), *attached(message)]
    return [quote for quote in quotes if quote.text]


def attached(message: Json) -> list[Attachment]:
    return [quote for quote in map(_quote, message.get("attachments", ())) if quote.text]


def body_of(message: Json) -> str:
    """All that the message itself says, once."""
    text, more = message.get("text") or "", _blocks_text(_beyond_text(message))
    is_excerpt = _letters(readable(text, {})) in _letters(readable(more, {}))
    return more if is_excerpt and more else _lines((text, more))


def own_words(message: Json) -> str:
    """One of the bot's answers, without its status and the discarded attempts in its trace."""
    answer = _blocks_text(block for block in message.get("blocks") or () if block["type"] == "rich_text")
    return answer or message.get("text") or ""


def _beyond_text(message: Json) -> list[Json]:
    """The blocks that do not merely repeat the text, as those of a person's message do."""
    text = message.get("text") or ""
    said = _letters(readable(text, {}))
    return [block for block in message.get("blocks") or () if not (text and _repeats(block, text, said))]


def _repeats(block: Json, text: str, said: str) -> bool:
    if block["type"] != "rich_text":
        return _text(block) == text
    position = 0
    for words in map(_letters, _leaves(block)):
        if (position := said.find(words, position)) < 0:
            return False
        position += len(words)
    return True


def _leaves(node: Json) -> Iterator[str]:
    if "elements" in node:
        for child in node["elements"]:
            yield from _leaves(child)
    else:
        yield _fallback(node)


def _letters(text: str) -> str:
    """What is left to compare when the markup differs."""
    return "".join(filter(str.isalnum, text))


def _quote(attachment: Json) -> Attachment:
    forwarded = [entry["message"] for entry in attachment.get("message_blocks", ())]
    body = _lines(
        (
            attachment.get("pretext"),
            attachment.get("title"),
            attachment.get("text") or _lines(_blocks_text(message.get("blocks", ())) for message in forwarded),
            *(f"{field.get('title', '')}: {field.get('value', '')}" for field in attachment.get("fields", ())),
            _blocks_text(attachment.get("blocks", ())),
        )
    )
    is_forward = attachment.get("is_share") or attachment.get("is_msg_unfurl")
    name = "Forwarded message" if is_forward else "Attachment"
    if author := attachment.get("author_name"):
        name += f" from {author}"
    # An app may put anything in its own attachment's ts.
    written_at = float(attachment["ts"]) if is_forward and _TS.fullmatch(str(attachment.get("ts"))) else 0
    return Attachment(name, body or attachment.get("fallback", ""), written_at=written_at)


def _blocks_text(blocks: Iterable[Json]) -> str:
    return _lines(map(_text, blocks))


def _text(node: Json | str | None) -> str:
    """Any block, element or text object."""
    if not isinstance(node, dict):
        return node or ""
    children = node.get("elements", ())
    match node:
        case {"type": "actions"}:
            return ""
        case {"type": "table" | "data_table", "rows": rows}:
            return _lines(" | ".join(_text(cell).replace("\n", " ") for cell in row) for row in rows)
        case {"type": "rich_text_section" | "rich_text_quote"}:
            return "".join(map(_inline, children))
        case {"type": "rich_text_preformatted"}:
            return "```\n" + "".join(map(_inline, children)) + "\n```"
        case {"type": "rich_text_list"}:
            return _lines(f"- {_text(item)}" for item in children)
    words = (node.get(field) for field in ("title", "subtitle", "text", "body", "details", "output"))
    parts = (*words, *node.get("fields", ()), *children, *node.get("child_blocks", ()), *node.get("tasks", ()))
    if node.get("type") in ("text", "raw_text", "raw_number") or not any(parts):
        return _inline(node)
    return _lines(_text(part) for part in parts if isinstance(part, dict | str))


def _inline(element: Json) -> str:
    match element:
        case {"type": "user" | "canvas_user_mention", "user_id": user}:
            return f"<@{user}>"
        case {"type": "channel", "channel_id": channel}:
            return f"<#{channel}>"
        case {"type": "usergroup", "usergroup_id": name} | {"type": "broadcast", "range": name}:
            return f"@{name}"
        case {"type": "emoji", "name": name}:
            return f":{name}:"
        case {"url": str(url)} if url and _fallback(element) != url:
            return f"<{escape(url)}|{escape(_fallback(element))}>"
        case {"type": "date", "timestamp": moment} if not _fallback(element):
            return f"(Unix time {moment})"
    return escape(_fallback(element))


def _fallback(element: Json) -> str:
    values = (element.get(field) for field in _FALLBACKS)
    return next((str(value) for value in values if isinstance(value, str | int | float) and value != ""), "")


def _lines(texts: Iterable[str | None]) -> str:
    return "\n".join(filter(None, texts))
