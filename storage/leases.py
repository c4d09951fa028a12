"""Which processes may act for an installation, and what each has claimed for itself alone.

A process renews its lease by counting up in its row. The others judge that by their own stopwatches, so no two clocks
need agree. Once its row is gone the database itself refuses its writes, and only then are its claims freed.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from weakref import WeakValueDictionary

import sqlalchemy as sa

from agent.system.backoff import pauses
from storage.sql.database import Database, StorageError
from storage.sql.schema import metadata

LEASE_SECONDS = 20  # others wait for longer than this before they revoke one

leases = sa.Table(
    "leases",
    metadata,
    sa.Column("process", sa.Text, primary_key=True),
    sa.Column("renewals", sa.BigInteger, nullable=False),
    sa.Column("works", sa.Boolean, nullable=False),  # it runs jobs
    info={"transient": True},
)
claims = sa.Table(
    "claims",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("process", sa.Text, nullable=False),
    info={"transient": True},
)
_CLAIM = claims.c.name == sa.bindparam("claim")
_RELEASE = claims.delete().where(_CLAIM, claims.c.process == sa.bindparam("holder"))
_HOLDER = sa.select(claims.c.process).where(_CLAIM)


@dataclass(frozen=True, slots=True)
class Peer:
    process: str
    renewals: int
    works: bool


class Lease:
    """This process's. Only `serve` and `worker` take it."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.process = database.process
        self.is_renewable = True  # False while the database takes no writes
        self._until = 0.0  # by the event loop's clock
        self._renewing = asyncio.Lock()
        self._acts: set[asyncio.Timeout] = set()
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        # It succeeds on a claim that is ours already, as when the reply to an earlier try was lost.
        self._take = (
            database.insert(claims)
            .values(name=sa.bindparam("claim"), process=self.process)
            .on_conflict_do_update(
                index_elements=["name"], set_={"process": self.process}, where=claims.c.process == self.process
            )
            .returning(claims.c.name)
        )

    @asynccontextmanager
    async def taken(self, *, works: bool) -> AsyncIterator[None]:
        """From now on the database takes this process's writes only while the lease stands. Keep renewing it."""
        database = self._database
        await database.execute(leases.insert().values(process=self.process, renewals=0, works=works))
        await database.fence(_fence(database))
        try:
            yield
        finally:
            with suppress(StorageError):  # then the next process to look clears up
                await database.execute(claims.delete().where(claims.c.process == self.process))
                await database.execute(leases.delete().where(leases.c.process == self.process))

    async def renew(self) -> None:
        """Raises Disowned if it has been revoked."""
        began = asyncio.get_running_loop().time()
        renewal = leases.update().where(leases.c.process == self.process).values(renewals=leases.c.renewals + 1)
        try:
            if not await self._database.execute(renewal.returning(leases.c.process)):
                raise self._database.disown()
        except StorageError:
            self.is_renewable = False
            raise
        self.is_renewable, self._until = True, max(self._until, began + LEASE_SECONDS)
        for act in self._acts:
            if not act.expired():
                act.reschedule(self._until)

    @asynccontextmanager
    async def acting(self) -> AsyncIterator[None]:
        """For what the database cannot refuse, such as a call to a platform.

        The block begins only under a lease that still runs, and ends with TimeoutError if that lapses. So a process
        that froze just before its call does not make it on waking.
        """
        async with self._renewing:
            while asyncio.get_running_loop().time() >= self._until or self._database.disowned.is_set():
                await self.renew()
        async with asyncio.timeout_at(self._until) as act:
            self._acts.add(act)
            try:
                yield
            finally:
                self._acts.discard(act)

    @asynccontextmanager
    async def claiming(self, name: str) -> AsyncIterator[None]:
        """Waits until nothing else, here or in another process, is inside a block of this name."""
        async with self._turns.setdefault(name, asyncio.Lock()):
            for pause in pauses(0.05, 1):
                if await self._database.prepared(self._take, {"claim": name}):
                    break
                await asyncio.sleep(pause)
            try:
                yield
            finally:
                # When the process is stopping it waits for no database, and its claims end with its lease.
                if (task := asyncio.current_task()) and not task.cancelling():
                    await self.release(name)

    async def hold(self, name: str) -> bool:
        """Take a lasting claim if it is free, or tell whether it is still ours. Only taking it writes anything."""
        if holders := await self._database.prepared(_HOLDER, {"claim": name}):
            return bool(holders[0].process == self.process)
        return bool(await self._database.prepared(self._take, {"claim": name}))

    async def release(self, name: str) -> None:
        await self._database.prepared(_RELEASE, {"claim": name, "holder": self.process})

    async def peers(self) -> list[Peer]:
        """Every process that has a lease, this one too."""
        return [Peer(*row) for row in await self._database.execute(leases.select())]

    async def claimants(self) -> set[str]:
        return {row.process for row in await self._database.execute(sa.select(claims.c.process).distinct())}

    async def revoke(self, peer: Peer) -> None:
        """Unless it has renewed since it was seen."""
        await self._database.execute(
            leases.delete().where(leases.c.process == peer.process, leases.c.renewals == peer.renewals)
        )

    async def clear_after(self, process: str) -> None:
        """Free all that a process without a lease still holds."""
        if not self._database.is_sqlite:
            sessions = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = :process"
            await self._database.execute(sa.text(sessions), {"process": process})
        await self._database.execute(claims.delete().where(claims.c.process == process))


def _fence(database: Database) -> list[str]:
    """What each of this process's connections runs first."""
    is_revoked = f"NOT EXISTS (SELECT 1 FROM leases WHERE process = '{database.process}')"
    if not database.is_sqlite:  # `clear_after` ends its sessions, and this refuses it new ones
        return [
            f"DO $$ BEGIN IF {is_revoked} THEN RAISE EXCEPTION '{database.refusal}'; END IF; END $$",
            # Frozen in a transaction, it would hold up the very processes that are to take over.
            f"SET idle_in_transaction_session_timeout = '{LEASE_SECONDS}s'",
        ]
    return [
        f"CREATE TEMP TRIGGER fence_{table}_{change} BEFORE {change} ON main.{table} WHEN {is_revoked} "
        f"BEGIN SELECT RAISE(ABORT, '{database.refusal}'); END"
        for table in metadata.tables
        for change in ("INSERT", "UPDATE", "DELETE")
    ]
