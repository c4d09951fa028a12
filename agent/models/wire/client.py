"""The one client for every OpenAI-compatible endpoint: it tries until it has a whole reply or a reason to stop."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any

from agent.errors import Fault, ModelError
from agent.models.protocol import Completion, Message, Request, ToolSpec
from agent.models.spec import ModelSpec
from agent.models.throttle import Throttle
from agent.models.usage_count import UsageCount, charge
from agent.models.window import Window
from agent.models.wire.advice import explain
from agent.models.wire.dialect import Dialect
from agent.models.wire.faults import Setback
from agent.models.wire.refused_tools import RefusedTools
from agent.models.wire.reply_reader import ReplyReader
from agent.models.wire.retries import Retries

LISTING_SECONDS = 3  # a question waits for it


class Client:
    def __init__(self, spec: ModelSpec, as_listed: Callable[[ModelSpec], ModelSpec] = lambda spec: spec) -> None:
        """The provider's list of models, which gives the window, is itself fetched through a client."""
        from agent.models.wire.endpoint import Endpoint

        self.name = spec.name
        self.spec = spec
        self._refused_tools = RefusedTools(spec.name)
        self._as_listed = as_listed
        self._endpoint = Endpoint(spec)
        self._dialect = Dialect(spec)
        self._throttle = Throttle(spec.concurrency)

    async def complete(self, request: Request) -> Completion:
        with ExitStack() as whole_call, UsageCount() as served:
            return await self._keep_trying(self.fitted(request), served, whole_call)

    def fitted(self, request: Request) -> Request:
        """What is sent of it: within the window, and without the tools that were refused. Raises ModelError."""
        try:
            return self._window.fitted(self._refused_tools.left_out_of(request))
        except Setback as setback:
            raise ModelError(setback.fault, explain(setback, self.spec)) from None

    async def _keep_trying(self, request: Request, served: UsageCount, whole_call: ExitStack) -> Completion:
        spec, dialect, retries = self.spec, self._dialect, Retries(self.spec)
        while True:
            if request.tools and not dialect.takes_tools:
                raise ModelError(Fault.NO_TOOLS, f"{self.name} takes no tools.", served.usage)
            body, reader = self._prepare(request)
            try:
                await self._send(body, reader, retries.seconds)
                dialect.learn_from_reply(reader)
                return reader.completion(served.usage)
            except Setback as setback:
                reader.show("")
                if setback.crowded:
                    whole_call.enter_context(self._throttle.keeping_place())
                if dialect.learn_from_setback(setback, request, body):
                    continue
                if (lighter := await self._lightened(request, setback)) != request:
                    request = lighter
                    continue
                if reader.cut_off and request.max_tokens:
                    # It may have been thinking, unmarked. Only the embedded model is too slow to be given all the room.
                    request = replace(request, max_tokens=request.max_tokens * 2 if spec.embedded else None)
                same_again = reader.cut_off and body.get("temperature") == 0 and body == dialect.body(request)
                await retries.after(setback, served.usage, hopeless=same_again)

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

    @property
    def _window(self) -> Window:
        return Window(self._as_listed(self.spec))

    def _prepare(self, request: Request) -> tuple[dict[str, Any], ReplyReader]:
        dialect = self._dialect
        reader = ReplyReader(
            request, self.spec, thinks_unopened=dialect.thinks_unopened, responses=dialect.uses_responses
        )
        return dialect.body(request), reader

    async def _lightened(self, request: Request, setback: Setback) -> Request:
        """Without what the endpoint refused it for, if it can do without that."""
        if setback.fault is Fault.TOO_LONG:
            return self._window.shortened(request, self._window.size(request) * 2 // 3)
        await self._refused_tools.learn(setback, request, self._takes)
        return self._refused_tools.left_out_of(request)

    async def _takes(self, tools: Sequence[ToolSpec]) -> bool:
        """Sends a greeting, only to see whether these tools' schemas are refused."""
        body, reader = self._prepare(Request((Message("user", "Hello"),), max_tokens=1, tools=tuple(tools)))
        try:
            await self._send(body, reader, Retries(self.spec).seconds)
        except Setback as setback:
            return setback.fault is not Fault.REJECTED
        return True

    async def _persist(self, try_for: Callable[[float], Awaitable[Any]]) -> Any:
        retries = Retries(self.spec)
        while True:
            try:
                return await try_for(retries.seconds)
            except Setback as setback:
                await retries.after(setback)

    async def _send(self, body: dict[str, Any], reader: ReplyReader, seconds: float) -> None:
        async with self._throttle.slot() as round_:
            try:
                await self._endpoint.complete(body, reader, seconds)
            except asyncio.CancelledError:
                reader.abandoned = True
                raise
            except Setback as setback:
                reader.abandoned = setback.code in ("deadline", "endless")
                if setback.crowded:
                    self._throttle.back_off(round_)
                raise
            finally:
                charge(reader.usage)
            self._throttle.recover()
