"""A help desk's MCP server, built with the SDK. As a program, it serves on standard input and output."""

import asyncio
import os
from contextlib import asynccontextmanager

from aiohttp import web
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from tests.fakes.loopback import serving

READS = ToolAnnotations(read_only_hint=True)


def help_desk(events):
    """`events` is told of each ticket that is closed, and of how the slow report fares."""
    server = MCPServer("help desk", log_level="CRITICAL")

    @server.tool(annotations=READS)
    def open_tickets(team: str) -> str:
        """Count a team's open tickets."""
        if team != "billing":
            raise ToolError(f"There is no team called {team}.")
        return "The billing team has 37 open tickets."

    @server.tool(annotations=READS)
    def variable(name: str) -> str:
        return os.environ.get(name, "unset") if name != "PID" else str(os.getpid())

    @server.tool(name="slow.report", annotations=READS)
    async def slow_report() -> str:
        events.append("began")
        try:
            await asyncio.sleep(600)
        finally:
            events.append("cancelled")

    @server.tool()
    def close_ticket(number: int, note: str = "") -> str:
        events.append(f"closed {number}")
        return f"Closed {number}."

    return server


@asynccontextmanager
async def hand_written(tools, results):
    """A server that no SDK keeps to the protocol. It lists `tools` as they are, and each one's result is as given."""

    async def handle(request):
        message = await request.json()
        answer = {"jsonrpc": "2.0", "id": message.get("id")}
        match message["method"]:
            case _ if "id" not in message:
                return web.Response(status=202)
            case "initialize":
                about = {"name": "hand-written", "version": "1"}
                result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}
            case "tools/list":
                result = {"tools": tools}
            case "tools/call":
                result = results[message["params"]["name"]]
            case _:
                return web.json_response(answer | {"error": {"code": -32601, "message": "Method not found"}})
        return web.json_response(answer | {"result": result})

    app = web.Application()
    app.router.add_post("/mcp", handle)
    async with serving(app) as url:
        yield f"{url}/mcp"


@asynccontextmanager
async def over_http(port, key, sse=False, events=None):
    import uvicorn
    from starlette.responses import Response

    desk = help_desk([] if events is None else events)
    app = desk.sse_app() if sse else desk.streamable_http_app()

    async def guarded(scope, receive, send):
        admitted = scope["type"] != "http" or (b"authorization", f"Bearer {key}".encode()) in scope["headers"]
        await (app if admitted else Response(status_code=401))(scope, receive, send)

    server = uvicorn.Server(uvicorn.Config(guarded, port=port, log_config=None, timeout_graceful_shutdown=0))
    serving = asyncio.create_task(server.serve())
    while not (server.started or serving.done()):
        await asyncio.sleep(0.01)
    try:
        yield f"http://127.0.0.1:{port}/{'sse' if sse else 'mcp'}"
    finally:
        server.should_exit = True
        await serving


if __name__ == "__main__":
    help_desk([]).run()
