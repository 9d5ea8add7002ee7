"""The first format."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_INDEXED = {
    "facts": (),
    "inputs": ("bucket", "state", "finding"),
    "findings": (),
    "submissions": (),
    "fuzz_stats": (),
    "verdicts": ("status",),
}


def upgrade() -> None:
    for name, indexed in _INDEXED.items():
        op.create_table(
            name,
            sa.Column("id", sa.Text, primary_key=True),
            sa.Column("body", sa.Text, nullable=False),
            *(sa.Column(column, sa.Text, index=True) for column in indexed),
        )
    turn = op.create_table("turn", sa.Column("count", sa.BigInteger, nullable=False))
    op.bulk_insert(turn, [{"count": 0}])
