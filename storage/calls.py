"""Finished calls. Their results let an interrupted job replay for free; their numbers are the record of usage."""

import time
from collections import defaultdict
from collections.abc import Collection
from typing import Any

import sqlalchemy as sa

from agent.types import Usage
from storage.sql.database import Database
from storage.sql.schema import Id, Json, metadata

calls = sa.Table(
    "calls",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("owner", sa.Text, nullable=False),  # the question or eval item
    sa.Column("request", sa.Text, nullable=False),  # its hash and occurrence
    sa.Column("result", Json(Any)),  # only until the owner is finished
    sa.Column("person", sa.Text),  # none in evals
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("calls", sa.Integer, nullable=False),
    sa.Column("input_tokens", sa.Integer, nullable=False),
    sa.Column("output_tokens", sa.Integer, nullable=False),
    sa.Column("cached_tokens", sa.Integer, nullable=False),
    sa.Column("cost", sa.Double),
    sa.Index("calls_by_owner", "owner"),
    sa.Index("calls_by_time", "at"),
)
column = calls.c
_USAGE = ("calls", "input_tokens", "output_tokens", "cached_tokens", "cost")
_INSERT = calls.insert()
_DISCARD = calls.update().where(column.owner == sa.bindparam("finished")).values(result=None)


async def discard_results(database: Database, whose: sa.ColumnElement[bool]) -> None:
    await database.execute(calls.update().where(whose, column.result.is_not(None)).values(result=None))


class Calls:
    def __init__(self, database: Database, *, in_bulk: bool = False) -> None:
        self._database = database
        self._write = database.write if in_bulk else database.prepared

    async def record(self, owner: str, request: str, result: object, person: str | None, usage: Usage) -> None:
        row = {"owner": owner, "request": request, "result": result, "person": person, "at": time.time()}
        await self._write(_INSERT, row | {name: getattr(usage, name) for name in _USAGE})

    async def results(self, owners: Collection[str]) -> dict[str, dict[str, Any]]:
        """For each owner, the results by request."""
        query = sa.select(column.owner, column.request, column.result)
        found: dict[str, dict[str, Any]] = {owner: {} for owner in owners}
        for row in await self._database.execute(query.where(column.owner.in_(owners), column.result.is_not(None))):
            found[row.owner][row.request] = row.result
        return found

    async def result(self, owner: str, request: str) -> Any:
        """The first that was recorded, if any."""
        query = sa.select(column.result).filter_by(owner=owner, request=request).order_by(column.id).limit(1)
        return next((row.result for row in await self._database.execute(query)), None)

    async def discard(self, owner: str) -> None:
        """Drop the results, which are no longer needed, and keep the numbers."""
        await self._write(_DISCARD, {"finished": owner})

    async def cost_of(self, owner_prefix: str, since: float) -> float:
        theirs = (column.at >= since, column.owner.startswith(owner_prefix))
        [(cost,)] = await self._database.execute(sa.select(sa.func.sum(column.cost)).where(*theirs))
        return float(cost or 0)

    async def usage(self, since: float) -> defaultdict[str | None, Usage]:
        """By person; evals are under None."""
        query = sa.select(column.person, *(sa.func.sum(column[name]) for name in _USAGE))
        rows = await self._database.execute(query.where(column.at >= since).group_by(column.person))
        return defaultdict(Usage, {row.person: Usage(*row[1:]) for row in rows})
