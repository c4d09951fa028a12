"""Reading a chat completion, whole or in chunks."""

import re
from dataclasses import dataclass, field
from typing import Any

from agent.answers.thinking import split_thinking
from agent.errors import Fault
from agent.models.faults import Setback, refusal
from agent.models.spec import ModelSpec
from agent.types import Usage

_FILTERED = ("content_filter", "sensitive")
_BROKEN = ("error", "network_error", "insufficient_system_resource", "abort")
_STRAY_CLOSING = re.compile("(?<!`)</think>|</think>(?!`)")
_CUT_OFF = ("length", "model_context_window_exceeded")


@dataclass(slots=True)
class Reply:
    content: str = ""
    reasoning: str = ""
    refused: str = ""
    finish: str | None = None
    counts: dict[str, Any] = field(default_factory=dict)

    def add(self, payload: Any) -> None:
        """Take in a whole response, or the next chunk of a stream."""
        if not isinstance(payload, dict) or payload.get("error"):
            raise refusal(200, payload, {})
        self.counts = payload.get("usage") or self.counts
        for choice in (payload.get("choices") or [])[:1]:
            if choice.get("error"):
                raise refusal(200, choice, {})
            message = choice.get("delta") or choice.get("message") or {}
            self.content += _text_of(message.get("content"))
            self.reasoning += message.get("reasoning_content") or message.get("reasoning") or ""
            self.refused += message.get("refusal") or ""
            self.finish = choice.get("finish_reason") or ("stop" if choice.get("message") else self.finish)

    @property
    def text(self) -> str:
        """Without a reasoning parser, a server leaves the thinking in the content, perhaps with no opening tag."""
        parts = split_thinking(self.content)
        return "" if parts.unclosed else parts.text

    @property
    def thinking(self) -> str:
        return f"{self.reasoning}\n{split_thinking(self.content).thinking}".strip()

    @property
    def thought(self) -> bool:
        """Whether the model spent tokens on thinking, shown or not."""
        hidden = (self.counts.get("completion_tokens_details") or {}).get("reasoning_tokens")
        return bool(hidden or self.thinking) or split_thinking(self.content).unclosed

    @property
    def cut_off(self) -> bool:
        return self.finish in _CUT_OFF

    def begin_with(self, prefill: str) -> None:
        """llama.cpp repeats the prefill in a whole response, but not in a stream. Alone, it is no reply."""
        rest = self.content.removeprefix(prefill)
        if prefill and "<think>" not in rest:
            rest = _STRAY_CLOSING.sub("", rest)  # SmolLM3 may close a block that was never open
        self.content = prefill + rest if rest.strip() else ""

    def usage(self, spec: ModelSpec) -> Usage:
        read, written = self.counts.get("prompt_tokens") or 0, self.counts.get("completion_tokens") or 0
        details = self.counts.get("prompt_tokens_details") or {}
        cached = details.get("cached_tokens") or self.counts.get("prompt_cache_hit_tokens") or 0
        return Usage(1, read, written, cached, spec.cost(read, cached, written) if self.counts else None)

    def check(self) -> None:
        """Raise a Setback unless this is a whole answer."""
        if self.finish in _FILTERED or self.refused:
            raise Setback(Fault.FILTERED, self.refused or "the reply was withheld")
        if self.finish is None or self.finish in _BROKEN:
            raise Setback(Fault.UNAVAILABLE, "no whole reply arrived")
        if self.cut_off:
            raise Setback(Fault.NO_REPLY, "it was cut off at the token limit")
        if split_thinking(self.content).unclosed:
            raise Setback(Fault.NO_REPLY, "it was cut off while thinking")
        if not self.text:
            raise Setback(Fault.NO_REPLY, "it was empty")


def _text_of(content: str | list[dict[str, Any]] | None) -> str:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content or ""
