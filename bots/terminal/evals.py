"""The `eval` command. It runs its trials itself, without the job queue, so it may run beside `serve`."""

import asyncio
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.padding import Padding
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table

from agent.errors import MulloverError
from agent.evals.datasets import KNOWN
from agent.evals.report import advice, comparison_as_json, prepare_reports, run_as_json
from agent.evals.types import Arm, Result
from bots.service.audience import OPERATOR
from bots.service.engine import Engine
from bots.service.evals.command.arguments import Arguments, parse
from bots.service.evals.command.bot_default import BotDefault
from bots.service.evals.command.grammar import FILE_FORMAT, examples, usage
from bots.service.evals.command.subcommands import Subcommands
from bots.service.evals.planning.estimate import dry_run, estimate
from bots.service.evals.planning.planner import Plan, Planner
from bots.service.evals.results.report import RunReport
from bots.service.evals.results.standing import ALL_FAILED, title, why_unfinished
from bots.service.evals.results.visible_runs import VisibleRuns
from bots.service.evals.running.rounds import next_round, trials_left
from bots.service.evals.running.runner import Runner
from bots.service.evals.running.slots import Slots
from bots.service.evals.wording import EvalError, Wording
from bots.settings import Settings
from bots.terminal.screen import note, print_json, styled, visible
from storage.evals.candidates import TEAM
from storage.evals.results import Count, is_graded
from storage.evals.runs import State, StoredRun
from storage.store import Store

WORDING = Wording(command="mullover eval")
SYNOPSIS = (
    "mullover eval DATASET runs every strategy with every model on the same items. "
    f"DATASET is {', '.join((*KNOWN, TEAM))} or the path of a file or folder. Without one, a small built-in set is run."
)
USUAL_FOLDER = Path("eval-results")
PERSON = "terminal"  # in the record of applied arms
GATE_FAILED = 3
SETTLING_SECONDS = 1  # by then the first calls are out, and the CPU has time to spare


def read_arguments(words: Sequence[str]) -> Arguments:
    with WORDING.refusals():
        return parse(words, terminal=True)


def show_help() -> None:
    console, options = Console(), usage(WORDING, terminal=True)
    for text, forms in ((SYNOPSIS, examples(WORDING)), (f"\n{FILE_FORMAT.en}", options)):
        table = Table.grid(padding=(0, 2))
        for form, meaning in forms:
            table.add_row(styled(form, "bold"), styled(meaning))
        console.print(styled(text), Padding(table, (1, 0, 0, 2), expand=False))


async def evaluate(settings: Settings, engine: Engine, store: Store, arguments: Arguments) -> int:
    """Returns the exit code, unless the run could not be made."""
    subcommands = Subcommands(settings, engine, store, OPERATOR, WORDING)
    default = BotDefault(settings, engine, store, WORDING)
    with WORDING.refusals():
        match arguments.verb:
            case "compare" if arguments.as_json:
                print_json(comparison_as_json(await subcommands.comparison(*arguments.runs)))
            case "apply":
                _show((await default.apply(VisibleRuns(store, OPERATOR), arguments, PERSON))[0])
            case "undo":
                _show(await default.undo(PERSON))
            case "schedule":
                raise MulloverError(
                    "A schedule posts to a chat, so set it there with /eval schedule. Here, use cron with --baseline."
                )
            case _ if said := await subcommands.answer(arguments):
                _show(said.whole)
            case _:
                return await _run(settings, engine, store, arguments)
    return 0


async def _run(settings: Settings, engine: Engine, store: Store, arguments: Arguments) -> int:
    planner = Planner(settings, engine, store, OPERATOR, anywhere=True)
    if arguments.dry_run:
        expected = await dry_run(store, engine.models, await _plan(planner, arguments))
        if arguments.as_json:
            print_json(expected.as_json())
        else:
            _show(expected.text("en"))
        return 0
    out = Path(arguments.out).expanduser() if arguments.out else None
    _require_writable(out or USUAL_FOLDER)
    if arguments.verb == "resume":
        run = await planner.to_resume(arguments, in_chat=False)
    else:  # the plan is not kept, so that its dataset is freed before the run
        run = await planner.create(await _plan(planner, arguments), arguments.concurrency)
    try:
        if run.state != State.FINISHED or await trials_left(store, run):
            run = await _work(settings, engine, store, run)
        report = await RunReport.of(store, run, OPERATOR, "en")
        if report.summary.done:
            await _present(report, out or USUAL_FOLDER / str(run.id), as_json=arguments.as_json)
    except asyncio.CancelledError:
        note(f"Interrupted. mullover eval --resume {run.id} carries on from there.")
        raise
    return _exit_code(report, as_json=arguments.as_json)


async def _plan(planner: Planner, arguments: Arguments) -> Plan:
    return await planner.plan(arguments, await planner.dataset(arguments), attached={})


async def _work(settings: Settings, engine: Engine, store: Store, run: StoredRun) -> StoredRun:
    for line in (title(run, WORDING), *run.notes, (await estimate(store, engine.models, run)).text("en")):
        note(line)
    async with next_round(store, run, follower=None) as begun:
        with _progress_bar(await store.results.count(begun)) as advance:
            preparing = threading.Timer(SETTLING_SECONDS, prepare_reports)
            preparing.start()
            try:
                await Runner(settings, engine, store, begun, Slots(), advance).work(begun.pages())
            finally:
                preparing.cancel()
        return await VisibleRuns(store, OPERATOR).get(run.id)


async def _present(report: RunReport, folder: Path, *, as_json: bool) -> None:
    if as_json:
        print_json(run_as_json(report.summary, report.gate))
    else:
        _show((await report.scores()).whole)
    paths = await report.write_files(folder)
    note(f"Reports are in {folder}: {', '.join(path.name for path in paths)}")


def _exit_code(report: RunReport, *, as_json: bool) -> int:
    run, gate = report.run, report.gate
    if run.state != State.FINISHED:
        raise MulloverError(why_unfinished(run, WORDING))
    if report.summary.all_failed:
        raise EvalError(ALL_FAILED, run=run.id)
    if gate and as_json:
        note(" ".join(advice.gate(gate, "en")))
    return 0 if gate is None or gate.passed else GATE_FAILED if gate.fell else 1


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


def _show(markdown: str) -> None:
    from rich.markdown import Markdown

    Console().print(Markdown(visible(markdown), code_theme="ansi_dark", hyperlinks=False))
