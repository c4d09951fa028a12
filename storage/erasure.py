"""Erasing content: by message, by person or by age."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from agent.types import Attachment
from storage.calls import calls, discard_results
from storage.documents import EVERYONE, documents, erase_documents
from storage.evals.candidates import Stage, candidates
from storage.evals.erasure import erase_runs_before, erase_team_items
from storage.evals.runs import runs
from storage.files import erase_unheld, file_holders
from storage.messages import MessageKind, messages
from storage.preferences import preferences
from storage.rate_limits import paces
from storage.sql.database import Database

BATCH = 1000  # rows in one statement, so that nothing else waits long for the database
USAGE_KEPT_SECONDS = 35 * 86400

_HELD_BY_A_MESSAGE = file_holders.c.holder_table == messages.name


@dataclass(frozen=True, slots=True)
class Rewrite:
    id: int  # a message's
    changes: Mapping[str, object]  # by column
    files: Sequence[Attachment] | None  # all that it still holds; None if that is unchanged


@dataclass(frozen=True, slots=True)
class Erased:
    messages: list[tuple[int, MessageKind, str]]  # each one's id, kind and conversation
    runs_left: list[int]  # evals of files that the person sent
    files_left: int = 0  # of theirs, which something of someone else's holds too


async def rewrite(database: Database, rewrites: Sequence[Rewrite], candidate_ids: Collection[int]) -> None:
    """A new revision makes a question that is being answered begin again."""

    async def work(connection: AsyncConnection) -> None:
        for each in rewrites:
            update = messages.update().where(messages.c.id == each.id)
            await connection.execute(update.values(revision=messages.c.revision + 1, **each.changes))
            if each.files is not None:
                others = file_holders.c.file.not_in([file.id for file in each.files])
                its = (_HELD_BY_A_MESSAGE, file_holders.c.holder_id == each.id)
                await connection.execute(file_holders.delete().where(*its, others))

    await _erase_candidates(database, candidate_ids)
    await database.transaction(work)
    await _sweep(database)
    await _leave_no_trace(database)


async def conversations_shared_by(database: Database, person: str) -> list[tuple[str, float]]:
    """Those in which someone else may have been answered from this person's words or files, and since when."""
    own, others = messages.c, messages.alias().c
    incoming = sa.type_coerce(own.incoming, sa.Text)
    quotes_them = incoming.contains(f'"sender": "{person}"', autoescape=True)
    read_their_file = own.id.in_(sa.select(file_holders.c.holder_id).where(file_holders.c.sender == person))
    has_company = sa.exists().where(others.conversation == own.conversation, others.sender != person)
    may_have_threads = incoming.contains('"thread": "", "private": false')
    query = sa.select(own.conversation, sa.func.min(own.received_at)).group_by(own.conversation)
    theirs = (own.sender == person) | quotes_them | read_their_file
    return [
        (name, since) for name, since in await database.execute(query.where(theirs, has_company | may_have_threads))
    ]


async def candidates_quoting(database: Database, person: str) -> list[int]:
    """Those that hold any of this person's words."""
    rows = await database.execute(sa.select(candidates.c.id, candidates.c.person, candidates.c.authors))
    return [row.id for row in rows if person == row.person or person in row.authors]


async def erase_person(database: Database, person: str) -> Erased:
    """Token counts stay, or this would reset a budget."""
    asked_for = runs.c.origin.in_(sa.select(messages.c.id).where(messages.c.sender == person))
    left = await database.execute(sa.select(runs.c.id).where(asked_for, runs.c.home != EVERYONE).order_by(runs.c.id))
    await _erase_candidates(database, await candidates_quoting(database, person))
    await database.execute(preferences.delete().where(preferences.c.owner == person))
    await discard_results(database, calls.c.person == person)
    erased = await database.execute(
        messages.delete()
        .where(messages.c.sender == person)
        .returning(messages.c.id, messages.c.kind, messages.c.conversation)
    )
    await erase_documents(database, documents.c.owner == person)
    await _sweep(database)
    await _leave_no_trace(database)
    return Erased([(row.id, MessageKind(row.kind), row.conversation) for row in erased], [run.id for run in left])


async def erase_before(database: Database, moment: float) -> None:
    """Everything older, except questions that still wait, the accepted team benchmark and the library."""
    await _delete(database, messages, messages.c.received_at < moment, messages.c.done)
    await erase_runs_before(database, moment)
    lapsed = (candidates.c.at < moment, candidates.c.stage != Stage.ACCEPTED)
    # One that was dropped after a run is still in that run, where nothing would tell whose words it holds.
    await erase_team_items(
        database, [id_ for (id_,) in await database.execute(sa.select(candidates.c.id).where(*lapsed))]
    )
    await _delete(database, candidates, *lapsed)
    await discard_results(database, calls.c.at < moment)
    await erase_unheld(database)
    await _leave_no_trace(database)


async def tidy(database: Database, now: float) -> None:
    """Drop the bookkeeping that nothing reads any more."""
    await _delete(database, calls, calls.c.at < now - USAGE_KEPT_SECONDS)
    await _sweep(database)  # one may have been kept just as its question was erased
    await database.execute(paces.delete().where(paces.c.due < now))


async def _erase_candidates(database: Database, ids: Collection[int]) -> None:
    await erase_team_items(database, ids)
    await database.execute(candidates.delete().where(candidates.c.id.in_(ids)))


async def _sweep(database: Database) -> None:
    """Erase the files that nothing needs. A question may have kept one just after it was deleted."""
    unanswered = sa.exists().where(
        messages.c.id == file_holders.c.holder_id, messages.c.stopped, messages.c.outcome.is_(None)
    )
    await database.execute(file_holders.delete().where(_HELD_BY_A_MESSAGE, unanswered))
    await erase_unheld(database)


async def _delete(database: Database, table: sa.Table, *conditions: sa.ColumnElement[bool]) -> None:
    batch = sa.select(table.c.id).where(*conditions).limit(BATCH).correlate(None)
    while await database.execute(table.delete().where(table.c.id.in_(batch)).returning(table.c.id)):
        pass


async def _leave_no_trace(database: Database) -> None:
    if database.is_sqlite:  # its log still holds the old pages
        await database.execute(sa.text("PRAGMA wal_checkpoint(TRUNCATE)"))
