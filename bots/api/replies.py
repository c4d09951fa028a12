"""An answer as a chat completion, whole or as a stream."""

import json
import time
from base64 import b64encode
from dataclasses import asdict
from typing import Any
from uuid import uuid4

from aiohttp import web

from agent.types import Usage
from bots.api.answering import Answered
from bots.api.chat_request import ChatRequest
from bots.api.refusals import Refusal

_PIECE = 2000  # characters; some clients limit the length of a line


class WholeReply:
    def __init__(self, chat: ChatRequest) -> None:
        self._head = _head(chat, "chat.completion")

    async def keep_alive(self) -> None:
        """Nothing can be sent before the status is known."""

    async def answer(self, answered: Answered) -> web.StreamResponse:
        message = {"role": "assistant", "content": answered.text, "refusal": None}
        choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": "stop"}
        usage = _usage(answered.solution.usage)
        return web.json_response(self._head | {"choices": [choice], "usage": usage, "mullover": _evidence(answered)})

    async def refuse(self, refusal: Refusal) -> web.StreamResponse:
        return refusal.response()


class StreamedReply:
    """The text comes only when it is checked: a stream cannot take back a draft that had to be mended."""

    def __init__(self, chat: ChatRequest, request: web.Request) -> None:
        self._head = _head(chat, "chat.completion.chunk")
        self._with_usage = bool(chat.stream_options and chat.stream_options.include_usage)
        self._request = request
        self._response = web.StreamResponse(
            headers={"Content-Type": "text/event-stream", "Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
        )

    async def keep_alive(self) -> None:
        await self._begin()
        await self._response.write(b": working\n\n")

    async def answer(self, answered: Answered) -> web.StreamResponse:
        await self._begin()
        text = answered.text
        for start in range(0, len(text), _PIECE):
            await self._send(self._chunk({"content": text[start : start + _PIECE]}))
        await self._send(self._chunk({}, "stop") | {"mullover": _evidence(answered)})
        if self._with_usage:
            await self._send(self._head | {"choices": [], "usage": _usage(answered.solution.usage)})
        await self._response.write_eof(b"data: [DONE]\n\n")
        return self._response

    async def refuse(self, refusal: Refusal) -> web.StreamResponse:
        if not self._response.prepared:
            return refusal.response()
        await self._send(refusal.body)
        return self._response

    async def _begin(self) -> None:
        if not self._response.prepared:
            await self._response.prepare(self._request)
            await self._send(self._chunk({"role": "assistant", "content": ""}))

    async def _send(self, event: dict[str, Any]) -> None:
        await self._response.write(f"data: {json.dumps(event)}\n\n".encode())

    def _chunk(self, delta: dict[str, str], finish: str | None = None) -> dict[str, Any]:
        return self._head | {"choices": [{"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish}]}


def _head(chat: ChatRequest, kind: str) -> dict[str, Any]:
    return {"id": f"chatcmpl-{uuid4().hex}", "object": kind, "created": int(time.time()), "model": chat.model}


def _usage(usage: Usage) -> dict[str, Any]:
    return {
        "prompt_tokens": usage.input_tokens,
        "completion_tokens": usage.output_tokens,
        "total_tokens": usage.tokens,
        "prompt_tokens_details": {"cached_tokens": usage.cached_tokens},
    }


def _evidence(answered: Answered) -> dict[str, Any]:
    answer = answered.solution.answer
    return {
        "status": answer.status,
        "answer": answer.short,
        "checks": [{"claim": each.claim, "verdict": each.verdict, "evidence": each.evidence} for each in answer.checks],
        "basis": answer.basis,
        "corrections": [{"before": before, "after": after} for before, after in answer.corrections],
        "sources": [asdict(source) for source in answer.sources],
        "files": [{"name": name, "data": b64encode(content).decode()} for name, content in answered.files.items()],
        "notes": answered.notes,
        "usage": asdict(answered.solution.usage),
    }
