"""What people set from chat: modes, standing instructions and who may ask."""

from dataclasses import dataclass

import sqlalchemy as sa

from storage.sql.database import Database
from storage.sql.schema import Json, metadata

WHOLE_BOT = "bot"

preferences = sa.Table(
    "preferences",
    metadata,
    sa.Column("scope", sa.Text, primary_key=True),  # the whole bot, a chat or a conversation
    sa.Column("owner", sa.Text),  # the person whose private chat it is
    sa.Column("strategy", sa.Text),
    sa.Column("model", sa.Text),
    sa.Column("instructions", Json(str)),
)

grants = sa.Table(
    "grants",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),  # a person or a group
    sa.Column("allowed", sa.Boolean, nullable=False),
)

_chat = sa.bindparam("chat", type_=sa.Text)
_PREFERENCES = preferences.select().where(
    preferences.c.scope.in_([sa.literal(WHOLE_BOT), _chat, sa.bindparam("conversation")])
)
_GRANTS = grants.select().where(grants.c.id.in_([sa.bindparam("person"), _chat]))


@dataclass(frozen=True, slots=True)
class Preference:
    strategy: str | None = None
    model: str | None = None
    instructions: str | None = None


def setting(database: Database, scope: str, owner: str | None, changes: dict[str, str | None]) -> sa.Executable:
    insert = database.insert(preferences).values(scope=scope, owner=owner, **changes)
    return insert.on_conflict_do_update(index_elements=["scope"], set_=changes)


class Preferences:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, chat: str, conversation: str) -> list[Preference]:
        """Those of the whole bot, the chat and the conversation."""
        scopes = (WHOLE_BOT, chat, conversation)
        rows = await self._database.prepared(_PREFERENCES, {"chat": chat, "conversation": conversation})
        found = {row.scope: Preference(row.strategy, row.model, row.instructions) for row in rows}
        return [found.get(scope, Preference()) for scope in scopes]

    async def of_whole_bot(self) -> Preference:
        return (await self.get(WHOLE_BOT, WHOLE_BOT))[0]

    async def set(self, scope: str, owner: str | None, **changes: str | None) -> None:
        await self._database.execute(setting(self._database, scope, owner, changes))


class Grants:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, person: str, chat: str) -> dict[str, bool]:
        """Whether each was allowed or removed, if either."""
        return {row.id: row.allowed for row in await self._database.prepared(_GRANTS, {"person": person, "chat": chat})}

    async def all(self) -> dict[str, bool]:
        return {row.id: row.allowed for row in await self._database.execute(grants.select())}

    async def set(self, who: str, *, allowed: bool) -> None:
        insert = self._database.insert(grants).values(id=who, allowed=allowed)
        await self._database.execute(insert.on_conflict_do_update(index_elements=["id"], set_={"allowed": allowed}))
