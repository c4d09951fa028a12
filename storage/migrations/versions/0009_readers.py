"""Which version read each of the library's documents, and what of it is still unread."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("documents", sa.Column("reader", sa.Integer, nullable=False, server_default="0"))
    op.add_column("documents", sa.Column("gaps", sa.Text, nullable=False, server_default="[]"))
    op.add_column("documents", sa.Column("scans", sa.Integer, nullable=False, server_default="0"))
    op.add_column("documents", sa.Column("scans_read", sa.Integer, nullable=False, server_default="0"))
