"""Mullover's side of the jail."""

import asyncio
import json
import re
import socket
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from agent.system.processes import kill, python_module, without_secrets
from agent.system.scheduler import Allotment
from agent.tools.execution import Execution
from agent.tools.jail.limits import Limits
from agent.tools.jail.workspace import RunRequest, Workspace

# The words by which a program shows that it will want a package, which the parent then imports once for all.
_SIGNS = {
    "numpy": {"numpy"},
    "pandas": {"pandas", "tables"},
    "scipy": {"scipy"},
    "sympy": {"sympy"},
    "z3": {"z3", "deduce"},
    "openpyxl": {"openpyxl", "to_excel", "ExcelWriter"},
    "matplotlib": {"matplotlib", "pylab", "plot", "plotting", "hist", "boxplot"},
}
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "TZ": "UTC",
    "MPLBACKEND": "Agg",
    # A parent with threads cannot fork safely, and each arena or pool would reserve address space.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "2",
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # a large table then costs far fewer page faults
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "JE_ARROW_MALLOC_CONF": "background_thread:false",
}
_START_SECONDS = 120  # for a parent to start, or to import


class Jail:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        # A small parent forks faster, and a plain program never waits for another's imports.
        self._plain, self._scientific = _Parent(), _Parent()

    async def run(
        self,
        code: str,
        files: Mapping[str, Path],
        now: datetime | None,
        given: Mapping[str, object],
        allotment: Allotment | None = None,
    ) -> Execution:
        words = set(re.findall(r"\w+", code))
        packages = [package for package, signs in _SIGNS.items() if signs & words]
        zone = getattr(now and now.tzinfo, "key", None)
        request = RunRequest(code, self._limits, now.isoformat() if now else None, zone, dict(given))
        try:
            return await self._run(request, files, packages, allotment)
        except OSError as error:
            return Execution("", f"The program could not be run: {error.strerror or str(error) or 'no answer came'}")

    async def aclose(self) -> None:
        await asyncio.gather(self._plain.aclose(), self._scientific.aclose())

    async def _run(
        self, request: RunRequest, files: Mapping[str, Path], packages: list[str], allotment: Allotment | None
    ) -> Execution:
        """The supervisor reports on a line of its own. When we hang up, however that comes, it ends the program."""
        workspace = Workspace.new()
        try:
            await asyncio.to_thread(workspace.prepare, request, files)
            async with asyncio.timeout(_START_SECONDS + 2 * self._limits.wall_seconds):
                with await (self._scientific if packages else self._plain).fork(workspace, packages) as line:
                    return await asyncio.to_thread(workspace.execution, await _report(line, allotment))
        finally:
            await asyncio.shield(asyncio.to_thread(workspace.remove))


async def _report(line: socket.socket, allotment: Allotment | None) -> str:
    """The supervisor sends the id of each process that it starts, and then which limit was broken, if any."""
    while message := (await asyncio.get_running_loop().sock_recv(line, 4096)).decode():
        if not message.isdecimal():
            return message.strip()
        if allotment:
            allotment.watch(int(message), forked=True)
    raise OSError("its process was ended from outside")


class _Parent:
    """Starts on first use, and again if it has died."""

    def __init__(self) -> None:
        self._running: tuple[Process, socket.socket] | None = None
        self._starting = asyncio.Lock()

    async def fork(self, workspace: Workspace, packages: list[str]) -> socket.socket:
        """The line to this workspace's supervisor."""
        control = await self._control()
        ours, supervisors = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with supervisors:
            socket.send_fds(control, [json.dumps([str(workspace.root), packages]).encode()], [supervisors.fileno()])
        ours.setblocking(False)
        return ours

    async def aclose(self) -> None:
        running, self._running = self._running, None
        if running:
            running[1].close()
            await kill(running[0])

    async def _control(self) -> socket.socket:
        async with self._starting:
            if not self._running or self._running[0].returncode is not None:
                await self.aclose()
                try:
                    await self._start()
                except BaseException:
                    await self.aclose()
                    raise
            assert self._running
            return self._running[1]

    async def _start(self) -> None:
        control, parents = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with parents:
            process = await asyncio.create_subprocess_exec(
                *python_module("agent.tools.jail.parent"),
                stdin=parents.fileno(),
                stdout=PIPE,
                stderr=DEVNULL,
                env=without_secrets() | _ENVIRONMENT,
                start_new_session=True,
            )
        control.setblocking(False)
        self._running = process, control
        assert process.stdout
        if (greeting := (await process.stdout.readline()).decode().strip()) != "ready":
            raise OSError(greeting or "the jail's parent did not start")
