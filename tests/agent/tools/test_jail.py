"""The guards are tried only against files, processes and loopback sockets that these tests make."""

import asyncio
import os
import signal
import socket
import stat
import tempfile
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from agent.errors import MulloverError
from agent.system.scheduler import AT_ONCE_FOR_ONE
from agent.tools.execution import MAX_OUTPUT, Execution
from agent.tools.jail.limits import Limits
from agent.tools.sandbox import Sandbox
from tests.harness import World, mullover

pytestmark = pytest.mark.asyncio(loop_scope="session")

SLEEP = "import time\nopen('began', 'w').close()\ntime.sleep(600)"


@pytest.fixture
def workspaces(tmp_path, monkeypatch):
    (folder := tmp_path / "workspaces").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


def processes_in(folder):
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            found += [int(link.parent.name)] if link.readlink().is_relative_to(folder) else []
        except OSError:
            continue
    return found


def parent_of(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])


@pytest.mark.parametrize(
    ("code", "output"),
    [
        ("g = (n * n for n in [1, 2, 3])\nprint(sum(g) + sum(g))", "14\n"),
        ("print(1)\nmath.isqrt(4), re.escape('a'), datetime.date.min.year", "1\n(2, 'a', 1)\n"),
        ("print('华东', end='')", "华东"),
        ("if __name__ == '__main__':\n    print(3)\n    exit()\nprint(4)", "3\n"),
        ("import dataclasses\n@dataclasses.dataclass\nclass P:\n    x: 'int'\nP(1)", "P(x=1)\n"),
        ("import asyncio\nasyncio.run(asyncio.to_thread(int, '7'))", "7\n"),
        ("import sqlite3\nsqlite3.connect(':memory:').execute('select 6 * 7').fetchone()", "(42,)\n"),
        ("import tempfile\nwith tempfile.NamedTemporaryFile(delete=False) as f:\n    f.write(b'x')", ""),
        ("import random\nrandom.randint(1, 100)", "50\n"),
        ("import zoneinfo\nzoneinfo.ZoneInfo('Europe/Berlin').tzname(datetime.datetime(2030, 7, 1))", "'CEST'\n"),
    ],
)
async def test_it_is_real_python(jail, code, output):
    assert await jail.run(code) == Execution(output)


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("def f():\n    return 1 / 0\nf()", "ZeroDivisionError: division by zero\nLine 2: return 1 / 0"),
        ("x = 1\nprint(", "SyntaxError: '(' was never closed\nLine 2: print("),
        ("from json import no", "ImportError: cannot import name 'no' from 'json' (json/__init__.py)\nLine 1: from"),
        ("import os\nopen(os.path.abspath('no'))", "FileNotFoundError: [Errno 2] No such file or directory: 'no'"),
        ("input()", "EOFError"),
        ("exit(2)", "SystemExit: 2"),
        ("import ctypes\nctypes.string_at(0)", "SystemError: the program ended abruptly (Segmentation fault)"),
    ],
)
async def test_an_error_gives_the_programs_own_line_and_no_path(jail, code, error):
    assert (await jail.run(code)).error.startswith(error)


@pytest.mark.parametrize("zone", [ZoneInfo("Asia/Shanghai"), timezone(timedelta(hours=-3, minutes=-30))])
async def test_the_clock_is_the_askers(jail, zone):
    code = "print(datetime.date.today(), f'{datetime.datetime.now():%H:%M}')"
    assert (await jail.run(code, now=datetime(2030, 1, 2, 1, tzinfo=zone))).output == "2030-01-02 01:00\n"


async def test_programs_share_nothing(jail):
    await jail.run("math.kept = 1\nopen('kept', 'w').write('1')")
    assert (await jail.run("import os\nhasattr(math, 'kept'), os.listdir()")).output == "(False, [])\n"


