"""The platforms' rate limits, kept in the database so that they hold across processes and restarts."""

import time

import sqlalchemy as sa

from storage.sql.database import Database
from storage.sql.schema import metadata

SKEW_SECONDS = 1  # between the clocks of machines that are kept in step

paces = sa.Table(
    "paces",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    # When the calls booked so far would be over, had each waited its full interval: the generic cell rate algorithm.
    sa.Column("due", sa.Double, nullable=False),
    sa.Column("at", sa.Double, nullable=False, server_default="0"),  # when that was worked out
)
_now, _interval = sa.bindparam("now", type_=sa.Double), sa.bindparam("interval", type_=sa.Double)
# A row from the future was written before the clock stepped back, and holds nobody up.
_due = sa.case((paces.c.at > _now + SKEW_SECONDS, 0.0), else_=paces.c.due)
_NAMED = paces.c.key == sa.bindparam("name")
_PAUSED = sa.select(_due.label("due")).where(_NAMED)
_END_PAUSE = paces.delete().where(_NAMED, _due <= _now)


class Paces:
    def __init__(self, database: Database) -> None:
        self._database = database
        insert = database.insert(paces).values(key=sa.bindparam("name"), due=_now + _interval, at=_now)
        extended = {"due": sa.case((_due > _now, _due), else_=_now) + _interval, "at": _now}
        has_room = _due <= sa.bindparam("latest")
        self._book = insert.on_conflict_do_update(index_elements=["key"], set_=extended, where=has_room).returning(
            paces.c.due
        )

    async def book(self, key: str, interval: float, burst: int, *, within: float) -> float | None:
        """Book the next turn, and return the seconds until it comes. None, and no booking, if that is too far off."""
        now = time.time()
        values = {"name": key, "now": now, "interval": interval, "latest": now + (burst - 1) * interval + within}
        rows = await self._database.prepared(self._book, values)
        return max(0.0, float(rows[0].due) - burst * interval - now) if rows else None

    async def pause(self, key: str, seconds: float) -> None:
        now = time.time()
        times = {"due": now + seconds, "at": now}
        insert = self._database.insert(paces).values(key=f"pause:{key}", **times)
        longer = insert.on_conflict_do_update(index_elements=["key"], set_=times, where=_due < now + seconds)
        await self._database.execute(longer, {"now": now})

    async def paused_for(self, key: str) -> float:
        values = {"name": f"pause:{key}", "now": (now := time.time())}
        for row in await self._database.prepared(_PAUSED, values):
            if row.due > now:
                return float(row.due) - now
            await self._database.prepared(_END_PAUSE, values)  # or a step of the clock could bring it back
        return 0.0
