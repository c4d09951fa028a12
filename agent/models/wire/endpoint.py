"""One try of one request over the openai SDK, bounded in time and size. The SDK's exceptions stop here.

Chat completions are taken raw, since the SDK's own parsing expects every server to be OpenAI.
"""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from typing import Any, cast
from urllib.parse import parse_qsl, urlsplit

import aiohttp
import httpx2
import openai
import socksio
from openai.types.responses import Response, ResponseStreamEvent

from agent.errors import Fault
from agent.models.spec import ModelSpec
from agent.models.wire.events import MOST_BYTES, MOST_STREAMED_BYTES, Events, too_large
from agent.models.wire.faults import Setback, refusal
from agent.models.wire.reply_reader import ReplyReader
from agent.models.wire.responses import ReceivedResponse
from agent.system.proxy import proxy_for
from agent.system.tls import tls_context

_CONNECT_SECONDS = 15
_CONNECTION_ERRORS = (openai.APIConnectionError, httpx2.HTTPError, aiohttp.ClientError, socksio.SOCKSError, OSError)
_MOST_ERROR_BYTES = 64 << 10
_LARGE_PIECE = 8 << 10
_LAST_BYTES_SECONDS = 0.25
_UNREAD: bool = True  # as the SDK's `stream`, it leaves the body of a raw response to us


class Endpoint:
    """Each call raises Setback if it fails, or if `seconds` pass with no more of its reply."""

    def __init__(self, spec: ModelSpec) -> None:
        self._proxy = proxy_for(spec.base_url, spec.proxy)
        socks = self._proxy and self._proxy.startswith("socks")
        # aiohttp takes half the CPU, but speaks no SOCKS.
        http_client = openai.DefaultAsyncHttpxClient if socks else openai.DefaultAioHttpClient
        address = urlsplit(spec.base_url)
        self._sdk = openai.AsyncOpenAI(
            base_url=address._replace(query="").geturl(),
            default_query=dict(parse_qsl(address.query)),
            # Given no key, the SDK would send OPENAI_API_KEY to whichever endpoint this is.
            api_key=spec.api_key.get_secret_value() if spec.api_key else "none",
            max_retries=0,
            # llama.cpp hangs up after a stream without saying so, which would fail the next call.
            default_headers={"Connection": "close"} if spec.embedded else None,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=http_client(
                proxy=self._proxy,
                trust_env=False,
                verify=tls_context(),
                limits=httpx2.Limits(max_connections=spec.concurrency, max_keepalive_connections=100),
                event_hooks={"response": [_bound_refusal]},
            ),
        )

    async def complete(self, body: Mapping[str, Any], reader: ReplyReader, seconds: float) -> None:
        """Fill `reader`, through the API whose replies it takes."""
        if isinstance(received := reader.received, ReceivedResponse):
            await self._respond(body, reader, received, seconds)
        else:
            await self._chat(body, reader, seconds)

    async def post(self, path: str, body: Mapping[str, Any], seconds: float) -> Any:
        return await self._json(self._post(path, body), seconds)

    async def upload(self, path: str, fields: Mapping[str, str], name: str, content: bytes, seconds: float) -> Any:
        form: openai.RequestOptions = {"headers": {"Content-Type": "multipart/form-data"}}
        files = [("file", (name, content))]
        sending = self._sdk.post(path, body=fields, files=files, options=form, cast_to=httpx2.Response, stream=_UNREAD)
        return await self._json(sending, seconds)

    async def get(self, path: str, seconds: float) -> Any:
        return await self._json(self._sdk.get(path, cast_to=httpx2.Response, stream=_UNREAD), seconds)

    async def aclose(self) -> None:
        await self._sdk.close()

    async def _chat(self, body: Mapping[str, Any], reader: ReplyReader, seconds: float) -> None:
        received = reader.received
        async with self._exchange(self._post("/chat/completions", body), seconds) as (response, deadline):
            async with aclosing(_payloads(response, events := Events())) as batches:
                async for payloads in batches:
                    size = received.size
                    for payload in payloads:
                        received.add(payload)
                    if received.size > size and events.streamed:  # blank lines and comments are no progress
                        deadline.reschedule(asyncio.get_running_loop().time() + seconds)
                        reader.look()
            if events.done:
                received.end()

    async def _respond(
        self, body: Mapping[str, Any], reader: ReplyReader, received: ReceivedResponse, seconds: float
    ) -> None:
        async with self._exchange(self._post("/responses", body), seconds) as (response, deadline):
            streamed = "event-stream" in response.headers.get("content-type", "")
            _bound(response, MOST_STREAMED_BYTES if streamed else MOST_BYTES, then_fail=True)
            if not streamed:
                received.add_response(Response.construct(**json.loads(await response.aread())))
                return
            event_type = cast(type[ResponseStreamEvent], ResponseStreamEvent)
            async with openai.AsyncStream(cast_to=event_type, response=response, client=self._sdk) as events:
                async for event in events:
                    size = received.size
                    received.add_event(event)
                    if received.finish:
                        await _finish(events)
                        return
                    if received.size > size:
                        deadline.reschedule(asyncio.get_running_loop().time() + seconds)
                        reader.look()

    def _post(self, path: str, body: Mapping[str, Any]) -> Awaitable[Any]:
        content = json.dumps(body, ensure_ascii=False).encode(errors="replace")  # half a surrogate pair cannot be sent
        return self._sdk.post(path, content=content, cast_to=httpx2.Response, stream=_UNREAD)

    async def _json(self, sending: Awaitable[Any], seconds: float) -> Any:
        async with self._exchange(sending, seconds) as (response, _):
            (payload,) = [payload async for payloads in _payloads(response, Events()) for payload in payloads]
            if isinstance(payload, dict) and payload.get("error"):
                raise refusal(200, payload, {})
            return payload

    @asynccontextmanager
    async def _exchange(
        self, sending: Awaitable[Any], seconds: float
    ) -> AsyncIterator[tuple[httpx2.Response, asyncio.Timeout]]:
        deadline = asyncio.timeout(seconds)  # the SDK's own is for one read, so a trickle of blank lines outlives it
        try:
            async with deadline, aclosing(await sending) as response:
                yield response, deadline
        except openai.APIStatusError as error:
            raise refusal(error.status_code, error.body, error.response.headers) from None
        except _CONNECTION_ERRORS as error:
            if deadline.expired():
                raise Setback(Fault.UNAVAILABLE, f"no reply within {seconds:g} s", code="deadline") from None
            route = " through the proxy" if self._proxy else ""
            cause = type(_root_cause(error)).__name__  # its text may hold the proxy's password
            raise Setback(Fault.UNAVAILABLE, f"the connection{route} failed: {cause}") from None
        except openai.APIError as error:  # an event of a stream
            raise refusal(200, error.body, {}) from None
        except (ValueError, TypeError, AttributeError, KeyError, RecursionError):
            raise Setback(Fault.UNAVAILABLE, "the response was not what an OpenAI-compatible server sends") from None