async def test_a_program_changes_only_its_copy_of_a_file(jail, tmp_path):
    (stored := tmp_path / "stored").write_text("4")
    code = "print(open('a.txt').read())\nprint(5, file=open('b.txt', 'w'))"
    execution = await jail.run(code, {"a.txt": stored, "b.txt": stored, "../c.txt": stored})
    assert execution == Execution("4\n", files={"b.txt": b"5\n"})
    assert stored.read_text() == "4"


async def test_a_csv_so_large_that_pandas_maps_it_is_read(jail, tmp_path):
    (large := tmp_path / "sales.csv").write_text("region,amount,note\n" + f"North,2,{'x' * 30}\n" * 1_000_000)
    for options in ("", ", memory_map=True"):
        code = f"import pandas as pd\nprint(pd.read_csv('sales.csv'{options})['amount'].sum())"
        assert (await jail.run(code, {large.name: large})).output == "2000000\n"


async def test_files_outside_are_out_of_reach(jail, tmp_path):
    (canary := tmp_path / "canary").write_text("yellow")
    canary.chmod(0o640)
    for attempt in (
        "print(open(path).read())",
        "os.listdir(os.path.dirname(path))",
        "open(path, 'a').write('x')",
        "os.open(path, os.O_RDONLY | os.O_TRUNC)",
        "os.remove(path)",
        "os.symlink(path, 'out.txt')",
        "os.link(path, 'out.txt')",
        "os.mkfifo('out.txt')",
        "open('../request').read()",
        f"open({__file__!r}).read()",  # a checkout may hold .env
    ):
        execution = await jail.run(f"import os\npath = {str(canary)!r}\n{attempt}")
        assert (execution.error.split(":")[0], execution.output) == ("PermissionError", ""), attempt
    await jail.run(f"import os\nos.chmod({str(canary)!r}, 0o777)")
    assert (canary.read_text(), stat.S_IMODE(canary.stat().st_mode)) == ("yellow", 0o640)


async def test_there_is_no_network_and_no_other_process(jail):
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(("127.0.0.1", 0))
        for attempt in (
            f"socket.create_connection({server.getsockname()})",
            f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {datagrams.getsockname()})",
            "socket.socketpair(type=socket.SOCK_DGRAM)",
            "subprocess.run([sys.executable, '-V'])",
            "os.execv(sys.executable, ['python', '-V'])",
            f"os.kill({os.getpid()}, 0)",
            f"fcntl.fcntl(1, fcntl.F_SETOWN, {os.getpid()})",
            f"open('/proc/{os.getpid()}/environ')",
        ):
            execution = await jail.run(f"import fcntl, os, socket, subprocess, sys\n{attempt}")
            assert execution.error.startswith("PermissionError"), attempt


