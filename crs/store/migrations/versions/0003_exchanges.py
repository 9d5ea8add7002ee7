"""The calls to models."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "exchanges",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("request", sa.Text, nullable=False, index=True),
        sa.Column("conversation", sa.Text, nullable=False, index=True),
        *(
            sa.Column(name, sa.Text, nullable=False)
            for name in ("job", "subject", "model", "reply", "state", "note")
        ),
        *(
            sa.Column(name, sa.BigInteger, nullable=False)
            for name in ("load", "input_tokens", "output_tokens")
        ),
        *(sa.Column(name, sa.Double, nullable=False) for name in ("sent_at", "timeout", "cost")),
    )
