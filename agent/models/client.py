"""The one client for every OpenAI-compatible endpoint: it tries until it has a whole reply or a reason to stop."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any

from agent.errors import Fault, ModelError
from agent.models.advice import explain
from agent.models.dialect import Dialect
from agent.models.faults import Setback
from agent.models.protocol import Completion, Request
from agent.models.reading import Reading
from agent.models.retries import Retries
from agent.models.spec import ModelSpec
from agent.models.tab import charge
from agent.models.throttle import Throttle
from agent.types import Usage

LISTING_SECONDS = 3  # a question waits for it


class Client:
    def __init__(self, spec: ModelSpec) -> None:
        from agent.models.endpoint import Endpoint

        self.name = spec.name
        self.spec = spec
        self._endpoint = Endpoint(spec)
        self._dialect = Dialect(spec)
        self._throttle = Throttle(spec.concurrency)

    async def complete(self, request: Request) -> Completion:
        with ExitStack() as whole_call:
            return await self._keep_trying(request, whole_call)

    async def _keep_trying(self, request: Request, whole_call: ExitStack) -> Completion:
        spec, dialect = self.spec, self._dialect
        usage, retries = Usage(), Retries(spec)
        while True:
            if request.tools and not dialect.takes_tools:
                raise ModelError(Fault.NO_TOOLS, f"{self.name} takes no tools.", usage)
            body = dialect.body(request)
            reading = Reading(request, spec, thinks_unopened=dialect.thinks_unopened)
            try:
                await self._send(body, reading, retries.seconds)
                dialect.learn_from_reply(reading)
                return reading.completion(usage + reading.usage)
            except Setback as setback:
                usage += reading.usage
                reading.show("")
                if setback.crowded:
                    whole_call.enter_context(self._throttle.keeping_place())
                if dialect.learn_from_setback(setback, request, body):
                    continue
                if reading.cut_off and request.max_tokens:
                    # It may have been thinking, unmarked. Only the embedded model is too slow to be given all the room.
                    request = replace(request, max_tokens=request.max_tokens * 2 if spec.embedded else None)
                same_again = reading.cut_off and body.get("temperature") == 0 and body == dialect.body(request)
                await retries.after(setback, usage, hopeless=same_again)

    async def post(self, path: str, body: Mapping[str, Any]) -> Any:
        """The JSON from a route other than chat, such as `/embeddings`. Raises ModelError."""
        return await self._persist(partial(self._endpoint.post, path, body))

    async def upload(self, path: str, name: str, content: bytes) -> Any:
        """Likewise, for a route that takes a file."""
        return await self._persist(partial(self._endpoint.upload, path, {"model": self.spec.model}, name, content))

    async def listing(self) -> Any:
        """The provider's list of models, in one quick try. Raises ModelError."""
        try:
            return await self._endpoint.get("/models", LISTING_SECONDS)
        except Setback as setback:
            raise ModelError(setback.fault, explain(setback, self.spec)) from None

    async def aclose(self) -> None:
        await self._endpoint.aclose()

    async def _persist(self, try_for: Callable[[float], Awaitable[Any]]) -> Any:
        retries = Retries(self.spec)
        while True:
            try:
                return await try_for(retries.seconds)
            except Setback as setback:
                await retries.after(setback)

    async def _send(self, body: dict[str, Any], reading: Reading, seconds: float) -> None:
        async with self._throttle.slot() as round_:
            try:
                await self._endpoint.complete(body, reading, seconds)
            except asyncio.CancelledError:
                reading.abandoned = True
                raise
            except Setback as setback:
                reading.abandoned = setback.code in ("deadline", "endless")
                if setback.crowded:
                    self._throttle.back_off(round_)
                raise
            finally:
                charge(reading.usage)
            self._throttle.recover()
