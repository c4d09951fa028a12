"""Confining this process for good. Landlock decides which files it may open, and seccomp which calls it may make."""

import ctypes
import errno
import fcntl
import math
import mmap
import os
import resource
import signal
import socket
import sys
import sysconfig
import termios
import zoneinfo
from functools import cache
from pathlib import Path

import nono_py as nono
import pyseccomp as seccomp

from agent.tools.jail.limits import Limits
from agent.tools.jail.workspace import Workspace

_CALLS = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 ftruncate fsync fdatasync getdents64
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getcwd chdir
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    munmap mremap mprotect brk futex rseq set_robust_list sched_yield sched_getaffinity
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack setitimer alarm restart_syscall
    clock_gettime clock_getres gettimeofday time times getrusage clock_nanosleep nanosleep
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait getsockname sendto recvfrom
    getrandom getpid getppid gettid getuid geteuid getgid getegid uname sysinfo exit exit_group
"""
_FONTS = ("/usr/share/fonts", "/usr/local/share/fonts", "~/.fonts", "~/.local/share/fonts")
_MAX_OPEN_FILES = 128
_CLONE_THREAD = 0x10000
_FIRST_PRIVILEGED_ADVICE = 100  # MADV_HWPOISON
_PR_SET_PDEATHSIG = 1


def prepare() -> None:
    """Does in the parent what every program would have to do. Raises if the system lacks what the jail needs."""
    if not nono.is_supported():
        raise OSError("this system has no Landlock, which needs Linux 5.13 or later with the module enabled")
    _readable()
    _filter()


def confine(workspace: Workspace, limits: Limits) -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # never outlive the supervisor
    Path("/proc/self/oom_score_adj").write_text("1000")  # when memory runs out, this goes and the bot stays
    imports = int(Path("/proc/self/statm").read_text().split()[0]) * mmap.PAGESIZE
    seconds = math.ceil(limits.cpu_seconds)
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds + 1))
    for kind, most in (
        (resource.RLIMIT_AS, imports + limits.memory),
        (resource.RLIMIT_FSIZE, limits.disk),
        (resource.RLIMIT_NOFILE, _MAX_OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        resource.setrlimit(kind, (most, most))

    rights = nono.CapabilitySet()
    for path in _readable():
        (rights.allow_path if path.is_dir() else rights.allow_file)(str(path), nono.AccessMode.READ)
    rights.allow_file(os.devnull, nono.AccessMode.READ_WRITE)
    for folder in (workspace.work, workspace.scratch):
        rights.allow_path(str(folder), nono.AccessMode.READ_WRITE)
    nono.apply(rights)
    _filter().load()


@cache
def _readable() -> set[Path]:
    """Libraries, time zones and fonts. Not all of sys.path: a checkout of Mullover is on it, and holds .env."""
    python = [sysconfig.get_path("stdlib"), *(path for path in sys.path if path.endswith("lib-dynload"))]
    packages = [path for path in sys.path if Path(path).name in ("site-packages", "dist-packages")]
    mapped = [Path(line.split(maxsplit=5)[-1]) for line in Path("/proc/self/maps").read_text().splitlines()]
    shared = [path.parent for path in mapped if path.name.startswith(("libc.so", "libc-", "ld-musl", "libpython"))]
    conda = [Path(sys.base_prefix, "lib")] if Path(sys.base_prefix, "conda-meta").exists() else []
    others = [*zoneinfo.TZPATH, *map(os.path.expanduser, _FONTS), "/etc/ld.so.cache", "/dev/urandom"]
    paths = {*map(Path, python + packages + others), *shared, *conda}
    return {path for path in paths if os.access(path, os.R_OK)}


@cache
def _filter() -> seccomp.SyscallFilter:
    calls = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, *conditions: seccomp.Arg) -> None:
        calls.add_rule(seccomp.ALLOW, name, *conditions)

    def bits(argument: int, mask: int, value: int) -> seccomp.Arg:
        return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)

    for name in _CALLS.split():
        allow(name)
    # Landlock does not guard modes and times. Libraries set them in passing, so these do nothing and report success.
    for name in ("chmod", "fchmod", "fchmodat", "utimensat"):
        calls.add_rule(seccomp.ERRNO(0), name)
    # Before Linux 6.2, Landlock lets a file that may only be read be emptied on opening.
    for name, flags in (("open", 1), ("openat", 2)):
        allow(name, bits(flags, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            allow(name, bits(flags, os.O_ACCMODE, mode))
    allow("mmap", bits(3, mmap.MAP_SHARED, 0))  # writing through a mapping would escape the count of bytes written
    allow("madvise", seccomp.Arg(2, seccomp.LT, _FIRST_PRIVILEGED_ADVICE))
    allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))  # to read its own limits
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL, fcntl.F_DUPFD_CLOEXEC):
        allow("fcntl", seccomp.Arg(1, seccomp.EQ, command))  # not F_SETOWN, which can signal another process
    # asyncio wants a pair of sockets. Those of a stream can reach nothing but each other.
    allow("socketpair", seccomp.Arg(0, seccomp.EQ, socket.AF_UNIX), bits(1, 0xF, socket.SOCK_STREAM))
    allow("ioctl", seccomp.Arg(1, seccomp.EQ, termios.FIONBIO))
    # ENOTTY is the one refusal of ioctl that Python takes in its stride.
    calls.add_rule(seccomp.ERRNO(errno.ENOTTY), "ioctl", seccomp.Arg(1, seccomp.NE, termios.FIONBIO))
    calls.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")  # so that glibc uses clone, whose flags can be seen
    allow("clone", bits(0, _CLONE_THREAD, _CLONE_THREAD))
    return calls
