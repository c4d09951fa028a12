"""The names under which finished calls are stored. A call whose key is not found is made again.

A key is `2:DIGEST:OCCURRENCE`. The digest is the first half of the SHA-256 of `[kind, name, request]` as compact JSON
with sorted keys and ASCII escapes. A dataclass is an object of those fields that differ from their defaults, so a field
that is added changes no key until it is used.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import fields
from typing import Any, Literal

VERSION = 2

Replayable = Literal["model", "search", "tool"]


class ReplayKeys:
    """A vote sends one request many times, and each time is a sample of its own, so occurrences are counted."""

    def __init__(self) -> None:
        self._occurrences: Counter[str] = Counter()

    def next(self, kind: Replayable, name: str, request: object) -> str:
        text = json.dumps([kind, name, request], default=_as_object, sort_keys=True, separators=(",", ":"))
        digest = hashlib.sha256(text.encode()).hexdigest()[:32]
        self._occurrences[digest] += 1
        return f"{VERSION}:{digest}:{self._occurrences[digest]}"


def _as_object(value: Any) -> dict[str, Any]:
    if isinstance(value, Mapping):
        return dict(value)
    # What takes no part in comparing, such as a callback, is no part of the request.
    stated = ((field, getattr(value, field.name)) for field in fields(value) if field.compare)
    return {field.name: content for field, content in stated if content != field.default}
