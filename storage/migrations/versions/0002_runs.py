"""Eval runs, their items and their results."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "runs",
        sa.Column("id", Id, primary_key=True),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("origin", Id),
        sa.Column("follower", Id),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("size", "concurrency", "round", "files_sent")),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("state", "reason", "notes", "record")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "run_items",
        sa.Column("run", Id, primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("item", sa.Text, nullable=False),
    )
    op.create_table(
        "results",
        sa.Column("run", Id, primary_key=True),
        *(sa.Column(name, sa.Integer, primary_key=True) for name in ("position", "arm", "repeat")),
        sa.Column("round", sa.Integer, nullable=False),
        *(sa.Column(name, sa.Boolean, nullable=False) for name in ("graded", "failed")),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("result", "transcript")),
    )
