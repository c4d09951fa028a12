"""Logs that say which message each line is about, and never hold a secret."""

import logging
from collections.abc import Collection
from contextvars import ContextVar

working_on: ContextVar[str] = ContextVar("working_on", default="")

SHORTEST_SECRET = 6  # hiding a stand-in key such as "none" would only mangle the log


class SafeFormatter(logging.Formatter):
    def __init__(self, secrets: Collection[str]) -> None:
        super().__init__("%(asctime)s %(levelname)s %(about)s%(message)s")
        self._secrets = sorted((secret for secret in secrets if len(secret) >= SHORTEST_SECRET), key=len, reverse=True)

    def format(self, record: logging.LogRecord) -> str:
        record.about = f"[{about}] " if (about := working_on.get()) else ""
        line = super().format(record)  # with the traceback, if there is one
        for secret in self._secrets:
            line = line.replace(secret, "[secret]")
        return line


def set_up_logging(secrets: Collection[str], level: int) -> None:
    """Libraries log only warnings: below that, several of them print tokens."""
    handler = logging.StreamHandler()
    handler.setFormatter(SafeFormatter(secrets))
    logging.basicConfig(level=max(level, logging.WARNING), handlers=[handler], force=True)
    for package in ("agent", "bots", "storage"):
        logging.getLogger(package).setLevel(level)
    # DBOS adds a handler of its own unless it finds one.
    logging.getLogger("dbos").handlers = [handler]
    logging.getLogger("dbos").propagate = False
