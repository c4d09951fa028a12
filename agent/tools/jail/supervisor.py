"""Watches one program from outside the jail, for the limits that the kernel does not keep."""

import os
import select
import signal
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from agent.tools.execution import MAX_OUTPUT
from agent.tools.jail import confinement, csv_formulas, program
from agent.tools.jail.limits import Limits
from agent.tools.jail.workspace import RunRequest, Workspace

_GLANCE_SECONDS = 0.02
_PROMPT_SECONDS = 1  # after this a program is a slow one, and gives way to the others
_SLOW_NICENESS = 10
_ERROR = 3  # the descriptor on which a program says why it failed


def guard(workspace: Workspace, line: socket.socket) -> None:
    """Tells the client which limit was broken, if any. If the client hangs up, the program and its workspace go."""
    try:
        request = workspace.request()
        breach = _confined(lambda: program.run(request, workspace), workspace, request, line)
        if not breach and not workspace.error.stat().st_size and (made := csv_formulas.among(workspace.made())):
            # In a process of its own, which the program has had no chance to tamper with.
            breach = _confined(lambda: csv_formulas.defuse(made), workspace, request, line)
        line.sendall(f"{breach}\n".encode())
        line.recv(1)
    finally:
        workspace.remove()


def _confined(job: Callable[[], str | None], workspace: Workspace, request: RunRequest, line: socket.socket) -> str:
    if not (child := os.fork()):
        try:
            _enter(job, workspace, request.limits)
        finally:
            os._exit(1)
    try:
        line.sendall(str(child).encode())
        breach = _watch(child, workspace, request.limits, line)
    finally:
        os.kill(child, signal.SIGKILL)
        _, status, usage = os.wait4(child, 0)
    code = os.waitstatus_to_exitcode(status)
    if breach or not code:
        return breach
    if code == -signal.SIGXCPU or usage.ru_utime + usage.ru_stime >= request.limits.cpu_seconds:
        return f"TimeoutError: the program computed for more than {request.limits.cpu_seconds:g} s"
    return f"SystemError: the program ended abruptly ({signal.strsignal(-code) if code < 0 else f'status {code}'})"


def _enter(job: Callable[[], str | None], workspace: Workspace, limits: Limits) -> None:
    output, errors = (os.open(path, os.O_WRONLY | os.O_APPEND) for path in (workspace.output, workspace.error))
    for source, target in ((output, 1), (output, 2), (errors, _ERROR)):
        os.dup2(source, target)
    os.closerange(_ERROR + 1, os.sysconf("SC_OPEN_MAX"))
    os.environ.clear()
    os.chdir(workspace.work)
    try:
        confinement.confine(workspace, limits)
    except Exception as error:
        failure: str | None = f"The program could not be confined: {error}"
    else:
        failure = job()
    os.write(_ERROR, (failure or "").encode(errors="replace"))
    os._exit(0)


def _watch(child: int, workspace: Workspace, limits: Limits, line: socket.socket) -> str:
    began, ended = time.monotonic(), os.pidfd_open(child)
    while True:
        ready, _, _ = select.select([ended, line.fileno()], [], [], _GLANCE_SECONDS)
        if line.fileno() in ready:
            raise ConnectionError
        if (breach := _excess(child, workspace, limits)) or ready:
            return breach
        seconds = time.monotonic() - began
        if seconds > limits.wall_seconds:
            return f"TimeoutError: the program took more than {limits.wall_seconds:g} s"
        if seconds > _PROMPT_SECONDS:
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, child, _SLOW_NICENESS)


def _excess(child: int, workspace: Workspace, limits: Limits) -> str:
    if workspace.output.stat().st_size > MAX_OUTPUT:
        return f"OSError: the program printed more than {MAX_OUTPUT >> 10} KB"
    if Path(f"/proc/{child}/task").stat().st_nlink - 2 > limits.threads:
        return f"RuntimeError: the program started more than {limits.threads} threads"
    if _written(child) > limits.disk:
        return f"OSError: the program wrote more than {limits.disk >> 20} MB"
    try:
        if len(list(islice(workspace.entries(), limits.entries + 1))) > limits.entries:
            return f"OSError: the program made more than {limits.entries} files"
    except OSError:
        return "OSError: the program made a folder that cannot be looked into"
    return ""


def _written(child: int) -> int:
    """As the kernel counts it, so a file that was deleted and is still open counts too."""
    try:
        counts = dict(line.split(": ") for line in Path(f"/proc/{child}/io").read_text().splitlines())
    except (PermissionError, ProcessLookupError):  # it has just ended
        return 0
    return max(int(counts["wchar"]), int(counts["write_bytes"]))
