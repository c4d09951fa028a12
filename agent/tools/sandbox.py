"""Runs a model's Python: in the jail where that holds, on Monty where it does not, and never unconfined."""

import asyncio
import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Literal

from agent.errors import MulloverError
from agent.materials.bounded import Bounds, bounded
from agent.materials.tables.bundles import as_json
from agent.materials.unreadable import Unreadable
from agent.system.footprint import megabytes_in
from agent.system.scheduler import AT_ONCE, SCHEDULER, NoRoom
from agent.tools.execution import Execution
from agent.tools.jail.client import Jail
from agent.tools.jail.limits import Limits
from agent.tools.jail.probes import fault_in
from agent.tools.jail.workspace import BUNDLE
from agent.tools.monty import MAX_MEMORY, Monty

log = logging.getLogger(__name__)

SandboxMode = Literal["auto", "jail", "monty"]

LEAST_MEGABYTES = 20  # of a program's own
EXPANSION = 6  # the memory that a program usually takes, as a multiple of its files' size
UNPACKING = Bounds(megabytes=1000)


@dataclass(frozen=True, slots=True)
class Confinement:
    kind: Literal["jail", "monty"]
    reason: str

    def __str__(self) -> str:
        where = "on CPython, in the jail" if self.kind == "jail" else "on Monty, with no pandas or charts"
        return f"Programs run {where}: {self.reason}."


class Sandbox:
    """Costs nothing until its first program. One serves any number of questions at once."""

    def __init__(self, mode: SandboxMode = "auto", limits: Limits | None = None) -> None:
        self._mode = mode
        self._jail = Jail(limits or Limits())
        self._monty = Monty((limits or Limits()).cpu_seconds, AT_ONCE)
        self._confinement: Confinement | None = None
        self._choosing = asyncio.Lock()

    async def run(
        self,
        code: str,
        files: Mapping[str, Path] | None = None,
        now: datetime | None = None,
        person: str = "",
        given: Mapping[str, object] | None = None,
        bundles: Sequence[Path] = (),
    ) -> Execution:
        """Run a program among copies of these files, with its clock set to `now` and the `given` names defined.

        It finds what the `bundles` hold in `tables`.
        """
        paths, given = dict(files or {}), given or {}
        if (await self.confinement()).kind == "monty":
            try:
                tables = json.loads(await bounded(as_json, bundles, bounds=UNPACKING)) if bundles else {}
            except Unreadable:
                return Execution("", "MemoryError: `tables` is too large for this machine. Read the file line by line.")
            names = {**given, "tables": tables}
            return await SCHEDULER.run(lambda _: self._monty.run(code, paths, now, names), MAX_MEMORY / 1e6, person)
        paths |= {BUNDLE.format(number): path for number, path in enumerate(bundles)}
        expected = LEAST_MEGABYTES + EXPANSION * megabytes_in(paths.values())
        try:
            return await SCHEDULER.run(partial(self._jail.run, code, paths, now, given), expected, person)
        except NoRoom as error:
            return Execution("", f"MemoryError: there is no room for more than {error.megabytes:,} MB")

    async def confinement(self) -> Confinement:
        """The first call tests the jail. Raises MulloverError if the jail is required and does not hold."""
        async with self._choosing:
            if self._confinement is None:
                self._confinement = await self._choose()
            return self._confinement

    async def prove(self) -> Confinement:
        """Like `confinement`, for a start-up: it leaves no process behind, since the first program may be far off."""
        async with self._choosing:
            if self._confinement is None:
                self._confinement = await self._choose()
                await self._jail.aclose()
            return self._confinement

    async def aclose(self) -> None:
        await asyncio.gather(self._jail.aclose(), self._monty.aclose())

    async def _choose(self) -> Confinement:
        if self._mode == "monty":
            log.info("%s", chosen := Confinement("monty", "MULLOVER_SANDBOX is monty"))
            return chosen
        fault = await fault_in(self._jail)
        if fault is None:
            log.info("%s", jailed := Confinement("jail", "it stopped every probe"))
            return jailed
        await self._jail.aclose()
        if self._mode == "jail":
            raise MulloverError(f"MULLOVER_SANDBOX is jail, but {fault}. See docs/sandbox.md, or set it to auto.")
        log.warning("%s", fallen_back := Confinement("monty", fault))
        return fallen_back
