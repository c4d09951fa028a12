"""Watches one program from outside its walls, for the limits that the kernel does not keep."""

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
from agent.tools.jail import program, tables, walls
from agent.tools.jail.cell import Cell, Order
from agent.tools.jail.limits import Limits

_GLANCE_SECONDS = 0.02
_PROMPT_SECONDS = 1  # after this a program is a slow one, and gives way to the others
_SLOW_NICENESS = 10
_ERROR = 3  # the descriptor on which a program says why it failed


def guard(cell: Cell, line: socket.socket) -> None:
    """Tells the client which limit was broken, if any. If the client hangs up, the program ends and the cell goes."""
    try:
        order = cell.order()
        breach = _confined(lambda: program.run(order, cell), cell, order, line)
        if not breach and not cell.error.stat().st_size and (made := tables.among(cell.made())):
            # In a process of its own, which the program has had no chance to tamper with.
            breach = _confined(lambda: tables.defuse(made), cell, order, line)
        line.sendall(f"{breach}\n".encode())
        line.recv(1)
    finally:
        cell.remove()


def _confined(job: Callable[[], str | None], cell: Cell, order: Order, line: socket.socket) -> str:
    if not (child := os.fork()):
        try:
            _enter(job, cell, order.limits)
        finally:
            os._exit(1)
    try:
        line.sendall(str(child).encode())
        breach = _watch(child, cell, order.limits, line)
    finally:
        os.kill(child, signal.SIGKILL)
        _, status, usage = os.wait4(child, 0)
    code = os.waitstatus_to_exitcode(status)
    if breach or not code:
        return breach
    if code == -signal.SIGXCPU or usage.ru_utime + usage.ru_stime >= order.limits.cpu_seconds:
        return f"TimeoutError: the program computed for more than {order.limits.cpu_seconds:g} s"
    return f"SystemError: the program ended abruptly ({signal.strsignal(-code) if code < 0 else f'status {code}'})"


def _enter(job: Callable[[], str | None], cell: Cell, limits: Limits) -> None:
    output, errors = (os.open(path, os.O_WRONLY | os.O_APPEND) for path in (cell.output, cell.error))
    for source, target in ((output, 1), (output, 2), (errors, _ERROR)):
        os.dup2(source, target)
    os.closerange(_ERROR + 1, os.sysconf("SC_OPEN_MAX"))
    os.environ.clear()
    os.chdir(cell.work)
    try:
        walls.confine(cell, limits)
    except Exception as error:
        failure: str | None = f"The program could not be confined: {error}"
    else:
        failure = job()
    os.write(_ERROR, (failure or "").encode(errors="replace"))
    os._exit(0)


def _watch(child: int, cell: Cell, limits: Limits, line: socket.socket) -> str:
    began, ended = time.monotonic(), os.pidfd_open(child)
    while True:
        ready, _, _ = select.select([ended, line.fileno()], [], [], _GLANCE_SECONDS)
        if line.fileno() in ready:
            raise ConnectionError
        if (breach := _excess(child, cell, limits)) or ready:
            return breach
        seconds = time.monotonic() - began
        if seconds > limits.wall_seconds:
            return f"TimeoutError: the program took more than {limits.wall_seconds:g} s"
        if seconds > _PROMPT_SECONDS:
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, child, _SLOW_NICENESS)


def _excess(child: int, cell: Cell, limits: Limits) -> str:
    if cell.output.stat().st_size > MAX_OUTPUT:
        return f"OSError: the program printed more than {MAX_OUTPUT >> 10} KB"
    if Path(f"/proc/{child}/task").stat().st_nlink - 2 > limits.threads:
        return f"RuntimeError: the program started more than {limits.threads} threads"
    if _written(child) > limits.disk:
        return f"OSError: the program wrote more than {limits.disk >> 20} MB"
    try:
        if len(list(islice(cell.entries(), limits.entries + 1))) > limits.entries:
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
