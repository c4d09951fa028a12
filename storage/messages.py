"""Every message that the bot accepted, with what became of it. A row is also its job's checkpoint."""

import json
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from agent.text.language import Language
from agent.types import Attachment, Solution
from storage.sql.database import Database, Row
from storage.sql.schema import Id, Json, metadata
from storage.types import Incoming, KnownConversation, Person, Place


class MessageKind(StrEnum):
    QUESTION = "question"
    SETTING = "setting"  # a command that changes the conversation, and so waits its turn in it
    COMMAND = "command"
    NOTICE = "notice"  # something to tell the sender, such as a refusal
    PART = "part"  # joined to an earlier question; kept so that its redelivery is recognised
    OVERHEARD = "overheard"  # talk between people in one of the bot's threads


LONGEST_HOLD = 5  # seconds; a longer one was set before the clock stepped back
LAST_ID = 2**63 - 1
IN_ORDER = (MessageKind.QUESTION, MessageKind.SETTING)


@dataclass(frozen=True, slots=True)
class Conclusion:
    solution: Solution
    strategy: str
    model: str
    files: tuple[Attachment, ...] = ()  # the text that was read from the uploads
    notes: tuple[str, ...] = ()  # for the asker, such as why a file was not read
    alone: bool = False  # nobody but the asker had spoken in the conversation
    sent: tuple[str, ...] = ()  # what has followed the answer's messages: files, and word that it is ready
    read_from: float = 0  # it saw no message that was sent before this
    erased: bool = False  # the solution held something that was taken back since, and is now empty
    run: int = 0  # the eval run that it was shown


@dataclass(frozen=True, slots=True)
class StoredMessage:
    id: int
    kind: MessageKind
    incoming: Incoming
    language: Language
    received_at: float
    done: bool
    revision: int  # how many parts have joined it
    hold_until: float  # more parts may come until then
    stopped: bool
    reruns: int | None  # the question that this one asks again
    harder: bool
    notice: dict[str, Any] | None  # the reply, until it is delivered
    outcome: Conclusion | None
    posted: tuple[str, ...]  # the platform's ids of the reply's messages

    @property
    def seconds_held(self) -> float:
        left = self.hold_until - time.time()
        return left if 0 < left <= LONGEST_HOLD else 0


@dataclass(frozen=True, slots=True)
class Arrival:
    """Enough of a message to count it."""

    id: int
    kind: str
    conversation: str
    language: Language
    received_at: float
    hold_until: float


