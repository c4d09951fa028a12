"""From a run's stored results to its scores and its files."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path

from agent.errors import MulloverError
from agent.evals.comparison import compare_runs
from agent.evals.gate import Gate, gate_of
from agent.evals.report import SectionedText, scores, write_reports
from agent.evals.summary import Summary
from agent.evals.types import Result, Transcript
from agent.text.language import Language
from bots.service.audience import Audience
from bots.service.evals.results.visible_runs import VisibleRuns
from storage.evals.runs import StoredRun
from storage.store import Store


@dataclass(frozen=True, slots=True)
class RunReport:
    run: StoredRun
    summary: Summary
    gate: Gate | None
    _store: Store
    _runs: VisibleRuns
    _language: Language

    @staticmethod
    async def of(store: Store, run: StoredRun, audience: Audience, language: Language) -> "RunReport":
        runs = VisibleRuns(store, audience, language)
        summary, name = await runs.summary(run), run.record.terms.baseline
        baseline = await runs.named_baseline(name, summary.items) if name else None
        return RunReport(run, summary, await asyncio.to_thread(gate_of, summary, baseline), store, runs, language)

    async def scores(self) -> SectionedText:
        """With the change since the usual baseline, unless the gate has one of its own."""
        summary, gate, change = self.summary, self.gate, None
        is_comparable = summary.finished and not summary.all_failed and not (gate and gate.comparison)
        if is_comparable and (earlier := await self._runs.usual_baseline(summary.run)):
            with suppress(MulloverError):  # the same name, but no item in common
                change = await asyncio.to_thread(compare_runs, await self._runs.summary(earlier), summary)
        return await asyncio.to_thread(scores, summary, self._language, gate, change)

    async def write_files(self, folder: Path) -> list[Path]:
        """Written in a thread, which reads the transcripts a page at a time."""
        loop, abandoned = asyncio.get_running_loop(), threading.Event()
        withholding = await self._runs.withholding(self.run)

        def entries() -> Iterator[tuple[Result, Transcript]]:
            for page in self.run.pages():
                if abandoned.is_set():
                    return
                whole = asyncio.run_coroutine_threadsafe(self._store.results.read_whole(self.run, page), loop).result()
                yield from starmap(withholding.entry, whole)

        try:
            return await asyncio.to_thread(write_reports, folder, self.summary, entries, self._language, self.gate)
        except OSError as error:
            raise MulloverError(f"Cannot write the reports to {folder}: {error.strerror}.") from error
        finally:
            abandoned.set()
