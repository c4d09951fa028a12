"""An OpenAI-compatible endpoint that follows a script.

    async with FakeModel(["first reply", Failure(429), Reply("second", thinking="hmm")]) as fake:
        models = Models(fake.settings, None, {})

The script is a list of replies taken in order, or a function (sync or async) of the request's JSON body. A reply is a
str, `Reply`, `Call`, `Failure`, `Hang`, `Drop` or `Endless`. A request that real servers would refuse gets a 400, takes
nothing from the script, and is listed in `refused`. One to /v1/responses reaches the script as a chat completion.
"""

import asyncio
import inspect
import json
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

from aiohttp import web

from agent.prompts import texts
from tests.fakes import model_responses
from tests.fakes.loopback import serving
from tests.fakes.model_rules import Rules
from tests.fakes.readings import agreeing


@dataclass(frozen=True)
class Call:
    """A tool call, such as `Call("python", {"code": "print(1)"})`. Arguments that are a str are sent as they are."""

    name: str
    arguments: dict | str = field(default_factory=dict)
    id: str | None = None  # None makes one up from the conversation
    fields: dict = field(default_factory=dict)  # the provider's own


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
    calls: tuple[Call, ...] = ()
    pace: float = 0.0  # seconds for each five characters, streamed or not
    hold: asyncio.Event | None = None  # a stream sends all its text, and then waits for this before it ends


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


@dataclass(frozen=True)
class Endless:
    """Send `start`, and then `piece` for ever."""

    piece: bytes
    start: bytes = b""
    status: int = 200


class FakeModel:
    def __init__(self, script=(), *, delay=0.0, record=True, **rules):
        self.rules = Rules(**rules)  # such as `tools=False`
        self.refused = []
        self.listing = [{"id": "fake", "object": "model"}]  # of /v1/models
        self.transcripts = []  # the script of /v1/audio/transcriptions: each a str or a `Failure`
        self.recordings = []  # what it was sent: (model, file name, content)
        self.script = script if callable(script) else list(script)
        self.delay = delay  # seconds before each reply
        self.record = record  # a long benchmark may not want the requests kept
        self.requests = []
        self.to_responses = []  # the bodies that came through the Responses API, as they came
        self.headers = []
        self.paths = []  # of chat completions and listings, each with its query
        self.calls = 0
        self.in_flight = 0
        self.most_in_flight = 0
        self.cancelled = 0
        self._stack = AsyncExitStack()

    async def __aenter__(self):
        app = web.Application(client_max_size=64 << 20)
        app.router.add_post("/v1/chat/completions", self._handle)
        if self.rules.responses:
            app.router.add_post("/v1/responses", self._handle)
        app.router.add_get("/v1/models", self._list)
        app.router.add_post("/v1/audio/transcriptions", self._transcribe)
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
        body = sent = await request.json()
        is_response, objection = request.path.endswith("/responses"), None
        if is_response:
            body, objection = model_responses.as_chat(sent), next(model_responses.objections(sent, self.rules), None)
        if objection := objection or self.rules.objection(body, is_response):
            self.refused.append(objection)
            return web.json_response({"error": {"message": objection, "type": "invalid_request_error"}}, status=400)
        self.calls += 1
        if self.record:
            self.requests.append(body)
            self.to_responses += [sent] * is_response
            self.headers.append(request.headers)
            self.paths.append(request.path_qs)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            reply = await self._next(body)
            if self.delay:
                await asyncio.sleep(self.delay)
            if is_response and isinstance(reply, str | Call | Reply):
                reply = _as_reply(reply)
                response = model_responses.response_to(sent, reply, _calls(body, reply), self.rules)
                if not body.get("stream"):
                    return web.json_response(response)
                *events, last = model_responses.events_of(response, _pieces)
                return await _stream(request, reply, events, [last])
            return await _respond(request, body, reply)
        except asyncio.CancelledError:
            self.cancelled += 1
            raise
        finally:
            self.in_flight -= 1

    async def _list(self, request):
        self.paths.append(request.path_qs)
        return web.json_response({"object": "list", "data": self.listing})

    async def _transcribe(self, request):
        form = await request.post()
        if objection := self.rules.objection_to_recording(form):
            self.refused.append(objection)
            return web.json_response({"error": {"message": objection}}, status=400)
        with form["file"].file as file:
            self.recordings.append((form["model"], form["file"].filename, file.read()))
        heard = self.transcripts.pop(0) if self.transcripts else Failure(400, {"error": "The script has run out"})
        return web.json_response({"text": heard}) if isinstance(heard, str) else await _respond(request, {}, heard)

    async def _next(self, body):
        if callable(self.script):
            reply = self.script(body)
            return await reply if inspect.isawaitable(reply) else reply
        if self.script:
            return self.script.pop(0)
        return Failure(400, {"error": {"message": "The fake's script has run out"}})


