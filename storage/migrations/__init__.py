"""Bringing a database up to date. A released migration is never edited."""

from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.database import Database, StorageError

FOLDER = Path(__file__).parent
REVISIONS = sorted(path.name[:4] for path in (FOLDER / "versions").glob("[0-9]*.py"))
_LOCK = 0x6D756C6C  # "mull"


async def migrate(database: Database) -> None:
    """All or nothing, and one process at a time."""

    async def work(connection: AsyncConnection) -> None:
        if not database.is_sqlite:  # there, the transaction itself is the lock
            await connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCK)))
        await connection.run_sync(_upgrade)

    await database.transaction(work)


def _upgrade(connection: sa.Connection) -> None:
    if sa.inspect(connection).has_table("alembic_version"):
        revision = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
        if revision == REVISIONS[-1]:
            return
        if revision not in REVISIONS:
            raise StorageError("This database was written by a newer Mullover. Upgrade Mullover to open it.")

    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    command.upgrade(config, "head")
