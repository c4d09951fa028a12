"""A conversation as JSON, and the ways to reshape it for a server that refuses it as it stands."""

import json
from collections.abc import Collection, Sequence
from itertools import groupby
from typing import Any

from agent.models.protocol import Message, ToolCall


def as_json(message: Message, model: str, refused: Collection[str]) -> dict[str, Any]:
    turn: dict[str, Any] = {"role": message.role, "content": message.text}
    if message.images:
        images = [{"type": "image_url", "image_url": {"url": url}} for url in message.images]
        turn["content"] = [{"type": "text", "text": message.text}, *images]
    if message.role == "tool":
        turn["tool_call_id"] = message.call_id
    if message.calls:
        native = message.native.fields if message.native and message.native.model == model else {}
        own = native.get("tool_calls") or [{}] * len(message.calls)
        turn |= {name: value for name, value in native.items() if name not in refused}
        turn["content"] = message.text or None
        turn["tool_calls"] = [_call(call) | fields for call, fields in zip(message.calls, own, strict=False)]
    return turn


def _call(call: ToolCall) -> dict[str, Any]:
    try:
        readable = isinstance(json.loads(call.arguments), dict)
    except (ValueError, RecursionError):
        readable = False
    # Servers parse the arguments of earlier calls, and fail the request if they cannot.
    arguments = call.arguments if readable else json.dumps({"unreadable": call.arguments}, ensure_ascii=False)
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}


def calls_as_text(messages: Sequence[Message]) -> list[Message]:
    """Tell of each call beside its result, in the user's voice, so that the model does not copy the form."""
    calls = {call.id: call for message in messages for call in message.calls}
    retold = []
    for message in messages:
        if message.role == "tool":
            call = calls[message.call_id]
            retold.append(Message("user", f"The tool call {call.name}({call.arguments}) returned:\n{message.text}"))
        elif message.text or not message.calls:
            retold.append(Message(message.role, message.text, message.images))
    return alternating(retold) if calls else retold


def without_system(messages: Sequence[Message]) -> list[Message]:
    return alternating([Message("user", each.text) if each.role == "system" else each for each in messages])


def alternating(messages: Sequence[Message]) -> list[Message]:
    """Join neighbouring turns of one role, and let the user speak first."""
    joined: list[Message] = []
    for role, group in groupby(messages, key=lambda message: message.role):
        turns = list(group)
        if role == "tool":
            joined += turns
            continue
        if role == "assistant" and (not joined or joined[-1].role == "system"):
            joined.append(Message("user", "…"))
        text = "\n\n".join(turn.text for turn in turns if turn.text)
        images = tuple(image for turn in turns for image in turn.images)
        joined.append(Message(role, text, images, turns[-1].calls, native=turns[-1].native))
    return joined
