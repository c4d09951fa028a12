"""Named locks that end with their process, by which processes share one database and notice each other's death."""

import asyncio
import hashlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

import sqlalchemy as sa
from filelock import FileLock, Timeout

from storage.sql.database import Database, libpq_url

if TYPE_CHECKING:
    from psycopg import AsyncConnection


class Locks(Protocol):
    async def hold(self, name: str) -> bool:
        """Take the lock if it is free. Call it again now and then: it also tells whether the lock is still ours."""
        ...

    async def release(self, name: str) -> None: ...

    async def aclose(self) -> None: ...


def open_locks(database: Database) -> Locks:
    return FileLocks(database) if database.is_sqlite else AdvisoryLocks(database)


class FileLocks:
    def __init__(self, database: Database) -> None:
        self._folder = database.file.parent / "locks"
        self._held: dict[str, FileLock] = {}

    async def hold(self, name: str) -> bool:
        if name not in self._held:
            lock = FileLock(self._folder / name, blocking=False)
            try:
                lock.acquire()
            except Timeout:
                return False
            self._held[name] = lock
        return True

    async def release(self, name: str) -> None:
        if lock := self._held.pop(name, None):
            (self._folder / name).unlink(missing_ok=True)
            lock.release()

    async def in_use(self) -> bool:
        """Whether another process holds any lock."""
        return not all([await self.hold(path.name) for path in self._folder.glob("*")])

    async def aclose(self) -> None:
        for name in list(self._held):
            await self.release(name)


class AdvisoryLocks:
    """PostgreSQL frees these when their connection ends."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._connection: AsyncConnection[Any] | None = None
        self._held: set[str] = set()
        self._turn = asyncio.Lock()

    async def hold(self, name: str) -> bool:
        async with self._turn:
            if name in self._held:
                await self._ask("SELECT %s", name)  # fails if the connection, and so the lock, is gone
            elif await self._ask("SELECT pg_try_advisory_lock(%s)", name):
                self._held.add(name)
            return name in self._held

    async def release(self, name: str) -> None:
        async with self._turn:
            if name in self._held:
                await self._ask("SELECT pg_advisory_unlock(%s)", name)
                self._held.discard(name)

    async def _ask(self, query: Any, name: str) -> bool:
        import psycopg

        key = int.from_bytes(hashlib.sha256(f"mullover:{name}".encode()).digest()[:8], signed=True)
        try:
            self._connection = self._connection or await _connect(self._database)
            row = await (await self._connection.execute(query, [key])).fetchone()
        except psycopg.OperationalError as error:
            await self.aclose()
            raise self._database.failure(error) from error
        return bool(row and row[0])

    async def aclose(self) -> None:
        self._held.clear()
        if connection := self._connection:
            self._connection = None
            await connection.close()


async def _connect(database: Database) -> "AsyncConnection[Any]":
    from psycopg import AsyncConnection

    connection = await AsyncConnection.connect(libpq_url(database.url), autocommit=True, **database.session_options)
    # A machine that loses power sends no goodbye. With these, the server frees its locks within half a minute.
    await connection.execute(
        "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3"
    )
    return connection


async def notify_others(database: Database, word: str) -> None:
    """Tell the other processes on PostgreSQL that there is work. If that is lost, they find it at their next poll."""
    if not database.is_sqlite:
        await database.execute(sa.select(sa.func.pg_notify("mullover", word)))


async def listen_for_others(database: Database, on_word: Callable[[str], None]) -> None:
    """Runs until cancelled, on PostgreSQL."""
    import psycopg

    while True:
        try:
            async with await _connect(database) as connection:
                await connection.execute("LISTEN mullover")
                async for notification in connection.notifies():
                    on_word(notification.payload)
        except psycopg.OperationalError:
            await asyncio.sleep(2)
