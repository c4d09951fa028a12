"""One MCP server, and the connection to it that every question shares."""

import asyncio
import logging
import time
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any

from agent.errors import MulloverError
from agent.tools.outside.config import ServerConfig
from agent.tools.outside.secrets import without

if TYPE_CHECKING:
    from mcp import Client
    from mcp.types import CallToolResult, Tool

log = logging.getLogger(__name__)

START_SECONDS = 120  # a command may have to download itself first
WAIT_SECONDS = 15  # of which questions wait for this much
RETRY_SECONDS = 10
RETRY_WAIT_SECONDS = 2
LISTING_SECONDS = 60


class Server:
    def __init__(self, name: str, entry: ServerConfig) -> None:
        self.name, self.entry = name, entry
        self.listed: list[Tool] = []
        self.fault = ""  # why the last attempt to connect failed
        self._client: Client | None = None
        self._keepers: set[asyncio.Task[None]] = set()
        self._keeper: asyncio.Task[None] | None = None
        self._settled = asyncio.Event()
        self._wait_until = self._retry_at = 0.0

    @property
    def offered(self) -> "list[Tool]":
        """A tool that changes things could be set off by a sentence in a document, so the operator must name it."""
        return [
            tool
            for tool in self.listed
            if tool.name in self.entry.tools or (tool.annotations and tool.annotations.read_only_hint)
        ]

    def start(self) -> None:
        if self._keeper is None and time.monotonic() >= self._retry_at:
            self._settled = asyncio.Event()
            self._wait_until = time.monotonic() + (RETRY_WAIT_SECONDS if self.fault else WAIT_SECONDS)
            self._keeper = asyncio.create_task(self._keep(self._settled))
            self._keepers.add(self._keeper)
            self._keeper.add_done_callback(self._keepers.discard)

    async def is_up(self, patience: float = 0) -> bool:
        """Connects if need be. The wait is counted from the attempt's start, so a hung server holds up few."""
        self.start()
        with suppress(TimeoutError):
            async with asyncio.timeout(max(patience, self._wait_until - time.monotonic())):
                await self._settled.wait()
        return self._client is not None

    async def call(self, tool: "Tool", arguments: Mapping[str, Any]) -> "CallToolResult":
        """Raises MulloverError. A lost connection is made anew, but only a call that changes nothing is repeated."""
        from agent.tools.outside.connection import is_answer, reason

        repeatable = tool.annotations and tool.annotations.read_only_hint
        for _ in range(2 if repeatable else 1):
            if not await self.is_up() or not (client := self._client):
                why = self.fault or "it is still starting"
                break
            try:
                async with asyncio.timeout(self.entry.seconds):
                    return await client.call_tool(tool.name, dict(arguments))
            except Exception as error:
                why = reason(error, self.entry)
                if is_answer(error) or isinstance(error, TimeoutError | ValueError):
                    break
                if client is self._client:
                    self._hang_up()
        raise MulloverError(self.without_secrets(f"{self.name} failed: {why}."))

    def without_secrets(self, text: str) -> str:
        return without(self.entry.secrets, text)

    async def aclose(self) -> None:
        self._hang_up()
        await asyncio.gather(*self._keepers, return_exceptions=True)

    def _hang_up(self) -> None:
        if self._keeper:
            self._keeper.cancel()
        self._keeper = self._client = None

    async def _keep(self, settled: asyncio.Event) -> None:
        """The SDK wants a connection opened and closed by one task. Listing again also finds a dead server."""
        await asyncio.to_thread(import_module, "agent.tools.outside.connection")
        from agent.tools.outside.connection import connected, reason, tools_of

        try:
            async with asyncio.timeout(START_SECONDS) as limit, connected(self.entry) as client:
                while True:
                    self.listed = await tools_of(client)
                    self._client, self.fault = client, ""
                    settled.set()
                    limit.reschedule(asyncio.get_running_loop().time() + LISTING_SECONDS + START_SECONDS)
                    await asyncio.sleep(LISTING_SECONDS)
        except Exception as error:
            why = self.without_secrets(reason(error, self.entry))
            log.warning("The MCP server %s is down: %s.", self.name, why)
            if self._keeper is asyncio.current_task():
                if not settled.is_set():  # one that was up is tried again as soon as it is wanted
                    self.fault, self._retry_at = why, time.monotonic() + RETRY_SECONDS
                self.listed, self._keeper, self._client = [], None, None
        finally:
            settled.set()
