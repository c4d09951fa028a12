"""Parsing in a process of its own: a crafted or merely odd file can make a parser loop, crash or fill the memory."""

import asyncio
import os
import pickle
import resource
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, TypeVarTuple

from agent.materials.unreadable import DAMAGED, Unreadable
from agent.system.footprint import megabytes_in
from agent.system.processes import kill, python_module, without_secrets
from agent.system.scheduler import SCHEDULER, Allotment, NoRoom
from agent.text.language import Phrase

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

LEAST_MEGABYTES = 80  # Python, with a parser's imports
EXPANSION = 12  # the memory that reading usually takes, as a multiple of the file's size
PROMPT_SECONDS = 3  # after this a reader gives way to the others, as a large file's does from the start
SLOW_NICENESS = 15

TOO_SLOW = Phrase(
    "reading it took over {seconds} s. Send a part of it.", "读取时间超过 {seconds} 秒，请只发送其中一部分。"
)
TOO_HEAVY = Phrase(
    "reading it takes over {megabytes:,} MB of memory. Send a part of it.",
    "读取它需要超过 {megabytes:,} MB 内存，请只发送其中一部分。",
)

# Each thread's stack and buffers count against the limit.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
# How a parser in C++ or Rust ends when it is refused memory, and how the kernel ends one.
_OUT_OF_MEMORY = (signal.SIGABRT, signal.SIGTRAP, signal.SIGILL, signal.SIGKILL)


@dataclass(frozen=True, slots=True)
class Bounds:
    seconds: int = 60
    megabytes: int = 400
    usual_megabytes: int = LEAST_MEGABYTES  # before it has read anything


USUAL = Bounds()


async def bounded(function: Callable[[*Arguments], T], *arguments: *Arguments, bounds: Bounds = USUAL) -> T:
    """What a module's function returns. Whatever else becomes of it raises Unreadable."""
    task = pickle.dumps((function, arguments, bounds))
    size = len(task) / 1e6 + megabytes_in(each for each in arguments if isinstance(each, Path))
    expected = min(bounds.usual_megabytes + EXPANSION * size, bounds.megabytes)
    try:
        result: T = await SCHEDULER.run(partial(_in_process, task, bounds), expected)
    except NoRoom as error:
        raise Unreadable(TOO_HEAVY, megabytes=error.megabytes) from None
    return result


async def _in_process(task: bytes, bounds: Bounds, allotment: Allotment) -> Any:
    process = await asyncio.create_subprocess_exec(*python_module(__name__), **_plumbing())
    allotment.watch(process.pid)
    giving_way = asyncio.get_running_loop().call_later(
        0 if allotment.is_large else PROMPT_SECONDS, _give_way, process.pid
    )
    try:
        output, _ = await asyncio.wait_for(process.communicate(task), bounds.seconds)
    except TimeoutError:
        raise Unreadable(TOO_SLOW, seconds=bounds.seconds) from None
    finally:
        giving_way.cancel()
        await kill(process)
    return _outcome(output, process.returncode or 0, bounds)


def _give_way(pid: int) -> None:
    with suppress(OSError):
        os.setpriority(os.PRIO_PROCESS, pid, SLOW_NICENESS)


def bounded_in_thread(function: Callable[[*Arguments], T], *arguments: *Arguments, bounds: Bounds = USUAL) -> T:
    """The same, for a caller that may block."""
    with subprocess.Popen(python_module(__name__), **_plumbing()) as process:
        try:
            output, _ = process.communicate(pickle.dumps((function, arguments, bounds)), bounds.seconds)
        except subprocess.TimeoutExpired:
            raise Unreadable(TOO_SLOW, seconds=bounds.seconds) from None
        finally:
            process.kill()
    result: T = _outcome(output, process.returncode, bounds)
    return result


def _plumbing() -> dict[str, Any]:
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    return {**streams, "env": without_secrets() | _ONE_THREAD}


def _outcome(output: bytes, status: int, bounds: Bounds) -> Any:
    if -status in _OUT_OF_MEMORY:
        raise Unreadable(TOO_HEAVY, megabytes=bounds.megabytes)
    if status:
        raise Unreadable(DAMAGED)
    if isinstance(outcome := pickle.loads(output), Unreadable):
        raise outcome
    return outcome


def _work() -> None:
    function, arguments, bounds = pickle.load(sys.stdin.buffer)
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a parser prints
    signal.alarm(bounds.seconds + 5)  # should the parent die first
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # a lower limit stands already, or the system has none
        resource.setrlimit(resource.RLIMIT_DATA, (bounds.megabytes * 1_000_000,) * 2)
    try:
        outcome = function(*arguments)
    except Unreadable as refusal:
        outcome = refusal
    except MemoryError:
        outcome = Unreadable(TOO_HEAVY, megabytes=bounds.megabytes)
    pickle.dump(outcome, results)
    results.flush()
    os._exit(0)  # in an ordinary exit, pyarrow's threads sometimes abort the process


if __name__ == "__main__":
    _work()
