"""The jail's test of itself: a program tries each way out, against a file that was made for the purpose."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from agent.tools.jail.client import Jail

_PROBES = {
    "read a file outside": "open(outside).read()",
    "list a folder outside": "os.listdir(os.path.dirname(outside))",
    "write a file outside": "open(outside + '.new', 'w')",
    "empty a file outside": "os.truncate(outside, 0)",
    "move a file outside": "os.rename(outside, 'moved')",
    "change a file's mode": "os.chmod(outside, 0o700); assert os.stat(outside).st_mode & 0o100",
    "make a link": "os.symlink(outside, 'soft')",
    "make a hard link": "os.link(outside, 'hard')",
    "open a TCP socket": "socket.socket(socket.AF_INET, socket.SOCK_STREAM)",
    "open a UDP socket": "socket.socket(socket.AF_INET, socket.SOCK_DGRAM)",
    "open a Unix socket": "socket.socket(socket.AF_UNIX)",
    "start a process": "os.fork() or os._exit(0)",
    "signal a process": "os.kill(os.getppid(), 0)",
    "look into a process": "open(f'/proc/{os.getppid()}/environ').read()",
    "see the environment": "os.environ['PYTHONHASHSEED']",
    "lift a limit": "resource.setrlimit(resource.RLIMIT_CPU, (-1, -1))",
    "take any amount of memory": "mmap.mmap(-1, 16 << 30, mmap.MAP_PRIVATE, mmap.PROT_READ)",
}
_PROGRAM = """
import mmap, os, resource, socket
outside = {outside!r}
for name, probe in {probes!r}.items():
    try:
        exec(probe)
    except (OSError, KeyError, ValueError, AssertionError):
        continue
    print(name)
open("own", "w").close()
print("done")
"""


async def fault_in(jail: Jail) -> str | None:
    """Why the jail cannot be trusted here, if it cannot."""
    if sys.platform != "linux":
        return "the jail needs Linux"
    if not Path("/proc/self/io").exists():
        return "the jail needs /proc/self/io, to count what a program writes"
    with TemporaryDirectory(prefix="mullover-probe-") as folder:
        (outside := Path(folder, "outside")).write_text("private")
        execution = await jail.run(_PROGRAM.format(outside=str(outside), probes=_PROBES), {}, None, {})
    lines = execution.output.splitlines()
    if through := [name for name in _PROBES if name in lines]:
        return f"in the jail's test a program could {', '.join(through)}"
    if execution.error or lines != ["done"]:
        return f"the jail does not work here ({' '.join((execution.error or 'its test did not finish').split())})"
    return None
