"""One way to run a query, on SQLite or PostgreSQL."""

import asyncio
import logging
import secrets
import sqlite3
from collections import defaultdict
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from contextlib import closing
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.asyncio import AsyncConnection, create_async_engine

from agent.errors import MulloverError
from agent.system.backoff import pauses
from storage.sql.prepared import PRAGMAS, Shortcut

log = logging.getLogger(__name__)

SQLITE_FILE = "mullover.db"
GATHER_SECONDS = 0.04
OUTAGES = (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.TimeoutError, sqlite3.OperationalError)

T = TypeVar("T")
Row: TypeAlias = "sa.Row[*tuple[Any, ...]]"
Values = Mapping[str, Any]

# A job sets this, to wait an outage out. Elsewhere someone is waiting for an answer, so a query fails at once.
patient: ContextVar[bool] = ContextVar("patient", default=False)


class StorageError(MulloverError):
    """The database is out of reach, full or unusable."""


class Disowned(StorageError):
    """Others took this process for dead or frozen, and have its work. It may write nothing more."""


def locate(data_dir: Path, database_url: str | None) -> sa.URL:
    """The database that the settings name."""
    if database_url is None:
        return sa.URL.create("sqlite+aiosqlite", database=str(data_dir.resolve() / SQLITE_FILE))
    try:
        url = sa.make_url(database_url)
    except (sa.exc.ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise StorageError("DATABASE_URL must look like postgresql://user:password@host/name. Unset it to use SQLite.")
    return url.set(drivername="postgresql+psycopg")


def libpq_url(url: sa.URL) -> str:
    return url.set(drivername="postgresql").render_as_string(hide_password=False)


def tune_sqlite(connection: Any, _record: object) -> None:
    cursor = connection.cursor()
    for pragma in PRAGMAS:
        try:
            cursor.execute(f"PRAGMA {pragma}")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            # Another process is switching this new file to WAL. The pragma does not wait for it, but BEGIN does.
            for statement in ("BEGIN IMMEDIATE", "COMMIT", f"PRAGMA {pragma}"):
                cursor.execute(statement)
    cursor.close()


class Database:
    def __init__(self, url: sa.URL) -> None:
        self.url = url
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.process = f"mullover-{secrets.token_hex(6)}"  # by which others know it, and its sessions on PostgreSQL
        self.refusal = f"{self.process} has no lease"  # what a fence says
        self.disowned = asyncio.Event()
        self.session_options: dict[str, Any] = (
            {}
            if self.is_sqlite
            else {"application_name": self.process, "connect_timeout": 10, "tcp_user_timeout": 30_000}
        )
        # Most work is one statement, which needs no BEGIN and COMMIT around it. SQLite has one writer anyway, and
        # queueing for one connection is quicker than its sleeping for a lock.
        self.engine = create_async_engine(
            url,
            isolation_level="AUTOCOMMIT",
            skip_autocommit_rollback=True,
            hide_parameters=True,
            pool_size=1 if self.is_sqlite else 5,
            max_overflow=0,
            connect_args=self.session_options,
        )
        if self.is_sqlite:
            sa.event.listen(self.engine.sync_engine, "connect", tune_sqlite)
        self._shortcut = Shortcut(self.file)
        self._gathered: dict[sa.Executable, list[Values]] = defaultdict(list)
        self._next_commit: asyncio.Task[None] | None = None
        self._committing = asyncio.Lock()

    @property
    def file(self) -> Path:
        return Path(self.url.database or "")

    def insert(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        """An INSERT that can take ON CONFLICT."""
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    async def fence(self, statements: Sequence[str]) -> None:
        """Open every connection afresh with these. When they raise `refusal`, the process is disowned."""

        def put_up(connection: Any, _record: object) -> None:
            with closing(connection.cursor()) as cursor:
                for statement in statements:
                    cursor.execute(statement)

        await self.aclose()
        sa.event.listen(self.engine.sync_engine, "connect", put_up)
        self._shortcut = Shortcut(self.file, statements)

    def disown(self) -> Disowned:
        self.disowned.set()
        return Disowned("This process was taken for dead or frozen, and its work has gone to another.")

    async def execute(self, statement: sa.Executable, values: Values | Sequence[Values] | None = None) -> Sequence[Row]:
        async def work(connection: AsyncConnection) -> Sequence[Row]:
            result = await connection.execute(statement, values)
            return result.all() if result.returns_rows else ()

        return await self._run(work)

    async def prepared(self, statement: sa.Executable, values: Values) -> Sequence[Row]:
        """Like `execute`, but cheaper. The statement is built once, and has no list parameter or column default."""
        if self.is_sqlite:
            return await self._persist(lambda: self._shortcut.execute(statement, values))
        return await self.execute(statement, values)

    async def transaction(self, work: Callable[[AsyncConnection], Awaitable[T]]) -> T:
        """Run `work` atomically. It must use the connection that it is given, and may be run again."""

        async def atomically(connection: AsyncConnection) -> T:
            await connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN")
            try:
                result = await work(connection)
                await connection.exec_driver_sql("COMMIT")
            except BaseException:
                await connection.invalidate()  # closing rolls back, whatever state the failure left
                raise
            return result

        return await self._run(atomically)

    async def write(self, statement: sa.Executable, values: Values) -> None:
        """Like `prepared`, but it waits a moment for other writes, and they share one commit. For bulk work."""
        self._gathered[statement].append(values)
        if self._next_commit is None:
            self._next_commit = asyncio.create_task(self._commit_gathered())
        await asyncio.shield(self._next_commit)

    async def _commit_gathered(self) -> None:
        async with self._committing:
            await asyncio.sleep(GATHER_SECONDS)
            gathered, self._gathered, self._next_commit = self._gathered, defaultdict(list), None

            async def work(connection: AsyncConnection) -> None:
                for statement, rows in gathered.items():
                    await connection.execute(statement, rows)

            await self.transaction(work)

    async def _run(self, work: Callable[[AsyncConnection], Awaitable[T]]) -> T:
        async def connected() -> T:
            async with self.engine.connect() as connection:
                return await work(connection)

        # Cancelling a query would cost its connection, and leave us unsure whether it took effect.
        return await self._persist(lambda: _shielded(connected()))

    async def _persist(self, attempt: Callable[[], Awaitable[T]]) -> T:
        waits = pauses(0.1, 5)
        while True:
            try:
                return await attempt()
            except OUTAGES as error:
                failure = self.failure(getattr(error, "orig", error))
                if not patient.get():
                    raise failure from error
                log.warning("%s", failure)
            except (sa.exc.DBAPIError, sqlite3.IntegrityError) as error:
                if self.refusal in str(error):
                    raise self.disown() from None
                raise
            await asyncio.sleep(next(waits))

    def failure(self, cause: object) -> StorageError:
        advice = "MULLOVER_DATA_DIR and the free disk space" if self.is_sqlite else "DATABASE_URL and the server"
        reason = str(cause).strip().partition("\n")[0]
        return StorageError(f"The database cannot be used ({reason}). Check {advice}.")

    async def aclose(self) -> None:
        async with self._committing:
            await self._shortcut.aclose()
            await self.engine.dispose()


async def _shielded(query: Coroutine[Any, Any, T]) -> T:
    """If its caller has gone by then, its failure is nobody's news."""
    task = asyncio.create_task(query)
    task.add_done_callback(lambda _: task.cancelled() or task.exception())
    await asyncio.wait([task])
    return task.result()
