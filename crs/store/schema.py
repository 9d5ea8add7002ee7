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


facts = _table("facts")
inputs = _table("inputs", "bucket", "state", "finding")
findings = _table("findings")
submissions = _table("submissions")
fuzz_stats = _table("fuzz_stats")
verdicts = _table("verdicts", "status")

# One row, which every writing transaction updates first, and so waits its turn.
turn = sa.Table("turn", metadata, sa.Column("count", sa.BigInteger, nullable=False))
