"""The `mullover` command. Each subcommand imports its own parts, so that none pays for the others'."""

import asyncio
import gc
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from agent.errors import MulloverError
from agent.evals.types import Dataset
from agent.strategies import STRATEGIES
from bots.settings import Settings, load_settings, reveal
from bots.wiring import open_database, open_engine

app = typer.Typer(
    help="A bot that checks its answers. Settings come from the environment or .env.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

DatasetName = Annotated[str, typer.Argument(metavar="DATASET", help="A known name or a file.")]
QuestionColumn = Annotated[str | None, typer.Option(metavar="NAME", help="Where the file has its questions.")]
AnswerColumn = Annotated[str | None, typer.Option(metavar="NAME", help="Where the file has its answers.")]


@app.command()
def ask(
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", help="The question, or - for standard input.")],
    strategy: Annotated[str | None, typer.Option(help=f"One of {', '.join(STRATEGIES)}.")] = None,
    model: Annotated[str | None, typer.Option(help="A name from models.toml, or a model id.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Answer one question, showing each step."""
    from bots.terminal.ask import ask

    settings = load_settings()
    text = sys.stdin.read() if question == ["-"] else " ".join(question)

    async def run() -> None:
        async with open_engine(settings) as engine:
            await ask(settings, engine, text, strategy or settings.mullover_strategy, model, as_json=as_json)

    asyncio.run(run())


@app.command()
def chat() -> None:
    """Talk with the bot in the terminal. Nothing is kept afterwards."""
    from bots.terminal.chat import chat

    settings = load_settings()

    async def run() -> None:
        async with open_engine(settings) as engine:
            await chat(settings, engine)

    asyncio.run(run())


# Its arguments are also those of /eval in chat, so one parser of our own reads them.
@app.command("eval", add_help_option=False, context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def evaluate(context: typer.Context) -> None:
    """Measure the accuracy and cost of strategies and models."""
    gc.set_threshold(50_000)  # at the default, looking for cycles takes a marked share of a run's CPU
    from bots.core.evals.arguments import parse
    from bots.core.evals.lab import Lab
    from bots.terminal.evals import VOICE, evaluate, show_help

    arguments = parse(context.args, VOICE)
    if arguments.verb == "help":
        show_help()
        return
    settings = load_settings()

    async def run() -> None:
        async with open_engine(settings) as engine, open_database(settings) as store:
            await evaluate(Lab(settings, engine, store, VOICE), arguments)

    asyncio.run(run())
    gc.freeze()  # spares the interpreter a last search on its way out


@app.command()
def dataset(
    name: DatasetName,
    question_column: QuestionColumn = None,
    answer_column: AnswerColumn = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every item as JSON.")] = False,
) -> None:
    """Show what is read from a dataset."""
    from bots.terminal.dataset import preview

    preview(asyncio.run(_read_dataset(load_settings(), name, question_column, answer_column)), as_json=as_json)


@app.command()
def grade(
    name: DatasetName,
    responses: Annotated[Path, typer.Argument(help="JSON Lines of question_id and model_response.")],
    question_column: QuestionColumn = None,
    answer_column: AnswerColumn = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every verdict as JSON.")] = False,
) -> None:
    """Score saved replies, without solving anything."""
    from agent.evals.grading import read_responses
    from bots.terminal.grade import grade_replies

    settings, replies = load_settings(), read_responses(responses)

    async def run() -> None:
        dataset = await _read_dataset(settings, name, question_column, answer_column)
        async with open_engine(settings) as engine:
            await grade_replies(engine, dataset, replies, as_json=as_json)

    asyncio.run(run())


@app.command()
def serve(
    no_jobs: Annotated[bool, typer.Option("--no-jobs", help="Only take messages in; workers answer them.")] = False,
) -> None:
    """Run the bot on whichever platforms are configured."""
    from bots.serve import run_until_signalled

    asyncio.run(run_until_signalled(load_settings(), listen=True, work=not no_jobs))


@app.command()
def worker() -> None:
    """Answer questions and run evals that a `serve` process took in."""
    from bots.serve import run_until_signalled

    asyncio.run(run_until_signalled(load_settings(), listen=False, work=True))


@app.command()
def doctor() -> None:
    """Try each configured piece, and say how to mend what fails."""
    from bots.doctor import doctor

    asyncio.run(doctor(load_settings()))


@app.command()
def backup(file: Annotated[Path, typer.Argument(help="The new file.")]) -> None:
    """Write a consistent copy of the database to a SQLite file. The bot may be running."""
    from storage.transfer import back_up

    settings = load_settings()
    if not settings.database_url:
        _require_sqlite_installation(settings.mullover_data_dir)

    async def run() -> int:
        async with open_database(settings) as store:
            return await back_up(store.database, file)

    print(f"Wrote {asyncio.run(run()):,} rows to {file}.")


@app.command()
def copy_to_postgres() -> None:
    """Copy the SQLite installation in MULLOVER_DATA_DIR into the empty database at DATABASE_URL."""
    from storage.transfer import move_in

    settings = load_settings()
    if not reveal(settings.database_url):
        raise MulloverError("Set DATABASE_URL to the PostgreSQL database to copy into.")
    _require_sqlite_installation(settings.mullover_data_dir)

    async def run() -> int:
        on_sqlite = settings.model_copy(update={"database_url": None})
        async with open_database(on_sqlite) as source, open_database(settings) as target:
            return await move_in(source.database, target.database)

    print(f"Copied {asyncio.run(run()):,} rows. The SQLite files are left as they were.")


async def _read_dataset(settings: Settings, name: str, question: str | None, answer: str | None) -> Dataset:
    from agent.evals.datasets import Columns
    from bots.core.evals.sources import find_dataset, is_team

    async with open_database(settings) if is_team(name) else nullcontext() as store:
        return await find_dataset(name, settings, store, Columns(question, answer), anywhere=True)


def _require_sqlite_installation(data_dir: Path) -> None:
    from storage.database import SQLITE_FILE

    if not (data_dir / SQLITE_FILE).exists():
        raise MulloverError(
            f"There is no {SQLITE_FILE} in {data_dir}. Set MULLOVER_DATA_DIR to the folder that has it."
        )
