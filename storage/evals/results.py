"""What came of each trial of a run. These rows are also the run's checkpoint."""

from dataclasses import dataclass
from typing import NamedTuple

import sqlalchemy as sa

from agent.evals.types import Result, Transcript
from storage.evals.runs import StoredRun, in_page, run_items
from storage.sql.database import Database
from storage.sql.schema import Id, Json, metadata


class Trial(NamedTuple):
    """One item, to be solved once by one arm."""

    run: int
    position: int
    arm: int  # its place among the run's arms
    repeat: int

    @property
    def owner(self) -> str:
        """Its name in the table of calls."""
        return owner_prefix(self.run, self.position, self.arm) + str(self.repeat)


def owner_prefix(*run_and_position: int) -> str:
    """How the names of a run's trials begin, or those of one of its items."""
    return "eval:" + "".join(f"{number}:" for number in run_and_position)


@dataclass(frozen=True, slots=True)
class Count:
    planned: int
    done: int
    errors: int  # among those that are done
    graded: int  # a further round would leave these alone


results = sa.Table(
    "results",
    metadata,
    sa.Column("run", Id, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("arm", sa.Integer, primary_key=True),
    sa.Column("repeat", sa.Integer, primary_key=True),
    sa.Column("round", sa.Integer, nullable=False),
    sa.Column("graded", sa.Boolean, nullable=False),  # as right or wrong; any other result is tried again next round
    sa.Column("failed", sa.Boolean, nullable=False),
    sa.Column("result", Json(Result), nullable=False),
    sa.Column("transcript", Json(Transcript), nullable=False),
)
column = results.c
_TRIAL = [column[name] for name in Trial._fields]


def _done(run: StoredRun) -> sa.ColumnElement[bool]:
    return (column.run == run.id) & (column.graded | (column.round >= run.round))


def _saving(database: Database) -> sa.Executable:
    """Stores nothing for an item that was erased meanwhile, and never replaces a graded result."""
    given = {field.name: sa.bindparam(f"its_{field.name}", type_=field.type) for field in column}
    of_its_item = (run_items.c.run == given["run"], run_items.c.position == given["position"])
    insert = database.insert(results).from_select(list(given), sa.select(*given.values()).where(*of_its_item))
    changes = {name: insert.excluded[name] for name in given if name not in Trial._fields}
    return insert.on_conflict_do_update(index_elements=_TRIAL, set_=changes, where=~column.graded)


class Results:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._save = _saving(database)

    async def save(self, trial: Trial, round_: int, result: Result, transcript: Transcript) -> None:
        row = {**trial._asdict(), "round": round_, "result": result, "transcript": transcript}
        row |= {"graded": is_graded(result), "failed": result.verdict is None}
        await self._database.write(self._save, {f"its_{name}": value for name, value in row.items()})

    async def done(self, run: StoredRun, page: range) -> set[Trial]:
        """The trials that need nothing more in this round."""
        rows = await self._database.execute(sa.select(*_TRIAL).where(in_page(results, run, page), _done(run)))
        return {Trial(*row) for row in rows}

    async def unsettled(self, run: StoredRun, page: range) -> dict[Trial, tuple[Result, Transcript]]:
        """The trials that were tried, and lack an answer or a verdict."""
        query = sa.select(*_TRIAL, column.result, column.transcript).where(in_page(results, run, page), ~column.graded)
        return {Trial(*row[:4]): (row.result, row.transcript) for row in await self._database.execute(query)}

    async def open_positions(self, run: StoredRun, limit: int, *, from_end: bool = False) -> list[int]:
        """The items that have trials left in this round."""
        position = run_items.c.position
        done = sa.select(sa.func.count()).where(_done(run), column.position == position).scalar_subquery()
        query = sa.select(position).where(run_items.c.run == run.id, done < run.trials_per_item)
        rows = await self._database.execute(query.order_by(position.desc() if from_end else position).limit(limit))
        return [row.position for row in rows]

    async def count(self, run: StoredRun) -> Count:
        items = sa.select(sa.func.count()).where(run_items.c.run == run.id).scalar_subquery()
        tallies = (sa.func.count(), sa.func.count().filter(column.failed), sa.func.count().filter(column.graded))
        [row] = await self._database.execute(sa.select(items * run.trials_per_item, *tallies).where(_done(run)))
        return Count(*row)

    async def read(self, run: StoredRun, page: range) -> list[Result]:
        query = sa.select(column.result).where(in_page(results, run, page)).order_by(*_TRIAL)
        return [row.result for row in await self._database.execute(query)]

    async def read_whole(self, run: StoredRun, page: range) -> list[tuple[Result, Transcript]]:
        query = sa.select(column.result, column.transcript).where(in_page(results, run, page)).order_by(*_TRIAL)
        return [(row.result, row.transcript) for row in await self._database.execute(query)]


def is_graded(result: Result) -> bool:
    return result.verdict is not None and result.verdict.correct is not None
