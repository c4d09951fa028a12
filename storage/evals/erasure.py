"""Erasing what eval runs hold."""

from collections.abc import Collection

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.calls import calls, discard_results
from storage.evals.candidates import TEAM
from storage.evals.results import owner_prefix, results
from storage.evals.runs import Runs, State, StoredRun, in_page, run_items, runs
from storage.evals.schedules import Baselines
from storage.messages import messages
from storage.sql.database import Database


async def erase_team_items(database: Database, candidate_ids: Collection[int]) -> None:
    stored, ids = Runs(database), set(map(str, candidate_ids))
    for run in await stored.latest() if ids else ():
        items = await stored.items(run, range(run.size)) if run.record.dataset == TEAM else {}
        for position, item in items.items():
            if item.id in ids:
                await stored.end(run, State.CANCELLED)  # whoever is running it has the item in memory
                await discard_results(database, calls.c.owner.startswith(owner_prefix(run.id, position)))
                await _erase(database, run, range(position, position + 1))
                await _erase_answers_about(database, run)


async def erase_runs_before(database: Database, moment: float) -> None:
    """By when they last started. A pinned baseline stays, and so does one that the bot is still working on."""
    old = {row.id for row in await database.execute(sa.select(runs.c.id).where(runs.c.at < moment))}
    old -= set((await Baselines(database).all()).values())
    for run in await Runs(database).latest():
        if run.id in old and not (run.state == State.RUNNING and run.follower):
            await discard_results(database, calls.c.owner.startswith(owner_prefix(run.id)))
            for page in run.pages():
                await _erase(database, run, page)
            await database.execute(runs.delete().where(runs.c.id == run.id))


async def _erase_answers_about(database: Database, run: StoredRun) -> None:
    """Questions that followed the run were shown its items."""
    names_it = sa.type_coerce(messages.c.outcome, sa.Text).contains(f'"run": {run.id}')
    rows = await database.execute(sa.select(messages.c.id, messages.c.outcome).where(names_it))
    shown = messages.c.id.in_([row.id for row in rows if row.outcome.run == run.id])
    await database.execute(messages.update().where(shown).values(outcome=None, revision=messages.c.revision + 1))


async def _erase(database: Database, run: StoredRun, page: range) -> None:
    async def work(connection: AsyncConnection) -> None:
        for table in (run_items, results):
            await connection.execute(table.delete().where(in_page(table, run, page)))

    await database.transaction(work)
