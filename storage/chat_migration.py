"""Giving what a chat has set up to the chat that takes its place."""

from dataclasses import replace

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.documents import documents
from storage.evals.candidates import candidates
from storage.evals.runs import runs
from storage.evals.schedules import schedules
from storage.preferences import grants, preferences
from storage.sql.database import Database
from storage.types import Place


async def move_chat(database: Database, old: Place, new: Place) -> None:
    """What the new chat already has of its own stays. So do the messages, whose ids it will give out again."""

    async def work(connection: AsyncConnection) -> None:
        async def rename(chat: sa.Column[str], *unique_with: str) -> None:
            table, twin = chat.table, chat.table.alias()
            same = (twin.c[name] == table.c[name] for name in unique_with)
            is_taken = sa.exists().where(twin.c[chat.name] == new.chat_key, *same)
            await connection.execute(table.update().where(chat == old.chat_key, ~is_taken).values({chat: new.chat_key}))

        planned = await connection.execute(sa.select(schedules).where(schedules.c.chat == old.chat_key))
        for schedule in planned.all():
            update = schedules.update().where(schedules.c.id == schedule.id)
            asked = replace(schedule.asked, place=new, id="")  # or its runs would reply to some other message
            await connection.execute(update.values(asked=asked))
        await rename(schedules.c.chat, "dataset")
        await rename(grants.c.id)
        await rename(preferences.c.scope)
        await rename(documents.c.scope, "name")
        await rename(candidates.c.conversation, "id")
        await rename(runs.c.home, "id")

    await database.transaction(work)
