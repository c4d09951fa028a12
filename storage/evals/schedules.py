"""Each dataset's pinned baseline, and the schedules that run it again."""

from dataclasses import dataclass

import sqlalchemy as sa

from agent.evals.types import Terms
from agent.text.language import Language
from storage.sql.database import Database
from storage.sql.schema import Id, Json, metadata
from storage.types import Incoming


@dataclass(frozen=True, slots=True)
class Timetable:
    hour: int
    minute: int
    weekday: int | None = None  # from Monday as 0; None is every day


@dataclass(frozen=True, slots=True)
class Schedule:
    id: int
    dataset: str
    timetable: Timetable
    terms: Terms
    asked: Incoming  # who set it, and where; without content
    language: Language
    due: int  # in Unix seconds


baselines = sa.Table(
    "baselines",
    metadata,
    sa.Column("dataset", Json(str), primary_key=True),
    sa.Column("run", Id, nullable=False),
)
schedules = sa.Table(
    "schedules",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("dataset", Json(str), nullable=False),
    sa.Column("timetable", Json(Timetable), nullable=False),
    sa.Column("terms", Json(Terms), nullable=False),
    sa.Column("asked", Json(Incoming), nullable=False),
    sa.Column("language", sa.Text, nullable=False),
    sa.Column("due", sa.BigInteger, nullable=False),
    sa.Column("chat", sa.Text, nullable=False),
    sa.Index("schedules_by_chat", "chat", "dataset", unique=True),
    sqlite_autoincrement=True,
)
column = schedules.c
_FIELDS = [column[name] for name in Schedule.__dataclass_fields__]


class Baselines:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def all(self) -> dict[str, int]:
        """Each run's id, by its dataset's name."""
        rows = await self._database.execute(baselines.select().order_by(baselines.c.run))
        return {row.dataset: row.run for row in rows}

    async def pin(self, dataset: str, run: int) -> None:
        insert = self._database.insert(baselines).values(dataset=dataset, run=run)
        await self._database.execute(insert.on_conflict_do_update(index_elements=["dataset"], set_={"run": run}))


class Schedules:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def all(self) -> dict[int, Schedule]:
        return {row.id: Schedule(*row) for row in await self._database.execute(sa.select(*_FIELDS).order_by(column.id))}

    async def set(self, dataset: str, asked: Incoming, **fields: object) -> Schedule:
        """A chat has one schedule for a dataset, so this replaces any earlier one."""
        fields |= {"asked": asked.without_content()}
        insert = self._database.insert(schedules).values(dataset=dataset, chat=asked.place.chat_key, **fields)
        upsert = insert.on_conflict_do_update(index_elements=["chat", "dataset"], set_=fields)
        return Schedule(*(await self._database.execute(upsert.returning(*_FIELDS)))[0])

    async def advance(self, schedule: Schedule, due: int) -> None:
        still_due = (column.id == schedule.id, column.due == schedule.due)
        await self._database.execute(schedules.update().where(*still_due).values(due=due))

    async def remove(self, schedule: Schedule) -> None:
        await self._database.execute(schedules.delete().where(column.id == schedule.id))
