"""Outside tools: the MCP servers that an operator lists become tools, and what they return becomes sources."""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path

from agent.materials.files import Files
from agent.tools.outside.config import read_configs
from agent.tools.outside.server import Server
from agent.tools.outside.tool import Confirm, OutsideTool, tool_name

MAX_TOOLS = 100  # providers refuse a request with more than 128


class OutsideTools:
    """No server starts until its tools are wanted. Raises MulloverError if the file cannot be used."""

    def __init__(self, file: Path | None, environment: Mapping[str, str]) -> None:
        entries = read_configs(file, environment) if file else {}
        self.servers = [Server(name, entry) for name, entry in entries.items()]
        self.secrets = [secret for entry in entries.values() for secret in entry.secrets]

    def start(self) -> None:
        """In the background, so that the first question need not wait."""
        for server in self.servers:
            server.start()

    async def aclose(self) -> None:
        await asyncio.gather(*(server.aclose() for server in self.servers))


async def offer(
    servers: Sequence[Server], files: Files, confirm: Confirm | None = None
) -> tuple[tuple[OutsideTool, ...], list[str]]:
    """The tools that a model may call now, and the names of the servers that are down.

    Without a way to `confirm` a call, no tool is offered that can change something.
    """
    up = await asyncio.gather(*(server.is_up() for server in servers))
    tools: dict[str, OutsideTool] = {}
    for server in servers:
        for listed in server.offered:
            tool = OutsideTool(server, listed, tool_name(server.name, listed.name, tools), files, confirm)
            if confirm or not tool.changes:
                tools[tool.name] = tool
    down = [server.name for server, is_up in zip(servers, up, strict=True) if not is_up]
    return tuple(tools.values())[:MAX_TOOLS], down
