"""What questions under way hold of the budgets."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "holds",
        sa.Column("id", Id, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("owner", "person")),
        sa.Column("renewed_at", sa.Double, nullable=False),
        sqlite_autoincrement=True,
    )
