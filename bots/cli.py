"""The `mullover` command. Each subcommand imports its own parts, so that none pays for the others'."""

import asyncio
import sys
from pathlib import Path
from typing import Annotated

import typer

from agent.errors import MulloverError
from agent.strategies import STRATEGIES
from bots.settings import load_settings, reveal
from bots.terminal.screen import visible
from bots.wiring import open_database, open_engine

app = typer.Typer(
    help="A bot that checks its answers. Settings come from the environment or .env.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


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


@app.command()
def dataset(
    name: Annotated[str, typer.Argument(metavar="DATASET", help="A known name or a file.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print every item as JSON.")] = False,
) -> None:
    """Show what is read from a dataset."""
    from agent.evals.datasets import load
    from bots.terminal.dataset import preview

    preview(load(name, folder=load_settings().datasets_dir, anywhere=True), as_json=as_json)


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


def _require_sqlite_installation(data_dir: Path) -> None:
    from storage.database import SQLITE_FILE

    if not (data_dir / SQLITE_FILE).exists():
        raise MulloverError(
            f"There is no {SQLITE_FILE} in {data_dir}. Set MULLOVER_DATA_DIR to the folder that has it."
        )


def main() -> None:
    try:
        app(prog_name="mullover")
    except MulloverError as error:
        sys.exit(visible(str(error)))