messages = sa.Table(
    "messages",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("key", sa.Text, nullable=False, unique=True),
    sa.Column("platform", sa.Text, nullable=False),
    sa.Column("conversation", sa.Text, nullable=False),
    sa.Column("sender", sa.Text, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("incoming", Json(Incoming), nullable=False),
    sa.Column("language", sa.Text, nullable=False),
    sa.Column("received_at", sa.Double, nullable=False),
    sa.Column("done", sa.Boolean, nullable=False),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("hold_until", sa.Double, nullable=False),
    sa.Column("stopped", sa.Boolean, nullable=False),
    sa.Column("reruns", Id),
    sa.Column("harder", sa.Boolean, nullable=False),
    sa.Column("notice", Json(dict[str, Any])),
    sa.Column("outcome", Json(Conclusion)),
    sa.Column("posted", Json(tuple[str, ...]), nullable=False),
    sa.Index("messages_by_conversation", "conversation", "id"),
    sa.Index("messages_by_sender", "sender", "id"),
    sa.Index("messages_by_age", "received_at"),
    sa.Index(
        "messages_waiting", "conversation", "id", sqlite_where=sa.text("done = 0"), postgresql_where=sa.text("NOT done")
    ),
    sqlite_autoincrement=True,  # a button names a message by its id, so an erased one's must never return
)
column = messages.c


def _is_one_of(*kinds: MessageKind) -> sa.ColumnElement[bool]:
    return sa.or_(*(column.kind == kind for kind in kinds))


def _where(*names: str) -> list[sa.ColumnElement[bool]]:
    """Each of these columns equals the parameter of its name."""
    return [column[name] == sa.bindparam(name) for name in names]


_SELECT = sa.select(*(column[name] for name in StoredMessage.__dataclass_fields__))
_BY_ID = _SELECT.where(*_where("id"))
_BY_KEY = _SELECT.where(*_where("key"))
_LATEST = (
    _SELECT.where(*_where("conversation"), _is_one_of(*IN_ORDER, MessageKind.OVERHEARD))
    .where(column.id < sa.bindparam("before"))
    .order_by(column.id.desc())
    .limit(sa.bindparam("limit"))
)
_COMMANDS = (
    sa.select(column.id)
    .where(*_where("conversation"), column.kind == MessageKind.COMMAND)
    .where(column.received_at >= sa.bindparam("since"), column.id < sa.bindparam("before"))
    .order_by(column.id.desc())
    .limit(10)
)
_ITS_CONVERSATION = sa.select(column.conversation).where(column.id == sa.bindparam("up_to")).correlate(None)
_FIRST_DUE = (
    _SELECT.where(column.conversation == _ITS_CONVERSATION.scalar_subquery(), column.id <= sa.bindparam("up_to"))
    .where(~column.done, _is_one_of(*IN_ORDER))
    .order_by(column.id)
    .limit(1)
)
_ARRIVALS = (
    sa.select(*(column[name] for name in Arrival.__dataclass_fields__))
    .where(*_where("sender"))
    .order_by(column.id.desc())
    .limit(sa.bindparam("limit"))
)
_ARRIVALS_OF_KIND = _ARRIVALS.where(*_where("kind"))
_WAITING = sa.select(sa.func.count()).where(~column.done, column.kind == MessageKind.QUESTION)
_WAITING_AND_OWN = _WAITING.add_columns(sa.func.count(sa.case((column.sender == sa.bindparam("sender"), 1))))
_UNACKNOWLEDGED = sa.select(column.id, column.conversation).where(
    ~column.done, column.kind == MessageKind.QUESTION, column.posted == sa.literal_column("'[]'")
)
_UPDATE = messages.update().where(column.id == sa.bindparam("message_id"))
_UPDATE_IF_UNDONE = _UPDATE.where(~column.done).returning(column.id)
_UPDATE_IF_ANSWERED = _UPDATE.where(column.outcome.is_not(None))
_UPDATE_IF_OPEN = _UPDATE.where(
    column.revision == sa.bindparam("known_revision"), column.outcome.is_(None), ~column.stopped, ~column.done
).returning(column.id)


def key_of(incoming: Incoming) -> str:
    return f"{incoming.place.chat_key}:{incoming.id}"


def _message(row: Row) -> StoredMessage:
    return StoredMessage(row.id, MessageKind(row.kind), *row[2:])


class Messages:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._insert = database.insert(messages).on_conflict_do_nothing(index_elements=["key"]).returning(column.id)

    async def add(self, incoming: Incoming, kind: MessageKind, language: Language, **fields: object) -> int | None:
        """Returns the new id, or None if a message with this key is already stored."""
        rows = await self._database.prepared(self._insert, _values(incoming, kind, language) | fields)
        return rows[0].id if rows else None

    async def join(self, head: StoredMessage, part: Incoming, whole: Incoming, hold_until: float) -> bool:
        """Make `part` part of the question `head`. False if that was answered or changed in the meantime."""

        async def work(connection: AsyncConnection) -> bool:
            changes = {"incoming": whole, "revision": head.revision + 1, "hold_until": hold_until}
            if not (await connection.execute(_UPDATE_IF_OPEN, _as_known(head) | changes)).all():
                return False
            await connection.execute(self._insert, _values(part, MessageKind.PART, head.language))
            return True

        return await self._database.transaction(work)

    async def revise(self, question: StoredMessage, incoming: Incoming, language: Language) -> bool:
        """Reword an open question, which then begins again. False if it has ended or changed in the meantime."""
        changes = {"incoming": incoming, "language": language, "revision": question.revision + 1}
        return bool(await self._database.prepared(_UPDATE_IF_OPEN, _as_known(question) | changes))

    async def transcribe(self, question: StoredMessage, incoming: Incoming, language: Language) -> bool:
        """The same for the words of its recordings, which interrupt nothing."""
        changes = {"incoming": incoming, "language": language}
        return bool(await self._database.prepared(_UPDATE_IF_OPEN, _as_known(question) | changes))

    async def drop_overheard(self, key: str) -> None:
        await self._database.execute(messages.delete().where(column.key == key, column.kind == MessageKind.OVERHEARD))

    async def get(self, message_id: int) -> StoredMessage | None:
        return next(iter(await self._prepared(_BY_ID, id=message_id)), None)

    async def find(self, key: str) -> StoredMessage | None:
        return next(iter(await self._prepared(_BY_KEY, key=key)), None)

    async def latest(self, conversation: str, limit: int, before: int = LAST_ID) -> list[StoredMessage]:
        """What people said in a conversation, newest first."""
        return await self._prepared(_LATEST, conversation=conversation, limit=limit, before=before)

    async def since(self, conversations: Collection[str], moment: float) -> list[StoredMessage]:
        """Messages of every kind, oldest first."""
        wanted = (column.conversation.in_(conversations), column.received_at >= moment)
        return await self._select(_SELECT.where(*wanted).order_by(column.id))

    async def has_posted(self, place: Place, message_id: str) -> bool:
        """Whether that message on the platform is a reply that is stored here."""
        return bool(await self._database.execute(sa.select(column.id).where(*_posted_as(place, message_id)).limit(1)))

    async def behind(self, place: Place, message_id: str) -> StoredMessage | None:
        """What a message on the platform is, or is our reply to. Of one that was asked again, the latest."""
        in_reach, is_its_reply = _posted_as(place, message_id)
        query = _SELECT.where(in_reach, is_its_reply | (column.key == f"{place.chat_key}:{message_id}"))
        return next(iter(await self._select(query.order_by(column.id.desc()).limit(1))), None)

    async def askings_of(self, incoming: Incoming) -> list[StoredMessage]:
        """The message as a question, and each time that it was asked again."""
        first = sa.select(column.id).where(column.key == key_of(incoming)).correlate(None).scalar_subquery()
        wanted = (column.conversation == incoming.place.conversation, (column.id == first) | (column.reruns == first))
        return await self._select(_SELECT.where(*wanted, column.kind == MessageKind.QUESTION))

    async def commands(self, conversation: str, since: float, before: int) -> list[int]:
        """The ids of the latest, newest first."""
        values = {"conversation": conversation, "since": since, "before": before}
        return [row.id for row in await self._database.prepared(_COMMANDS, values)]

    async def begun_in_channel(self, place: Place, since: float, until: float) -> set[str]:
        """The conversations of the questions that were asked there outside any thread."""
        starts_a_thread = (column.key == column.conversation) & column.key.startswith(f"{place.chat_key}:")
        asked = (column.kind == MessageKind.QUESTION, column.received_at.between(since, until))
        query = sa.select(column.conversation).where(*asked, starts_a_thread | (column.conversation == place.chat_key))
        return {row.conversation for row in await self._database.execute(query)}

    async def first_question(self, conversation: str) -> StoredMessage | None:
        query = _SELECT.where(column.conversation == conversation, column.kind == MessageKind.QUESTION)
        return next(iter(await self._select(query.order_by(column.id).limit(1))), None)

    async def unacknowledged(self) -> list[tuple[int, str]]:
        """The id and conversation of each open question that has no placeholder yet, in order."""
        return sorted((row.id, row.conversation) for row in await self._database.prepared(_UNACKNOWLEDGED, {}))

    async def open_questions(self, conversation: str) -> list[StoredMessage]:
        wanted = (column.conversation == conversation, column.kind == MessageKind.QUESTION, ~column.done)
        return await self._select(_SELECT.where(*wanted).order_by(column.id))

    async def known(self, platform: str, since: float, limit: int) -> list[KnownConversation]:
        """The conversations that have been heard from since then, the most recent first."""
        last = sa.func.max(column.received_at).label("last")
        spans = (
            sa.select(sa.func.min(column.id).label("first"), last)
            .where(column.platform == platform, column.received_at > since)
            .group_by(column.conversation)
            .order_by(last.desc())
            .limit(limit)
            .subquery()
        )
        query = sa.select(column.incoming, spans.c.last).join(spans, spans.c.first == column.id)
        rows = await self._database.execute(query.order_by(spans.c.last.desc()))
        return [KnownConversation(first.place, first.sent_at, received_at) for first, received_at in rows]

    async def arrivals(self, sender: str, limit: int, kind: MessageKind | None = None) -> list[Arrival]:
        """A person's latest messages anywhere, newest first."""
        query, values = (_ARRIVALS_OF_KIND, {"kind": kind}) if kind else (_ARRIVALS, {})
        rows = await self._database.prepared(query, {"sender": sender, "limit": limit, **values})
        return [Arrival(*row) for row in rows]

    async def first_due(self, up_to: int) -> StoredMessage | None:
        """The earliest unfinished turn in that message's conversation, as far as that message."""
        return next(iter(await self._prepared(_FIRST_DUE, up_to=up_to)), None)

    async def unfinished(self, platforms: Collection[str]) -> list[tuple[int, MessageKind, str]]:
        """Each one's id, kind and conversation."""
        query = sa.select(column.id, column.kind, column.conversation).where(~column.done)
        rows = await self._database.execute(query.where(column.platform.in_(platforms)))
        return sorted((row.id, MessageKind(row.kind), row.conversation) for row in rows)

    async def waiting(self) -> int:
        return int((await self._database.prepared(_WAITING, {}))[0][0])

    async def waiting_and_own(self, sender: str) -> tuple[int, int]:
        ((everyones, own),) = await self._database.prepared(_WAITING_AND_OWN, {"sender": sender})
        return everyones, own

    async def revisions(self, ids: Collection[int]) -> dict[int, int]:
        """Of these questions, those that still want an answer."""
        query = sa.select(column.id, column.revision).where(column.id.in_(ids), ~column.stopped)
        return {row.id: row.revision for row in await self._database.execute(query)}

    async def stop(self, message: StoredMessage) -> bool:
        """False if it has been delivered."""
        return bool(await self._database.prepared(_UPDATE_IF_UNDONE, {"message_id": message.id, "stopped": True}))

    async def stop_chat(self, chat: str) -> None:
        """Every open question in it, whatever its thread."""
        within = (column.conversation == chat) | column.conversation.startswith(f"{chat}:")
        update = messages.update().where(~column.done, column.kind == MessageKind.QUESTION, within)
        await self._database.execute(update.values(stopped=True))

    async def conclude(self, message: StoredMessage, outcome: Conclusion) -> bool:
        """False if the question was stopped, changed, erased or answered in the meantime."""
        return bool(await self._database.prepared(_UPDATE_IF_OPEN, _as_known(message) | {"outcome": outcome}))

    async def set_posted(self, message_id: int, posted: Sequence[str]) -> None:
        await self._database.prepared(_UPDATE, {"message_id": message_id, "posted": tuple(posted)})

    async def set_outcome(self, message_id: int, outcome: Conclusion) -> None:
        """One that was erased meanwhile stays so."""
        await self._database.prepared(_UPDATE_IF_ANSWERED, {"message_id": message_id, "outcome": outcome})

    async def finish(self, message_id: int) -> None:
        await self._database.prepared(_UPDATE, {"message_id": message_id, "done": True, "notice": None})

    async def set_aside(self, message_id: int, notice_in: Callable[[Language], dict[str, Any]]) -> bool:
        """Put a notice in an open message's place, trusting none of its content. False if there is nothing to tell."""
        plain = (column[name] for name in ("key", "kind", "conversation", "sender", "language", "received_at"))
        rows = await self._database.execute(sa.select(*plain).where(column.id == message_id, ~column.done))
        for row in rows:
            bare = Incoming(
                Place(*row.conversation.split(":", 2)),
                row.key.rpartition(":")[2],
                Person(row.sender),
                "",
                row.received_at,
            )
            with suppress(ValueError):
                for (whole,) in await self._database.execute(sa.select(column.incoming).where(column.id == message_id)):
                    bare = whole.without_content()
            was_notice = row.kind == MessageKind.NOTICE
            changes = {"kind": MessageKind.NOTICE, "incoming": bare, "outcome": None, "done": was_notice}
            await self._database.execute(
                _UPDATE,
                {"message_id": message_id, "notice": None if was_notice else notice_in(row.language), **changes},
            )
            return not was_notice
        return False

    async def _select(self, query: sa.Executable) -> list[StoredMessage]:
        return [_message(row) for row in await self._database.execute(query)]

    async def _prepared(self, query: sa.Executable, **values: object) -> list[StoredMessage]:
        return [_message(row) for row in await self._database.prepared(query, values)]


def _posted_as(place: Place, message_id: str) -> tuple[sa.ColumnElement[bool], sa.ColumnElement[bool]]:
    among = sa.type_coerce(column.posted, sa.Text).contains(json.dumps(message_id), autoescape=True)
    return column.conversation.in_({place.conversation, place.chat_key}), among


def _as_known(message: StoredMessage) -> dict[str, object]:
    return {"message_id": message.id, "known_revision": message.revision}


def _values(incoming: Incoming, kind: MessageKind, language: Language) -> dict[str, object]:
    return {
        "key": key_of(incoming),
        "platform": incoming.place.platform,
        "conversation": incoming.place.conversation,
        "sender": incoming.sender.id,
        "kind": kind,
        "incoming": incoming,
        "language": language,
        "received_at": time.time(),
        "done": kind in (MessageKind.PART, MessageKind.OVERHEARD),
        "revision": 0,
        "hold_until": 0,
        "stopped": False,
        "harder": False,
        "posted": (),
    }
