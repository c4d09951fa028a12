"""The record of each change that an eval made to the bot's default."""

import time
from dataclasses import asdict, dataclass

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.preferences import WHOLE_BOT, Preference, setting
from storage.sql.database import Database, Row
from storage.sql.schema import Id, Json, metadata


@dataclass(frozen=True, slots=True)
class DefaultChange:
    id: int
    at: float
    person: str
    run: int
    arm: str  # its name, since the run may be erased
    before: Preference
    after: Preference
    undone_by: str | None
    undone_in: int | None  # the message that asked for that


changes = sa.Table(
    "changes",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("person", sa.Text, nullable=False),
    sa.Column("run", Id, nullable=False),
    sa.Column("arm", Json(str), nullable=False),
    sa.Column("before", Json(Preference), nullable=False),
    sa.Column("after", Json(Preference), nullable=False),
    sa.Column("undone_by", sa.Text),
    sa.Column("undone_in", Id),
    sqlite_autoincrement=True,
)


class Changes:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def latest(self) -> list[DefaultChange]:
        """Newest first."""
        return [
            DefaultChange(*row) for row in await self._database.execute(changes.select().order_by(changes.c.id.desc()))
        ]

    async def make(self, person: str, run: int, arm: str, before: Preference, after: Preference) -> DefaultChange:
        insert = changes.insert().values(at=time.time(), person=person, run=run, arm=arm, before=before, after=after)

        async def work(connection: AsyncConnection) -> DefaultChange:
            await connection.execute(setting(self._database, WHOLE_BOT, None, asdict(after)))
            row: Row = (await connection.execute(insert.returning(changes))).one()
            return DefaultChange(*row)

        return await self._database.transaction(work)

    async def undo(self, change: DefaultChange, restored: Preference, person: str, origin: int | None) -> None:
        async def work(connection: AsyncConnection) -> None:
            await connection.execute(setting(self._database, WHOLE_BOT, None, asdict(restored)))
            await connection.execute(
                changes.update().where(changes.c.id == change.id).values(undone_by=person, undone_in=origin)
            )

        await self._database.transaction(work)
