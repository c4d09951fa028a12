"""The team's own benchmark: questions whose answers people confirmed or corrected."""

import time
from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import StrEnum

import sqlalchemy as sa

from agent.types import Attachment
from storage.sql.database import Database, Row
from storage.sql.schema import Id, Json, metadata

TEAM = "team"  # the dataset whose item ids are candidates' ids


class Stage(StrEnum):
    NEEDS_ANSWER = "needs_answer"  # marked wrong; the right answer was asked for
    NEEDS_CONSENT = "needs_consent"  # from a private chat
    PROPOSED = "proposed"
    ACCEPTED = "accepted"
    DROPPED = "dropped"


@dataclass(frozen=True, slots=True)
class Candidate:
    id: int
    message_id: int
    person: str  # who confirmed or corrected it
    conversation: str
    stage: Stage
    question: str  # with the context that it needs
    answer: str | None
    corrected: bool
    at: float
    files: tuple[Attachment, ...]  # bare handles

    @property
    def chat(self) -> str:
        return _chat_of(self.conversation)


candidates = sa.Table(
    "candidates",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("message_id", Id, nullable=False),
    sa.Column("person", sa.Text, nullable=False),
    sa.Column("conversation", sa.Text, nullable=False),
    sa.Column("stage", sa.Text, nullable=False),
    sa.Column("question", Json(str), nullable=False),
    sa.Column("answer", Json(str)),
    sa.Column("corrected", sa.Boolean, nullable=False),
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("authors", Json(tuple[str, ...]), nullable=False),  # everyone whose words it holds
    sa.Column("files", Json(tuple[Attachment, ...]), nullable=False, server_default="[]"),
    sa.Index("candidates_by_person", "person", "at"),
    sa.Index("candidates_by_message", "message_id"),
    sqlite_autoincrement=True,
)
column = candidates.c
_SELECT = sa.select(*(column[name] for name in Candidate.__dataclass_fields__)).order_by(column.id)


def _chat_of(conversation: str) -> str:
    return ":".join(conversation.split(":")[:2])


def _candidate(row: Row) -> Candidate:
    return replace(Candidate(*row), stage=Stage(row.stage))


class Candidates:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, **fields: object) -> Candidate:
        insert = candidates.insert().values(at=time.time(), **fields).returning(*_SELECT.selected_columns)
        return _candidate((await self._database.execute(insert))[0])

    async def get(self, candidate_id: int) -> Candidate | None:
        return next(iter(await self._select(column.id == candidate_id)), None)

    async def in_stage(self, stage: Stage) -> list[Candidate]:
        return await self._select(column.stage == stage)

    async def chats(self) -> dict[int, str]:
        """Where each came from, by its id."""
        rows = await self._database.execute(sa.select(column.id, column.conversation))
        return {row.id: _chat_of(row.conversation) for row in rows}

    async def of_message(self, message_id: int) -> list[Candidate]:
        return await self._select(column.message_id == message_id)

    async def of_conversations(self, conversations: Collection[str]) -> list[Candidate]:
        return await self._select(column.conversation.in_(conversations))

    async def awaiting_answer(self, person: str, conversations: Collection[str], since: float) -> Candidate | None:
        theirs = (column.person == person, column.conversation.in_(conversations), column.at > since)
        return next(reversed(await self._select(*theirs, column.stage == Stage.NEEDS_ANSWER)), None)

    async def update(self, candidate_id: int, **changes: object) -> None:
        await self._database.execute(candidates.update().where(column.id == candidate_id).values(**changes))

    async def remove(self, candidate_id: int) -> None:
        await self._database.execute(candidates.delete().where(column.id == candidate_id))

    async def _select(self, *conditions: sa.ColumnElement[bool]) -> list[Candidate]:
        return [_candidate(row) for row in await self._database.execute(_SELECT.where(*conditions))]
