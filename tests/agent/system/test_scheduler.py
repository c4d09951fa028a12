"""Real readers and programs, in a scheduler whose bound leaves them a few hundred megabytes."""

import asyncio
import sys

import psutil
import pytest

from agent.materials import bounded as readers
from agent.materials.bounded import Bounds, bounded
from agent.materials.unreadable import Unreadable
from agent.system import scheduler
from agent.system.footprint import megabytes_of, started_here
from agent.system.scheduler import Requester, Scheduler, requester
from agent.tools import sandbox
from tests.fakes.loopback import eventually

ROOMY = Bounds(megabytes=2000)


@pytest.fixture
def room_for(monkeypatch):
    def bound(megabytes):
        overhead = sum(map(megabytes_of, started_here()))
        small = Scheduler(int((overhead + megabytes) / (1 - scheduler.SPARE)))
        for module in (readers, sandbox):
            monkeypatch.setattr(module, "SCHEDULER", small)
        return small

    return bound


async def read_for(person, function, *arguments):
    requester.set(Requester(person))
    return await bounded(function, *arguments, bounds=ROOMY)


def holding(megabytes, began, until):
    """Code that takes this much, says so with a line in one file, and keeps it until there is another."""
    return (
        f"import os, time\nheld = b'x' * {megabytes}_000_000\n"
        f"print(os.getpid(), file=open({str(began)!r}, 'a'), flush=True)\n"
        f"while not os.path.exists({str(until)!r}): time.sleep(0.02)"
    )


def lines_in(path):
    return path.read_text().split() if path.exists() else []


async def test_readers_that_outgrow_the_bound_together_take_turns_and_a_small_one_passes_them(room_for, tmp_path):
    room_for(450)
    began, end = tmp_path / "began", tmp_path / "end"
    hungry = [asyncio.create_task(read_for(person, exec, holding(250, began, end), {})) for person in "abc"]

    def only_one_is_left():
        return len([pid for pid in lines_in(began) if psutil.pid_exists(int(pid))]) == 1

    await eventually(only_one_is_left)
    assert await asyncio.create_task(read_for("bystander", abs, -1)) == 1
    assert not any(task.done() for task in hungry)

    end.touch()
    assert await asyncio.gather(*hungry) == [None] * 3


async def test_a_reader_that_does_not_fit_even_alone_is_refused(room_for, tmp_path):
    room_for(200)
    with pytest.raises(Unreadable, match="MB of memory"):
        await read_for("a", exec, holding(400, tmp_path / "began", tmp_path / "never"), {})


async def test_large_files_wait_for_room_and_whoever_has_least_running_goes_first():
    shop, started, gates = Scheduler(10_000), [], {}

    async def work(name, expected):
        async def run(_):
            started.append(name)
            await gates.setdefault(name, asyncio.Event()).wait()

        await shop.run(run, expected, person=name[0])

    tasks = [asyncio.create_task(work(name, 3000)) for name in ("a1", "a2", "a3", "b1")]
    tasks.append(asyncio.create_task(work("c small", 50)))
    await eventually(lambda: len(started) == 3)
    assert started == ["a1", "a2", "c small"]

    gates["a1"].set()
    await eventually(lambda: len(started) == 4)
    assert started[-1] == "b1"
    assert [task.cancel() for task in tasks] == [False, *[True] * 4]


@pytest.mark.skipif(sys.platform != "linux", reason="the jail needs Linux")
@pytest.mark.asyncio(loop_scope="session")
async def test_a_program_that_does_not_fit_is_told_so_and_the_next_runs(jail, room_for):
    await jail.run("1")
    room_for(200)
    greedy = await jail.run("import time\nheld = b'x' * 400_000_000\ntime.sleep(30)")

    assert greedy.error.startswith("MemoryError: there is no room")
    assert (await jail.run("6 * 7")).output == "42\n"
