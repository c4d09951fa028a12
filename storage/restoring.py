"""Starting from a backup. The chats have gone on since it was made, and the database does not know how."""

import logging
import time

import sqlalchemy as sa

from storage.messages import MessageKind, Messages, messages
from storage.sql.database import Database
from storage.types import Incoming, Person, Place

log = logging.getLogger(__name__)

JOBS_FILE = "jobs.db"  # lies beside a SQLite database that has been served, and is in no backup

# A dump keeps a table's comment, and a restore gives the table a new id.
_HOME = sa.text(
    "SELECT obj_description('messages'::regclass, 'pg_class'), concat_ws('/', oid, 'messages'::regclass::oid) "
    "FROM pg_database WHERE datname = current_database()"
)


async def settle_in(database: Database) -> None:
    """For a process that is about to serve, before it opens the queue."""
    if await is_restored(database):
        log.warning("This database was restored or moved. Replies that it holds as open begin again in new messages.")
        await _respect_what_came_since(database)
    await mark_home(database)


async def is_restored(database: Database) -> bool:
    """Whether it holds messages from elsewhere, and has not been served here yet."""
    if database.is_sqlite:
        is_elsewhere = not database.file.with_name(JOBS_FILE).exists()
    else:
        [(served_at, here)] = await database.execute(_HOME)
        is_elsewhere = served_at not in (None, here)
    return is_elsewhere and bool(await database.execute(sa.select(messages.c.id).limit(1)))


async def mark_home(database: Database, home: str | None = None) -> None:
    """Note in a PostgreSQL database where it was last served: by default, where it is now."""
    if not database.is_sqlite:
        [(served_at, here)] = await database.execute(_HOME)
        if served_at != (home or here):
            await database.execute(sa.text(f"COMMENT ON TABLE messages IS '{home or here}'"))


async def _respect_what_came_since(database: Database) -> None:
    """A message that was a placeholder then may be an answer now, so open replies begin again in new messages."""
    await database.execute(messages.update().where(~messages.c.done).values(posted=()))
    # Catching up would take all since the backup for an outage, and answer it again. An empty message ends that gap.
    latest = sa.select(sa.func.max(messages.c.id)).group_by(messages.c.platform).correlate(None)
    for (conversation,) in await database.execute(sa.select(messages.c.conversation).where(messages.c.id.in_(latest))):
        heard = Incoming(Place(*conversation.split(":", 2)), f"restored-{time.time()}", Person(""), "", time.time())
        await Messages(database).add(heard, MessageKind.PART, "en")
