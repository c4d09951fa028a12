"""The sizes of processes and files, in megabytes."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

import psutil


def megabytes_of(process: psutil.Process) -> float:
    """0 once it has ended."""
    try:
        return process.memory_info().rss / 1e6
    except psutil.Error:
        return 0


def megabytes_in(files: Iterable[Path]) -> float:
    """One that is missing counts for nothing. Whoever opens it will say so."""
    return sum(file.stat().st_size for file in files if file.exists()) / 1e6


def started_here() -> Collection[psutil.Process]:
    """This process and its descendants. Not the forks, since most of their memory is their parent's."""
    found = [ours := psutil.Process()]
    for process in ours.children(recursive=True):
        with suppress(psutil.Error):
            if (parent := process.parent()) and process.cmdline() != parent.cmdline():
                found.append(process)
    return found
