"""Whether a failed try is followed by another, and when."""

import asyncio
import logging
import random
import time
from collections import Counter

from agent.errors import Fault, ModelError
from agent.models.spec import ModelSpec
from agent.models.wire.advice import explain
from agent.models.wire.faults import Setback
from agent.types import Usage

log = logging.getLogger(__name__)

FIRST_BACKOFF = 0.5
LONGEST_BACKOFF = 16
LONGEST_RETRY_AFTER = 120
_TRIES = {"crowded": 10, "deadline": 2, Fault.UNAVAILABLE: 5, Fault.NO_REPLY: 2}
MOST_SILENT_TRIES = 5


class Retries:
    """The tries of one call."""

    def __init__(self, spec: ModelSpec) -> None:
        self._spec = spec
        self._failures: Counter[str] = Counter()
        self._last_start = time.monotonic() + max(spec.patience, 3 * (spec.timeout or 0))
        fitting = int(spec.patience // spec.timeout) if spec.timeout else 0  # a short timeout leaves time for more
        self._tries = _TRIES | {"deadline": max(_TRIES["deadline"], min(fitting, MOST_SILENT_TRIES))}

    @property
    def seconds(self) -> float:
        """How long the next try may stay silent. Some models think in silence, so a second try gets twice as long."""
        return self._spec.timeout or self._spec.patience / 3 * (1 + self._failures["deadline"])

    async def after(self, setback: Setback, usage: Usage | None = None, *, hopeless: bool = False) -> None:
        """Wait until the next try is due, or raise ModelError."""
        wait, message = self._wait(setback), explain(setback, self._spec)
        if hopeless or wait is None or time.monotonic() + wait > self._last_start:
            raise ModelError(setback.fault, message, usage) from None
        log.info("Retrying in %.1f s: %s", wait, message)
        await asyncio.sleep(wait)

    def _wait(self, setback: Setback) -> float | None:
        kind = (
            "crowded" if setback.crowded else setback.code if setback.code in ("deadline", "endless") else setback.fault
        )
        self._failures[kind] += 1
        if self._failures[kind] >= self._tries.get(kind, 1):
            return None
        if setback.wait is not None:
            return setback.wait if setback.wait <= LONGEST_RETRY_AFTER else None
        if kind in ("deadline", Fault.NO_REPLY):
            return 0
        return min(FIRST_BACKOFF * 2.0 ** (self._failures[kind] - 1), LONGEST_BACKOFF) * random.uniform(0.5, 1)
