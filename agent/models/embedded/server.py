"""The child process: fetch the weights, then serve them on loopback until standard input closes.

It reports to its parent in lines of JSON on standard output. Progress bars go to standard error.
"""

import json
import os
import secrets
import sys
import tempfile
import threading
from pathlib import Path
from typing import IO, Any

from agent.errors import MulloverError
from agent.models.embedded.weights import fetch

_PROMPT_CACHE_MIB = 512  # llama.cpp would take 8,192
_LOG_ERRORS_ONLY = 1


def main(model: str, window: int, slots: int) -> None:
    parent = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # no library's print may pass for a report

    def report(**message: str) -> None:
        print(json.dumps(message), file=parent, flush=True)

    watcher = threading.Thread(target=_exit_with_parent, daemon=True)
    watcher.start()
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    key = secrets.token_urlsafe()
    try:
        name, path = fetch(model, lambda note: report(note=note))
        with tempfile.TemporaryFile() as log:
            server = _serve(path, window, slots, key, log)
    except MulloverError as error:
        report(error=str(error))
    else:
        report(note=f"Running the embedded model {name}.")
        report(url=f"{server.listening_address}/v1", key=key)
    watcher.join()


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _serve(path: Path, window: int, slots: int, key: str, log: IO[bytes]) -> Any:
    for stream in (sys.stdout, sys.stderr):
        os.dup2(log.fileno(), stream.fileno())
    # Threads that spin while they wait starve each other whenever anything else wants a core.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = str(path)
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [key]  # or any web page open on this machine could call it
    params.ui = False
    params.use_jinja = True
    params.n_parallel = slots
    params.kv_unified = True
    params.n_ctx = window * min(slots, 2)  # the slots share it: few calls fill a window, and each costs 600 MB
    params.cache_ram_mib = _PROMPT_CACHE_MIB
    params.verbosity = _LOG_ERRORS_ONLY
    params.cpuparams.poll = params.cpuparams_batch.poll = 0
    try:
        return xllamacpp.Server(params)
    except RuntimeError as error:
        log.seek(0)
        reason = log.readline().decode(errors="replace").strip() or error
        raise MulloverError(f"llama.cpp cannot load {path} ({reason}). If the file is damaged, delete it.") from error


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
