"""The calls to models, and the sums over them."""

import time
from collections.abc import Iterable

import sqlalchemy as sa

from crs.domain import LlmCall, Record
from crs.store.roster import NOW
from crs.store.schema import llm_calls

_C = llm_calls.c


class LlmUsage(Record):
    """Totals of calls. `calls` counts those answered, and `cost` what any may have cost."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0

    @staticmethod
    def total(parts: Iterable["LlmUsage"]) -> "LlmUsage":
        """To the nearest millionth of a dollar."""
        rows = [part.model_dump() for part in parts]
        return LlmUsage(
            **{key: round(sum(row[key] for row in rows), 6) for key in LlmUsage.model_fields}
        )


class LlmCalls:
    """The table of calls, within one transaction."""

    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def now(self) -> float:
        """The database's time, so that the nodes' clocks need not agree."""
        if self._connection.dialect.name == "postgresql":
            return float(self._connection.execute(sa.select(NOW)).scalar_one())
        return time.time()

    def put(self, call: LlmCall) -> None:
        self._connection.execute(llm_calls.delete().filter_by(id=call.id))
        self._connection.execute(llm_calls.insert().values(call.model_dump()))

    def where(self, **equal: str) -> list[LlmCall]:
        """Oldest first."""
        rows = self._connection.execute(llm_calls.select().filter_by(**equal).order_by(_C.sent_at))
        return [LlmCall.model_validate(row._asdict()) for row in rows]

    def costs(self, *, in_flight: bool) -> dict[str, float]:
        """By job. A call that is still open after its time-out died with its process."""
        query = sa.select(_C.job, sa.func.sum(_C.cost)).group_by(_C.job)
        if not in_flight:
            query = query.where((_C.state != "open") | (_C.sent_at + _C.timeout < self.now()))
        return {row[0]: row[1] for row in self._connection.execute(query)}

    def traffic(self, model: str, seconds: float) -> tuple[int, int]:
        """The requests and tokens that a model was sent lately."""
        query = sa.select(sa.func.count(), sa.func.sum(_C.load)).where(
            _C.model == model, _C.sent_at > self.now() - seconds
        )
        requests, tokens = self._connection.execute(query).one()
        return requests, int(tokens or 0)

    def usage(self, by: str) -> dict[str, LlmUsage]:
        query = sa.select(
            _C[by],
            sa.func.count().filter(_C.state == "answered").label("calls"),
            *(sa.func.sum(_C[name]).label(name) for name in ("input_tokens", "output_tokens")),
            sa.func.sum(_C.cost).label("cost"),
        )
        rows = self._connection.execute(query.group_by(_C[by]).order_by(_C[by]))
        return {row[0]: LlmUsage.model_validate(row._asdict()) for row in rows}

    def progress(self) -> dict[str, int]:
        """For each conversation, a number that grows whenever one of its calls begins or ends."""
        steps = sa.func.count() + sa.func.count().filter(_C.state != "open")
        query = sa.select(_C.conversation, steps).group_by(_C.conversation)
        return {row[0]: row[1] for row in self._connection.execute(query)}
