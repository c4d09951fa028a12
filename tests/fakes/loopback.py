"""What every fake server needs: a free port on loopback, and a way to wait for something to happen."""

import asyncio
import inspect
import itertools
import os
import socket
from contextlib import asynccontextmanager, suppress
from functools import cache

from aiohttp import web

# A port must stay free until its test uses it. So these lie below the ports that the system hands out, and each
# process has a block of its own.
_PORTS = range(10_000, 32_000)
_BLOCK = 500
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
    first = _claim_on_block().getsockname()[1] + 1
    ports = (first + turn % (_BLOCK - 1) for turn in itertools.islice(_turns, _BLOCK))
    with _bound_to_one_of(ports) as probe:
        return probe.getsockname()[1]


@cache
def _claim_on_block():
    """Its first port, held until the process ends."""
    return _bound_to_one_of(_PORTS[::_BLOCK])


def _bound_to_one_of(ports):
    holder = socket.socket()
    for port in ports:
        with suppress(OSError):
            holder.bind(("127.0.0.1", port))
            return holder
    holder.close()
    raise OSError("The ports that tests use are all taken.")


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
