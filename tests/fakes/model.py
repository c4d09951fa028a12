"""An OpenAI-compatible endpoint that follows a script.

    async with FakeModel(["first reply", Failure(429), Reply("second", thinking="hmm")]) as fake:
        models = Models(fake.settings, None, {})

The script is a list of replies taken in order, or a function (sync or async) of the request's JSON body.
"""

import asyncio
import inspect
import json
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

from aiohttp import web

from tests.fakes.loopback import serving


@dataclass(frozen=True)
class Reply:
    text: str = ""
    thinking: str = ""
    finish: str | None = "stop"
    input_tokens: int = 10
    output_tokens: int = 5
    cached_tokens: int = 0
    usage: dict | None = None  # sent as it is, in place of the three counts
    thinking_field: str = "reasoning_content"


@dataclass(frozen=True)
class Failure:
    """Any HTTP response. A str body is sent as it is, and anything else as JSON."""

    status: int = 500
    body: object = field(default_factory=lambda: {"error": {"message": "The fake model was told to fail"}})
    headers: dict = field(default_factory=lambda: {"Retry-After": "0"})  # so that tests sit through no backoff


@dataclass(frozen=True)
class Hang:
    """Never answer. With `chatter`, send blank lines meanwhile, as DeepSeek does to queued requests."""

    chatter: bool = False


@dataclass(frozen=True)
class Drop:
    """Close the connection, after streaming `text` if there is any."""

    text: str = ""


class FakeModel:
    def __init__(self, script=(), *, delay=0.0, record=True):
        self.script = script if callable(script) else list(script)
        self.delay = delay  # seconds before each reply
        self.record = record  # a long benchmark may not want the requests kept
        self.requests = []
        self.headers = []
        self.calls = 0
        self.in_flight = 0
        self.most_in_flight = 0
        self.cancelled = 0
        self._stack = AsyncExitStack()

    async def __aenter__(self):
        app = web.Application(client_max_size=64 << 20)
        app.router.add_post("/v1/chat/completions", self._handle)
        self.url = await self._stack.enter_async_context(serving(app)) + "/v1"
        return self

    async def __aexit__(self, *_):
        await self._stack.aclose()

    @property
    def settings(self):
        """The `default` for `Models`."""
        return {"base_url": self.url, "model": "fake", "api_key": "sk-fake-key"}

    @property
    def environment(self):
        return {f"LLM_{name.upper()}": value for name, value in self.settings.items()}

    async def _handle(self, request):
        body = await request.json()
        self.calls += 1
        if self.record:
            self.requests.append(body)
            self.headers.append(request.headers)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            reply = await self._next(body)
            if self.delay:
                await asyncio.sleep(self.delay)
            return await _respond(request, body, Reply(reply) if isinstance(reply, str) else reply)
        except asyncio.CancelledError:
            self.cancelled += 1
            raise
        finally:
            self.in_flight -= 1

    async def _next(self, body):
        if callable(self.script):
            reply = self.script(body)
            return await reply if inspect.isawaitable(reply) else reply
        if self.script:
            return self.script.pop(0)
        return Failure(400, {"error": {"message": "The fake's script has run out"}})


def prompt_of(body):
    """All the text of a request's messages, for scripts and assertions."""
    texts = []
    for message in body["messages"]:
        content = message["content"]
        texts += [content] if isinstance(content, str) else [part.get("text", "") for part in content]
    return "\n".join(texts)


async def _respond(request, body, reply):
    match reply:
        case Reply() if body.get("stream"):
            return await _stream(request, reply)
        case Reply():
            message = {"role": "assistant", "content": reply.text, reply.thinking_field: reply.thinking or None}
            choice = {"index": 0, "message": message, "finish_reason": reply.finish}
            return web.json_response({"model": body["model"], "choices": [choice], "usage": _usage(reply)})
        case Failure(status, str(text), headers):
            return web.Response(status=status, text=text, headers=headers)
        case Failure(status, content, headers):
            return web.json_response(content, status=status, headers=headers)
        case Hang(chatter=True):
            response = await _begin(request)
            while True:
                await response.write(b"\n")
                await asyncio.sleep(0.01)
        case Hang():
            await asyncio.Event().wait()
        case Drop(text):
            if text:
                response = await _begin(request)
                await response.write(_event({"content": text}))
            request.transport.abort()
            return web.Response()
    raise TypeError(f"Not a reply: {reply!r}")


async def _begin(request):
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    return response


async def _stream(request, reply):
    response = await _begin(request)
    events = [b": keep-alive\n\n"]
    for name, text in ((reply.thinking_field, reply.thinking), ("content", reply.text)):
        events += [_event({name: text[start : start + 5]}) for start in range(0, len(text), 5)]
    events.append(_event({}, reply.finish))
    events.append(f"data: {json.dumps({'choices': [], 'usage': _usage(reply)})}\n\ndata: [DONE]\n\n".encode())
    await response.write_eof(b"".join(events))
    return response


def _event(delta, finish=None):
    chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}
    return f"data: {json.dumps(chunk)}\n\n".encode()


def _usage(reply):
    if reply.usage is not None:
        return reply.usage
    return {
        "prompt_tokens": reply.input_tokens,
        "completion_tokens": reply.output_tokens,
        "prompt_tokens_details": {"cached_tokens": reply.cached_tokens},
    }
