"""Eval runs. A run keeps its own items, so that it can be resumed and reported without the dataset."""

import time
from dataclasses import dataclass, replace
from enum import StrEnum

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from agent.evals.types import Dataset, Item, Run
from storage.documents import EVERYONE
from storage.sql.database import Database, Row
from storage.sql.schema import Id, Json, metadata

PAGE = 500  # items in one statement


class State(StrEnum):
    WAITING = "waiting"  # never started
    RUNNING = "running"  # in a terminal, this also outlives a process that died
    FINISHED = "finished"
    CANCELLED = "cancelled"
    STOPPED = "stopped"  # by something that has to be mended


@dataclass(frozen=True, slots=True)
class StoredRun:
    record: Run
    state: State
    reason: str  # why it stopped
    notes: tuple[str, ...]  # the dataset's
    size: int  # its items' positions are below this; erasure may leave gaps
    concurrency: int
    round: int  # how often it has been started or resumed
    follower: int | None  # the message whose job shows this round in chat; None in a terminal
    files_sent: int
    home: str  # the chat whose files or servers it has, or else everyone

    @property
    def id(self) -> int:
        return self.record.id

    @property
    def trials_per_item(self) -> int:
        return len(self.record.arms) * self.record.repeats

    def pages(self, trials: int = PAGE) -> list[range]:
        """The items' positions, in stretches of about this many trials."""
        length = max(1, trials // self.trials_per_item)
        return [range(start, start + length) for start in range(0, self.size, length)]


runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("at", sa.Double, nullable=False),  # when it last started
    sa.Column("origin", Id),  # the message that asked for it
    sa.Column("record", Json(Run), nullable=False),
    sa.Column("state", sa.Text, nullable=False, default=State.WAITING),
    sa.Column("reason", Json(str), nullable=False, default=""),
    sa.Column("notes", Json(tuple[str, ...]), nullable=False),
    sa.Column("size", sa.Integer, nullable=False),
    sa.Column("concurrency", sa.Integer, nullable=False),
    sa.Column("round", sa.Integer, nullable=False, default=0),
    sa.Column("follower", Id),
    sa.Column("files_sent", sa.Integer, nullable=False, default=0),
    sa.Column("home", sa.Text, nullable=False, server_default=EVERYONE),
    sqlite_autoincrement=True,  # people, buttons and stored calls name a run by its id, so it must never return
)
run_items = sa.Table(
    "run_items",
    metadata,
    sa.Column("run", Id, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("item", Json(Item), nullable=False),
)
column = runs.c
_FIELDS = (column.id, *(column[name] for name in StoredRun.__dataclass_fields__))
_NEWEST_FIRST = sa.select(*_FIELDS).order_by(column.id.desc())


def _run(row: Row) -> StoredRun:
    return StoredRun(replace(row.record, id=row.id), State(row.state), *row[3:])


def in_page(table: sa.Table, run: StoredRun, page: range) -> sa.ColumnElement[bool]:
    return sa.and_(table.c.run == run.id, table.c.position.between(page.start, page.stop - 1))


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(
        self, record: Run, dataset: Dataset, concurrency: int, origin: int | None = None, home: str = EVERYONE
    ) -> StoredRun:
        """Store a run that waits to be started. It gets its id here."""
        items = dataset.items
        fields = {"record": record, "notes": dataset.notes, "size": len(items), "concurrency": concurrency}
        insert = (
            runs.insert()
            .values(at=time.time(), origin=origin, follower=origin, home=home, **fields)
            .returning(*_FIELDS)
        )

        async def work(connection: AsyncConnection) -> StoredRun:
            run = _run((await connection.execute(insert)).one())
            for start in range(0, len(items), PAGE):
                page = enumerate(items[start : start + PAGE], start)
                rows = [{"run": run.id, "position": position, "item": item} for position, item in page]
                await connection.execute(run_items.insert(), rows)
            return run

        return await self._database.transaction(work)

    async def get(self, run_id: int) -> StoredRun | None:
        return await self._first(_NEWEST_FIRST.where(column.id == run_id))

    async def of_message(self, message_id: int) -> StoredRun | None:
        return await self._first(_NEWEST_FIRST.where((column.origin == message_id) | (column.follower == message_id)))

    async def latest(self, limit: int | None = None, state: State | None = None) -> list[StoredRun]:
        query = _NEWEST_FIRST.where(column.state == state) if state else _NEWEST_FIRST
        return [_run(row) for row in await self._database.execute(query.limit(limit))]

    async def items(self, run: StoredRun, page: range) -> dict[int, Item]:
        """By position."""
        query = sa.select(run_items.c.position, run_items.c.item).where(in_page(run_items, run, page))
        return {row.position: row.item for row in await self._database.execute(query.order_by(run_items.c.position))}

    async def all_items(self, run: StoredRun) -> list[Item]:
        return [
            item for page in run.pages(PAGE * run.trials_per_item) for item in (await self.items(run, page)).values()
        ]

    async def begin(self, run: StoredRun, follower: int | None) -> StoredRun | None:
        """Start the next round. None if someone else just did."""
        update = _in_round(run).values(
            state=State.RUNNING, round=run.round + 1, at=time.time(), reason="", files_sent=0
        )
        return await self._first(update.values(follower=follower))

    async def end(self, run: StoredRun, state: State, reason: str = "") -> bool:
        """False if this round had already ended."""
        update = _in_round(run).where(column.state.in_((State.WAITING, State.RUNNING)))
        return bool(await self._first(update.values(state=state, reason=reason)))

    async def goes_on(self, run: StoredRun) -> bool:
        """Whether this round is still running."""
        query = sa.select(column.id).where(column.id == run.id, column.round == run.round)
        return bool(await self._database.execute(query.where(column.state == State.RUNNING)))

    async def update(self, run: StoredRun, **changes: object) -> None:
        await self._database.execute(_in_round(run).values(**changes))

    async def _first(self, query: sa.Executable) -> StoredRun | None:
        rows = await self._database.execute(query)
        return _run(rows[0]) if rows else None


def _in_round(run: StoredRun) -> sa.Update:
    return runs.update().where(column.id == run.id, column.round == run.round).returning(*_FIELDS)
