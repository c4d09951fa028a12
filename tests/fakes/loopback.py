"""What every fake server needs: a free port on loopback, and a way to wait for something to happen."""

import asyncio
import inspect
import socket
from contextlib import asynccontextmanager

from aiohttp import web


@asynccontextmanager
async def serving(app):
    """Run an aiohttp application, and yield its URL without a closing slash."""
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=2048).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


async def eventually(condition, timeout=60):
    """The first true value of a plain or async condition. The timeout only keeps a broken test from hanging."""
    async with asyncio.timeout(timeout):
        while True:
            value = condition()
            if value := await value if inspect.isawaitable(value) else value:
                return value
            await asyncio.sleep(0.01)
