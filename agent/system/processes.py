"""Child processes, for work that can hang or crash and so must be possible to kill."""

import os
import sys
from asyncio.subprocess import Process
from contextlib import suppress


def python_module(name: str, *arguments: object) -> list[str]:
    """The command that runs one of our modules, whatever is in the current folder."""
    return [sys.executable, "-P", "-m", name, *map(str, arguments)]


def without_secrets() -> dict[str, str]:
    """The environment for a child that parses what a user or a model wrote."""
    return {name: value for name, value in os.environ.items() if name.startswith(("PYTHON", "LD_"))}


async def kill(process: Process) -> None:
    with suppress(ProcessLookupError):
        process.kill()
    await process.communicate()
