"""Messages, calls, preferences, access, pacing and the team's benchmark."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "messages",
        sa.Column("id", Id, primary_key=True),
        sa.Column("key", sa.Text, nullable=False, unique=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("platform", "conversation", "sender", "kind")),
        *(sa.Column(name, sa.Boolean, nullable=False) for name in ("done", "stopped", "harder")),
        *(sa.Column(name, sa.Double, nullable=False) for name in ("received_at", "hold_until")),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("reruns", Id),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("language", "posted", "incoming")),
        *(sa.Column(name, sa.Text) for name in ("notice", "outcome")),
        sqlite_autoincrement=True,
    )
    op.create_index("messages_by_conversation", "messages", ["conversation", "id"])
    op.create_index("messages_by_sender", "messages", ["sender", "id"])
    op.create_index("messages_by_age", "messages", ["received_at"])
    op.create_index(
        "messages_waiting",
        "messages",
        ["conversation", "id"],
        sqlite_where=sa.text("done = 0"),
        postgresql_where=sa.text("NOT done"),
    )

    op.create_table(
        "calls",
        sa.Column("id", Id, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("owner", "request")),
        sa.Column("person", sa.Text),
        sa.Column("at", sa.Double, nullable=False),
        *(
            sa.Column(name, sa.Integer, nullable=False)
            for name in ("calls", "input_tokens", "output_tokens", "cached_tokens")
        ),
        sa.Column("cost", sa.Double),
        sa.Column("result", sa.Text),
    )
    op.create_index("calls_by_owner", "calls", ["owner"])
    op.create_index("calls_by_time", "calls", ["at"])

    op.create_table(
        "preferences",
        sa.Column("scope", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Text) for name in ("owner", "strategy", "model", "instructions")),
    )
    op.create_table(
        "grants", sa.Column("id", sa.Text, primary_key=True), sa.Column("allowed", sa.Boolean, nullable=False)
    )
    op.create_table("paces", sa.Column("key", sa.Text, primary_key=True), sa.Column("due", sa.Double, nullable=False))

    op.create_table(
        "candidates",
        sa.Column("id", Id, primary_key=True),
        sa.Column("message_id", Id, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("person", "conversation", "stage", "authors")),
        sa.Column("corrected", sa.Boolean, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("question", sa.Text, nullable=False),
        sa.Column("answer", sa.Text),
        sqlite_autoincrement=True,
    )
    op.create_index("candidates_by_person", "candidates", ["person", "at"])
    op.create_index("candidates_by_message", "candidates", ["message_id"])
