"""Which workers are alive. All times are the database's, so the nodes' clocks need not agree."""

import sqlalchemy as sa

from crs.domain import Role, WorkerRecord
from crs.errors import Replaced
from crs.store.schema import take_turn, workers

NOW = sa.cast(sa.extract("epoch", sa.func.clock_timestamp()), sa.Double)


class Roster:
    """One worker's access to the list. Give it its own engine: a heartbeat must not queue."""

    def __init__(self, engine: sa.Engine, me: str) -> None:
        self.me = me
        self._engine = engine
        self._mine = workers.update().where(workers.c.id == me, ~workers.c.retired)

    def now(self) -> float:
        with self._engine.connect() as connection:
            return float(connection.execute(sa.select(NOW)).scalar_one())

    def join(self, role: Role, node: str, jobs: int) -> None:
        row = {"id": self.me, "role": role, "node": node, "jobs": jobs, "busy": 0, "retired": False}
        with self._engine.begin() as connection:
            # In turn, so that the order of joining, which picks who schedules, never changes.
            take_turn(connection)
            connection.execute(workers.insert().values(joined=NOW, seen=NOW, **row))

    def beat(self, busy: int) -> None:
        with self._engine.begin() as connection:
            if not connection.execute(self._mine.values(seen=NOW, busy=busy)).rowcount:
                raise Replaced

    def leave(self) -> None:
        with self._engine.begin() as connection:
            connection.execute(self._mine.values(retired=True))

    def members(self) -> list[WorkerRecord]:
        """Everyone who has ever joined, the longest-serving first."""
        with self._engine.connect() as connection:
            rows = connection.execute(workers.select().order_by(workers.c.joined))
            return [WorkerRecord.model_validate(row._asdict()) for row in rows]

    def retire_silent(self, seconds: float) -> list[str]:
        """In turn, so that each write of theirs is either before this or refused."""
        silent = (~workers.c.retired, workers.c.seen < NOW - seconds)
        with self._engine.begin() as connection:
            if connection.execute(sa.select(workers.c.id).where(*silent)).first() is None:
                return []
            take_turn(connection)
            retire = workers.update().where(*silent).values(retired=True).returning(workers.c.id)
            return list(connection.scalars(retire))
