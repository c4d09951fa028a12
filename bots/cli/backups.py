"""`backup` and `copy-to-postgres`."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from agent.errors import MulloverError

app = typer.Typer()


@app.command()
def backup(file: Annotated[Path, typer.Argument(help="The new file.")]) -> None:
    """Write a consistent copy of the database to a SQLite file. The bot may be running."""
    from bots.settings import load_settings
    from bots.wiring import open_database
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
    from bots.settings import load_settings, reveal
    from bots.wiring import open_database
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
    from storage.sql.database import SQLITE_FILE

    if not (data_dir / SQLITE_FILE).exists():
        raise MulloverError(
            f"There is no {SQLITE_FILE} in {data_dir}. Set MULLOVER_DATA_DIR to the folder that has it."
        )
