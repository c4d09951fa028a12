"""Starting `mullover` as a fork of a process that has imported the libraries, which take most of a start.

Of Mullover it holds only what every command begins with, so each still loads its own parts in its own order.
"""

import asyncio
import gc
import multiprocessing
import os
import runpy
import signal
import sys
from pathlib import Path

_LIBRARIES = """
    aiohttp.web aiohttp_socks aiosqlite croniter dbos filelock httpcore2 jinja2 matplotlib.figure numpy openai
    openai.types.responses prometheus_client rich.progress rich.table slack_bolt.async_app
    sqlalchemy.dialects.postgresql sqlalchemy.dialects.sqlite sqlalchemy.ext.asyncio telegram typer
"""
_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload([*_LIBRARIES.split(), "bots.settings", "bots.wiring"])


class Fork:
    """Stands in for asyncio's Process."""

    def __init__(self, arguments, env, streams):
        self._process = _SERVER.Process(target=_run, args=(arguments, env, streams))
        self._process.start()
        self.pid, self.returncode = self._process.pid, None
        self._ended = asyncio.Event()
        asyncio.get_running_loop().add_reader(self._process.sentinel, self._reap)

    def send_signal(self, number):
        if self.returncode is not None:
            raise ProcessLookupError
        os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    async def wait(self):
        await self._ended.wait()
        return self.returncode

    def _reap(self):
        asyncio.get_running_loop().remove_reader(self._process.sentinel)
        self._process.join()
        self.returncode = self._process.exitcode
        self._process.close()
        self._ended.set()


def _run(arguments, env, streams):
    gc.freeze()  # or a collection would copy every page
    os.environ.clear()
    os.environ.update(env)
    for descriptor, (path, mode) in enumerate(zip(streams, ("rb", "ab", "ab"), strict=True)):
        with Path(path).open(mode) as file:
            os.dup2(file.fileno(), descriptor)
    sys.argv[1:], sys.stdin = arguments, os.fdopen(0)
    runpy.run_module("bots", run_name="__main__")
