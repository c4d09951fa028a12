"""Where `mullover` and `python -m bots` begin."""

import gc
import io
import resource
import sys
from typing import cast

OPEN_FILES = 10_240


def main() -> None:
    # At its usual pace, the collector takes a fifth of start-up, and later stalls every call in flight at once.
    gc.set_threshold(100_000, 20, 100)
    cast(io.TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8")
    # Each call in flight holds a socket, and the usual allowance is as low as 256.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < OPEN_FILES:
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard if 0 <= hard < OPEN_FILES else OPEN_FILES, hard))

    from agent.errors import MulloverError
    from bots.cli import app

    try:
        app(prog_name="mullover")
    except MulloverError as error:
        from bots.terminal.screen import visible

        sys.exit(visible(str(error)))
    finally:
        gc.freeze()  # or the interpreter collects everything once more on its way out


if __name__ == "__main__":
    main()
