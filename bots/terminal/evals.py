"""The `eval` command. It runs its trials itself, without the job queue, so it may run beside `serve`."""

import asyncio
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.padding import Padding
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table

from agent.errors import MulloverError
from agent.evals.gate import Gate
from agent.evals.report import SectionedText, advice, comparison_as_json, prepare_reports, run_as_json
from agent.evals.summary import Summary
from agent.evals.types import Arm, Result
from bots.service.audience import OPERATOR
from bots.service.evals import applying
from bots.service.evals.arguments import Arguments
from bots.service.evals.baselines import summary_of
from bots.service.evals.estimate import estimate, rehearse
from bots.service.evals.grammar import FILE_FORMAT, examples, usage
from bots.service.evals.inquiries import ALL_FAILED, INQUIRIES, comparison_of, title, why_unfinished
from bots.service.evals.lab import Lab
from bots.service.evals.reporting import gate_on, scores_and_change, write_files
from bots.service.evals.runner import Runner
from bots.service.evals.slots import Slots
from bots.service.evals.voice import Voice
from bots.terminal.screen import print_json, styled, visible
from storage.evals.results import Count, is_graded
from storage.evals.runs import State, StoredRun

VOICE = Voice(terminal=True, audience=OPERATOR)
USUAL_FOLDER = Path("eval-results")
PERSON = "terminal"  # in the record of applied arms
GATE_FAILED = 3
SETTLING_SECONDS = 1  # by then the first calls are out, and the CPU has time to spare


def show_help() -> None:
    synopsis, lines = usage(VOICE)
    console = Console()
    for text, forms in ((synopsis, examples(VOICE)), (f"\n{VOICE.say(FILE_FORMAT)}", lines)):
        table = Table.grid(padding=(0, 2))
        for form, meaning in forms:
            table.add_row(styled(form, "bold"), styled(meaning))
        console.print(styled(text), Padding(table, (1, 0, 0, 2), expand=False))


async def evaluate(lab: Lab, arguments: Arguments) -> int:
    """Returns the exit code, unless the run could not be made."""
    match arguments.verb:
        case "compare" if arguments.as_json:
            print_json(comparison_as_json(await comparison_of(lab, arguments)))
        case "apply":
            _show((await applying.apply(lab, arguments, PERSON))[0])
        case "undo":
            _show(await applying.undo(lab, PERSON))
        case "schedule":
            raise MulloverError(
                "A schedule posts to a chat, so set it there with /eval schedule. Here, use cron with --baseline."
            )
        case verb if verb in INQUIRIES:
            _show(await INQUIRIES[verb](lab, arguments))
        case _ if arguments.dry_run:
            await _rehearse(lab, arguments)
        case _:
            return await _run(lab, arguments)
    return 0


async def _rehearse(lab: Lab, arguments: Arguments) -> None:
    dataset = await lab.dataset(arguments)
    rehearsal = await rehearse(lab, await lab.plan(arguments, dataset), dataset)
    if arguments.as_json:
        print_json(rehearsal.as_json())
    else:
        _show(rehearsal.text("en"))


async def _run(lab: Lab, arguments: Arguments) -> int:
    out = Path(arguments.out).expanduser() if arguments.out else None
    _require_writable(out or USUAL_FOLDER)
    run = await (lab.to_resume(arguments) if arguments.verb == "resume" else _create(lab, arguments))
    try:
        if run.state != State.FINISHED or await lab.trials_left(run):
            run = await _work(lab, run)
        summary = await summary_of(lab.store, run, lab.voice)
        gate = await gate_on(lab.store, summary, lab.voice)
        if summary.done:
            await _report(lab, run, summary, gate, out or USUAL_FOLDER / str(run.id), as_json=arguments.as_json)
    except asyncio.CancelledError:
        note(f"Interrupted. mullover eval --resume {run.id} carries on from there.")
        raise
    if run.state != State.FINISHED:
        raise MulloverError(why_unfinished(lab, run))
    if summary.all_failed:
        raise MulloverError(lab.voice.say(ALL_FAILED, run=run.id))
    if gate and arguments.as_json:
        note(" ".join(advice.gate(gate, "en")))
    return 0 if gate is None or gate.passed else GATE_FAILED if gate.fell else 1


async def _create(lab: Lab, arguments: Arguments) -> StoredRun:
    """A function of its own, so that the dataset is freed before the run."""
    dataset = await lab.dataset(arguments)
    return await lab.create(await lab.plan(arguments, dataset), dataset, arguments.concurrency)


async def _work(lab: Lab, run: StoredRun) -> StoredRun:
    for line in (title(lab, run), *run.notes, (await estimate(lab, run)).text("en")):
        note(line)
    async with lab.beginning(run, follower=None) as begun:
        with _progress_bar(await lab.store.results.count(begun)) as advance:
            preparing = threading.Timer(SETTLING_SECONDS, prepare_reports)
            preparing.start()
            try:
                await Runner(lab, begun, Slots(), advance).work(begun.pages())
            finally:
                preparing.cancel()
        return await lab.get(run.id)


async def _report(
    lab: Lab, run: StoredRun, summary: Summary, gate: Gate | None, folder: Path, *, as_json: bool
) -> None:
    if as_json:
        print_json(run_as_json(summary, gate))
    else:
        _show(await scores_and_change(lab.store, summary, gate, lab.voice))
    paths = await write_files(lab.store, run, summary, gate, folder, lab.voice)
    note(f"Reports are in {folder}: {', '.join(path.name for path in paths)}")


@contextmanager
def _progress_bar(count: Count) -> Iterator[Callable[[Result], None]]:
    columns = (BarColumn(), MofNCompleteColumn(), TextColumn("errors: {task.fields[errors]}"), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), refresh_per_second=4, redirect_stdout=False) as bar:
        task = bar.add_task("", total=count.planned, completed=count.done, errors=0)
        unsettled: set[tuple[Arm, str, int]] = set()  # these may come again
        errors: set[tuple[Arm, str, int]] = set()

        def advance(result: Result) -> None:
            trial = (result.arm, result.item_id, result.repeat)
            if result.error and not errors:
                bar.console.print(styled(f"Error: {result.error}", "yellow"), soft_wrap=True)
            (errors.discard if result.verdict else errors.add)(trial)
            bar.update(task, advance=trial not in unsettled, errors=len(errors))
            if not is_graded(result):
                unsettled.add(trial)

        yield advance


def _require_writable(folder: Path) -> None:
    """Better known before the run is paid for."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise MulloverError(f"Cannot write the reports to {folder}. Name another folder with --out.")


def _show(said: SectionedText | str) -> None:
    from rich.markdown import Markdown

    markdown = said.whole if isinstance(said, SectionedText) else said
    Console().print(Markdown(visible(markdown), code_theme="ansi_dark", hyperlinks=False))


def note(text: str) -> None:
    Console(stderr=True).print(styled(text), soft_wrap=True)
