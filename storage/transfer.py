"""Copying a whole installation from one database to another, as it stood at one moment."""

import tempfile
from contextlib import aclosing
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.restoring import is_restored, mark_home
from storage.sql.database import Database, StorageError, locate
from storage.sql.locks import FileLocks
from storage.sql.schema import Json, metadata
from storage.store import open_store

BATCH = 500


async def back_up(source: Database, destination: Path) -> int:
    """Write a SQLite file, whichever database is in use. It appears only when it is whole."""
    if destination.exists():
        raise StorageError(f"{destination} already exists. Name a new file.")
    try:
        with tempfile.TemporaryDirectory(dir=destination.parent) as folder:
            async with open_store(locate(Path(folder), None)) as target:
                rows = await _copy(source, target.database)
            target.database.file.chmod(0o600)
            target.database.file.rename(destination)
    except OSError as error:
        raise StorageError(f"{destination} cannot be written ({error.strerror}). Name another place.") from error
    return rows


async def move_in(source: Database, target: Database) -> int:
    """Copy a SQLite installation into an empty database. Waiting questions get new jobs there when it starts."""
    async with aclosing(FileLocks(source)) as locks:
        if await locks.in_use():
            raise StorageError(
                "Mullover is running on this SQLite database. Stop it first, or new messages would be left behind."
            )
    rows = await _copy(source, target)
    if await is_restored(source):
        await mark_home(target, "a backup")
    return rows


async def _copy(source: Database, target: Database) -> int:
    tables = [table for table in metadata.sorted_tables if not table.info.get("transient")]

    async def write(writer: AsyncConnection) -> int:
        for table in tables:
            # Pacing is all that a bot stores before anyone has spoken to it.
            if table.name != "paces" and await writer.scalar(sa.select(sa.exists().select_from(table))):
                raise StorageError("The database that DATABASE_URL names already holds data. Use an empty one.")
        async with source.engine.connect() as reader:
            if source.is_sqlite:
                await reader.exec_driver_sql("BEGIN")
            else:
                await reader.execution_options(isolation_level="REPEATABLE READ")
            try:
                return sum([await _copy_table(table, reader, writer) for table in tables])
            finally:
                await reader.invalidate()  # ends the snapshot

    return await target.transaction(write)


async def _copy_table(table: sa.Table, reader: AsyncConnection, writer: AsyncConnection) -> int:
    # JSON goes across as the text that it is.
    raw = sa.table(table.name, *(sa.column(c.name, sa.Text if isinstance(c.type, Json) else c.type) for c in table.c))
    await writer.execute(raw.delete())
    count = 0
    async with reader.stream(sa.select(raw).execution_options(yield_per=table.info.get("batch", BATCH))) as result:
        async for rows in result.mappings().partitions():
            await writer.execute(raw.insert(), [dict(row) for row in rows])
            count += len(rows)
    if (column := table.autoincrement_column) is not None:
        await _carry_counter(table.name, column, reader, writer)
    return count


async def _carry_counter(table: str, column: sa.Column[int], reader: AsyncConnection, writer: AsyncConnection) -> None:
    """Buttons in old messages name ids, so even those of erased rows must not be given out again."""
    counters = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))
    sequence = sa.func.pg_get_serial_sequence(table, column.name)
    if reader.dialect.name == "sqlite":
        last = await reader.scalar(sa.select(counters.c.seq).where(counters.c.name == table))
    else:
        last = await reader.scalar(sa.select(sa.func.pg_sequence_last_value(sequence)))
    last = last or await reader.scalar(sa.select(sa.func.max(column)))
    if last and writer.dialect.name == "sqlite":
        await writer.execute(counters.delete().where(counters.c.name == table))
        await writer.execute(counters.insert().values(name=table, seq=last))
    elif last:
        await writer.execute(sa.select(sa.func.setval(sequence, last)))
