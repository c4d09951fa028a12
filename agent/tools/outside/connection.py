"""The SDK's side: opening a connection, and saying in plain words why one failed. Importing it takes a while."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from subprocess import DEVNULL
from typing import Any, TextIO, cast

import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client import MCPMessage, SendNext
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError
from mcp.types import Tool

from agent.system.proxy import proxy_for
from agent.system.tls import tls_context
from agent.tools.outside.config import ServerConfig

_MAX_PAGES = 20
_TIMEOUT = httpx2.Timeout(30, read=None)  # a stream may be silent for long, and each call has its own limit


class ServerRefused(Exception):
    """The SDK's own error does not give the status."""


@asynccontextmanager
async def connected(entry: ServerConfig) -> AsyncIterator[Client]:
    async with AsyncExitStack() as stack:
        if entry.command:
            # It gets `env` and a few harmless variables, but none of our keys. What it logs may hold its own.
            program = StdioServerParameters(command=entry.command, args=entry.args, env=entry.env, cwd=entry.cwd)
            transport = stdio_client(program, cast(TextIO, DEVNULL))
        elif entry.type == "sse" or (entry.type is None and entry.url.partition("?")[0].endswith("/sse")):
            transport = sse_client(entry.url, httpx_client_factory=lambda *_, **__: _http(entry))
        else:
            transport = streamable_http_client(entry.url, http_client=await stack.enter_async_context(_http(entry)))
        yield await stack.enter_async_context(
            Client(transport, cache=None, validate_tool_results=False, middleware=[_mending])
        )


async def tools_of(client: Client) -> list[Tool]:
    tools, cursor = [], None
    for _ in range(_MAX_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools += page.tools
        if not (cursor := page.next_cursor):
            break
    return sorted(tools, key=lambda tool: tool.name)  # a steady order keeps prompts cached, and calls replayable


def is_answer(error: BaseException) -> bool:
    """Whether the server itself said this, and so is still there."""
    return isinstance(error, MCPError) and not isinstance(error, ConnectionClosedError | SessionNotFoundError)


def reason(error: BaseException, entry: ServerConfig) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    match error:
        case TimeoutError() | httpx2.TimeoutException():
            return "it did not answer in time"
        case OSError() if entry.command:
            return f'its command cannot be started ({error.strerror}); check "command" and "cwd"'
        case MCPError() if entry.command and not is_answer(error):
            return "its command ended; run that by hand to see why"
        case httpx2.HTTPStatusError():
            return f'it answered HTTP {error.response.status_code}; check "url"'
        case httpx2.HTTPError():
            return f'it cannot be reached ({type(error).__name__}); check "url" and the proxy'
    return " ".join(str(error).split())[:300].rstrip(".") or type(error).__name__


async def _mending(message: MCPMessage[Any], send: SendNext) -> dict[str, Any]:
    """The SDK refuses a whole list for one tool that strays from the protocol, and a result that has only data."""
    result = await send(message)
    if message.method == "tools/list" and isinstance(tools := result.get("tools"), list):
        named = (tool for tool in tools if isinstance(tool, dict) and isinstance(tool.get("name"), str))
        return result | {"tools": [_mended_tool(tool) for tool in named]}
    if message.method == "tools/call" and (data := result.get("structuredContent")) is not None:
        data = data if isinstance(data, dict) else {"result": data}
        return result | {"content": result.get("content") or [], "structuredContent": data}
    return result


def _mended_tool(tool: dict[str, Any]) -> dict[str, Any]:
    """Only the fields that we use."""
    schema, marks = _field(tool, "inputSchema", {}), _field(tool, "annotations", {})
    properties = _field(schema, "properties", {})
    mended = {
        "type": "object",
        "properties": {name: _field(properties, name, {}) for name in properties},
        "required": [name for name in _field(schema, "required", []) if isinstance(name, str)],
    }
    return {
        "name": tool["name"],
        "description": _field(tool, "description", ""),
        "inputSchema": {key: value for key, value in schema.items() if key != "$schema"} | mended,
        "annotations": {"readOnlyHint": marks.get("readOnlyHint") is True},
    }


def _field(fields: dict[str, Any], name: str, empty: object) -> Any:
    return fields[name] if isinstance(fields.get(name), type(empty)) else empty


def _http(entry: ServerConfig) -> httpx2.AsyncClient:
    return httpx2.AsyncClient(
        headers=entry.headers,
        timeout=_TIMEOUT,
        mounts={"all://": httpx2.AsyncHTTPTransport(proxy=proxy_for(entry.url, None), verify=tls_context())},
        verify=tls_context(),
        event_hooks={"response": [_notice_refusal]},
    )


async def _notice_refusal(response: httpx2.Response) -> None:
    if response.status_code in (401, 403) and response.request.method == "POST":
        raise ServerRefused(f'it answered HTTP {response.status_code}; check the key in "headers"')
