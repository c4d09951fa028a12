"""What every fake server needs: a free port on loopback, and a way to wait for something to happen."""

import asyncio
import inspect
import itertools
import os
import socket
from contextlib import asynccontextmanager, suppress

from aiohttp import web

# A port must stay free until its test uses it. So these lie below the ports that the system hands out, and each test
# worker has a block of its own.
_BLOCK = 500
_FIRST_PORT = 10_000 + _BLOCK * int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_turns = itertools.count(os.getpid())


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
    for turn in itertools.islice(_turns, _BLOCK):
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", _FIRST_PORT + turn % _BLOCK))
            return probe.getsockname()[1]
    raise OSError(f"The {_BLOCK} ports from {_FIRST_PORT} are all in use.")


async def eventually(condition, timeout=60, pause=0.01):
    """The first true value of a plain or async condition. The timeout only keeps a broken test from hanging."""
    longest = 5 * pause
    async with asyncio.timeout(timeout):
        while True:
            value = condition()
            if value := await value if inspect.isawaitable(value) else value:
                return value
            await asyncio.sleep(pause)
            pause = min(1.2 * pause, longest)  # the longer it takes, the less a moment matters