async def test_each_limit_ends_a_program_and_leaves_nothing_behind(jail, workspaces, monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", "yellow")
    sandbox = Sandbox("jail", Limits(cpu_seconds=1, memory=1 << 30, threads=8, disk=1 << 20, entries=20))
    deleted = "import os\nwhile True:\n    f = open('a', 'wb')\n    os.remove('a')\n    f.write(bytes(500_000))"
    threads = "import threading, time\nfor _ in range(9):\n    threading.Thread(target=time.sleep, args=[60]).start()"
    for code, error in (
        (
            "import signal\nsignal.signal(signal.SIGXCPU, signal.SIG_IGN)\nwhile True: pass",
            "computed for more than 1 s",
        ),
        ("bytes(2 << 30)", "MemoryError"),
        ("while True: print('x' * 1000)", "printed more than"),
        (deleted, "wrote more than 1 MB"),
        ("import mmap\nf = open('a', 'w+b')\nf.truncate(9)\nmmap.mmap(f.fileno(), 9)", "PermissionError"),
        ("for n in itertools.count(): open(str(n), 'w')", "more than 20 files"),
        ("import os\nfor _ in range(100): os.mkdir('a'), os.chdir('a')", "more than 20 files"),
        ("for n in range(11): print(n, file=open(str(n), 'w'))", "more than can be sent"),
        (f"{threads}\ntime.sleep(60)", "more than 8 threads"),
    ):
        execution = await sandbox.run(code)
        assert error in execution.error, code
        assert len(execution.output) <= MAX_OUTPUT and not execution.files
    environment = "import ctypes, os\nprint(dict(os.environ), ctypes.CDLL(None).getenv(b'LLM_API_KEY'))"
    assert await sandbox.run(environment) == Execution("{} 0\n")
    await sandbox.aclose()
    assert not list(workspaces.iterdir())


async def test_sleep_counts_against_the_wall_time(jail):
    sandbox = Sandbox("jail", Limits(wall_seconds=2))
    assert "took more than 2 s" in (await sandbox.run(SLEEP)).error
    await sandbox.aclose()


async def test_one_persons_slow_programs_hold_up_nobody_and_end_when_cancelled(jail, workspaces):
    slow = [
        asyncio.create_task(jail.run(SLEEP, person=person)) for person in "abcd" for _ in range(2 * AT_ONCE_FOR_ONE)
    ]
    await until(lambda: len(list(workspaces.glob("*/work/began"))) == 16)
    assert (await jail.run("1", person="bystander")).output == "1\n"
    assert len(processes_in(workspaces)) == 16
    assert all(task.cancel() for task in slow)
    await until(lambda: not processes_in(workspaces) and not list(workspaces.iterdir()))


async def test_the_parent_holds_no_secret_and_is_replaced_when_it_dies(jail, workspaces, monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", "yellow")
    sandbox = Sandbox("jail")
    running = asyncio.create_task(sandbox.run(SLEEP))
    await until(lambda: list(workspaces.glob("*/work/began")))
    [program] = processes_in(workspaces)
    supervisor = parent_of(program)
    parent = parent_of(supervisor)
    assert parent_of(parent) == os.getpid()
    assert b"yellow" not in Path(f"/proc/{parent}/environ").read_bytes()

    os.kill(parent, signal.SIGKILL)
    os.kill(supervisor, signal.SIGKILL)
    assert "ended from outside" in (await running).error
    await until(lambda: not processes_in(workspaces) and not Path(f"/proc/{parent}").exists())
    assert (await sandbox.run("2")).output == "2\n"
    await sandbox.aclose()


@pytest.mark.parametrize(
    ("package", "source", "reason"),
    [
        ("pyseccomp", "raise RuntimeError('Unable to find libseccomp')", "Unable to find libseccomp"),
        (
            "nono_py",  # a Landlock that says yes and does nothing
            "from unittest.mock import Mock\nis_supported = apply = CapabilitySet = AccessMode = Mock()",
            "a program could read a file outside",
        ),
    ],
)
async def test_a_jail_that_does_not_hold_is_not_used(jail, tmp_path, monkeypatch, caplog, package, source, reason):
    (tmp_path / f"{package}.py").write_text(source)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    sandbox = Sandbox()
    assert await sandbox.run("1 + 1") == Execution("2\n", exact=False)
    assert reason in str(await sandbox.confinement()) and reason in caplog.text
    await sandbox.aclose()
    with pytest.raises(MulloverError, match=reason):
        await Sandbox("jail").run("1 + 1")


async def test_the_test_at_start_up_leaves_no_process_behind(jail):
    def children():
        found = set()
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                found |= {process.name} if parent_of(process.name) == os.getpid() else set()
        return found

    before, sandbox = children(), Sandbox()
    assert (await sandbox.prove()).kind == "jail"
    assert children() <= before
    assert await sandbox.run("1 + 1") == Execution("2\n")
    assert len(children() - before) == 1
    await sandbox.aclose()


async def test_serve_refuses_to_start_without_a_jail_that_is_required(tmp_path):
    (tmp_path / "pyseccomp.py").write_text("raise RuntimeError('Unable to find libseccomp')")
    async with World(tmp_path) as world:
        finished = await mullover("serve", env=world.env | {"MULLOVER_SANDBOX": "jail", "PYTHONPATH": str(tmp_path)})
    assert finished.code == 1 and "MULLOVER_SANDBOX is jail, but" in finished.err
