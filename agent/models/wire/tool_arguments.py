"""A tool call as the model meant it, where the model or its server wrapped it once too often."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from agent.models.protocol import ToolCall, ToolSpec

_WRAPPERS = ("arguments", "parameters", "input")


def unwrapped(call: ToolCall, tools: Sequence[ToolSpec]) -> ToolCall:
    """Arguments that cannot be read stay as they are, so that the model is told of them."""
    call = replace(call, name=call.name.strip().removeprefix("functions."))
    schemas, written = parameters_of(call.name, tools), decoded(call.arguments)
    arguments = _inner(written, schemas)
    if not isinstance(arguments, dict):
        return call
    meant = {name: _typed(value, schemas.get(name, {})) for name, value in arguments.items()}
    return call if meant == written else replace(call, arguments=encoded(meant))


def parameters_of(name: str, tools: Sequence[ToolSpec]) -> dict[str, Any]:
    return next((tool.parameters.get("properties", {}) for tool in tools if tool.name == name), {})


def decoded(text: str) -> Any:
    """The value that this JSON stands for, or else the text itself."""
    with suppress(ValueError, RecursionError):
        return json.loads(text, strict=False)
    return text


def encoded(arguments: object) -> str:
    return json.dumps(arguments, ensure_ascii=False)


def _inner(arguments: Any, schemas: dict[str, Any]) -> Any:
    if isinstance(arguments, str) and (inside := decoded(arguments)) != arguments:
        return _inner(inside, schemas)
    if isinstance(arguments, dict) and len(arguments) == 1:
        [(name, inside)] = arguments.items()
        if name in _WRAPPERS and name not in schemas and isinstance(inside := _inner(inside, schemas), dict):
            return inside
    return arguments


def _typed(value: Any, schema: dict[str, Any]) -> Any:
    is_no_text = schema.get("type") in ("array", "object", "integer", "number", "boolean")
    return decoded(value) if is_no_text and isinstance(value, str) else value
