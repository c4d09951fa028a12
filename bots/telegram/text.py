"""A Telegram message's words, with what its formatting hides or implies written out."""

from collections.abc import Iterator, Sequence
from typing import Any

from telegram import Message, MessageEntity, User

from agent.text.escaping import fenced

Edit = tuple[int, int, str]  # replace start:end, counted in UTF-16 units as Telegram counts


def entities_of(message: Message) -> dict[MessageEntity, str]:
    return message.parse_entities() if message.text else message.parse_caption_entities()


def mentions(entity: MessageEntity, words: str, user: User) -> bool:
    if entity.type == MessageEntity.TEXT_MENTION:
        return entity.user == user
    return entity.type == MessageEntity.MENTION and words.lower() == user.name.lower()


def readable(message: Message, cuts: Sequence[Edit] = ()) -> str:
    if rich := message.api_kwargs.get("rich_message"):
        return _blocks(rich["blocks"])
    edits = [edit for entity, words in entities_of(message).items() for edit in _spell_out(entity, words)]
    units = (message.text or message.caption or "").encode("utf-16-le")
    pieces, position = [], 0
    for start, end, replacement in sorted([*cuts, *edits], key=lambda edit: edit[:2]):
        if start >= position:  # otherwise it lies inside something already replaced
            pieces += [units[2 * position : 2 * start].decode("utf-16-le"), replacement]
            position = end
    return "".join([*pieces, units[2 * position :].decode("utf-16-le")]).strip()


def _spell_out(entity: MessageEntity, words: str) -> Iterator[Edit]:
    start, end = entity.offset, entity.offset + entity.length
    if entity.type == MessageEntity.TEXT_LINK and entity.url != words:
        yield end, end, f" ({entity.url})"
    elif entity.type == MessageEntity.STRIKETHROUGH:
        yield start, start, "~~"
        yield end, end, "~~"
    elif entity.type == MessageEntity.PRE:
        yield start, end, fenced(words)


def _blocks(blocks: Sequence[dict[str, Any]]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks)))


def _block(block: dict[str, Any]) -> str:
    """One block of a rich message. A kind that is new to us still gives up its text."""
    match block:
        case {"type": "pre", "text": code}:
            body = fenced(_inline(code))
        case {"items": items}:
            body = "\n".join(f"{item['label']} {_blocks(item['blocks'])}" for item in items)
        case {"cells": rows}:
            body = "\n".join(" | ".join(map(_inline, row)) for row in rows)
        case {"blocks": children}:
            body = _blocks(children)
        case _:
            body = _inline(block)
    parts = _inline(block.get("summary")), body, _inline(block.get("caption")), _inline(block.get("credit"))
    return "\n".join(filter(None, parts))


def _inline(node: Any) -> str:
    match node:
        case str():
            return node
        case list():
            return "".join(map(_inline, node))
        case {"expression": latex}:
            return f"${latex}$"
        case {"type": "url", "text": label, "url": url} if label != url:
            return f"{_inline(label)} ({url})"
        case {"type": "superscript", "text": text}:
            return f"^({_inline(text)})"
        case {"type": "subscript", "text": text}:
            return f"_({_inline(text)})"
        case {"type": "strikethrough", "text": text}:
            return f"~~{_inline(text)}~~"
        case {"text": text} | {"alternative_text": text}:
            return _inline(text)
        case _:
            return ""
