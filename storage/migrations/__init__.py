"""Bringing a database up to date. A released migration is never edited."""

from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.sql.database import Database, StorageError
from storage.sql.schema import metadata

FOLDER = Path(__file__).parent
REVISIONS = sorted(path.name[:4] for path in (FOLDER / "versions").glob("[0-9]*.py"))
_VERSION = sa.Table("alembic_version", sa.MetaData(), sa.Column("version_num", sa.String(32), primary_key=True))
_LOCK = 0x6D756C6C  # "mull"


async def migrate(database: Database) -> None:
    """All or nothing, and one process at a time."""

    async def work(connection: AsyncConnection) -> None:
        if not database.is_sqlite:  # there, the transaction itself is the lock
            await connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCK)))
        await connection.run_sync(_bring_up_to_date)

    await database.transaction(work)


def _bring_up_to_date(connection: sa.Connection) -> None:
    if not sa.inspect(connection).has_table(_VERSION.name):
        # The same as running every migration, as a test shows, and much quicker.
        metadata.create_all(connection)
        _VERSION.create(connection)
        connection.execute(_VERSION.insert().values(version_num=REVISIONS[-1]))
    revision = connection.scalar(_VERSION.select())
    if revision not in REVISIONS:
        raise StorageError("This database was written by a newer Mullover. Upgrade Mullover to open it.")
    if revision != REVISIONS[-1]:
        upgrade(connection, "head")


def upgrade(connection: sa.Connection, revision: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    command.upgrade(config, revision)