def prompt_of(body):
    """All the text of a request's messages, for scripts and assertions."""
    found = []
    for message in body["messages"]:
        content = message["content"] or ""
        found += [content] if isinstance(content, str) else [part.get("text", "") for part in content]
    return "\n".join(found)


def is_check(body):
    """Whether a request is for the checker's program, a reading or a second look."""
    return str(body["messages"][0]["content"]).startswith((texts.CHECKER, texts.READER, texts.SETTLER))


def checking(body, expression):
    """The reply to such a request from a checker that computes this, and a reader that finds no fault."""
    if offered(body):
        return Call("python", {"code": f"result('total', {expression})"})
    return agreeing(prompt_of(body))


def offered(body):
    """The names of a request's tools."""
    return [tool["function"]["name"] for tool in body.get("tools", [])]


def results_of(body):
    """The tools' results in a request, oldest first."""
    return [message["content"] for message in body["messages"] if message["role"] == "tool"]


def _as_reply(reply):
    return Reply(reply) if isinstance(reply, str) else Reply(calls=(reply,)) if isinstance(reply, Call) else reply


async def _respond(request, body, reply):
    match reply := _as_reply(reply):
        case Reply() if body.get("stream"):
            return await _stream(request, reply, *_chunks(body, reply))
        case Reply():
            if reply.pace:
                await asyncio.sleep(reply.pace * len(_deltas(body, reply)))
            message = {"role": "assistant", "content": reply.text, reply.thinking_field: reply.thinking or None}
            if reply.calls:
                message |= {"content": reply.text or None, "tool_calls": _calls(body, reply)}
            choice = {"index": 0, "message": message, "finish_reason": _finish(reply)}
            return web.json_response({"model": body["model"], "choices": [choice], "usage": _usage(reply)})
        case Endless(piece, start, status):
            response = web.StreamResponse(status=status)
            await response.prepare(request)
            await response.write(start)
            while True:
                await response.write(piece)
                await asyncio.sleep(0)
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


async def _stream(request, reply, events, ending):
    response = await _begin(request)
    if reply.pace or reply.hold:
        for number, event in enumerate(events):
            await asyncio.sleep(reply.pace if number >= 2 else 0)
            await response.write(event)
        events.clear()
    if reply.hold:
        await reply.hold.wait()
    await response.write_eof(b"".join([*events, *ending]))
    return response


def _chunks(body, reply):
    events = [b": keep-alive\n\n", _event({"role": "assistant", "content": ""}), *map(_event, _deltas(body, reply))]
    ending = [_event({}, _finish(reply))]
    if body.get("stream_options", {}).get("include_usage"):
        ending.append(f"data: {json.dumps({'choices': [], 'usage': _usage(reply)})}\n\n".encode())
    return events, [*ending, b"data: [DONE]\n\n"]


def _deltas(body, reply):
    deltas = [{reply.thinking_field: piece} for piece in _pieces(reply.thinking)]
    deltas += [{"content": piece} for piece in _pieces(reply.text)]
    for index, call in enumerate(_calls(body, reply)):
        pieces = [call | {"function": call["function"] | {"arguments": ""}}]
        pieces += [{"function": {"arguments": piece}} for piece in _pieces(call["function"]["arguments"])]
        deltas += [{"tool_calls": [{"index": index, **piece}]} for piece in pieces]
    return deltas


def _pieces(text):
    size = max(5, len(text) // 10_000)  # or a huge reply would stall the loop that this shares with its test
    return [text[start : start + size] for start in range(0, len(text), size)]


def _calls(body, reply):
    return [
        {
            "id": f"call_{len(body['messages'])}_{index}" if call.id is None else call.id,
            "type": "function",
            "function": {
                "name": call.name,
                "arguments": call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments),
            },
            **call.fields,
        }
        for index, call in enumerate(reply.calls)
    ]


def _finish(reply):
    return "tool_calls" if reply.calls and reply.finish == "stop" else reply.finish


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
