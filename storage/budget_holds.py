"""The questions that are under way in any process, each of which holds a part of the day's budgets."""

import time

import sqlalchemy as sa

from agent.types import Usage
from storage.calls import calls
from storage.sql.database import Database
from storage.sql.schema import Id, metadata

LAPSE_SECONDS = 30  # a hold that is not renewed was left by a process that died
_RECENT_SECONDS = 7 * 86400
_RECENT_CALLS = 1000

holds = sa.Table(
    "holds",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("owner", sa.Text, nullable=False),  # of the question's calls
    sa.Column("person", sa.Text, nullable=False),
    sa.Column("renewed_at", sa.Double, nullable=False),
    sqlite_autoincrement=True,
)


class Holds:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def take(self, owner: str, person: str) -> tuple[int, list[str]]:
        """The new hold's id, and the person behind each hold that was taken before it."""
        now, execute = time.time(), self._database.execute
        lapsed = sa.func.abs(holds.c.renewed_at - now) > LAPSE_SECONDS  # either way, since a clock may step back
        await execute(holds.delete().where(lapsed | (holds.c.owner == owner)))
        [(id_,)] = await execute(
            holds.insert().values(owner=owner, person=person, renewed_at=now).returning(holds.c.id)
        )
        return id_, [row.person for row in await execute(sa.select(holds.c.person).where(holds.c.id < id_))]

    async def renew(self, id_: int) -> None:
        await self._database.execute(holds.update().where(holds.c.id == id_).values(renewed_at=time.time()))

    async def release(self, id_: int) -> None:
        await self._database.execute(holds.delete().where(holds.c.id == id_))

    async def dearest_finished(self) -> Usage | None:
        """The most tokens and the most money that one of the latest finished questions took."""
        finished = (calls.c.person.is_not(None), calls.c.owner.not_in(sa.select(holds.c.owner)))
        recent = sa.select(calls.c.owner, (calls.c.input_tokens + calls.c.output_tokens).label("tokens"), calls.c.cost)
        recent = recent.where(calls.c.at >= time.time() - _RECENT_SECONDS, calls.c.calls > 0, *finished)
        latest = recent.order_by(calls.c.at.desc()).limit(_RECENT_CALLS).subquery()
        sums = sa.select(sa.func.sum(latest.c.tokens), sa.func.sum(latest.c.cost)).group_by(latest.c.owner)
        if not (rows := await self._database.execute(sums)):
            return None
        costs = [cost for _, cost in rows if cost is not None]
        return Usage(input_tokens=max(tokens for tokens, _ in rows), cost=max(costs, default=None))
