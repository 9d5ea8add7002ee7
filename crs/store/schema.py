"""The tables. A record is stored whole, as JSON; the other columns are there to search by."""

import sqlalchemy as sa

metadata = sa.MetaData()


def _table(name: str, *indexed: str) -> sa.Table:
    return sa.Table(
        name,
        metadata,
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("body", sa.Text, nullable=False),
        *(sa.Column(column, sa.Text, index=True) for column in indexed),
    )


facts = _table("facts")  # The single records, each under a `records.Key`.
inputs = _table("inputs", "bucket", "state", "finding")
findings = _table("findings")
submissions = _table("submissions")
fuzz_stats = _table("fuzz_stats")
verdicts = _table("verdicts", "status")

# One row, which every writing transaction updates first, and so waits its turn.
turn = sa.Table("turn", metadata, sa.Column("count", sa.BigInteger, nullable=False))

workers = sa.Table(
    "workers",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    *(sa.Column(name, sa.Text, nullable=False) for name in ("role", "node")),
    *(sa.Column(name, sa.Integer, nullable=False) for name in ("jobs", "busy")),
    *(sa.Column(name, sa.Double, nullable=False) for name in ("joined", "seen")),
    sa.Column("retired", sa.Boolean, nullable=False),
)

# In columns, since the budget and the report are sums over it.
llm_calls = sa.Table(
    "llm_calls",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    *(sa.Column(name, sa.Text, nullable=False, index=True) for name in ("request", "conversation")),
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


def take_turn(connection: sa.Connection) -> None:
    connection.execute(turn.update().values(count=turn.c["count"] + 1))
