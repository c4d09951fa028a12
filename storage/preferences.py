"""What people set from chat: modes, standing instructions and who may ask."""

from collections.abc import Collection
from dataclasses import dataclass

import sqlalchemy as sa

from storage.database import Database
from storage.schema import Json, metadata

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


@dataclass(frozen=True, slots=True)
class Preference:
    strategy: str | None = None
    model: str | None = None
    instructions: str | None = None


class Preferences:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, *scopes: str) -> list[Preference]:
        """One for each scope, in the same order."""
        rows = await self._database.execute(preferences.select().where(preferences.c.scope.in_(scopes)))
        found = {row.scope: Preference(row.strategy, row.model, row.instructions) for row in rows}
        return [found.get(scope, Preference()) for scope in scopes]

    async def set(self, scope: str, owner: str | None, **changes: str | None) -> None:
        insert = self._database.insert(preferences).values(scope=scope, owner=owner, **changes)
        await self._database.execute(insert.on_conflict_do_update(index_elements=["scope"], set_=changes))


class Grants:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, ids: Collection[str] | None = None) -> dict[str, bool]:
        """Whether each was allowed or removed; all of them without `ids`."""
        query = grants.select() if ids is None else grants.select().where(grants.c.id.in_(ids))
        return {row.id: row.allowed for row in await self._database.execute(query)}

    async def set(self, who: str, *, allowed: bool) -> None:
        insert = self._database.insert(grants).values(id=who, allowed=allowed)
        await self._database.execute(insert.on_conflict_do_update(index_elements=["id"], set_={"allowed": allowed}))