async def _payloads(response: httpx2.Response, events: Events) -> AsyncGenerator[list[Any], None]:
    pieces = response.aiter_bytes()
    async for piece in pieces:
        yield events.feed(piece)
        if events.done:
            await _finish(pieces)
            return
        await _give_way(piece)
    yield events.close()


async def _give_way(piece: bytes) -> None:
    """A server that floods must not keep the event loop to itself."""
    if len(piece) >= _LARGE_PIECE:
        await asyncio.sleep(0)


async def _finish(pieces: AsyncIterator[object]) -> None:
    """Only a response that was read to its end leaves a connection to use again, but some servers never end one."""
    with suppress(*_CONNECTION_ERRORS):
        async with asyncio.timeout(_LAST_BYTES_SECONDS):
            await anext(pieces, None)


async def _bound_refusal(response: httpx2.Response) -> None:
    """The SDK reads the whole body of an error or a redirect."""
    if not response.is_success:
        _bound(response, _MOST_ERROR_BYTES, then_fail=False)


def _bound(response: httpx2.Response, most_bytes: int, *, then_fail: bool) -> None:
    if isinstance(response.stream, httpx2.AsyncByteStream):
        response.stream = _Beginning(response.stream, most_bytes, then_fail)


class _Beginning(httpx2.AsyncByteStream):
    def __init__(self, whole: httpx2.AsyncByteStream, most_bytes: int, then_fail: bool) -> None:
        self._whole = whole
        self._most_bytes = most_bytes
        self._then_fail = then_fail

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for piece in self._whole:
            yield piece
            if (size := size + len(piece)) > self._most_bytes:
                if self._then_fail:
                    raise too_large(self._most_bytes)
                return
            await _give_way(piece)

    async def aclose(self) -> None:
        await self._whole.aclose()


def _root_cause(error: BaseException) -> BaseException:
    return _root_cause(error.__cause__) if error.__cause__ else error
