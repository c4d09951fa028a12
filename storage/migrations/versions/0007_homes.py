"""The chat that an eval's files were sent in, and whose message each upload came with."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

messages = sa.table("messages", *map(sa.column, ("id", "conversation", "sender", "incoming")))
runs = sa.table("runs", *map(sa.column, ("id", "origin", "record", "home")))
holders = sa.table("file_holders", *map(sa.column, ("holder_table", "holder_id", "source", "sender")))


def upgrade() -> None:
    op.add_column("runs", sa.Column("home", sa.Text, nullable=False, server_default="everyone"))
    for name in ("source", "sender"):
        op.add_column("file_holders", sa.Column(name, sa.Text))
    op.create_index("file_holders_by_source", "file_holders", ["source"])
    _find_homes(op.get_bind())
    _find_senders(op.get_bind())


def _find_homes(connection: sa.Connection) -> None:
    """Where the request is gone, nothing says that its files were not private. A schedule repeats a run's items."""
    requests = runs.outerjoin(messages, messages.c.id == runs.c.origin)
    query = sa.select(runs.c.id, runs.c.record, messages.c.conversation, messages.c.incoming).select_from(requests)
    homes: dict[str, str] = {}
    for row in connection.execute(query.where(runs.c.origin.is_not(None)).order_by(runs.c.id)).all():
        terms = json.loads(row.record).get("terms", {})
        if terms.get("scheduled"):
            home = homes.get(terms["baseline"])
        elif row.incoming is None:
            home = "admins"
        else:
            home = _chat(row.conversation) if json.loads(row.incoming).get("uploads") else None
        if home:
            homes[str(row.id)] = home
            connection.execute(runs.update().where(runs.c.id == row.id).values(home=home))


def _find_senders(connection: sa.Connection) -> None:
    """What a question with uploads holds is taken to be its own."""
    held = holders.c.holder_table == "messages"
    query = sa.select(messages).where(messages.c.id.in_(sa.select(holders.c.holder_id).where(held)))
    for row in connection.execute(query).all():
        if (incoming := json.loads(row.incoming)).get("uploads"):
            origin = {"source": f"{_chat(row.conversation)}:{incoming['id']}", "sender": row.sender}
            connection.execute(holders.update().where(held, holders.c.holder_id == row.id).values(origin))


def _chat(conversation: str) -> str:
    return ":".join(conversation.split(":")[:2])
