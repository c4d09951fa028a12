"""What one call used, by the server's own counts or else by an estimate."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from agent.models.protocol import Request
from agent.models.spec import ModelSpec
from agent.types import Usage

_BYTES_IN_A_TOKEN = 3.5  # English runs at about four, and Chinese at three to five
TOKENS_IN_AN_IMAGE = 1000
_BEYOND_BELIEF = 1e8
_CACHED = ("prompt_tokens_details.cached_tokens", "input_tokens_details.cached_tokens", "prompt_cache_hit_tokens")
_THINKING = ("completion_tokens_details.reasoning_tokens", "output_tokens_details.reasoning_tokens", "reasoning_tokens")


def meter(counts: Mapping[str, Any], request: Request, written_text: str, spec: ModelSpec) -> Usage:
    read, written = _read(counts), _stated(counts) + hidden_tokens(counts)
    estimated = not read or bool(written_text and not written)
    read = read or _prompt_tokens(request)
    written = written or _tokens(written_text)
    cached = min(read, int(number_at(counts, *_CACHED) or 0))
    cost = number_at(counts, "cost", "cost.total_cost")
    if cost is None:
        cost = spec.cost(read, cached, written)
    elif counts.get("is_byok"):  # OpenRouter then charges only its fee, and the upstream provider the rest
        cost += number_at(counts, "cost_details.upstream_inference_cost") or 0
    return Usage(1, read, written, cached, cost, estimated)


def thinking_tokens(counts: Mapping[str, Any]) -> int:
    return int(number_at(counts, *_THINKING) or 0)


def hidden_tokens(counts: Mapping[str, Any]) -> int:
    """Thinking that is billed but left out of `completion_tokens`, as by Gemini and xAI."""
    if (total := number_at(counts, "total_tokens")) and _read(counts):
        return max(0, int(total) - _read(counts) - _stated(counts))
    return thinking_tokens(counts) if thinking_tokens(counts) > _stated(counts) else 0


def _read(counts: Mapping[str, Any]) -> int:
    return int(number_at(counts, "prompt_tokens", "input_tokens") or 0)


def _stated(counts: Mapping[str, Any]) -> int:
    return int(number_at(counts, "completion_tokens", "output_tokens") or 0)


def number_at(counts: Mapping[str, Any], *paths: str) -> float | None:
    """The first of these fields that holds a number, even one written as a string."""
    for path in paths:
        value: Any = counts
        for name in path.split("."):
            value = value.get(name) if isinstance(value, dict) else None
        if value is not None:
            with suppress(TypeError, ValueError, OverflowError):
                if 0 <= float(value) < _BEYOND_BELIEF:
                    return float(value)
    return None


def _prompt_tokens(request: Request) -> int:
    texts = [f"{tool.name} {tool.description} {tool.parameters}" for tool in request.tools]
    for message in request.messages:
        texts += [message.text, *(call.arguments for call in message.calls)]
    return sum(map(_tokens, texts)) + TOKENS_IN_AN_IMAGE * sum(len(message.images) for message in request.messages)


def _tokens(text: str) -> int:
    return math.ceil(len(text.encode(errors="replace")) / _BYTES_IN_A_TOKEN)
