"""Gathering a chat completion, whole or in chunks, in whichever shape the server sends it."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from agent.errors import Fault
from agent.models.protocol import ToolCall
from agent.models.wire.faults import Setback, refusal

MOST_CHARACTERS = 1_000_000

_REASONING = ("reasoning_content", "reasoning")
_SIGNATURE = "extra_content"  # Gemini's


@dataclass(slots=True)
class _Call:
    id: str
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    signature: object = None


class Received:
    """What has arrived of one try."""

    def __init__(self) -> None:
        self.finish: str | None = None
        self.counts: dict[str, Any] = {}
        self.size = 0  # characters of every kind, which tells a slow reply from a hung one
        self._texts: defaultdict[str, list[str]] = defaultdict(list)
        self._calls: list[_Call] = []
        self._call_at: dict[object, _Call] = {}
        self._details: list[dict[str, Any]] = []  # OpenRouter's signed thinking
        self._signature: object = None
        self.content_size = 0

    def add(self, payload: Any) -> None:
        """Take in a whole response, or the next chunk of a stream."""
        if not isinstance(payload, dict) or payload.get("error") or payload.get("object") == "error":
            raise refusal(200, payload, {})
        if isinstance(payload.get("usage"), dict):
            self.counts = payload["usage"] or self.counts
        for choice in (payload.get("choices") or [])[:1]:
            if choice.get("error"):
                raise refusal(200, choice, {})
            self._add_message(choice.get("delta") or choice.get("message") or {"content": choice.get("text")})
            self.finish = str(choice.get("finish_reason") or "").lower() or self.finish
        self._require_bounds()

    def end(self) -> None:
        """The server says that this was all. Not every one gives a reason."""
        if self.size or self._texts:
            self.finish = self.finish or "stop"

    @property
    def content(self) -> str:
        return self._text("content")

    @property
    def reasoning(self) -> str:
        return self._text("reasoning_content") or self._text("reasoning") or self._text("thinking")

    @property
    def reasons_apart(self) -> bool:
        return self.size > self.content_size

    @property
    def refused(self) -> str:
        return self._text("refusal")

    @property
    def calls(self) -> list[ToolCall]:
        return [ToolCall(call.id, call.name, whole("".join(call.arguments)).strip() or "{}") for call in self._calls]

    @property
    def written(self) -> str:
        """All that is billed."""
        return "".join([self.reasoning, self.content, *(call.arguments for call in self.calls)])

    @property
    def native_fields(self) -> dict[str, Any]:
        """What the server will want back with this turn. `tool_calls` holds the fields of each call, in order."""
        fields: dict[str, Any] = {name: self._text(name) for name in _REASONING if name in self._texts}
        others: dict[str, Any] = {"reasoning_details": _joined(self._details), _SIGNATURE: self._signature}
        if any(call.signature for call in self._calls):
            others["tool_calls"] = [{_SIGNATURE: call.signature} if call.signature else {} for call in self._calls]
        return fields | {name: value for name, value in others.items() if value}

    def _require_bounds(self) -> None:
        if self.size > MOST_CHARACTERS:
            raise Setback(Fault.NO_REPLY, f"it ran past the limit of {MOST_CHARACTERS:,} characters", code="endless")

    def _add_message(self, message: dict[str, Any]) -> None:
        content = message.get("content")
        for part in content if isinstance(content, list) else [content]:
            thinks = isinstance(part, dict) and part.get("type") in ("thinking", "reasoning")
            self._add_text("thinking" if thinks else "content", part)
        for name in (*_REASONING, "refusal"):
            self._add_text(name, message.get(name))
        for detail in message.get("reasoning_details") or []:
            self._details.append(detail)
            self.size += 1
        self._signature = message.get(_SIGNATURE) or self._signature
        older = message.get("function_call")
        for place, piece in enumerate(message.get("tool_calls") or ([{"function": older}] if older else [])):
            self._add_call({"index": place} | piece)

    def _add_text(self, name: str, part: object) -> None:
        if part is not None:
            text = _text_of(part)
            self._texts[name].append(text)
            self.size += len(text)
            self.content_size += len(text) if name == "content" else 0

    def _add_call(self, piece: dict[str, Any]) -> None:
        function, id_ = piece.get("function") or {}, str(piece.get("id") or "")
        name, arguments = str(function.get("name") or ""), function.get("arguments") or ""
        if not isinstance(arguments, str):
            arguments = json.dumps(arguments, ensure_ascii=False)
        # Some servers give every call the same index or none, and some repeat the id and name in every piece.
        call = self._call_at.get(piece.get("index"))
        if call is None or (name and call.name and (id_ not in ("", call.id) or _starts_over(call, arguments))):
            call = self._call_at[piece.get("index")] = _Call(id_)
            self._calls.append(call)
        call.name = call.name or name
        call.signature = piece.get(_SIGNATURE) or call.signature
        if arguments:
            call.arguments.append(arguments)
        self.size += len(name) + len(arguments) or 1

    def _text(self, name: str) -> str:
        pieces = self._texts.get(name, [])
        pieces[:] = ["".join(pieces)] if pieces else []
        return whole(pieces[0]) if pieces else ""


def _starts_over(call: _Call, arguments: str) -> bool:
    return bool(call.arguments) and call.arguments[-1].endswith("}") and arguments.startswith("{")


def _text_of(part: object) -> str:
    if isinstance(part, list):
        return "".join(map(_text_of, part))
    if isinstance(part, dict):
        return _text_of(part.get("text") or part.get("thinking") or part.get("reasoning") or part.get("summary") or "")
    return str(part)


def whole(text: str) -> str:
    """Join the halves of a surrogate pair that came in two chunks, and replace a half that stays alone."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _joined(details: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A stream cuts each block of thinking into pieces, and its signature holds only for the whole."""
    blocks = []
    for (kind, _), group in groupby(details, key=lambda detail: (detail.get("type"), detail.get("index"))):
        pieces = list(group)
        if kind not in ("reasoning.text", "reasoning.summary"):
            blocks += pieces
            continue
        words = kind.removeprefix("reasoning.")
        block = {name: value for piece in pieces for name, value in piece.items() if value not in (None, "")}
        blocks.append(block | {words: whole("".join(piece.get(words) or "" for piece in pieces))})
    return blocks
