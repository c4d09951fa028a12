"""One try of one request over the openai SDK, whose exceptions stop here."""

import asyncio
import json
from typing import Any

import aiohttp
import httpx2
import openai
import socksio

from agent.errors import Fault
from agent.models.faults import Setback, refusal
from agent.models.replies import Reply
from agent.models.spec import ModelSpec
from agent.proxy import proxy_for

_PATH = "/chat/completions"
_CONNECT_SECONDS = 15
_CONNECTION_ERRORS = (openai.APIConnectionError, httpx2.HTTPError, aiohttp.ClientError, socksio.SOCKSError, OSError)


class Endpoint:
    def __init__(self, spec: ModelSpec) -> None:
        self._deadline = spec.timeout
        self._proxy = proxy_for(spec.base_url, spec.proxy)
        socks = self._proxy and self._proxy.startswith("socks")
        # aiohttp takes half the CPU, but speaks no SOCKS.
        http_client = openai.DefaultAsyncHttpxClient if socks else openai.DefaultAioHttpClient
        self._sdk = openai.AsyncOpenAI(
            base_url=spec.base_url,
            # Given no key, the SDK would send OPENAI_API_KEY to whichever endpoint this is.
            api_key=spec.api_key.get_secret_value() if spec.api_key else "none",
            max_retries=0,
            # llama.cpp hangs up after a stream without saying so, which would fail the next call.
            default_headers={"Connection": "close"} if spec.embedded else None,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=http_client(
                proxy=self._proxy,
                trust_env=False,
                verify=httpx2.create_ssl_context(),  # which still honours SSL_CERT_FILE
                limits=httpx2.Limits(max_connections=spec.concurrency, max_keepalive_connections=100),
            ),
        )

    async def send(self, body: dict[str, Any]) -> Reply:
        """Raises Setback."""
        try:
            # The SDK's own timeout is for one read, so a trickle of blank lines would outlive it.
            async with asyncio.timeout(self._deadline):
                return await self._exchange(body)
        except TimeoutError:
            raise Setback(Fault.UNAVAILABLE, f"no reply within {self._deadline:g} s", code="deadline") from None
        except openai.APIStatusError as error:
            raise refusal(error.status_code, error.body, error.response.headers) from None
        except _CONNECTION_ERRORS as error:
            route = " through the proxy" if self._proxy else ""
            cause = type(_root_cause(error)).__name__  # its text may hold the proxy's password
            raise Setback(Fault.UNAVAILABLE, f"the connection{route} failed: {cause}") from None
        except openai.APIError as error:
            raise refusal(200, error.body, {}) from None
        except (ValueError, TypeError, AttributeError, KeyError):
            raise Setback(Fault.UNAVAILABLE, "the response was not a chat completion") from None

    async def aclose(self) -> None:
        await self._sdk.close()

    async def _exchange(self, body: dict[str, Any]) -> Reply:
        # Plain JSON in and out: it is cheaper than the SDK's typed methods, and keeps every provider's own fields.
        reply = Reply()
        if not body.get("stream"):
            reply.add(await self._sdk.post(_PATH, body=body, cast_to=object))
            return reply
        stream = await self._sdk.post(
            _PATH, body=body, cast_to=object, stream=True, stream_cls=openai.AsyncStream[object]
        )
        async with stream:
            if "application/json" in stream.response.headers.get("content-type", ""):
                reply.add(json.loads(await stream.response.aread()))
            else:
                async for chunk in stream:
                    reply.add(chunk)
        return reply


def _root_cause(error: BaseException) -> BaseException:
    return _root_cause(error.__cause__) if error.__cause__ else error
