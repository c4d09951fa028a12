"""The parent's side of the embedded model: start the server, call it, and stop it."""

import asyncio
import json
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable

from pydantic import SecretStr

from agent.errors import Fault, ModelError
from agent.models.protocol import Completion, Request
from agent.models.spec import ModelSpec
from agent.models.wire.client import Client
from agent.system.processes import kill, python_module


class EmbeddedModel:
    def __init__(self, spec: ModelSpec, announce: Callable[[str], None]) -> None:
        self.name = spec.name
        self._spec = spec
        self._announce = announce
        self._starting = asyncio.Lock()
        self._process: Process | None = None
        self._client: Client | None = None

    async def start(self) -> Client:
        """Start the server unless it is running. One that has died is replaced."""
        async with self._starting:
            if self._client and self._process and self._process.returncode is None:
                return self._client
            await self.aclose()
            try:
                self._client = await self._launch()
            except BaseException:
                await self.aclose()
                raise
            return self._client

    async def complete(self, request: Request) -> Completion:
        client = await self.start()
        return await client.complete(request)

    async def aclose(self) -> None:
        process, client = self._process, self._client
        self._process = self._client = None
        if process:
            await kill(process)  # it holds nothing worth saving
        if client:
            await client.aclose()

    async def _launch(self) -> Client:
        spec = self._spec
        command = python_module("agent.models.embedded.server", spec.model, spec.window, spec.concurrency)
        # In a session of its own, Ctrl-C reaches only us. It exits when its input closes, however we end.
        process = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, start_new_session=True)
        self._process = process
        assert process.stdout
        async for line in process.stdout:
            match json.loads(line):
                case {"note": note}:
                    self._announce(note)
                case {"error": error}:
                    raise ModelError(Fault.UNKNOWN_MODEL, f"{error} Or choose another with {spec.setting('model')}.")
                case {"url": url, "key": key}:
                    return Client(spec.model_copy(update={"base_url": url, "api_key": SecretStr(key), "proxy": "none"}))
        raise ModelError(
            Fault.UNAVAILABLE,
            f"The embedded model stopped while starting (exit status {await process.wait()}). "
            "Check that the machine has memory to spare, or set LLM_PROVIDER to use a hosted model.",
        )
