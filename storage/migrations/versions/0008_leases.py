"""The leases and claims of processes, and the time of each booking of a pace."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "leases",
        sa.Column("process", sa.Text, primary_key=True),
        sa.Column("renewals", sa.BigInteger, nullable=False),
        sa.Column("works", sa.Boolean, nullable=False),
    )
    op.create_table(
        "claims", sa.Column("name", sa.Text, primary_key=True), sa.Column("process", sa.Text, nullable=False)
    )
    op.add_column("paces", sa.Column("at", sa.Double, nullable=False, server_default="0"))
