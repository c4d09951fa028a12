"""What a message holds beside its text: forwards, pasted cells and alerts. All of it is left in Slack's encoding."""

from collections.abc import Iterable
from xml.sax.saxutils import escape

from agent.types import Attachment
from bots.slack.api import Json


def quotes_of(message: Json) -> list[Attachment]:
    blocks = _blocks_text(_beyond_text(message))
    quotes = [Attachment("Message content", blocks), *map(_quote, message.get("attachments", ()))]
    return [quote for quote in quotes if quote.text]


def _beyond_text(message: Json) -> list[Json]:
    """The blocks that do not merely repeat the text, as those of a person's message do."""
    blocks = message.get("blocks", [])
    if text := message.get("text"):
        return [block for block in blocks if block["type"] != "rich_text" and _text(block) != text]
    return list(blocks)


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
    name = "Forwarded message" if attachment.get("is_share") or attachment.get("is_msg_unfurl") else "Attachment"
    if author := attachment.get("author_name"):
        name += f" from {author}"
    return Attachment(name, body or attachment.get("fallback", ""))


def _blocks_text(blocks: Iterable[Json]) -> str:
    return _lines(map(_text, blocks))


def _text(node: Json | str | None) -> str:
    """Any block, element or text object."""
    if not isinstance(node, dict):
        return node or ""
    children = node.get("elements", ())
    match node.get("type"):
        case "actions":
            return ""
        case "table" | "data_table":
            return _lines(" | ".join(_text(cell).replace("\n", " ") for cell in row) for row in node["rows"])
        case "rich_text_section" | "rich_text_quote":
            return "".join(map(_text, children))
        case "rich_text_preformatted":
            return "```\n" + "".join(map(_text, children)) + "\n```"
        case "rich_text_list":
            return _lines(f"- {_text(item)}" for item in children)
        case "text" | "raw_text" | "raw_number":
            return escape(str(node.get("text", node.get("value", ""))))
        case "link":
            return f"<{escape(node['url'])}|{escape(node.get('text', ''))}>"
        case "user":
            return f"<@{node['user_id']}>"
        case "channel":
            return f"<#{node['channel_id']}>"
        case "usergroup":
            return f"@{node['usergroup_id']}"
        case "broadcast":
            return f"@{node['range']}"
        case "emoji":
            return f":{node['name']}:"
    parts = (node.get("title"), node.get("text"), *node.get("fields", ()), *children, *node.get("child_blocks", ()))
    return _lines(map(_text, parts))


def _lines(texts: Iterable[str | None]) -> str:
    return "\n".join(filter(None, texts))
