"""The process that every program is forked from. It is told only a workspace's path and the packages to import.

It ends when Mullover closes its standard input.
"""

import gc
import json
import os
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from agent.tools.jail.workspace import Workspace


def serve() -> None:
    # Two imports that we do not use would take most of the start: nono's audit log, and time_machine's plugin.
    sys.modules["nono_py.audit"] = ModuleType("audit")
    sys.modules["pytest"] = None  # type: ignore[assignment]
    try:
        from agent.tools.jail import confinement, packages, supervisor

        confinement.prepare()
    except Exception as error:
        print(" ".join(str(error).split()), flush=True)
        return
    del sys.modules["pytest"]
    print("ready", flush=True)
    os.dup2(2, 1)

    control = socket.socket(fileno=0)
    while True:
        message, descriptors, _, _ = socket.recv_fds(control, 8192, 1)
        if not message:
            return
        root, wanted = json.loads(message)
        packages.preload(wanted)
        gc.freeze()  # or a child's first collection would copy every page
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # supervisors need no reaping
        with socket.socket(fileno=descriptors[0]) as line, suppress(OSError):
            if not os.fork():
                try:
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # in place of the control socket
                    supervisor.guard(Workspace(Path(root)), line)
                finally:
                    os._exit(0)


if __name__ == "__main__":
    serve()
