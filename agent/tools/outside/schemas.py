"""A tool's JSON schema, put in the few keywords that every provider takes.

OpenAI refuses an array without `items`, and a choice at the top. Ollama drops `$ref`, `oneOf` and `const` unseen.
Gemini refuses a list of types. So references are written out, and other constraints become words of the description.
The server still checks a call against its own schema.
"""

import json
from typing import Any

Schema = dict[str, Any]

MOST_NODES = 400  # references that are written out can multiply
_DEEPEST = 12
_TYPES = ("object", "array", "string", "integer", "number", "boolean")
_IN_WORDS = (
    *("default", "format", "pattern", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "minItems", "maxItems"),
)


def portable(schema: Schema) -> Schema:
    return _Rewriting(schema).top()


class _Rewriting:
    def __init__(self, root: Schema) -> None:
        self._root = root
        self._nodes_left = MOST_NODES

    def top(self) -> Schema:
        """Of a choice between sets of arguments, all are offered and none is required."""
        root, within = self._flat(self._root, ("#",))
        for choice in _choices(root):
            root = _merged(self._flat(choice, within)[0] | {"required": []}, root)
        return {"type": "object", "properties": {}} | self._members(root, within)

    def _rewritten(self, written: object, within: tuple[str, ...]) -> Schema:
        """`within` holds a step for each level above, which names the reference that led there, if any."""
        self._nodes_left -= 1
        schema, within = self._flat(written, (*within, ""))
        goes_deeper = self._nodes_left > 0 and within.count("") < _DEEPEST
        if goes_deeper and (choices := _choices(schema)):
            shared = {key: value for key, value in schema.items() if key in ("type", "properties", "required", "items")}
            options = [self._rewritten(_merged(shared, choice), within) for choice in choices]
            return (options[0] if len(options) == 1 else {"anyOf": options}) | _described(schema)
        values = [value for value in _listed(schema.get("enum", schema.get("const"))) if value is not None]
        kind = _kind(schema, values)
        rewritten: Schema = ({"type": kind} if kind else {}) | _described(schema)
        if kind == "array":
            items = _listed(schema.get("items") or schema.get("prefixItems")) if goes_deeper else []
            rewritten["items"] = self._rewritten({"anyOf": items}, within) if items else {}
        if kind == "object" and goes_deeper:
            rewritten |= self._members(schema, within)
        return rewritten | ({"enum": values} if values else {})

    def _members(self, schema: Schema, within: tuple[str, ...]) -> Schema:
        properties = {name: self._rewritten(each, within) for name, each in _mapping(schema.get("properties")).items()}
        required = [name for name in properties if name in _listed(schema.get("required"))]
        members: Schema = {"properties": properties, "required": required}
        if isinstance(others := schema.get("additionalProperties"), dict):
            members["additionalProperties"] = self._rewritten(others, within)
        return {key: value for key, value in members.items() if value}

    def _flat(self, written: object, within: tuple[str, ...]) -> tuple[Schema, tuple[str, ...]]:
        """With its `$ref` and `allOf` merged in. A reference to itself keeps only its type."""
        schema = _mapping(written)
        parts = _listed(schema.pop("allOf", None))
        if isinstance(reference := schema.pop("$ref", None), str):
            target = self._target(reference)
            is_last = reference in within or len(within) > 4 * _DEEPEST
            parts.append({"type": target.get("type")} if is_last else target)
            within = (*within, reference)
        for part in parts:
            flat, within = self._flat(part, within)
            schema = _merged(flat, schema)
        return schema, within

    def _target(self, reference: str) -> Schema:
        found: object = self._root if reference.startswith("#") else None
        for step in reference.split("/")[1:]:
            steps = (
                {str(place): each for place, each in enumerate(found)} if isinstance(found, list) else _mapping(found)
            )
            found = steps.get(step.replace("~1", "/").replace("~0", "~"))
        return _mapping(found)


def _choices(schema: Schema) -> list[Schema]:
    """An argument that may be null can be left out instead."""
    written = _listed(schema.get("anyOf") or schema.get("oneOf"))
    if not written and isinstance(schema.get("type"), list):
        written = [{"type": kind, "enum": schema.get("enum")} for kind in schema["type"] if isinstance(kind, str)]
    return [choice for choice in map(_mapping, written) if choice.get("type") != "null"]


def _kind(schema: Schema, values: list[Any]) -> str | None:
    stated = (kind.lower() for kind in _listed(schema.get("type")) if isinstance(kind, str))
    implied = "string" if values and all(isinstance(value, str) for value in values) else None
    implied = "object" if "properties" in schema else "array" if "items" in schema else implied
    return next((kind for kind in stated if kind in _TYPES), implied)


def _described(schema: Schema) -> Schema:
    limits = (
        f"{key}: {json.dumps(schema[key], ensure_ascii=False)}" for key in _IN_WORDS if schema.get(key) is not None
    )
    words = " ".join((str(schema.get("description") or ""), *(f"({limit})" for limit in limits))).strip()
    return {"description": words} if words else {}


def _merged(under: Schema, over: Schema) -> Schema:
    merged = under | over
    if "properties" in merged:
        merged["properties"] = _mapping(under.get("properties")) | _mapping(over.get("properties"))
    return merged | {"required": _listed(under.get("required")) + _listed(over.get("required"))}


def _mapping(value: object) -> Schema:
    return dict(value) if isinstance(value, dict) else {}


def _listed(value: object) -> list[Any]:
    return list(value) if isinstance(value, list) else [] if value is None else [value]
