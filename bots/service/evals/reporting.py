"""From a run's stored results to its scores and its files."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import suppress
from itertools import starmap
from pathlib import Path

from agent.errors import MulloverError
from agent.evals.comparison import compare_runs
from agent.evals.gate import Gate, gate_of
from agent.evals.report import SectionedText, scores, write_reports
from agent.evals.summary import Summary
from agent.evals.types import Result, Transcript
from bots.service.evals.baselines import named_baseline, summary_of, usual_baseline
from bots.service.evals.veil import veil_over
from bots.service.evals.voice import Voice
from storage.evals.runs import StoredRun
from storage.store import Store


async def gate_on(store: Store, summary: Summary, voice: Voice) -> Gate | None:
    name = summary.run.terms.baseline
    baseline = await named_baseline(store, name, summary.items, voice) if name else None
    return await asyncio.to_thread(gate_of, summary, baseline)


async def scores_and_change(store: Store, summary: Summary, gate: Gate | None, voice: Voice) -> SectionedText:
    change = None
    is_comparable = summary.finished and not summary.all_failed and not (gate and gate.comparison)
    if is_comparable and (earlier := await usual_baseline(store, summary, voice)):
        with suppress(MulloverError):  # the same name, but no item in common
            change = await asyncio.to_thread(compare_runs, await summary_of(store, earlier, voice), summary)
    return await asyncio.to_thread(scores, summary, voice.language, gate, change)


async def write_files(
    store: Store, run: StoredRun, summary: Summary, gate: Gate | None, folder: Path, voice: Voice
) -> list[Path]:
    """Written in a thread, which reads the transcripts a page at a time."""
    loop, abandoned = asyncio.get_running_loop(), threading.Event()
    veil = await veil_over(store, run, voice)

    def entries() -> Iterator[tuple[Result, Transcript]]:
        for page in run.pages():
            if abandoned.is_set():
                return
            whole = asyncio.run_coroutine_threadsafe(store.results.read_whole(run, page), loop).result()
            yield from starmap(veil.entry, whole)

    try:
        return await asyncio.to_thread(write_reports, folder, summary, entries, voice.language, gate)
    except OSError as error:
        raise MulloverError(f"Cannot write the reports to {folder}: {error.strerror}.") from error
    finally:
        abandoned.set()
