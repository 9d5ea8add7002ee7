"""Typed access to the records, in transactions that take turns."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import sqlalchemy as sa
from pydantic import ValidationError

from crs.domain import (
    BudgetLimit,
    CarriedFindings,
    Combination,
    CommitAssessments,
    CommitRanking,
    CorpusCoverage,
    DismissedFindings,
    Finding,
    FuzzStats,
    Input,
    LlmTaskResults,
    RankingState,
    Record,
    Run,
    Submission,
)
from crs.errors import BadInput, Replaced
from crs.store import schema
from crs.store.database import open_sqlite
from crs.store.files import Blobs
from crs.store.llm_calls import LlmCalls

R = TypeVar("R", bound=Record)


class Rows(Generic[R]):
    """One table, seen as records of one type. `key` names the attribute that identifies one."""

    def __init__(
        self, connection: sa.Connection, table: sa.Table, record_type: type[R], key: str = "id"
    ) -> None:
        self._connection = connection
        self._table = table
        self._type = record_type
        self._key = key

    def get(self, key: str) -> R | None:
        return next(iter(self.where(id=key)), None)

    def __getitem__(self, key: str) -> R:
        if (record := self.get(key)) is None:
            raise KeyError(key)
        return record

    def where(self, **equal: str) -> list[R]:
        query = sa.select(self._table.c.body).filter_by(**equal).order_by(self._table.c.id)
        bodies = self._connection.scalars(query).all()
        try:
            return [self._type.model_validate_json(body) for body in bodies]
        except ValidationError as error:
            problem = error.errors()[0]
            where = ".".join(map(str, (self._table.name, *problem["loc"])))
            raise BadInput(
                "the stored run is damaged, or was written by a newer release of crs "
                f"({where}: {problem['msg']})"
            ) from None

    def count(self, **equal: str) -> int:
        query = sa.select(sa.func.count()).select_from(self._table).filter_by(**equal)
        return self._connection.execute(query).scalar_one()

    def put(self, record: R, key: str | None = None) -> None:
        key = key or getattr(record, self._key)
        searchable = {c.name: getattr(record, c.name) for c in self._table.c if c.index}
        self.delete(key)
        self._connection.execute(
            self._table.insert().values(id=key, body=record.model_dump_json(), **searchable)
        )

    def add(self, record: R) -> None:
        """Store a record unless its key is taken."""
        if not self.count(id=getattr(record, self._key)):
            self.put(record)

    def update(self, key: str, change: Callable[[R], R]) -> R:
        record = change(self[key])
        self.put(record, key)
        return record

    def delete(self, key: str) -> None:
        self._connection.execute(self._table.delete().filter_by(id=key))


@dataclass(frozen=True)
class Key(Generic[R]):
    """The name and the type of a record that has no table of its own. Declare each one once."""

    name: str
    record_type: type[R]

    def of(self, item: str) -> "Key[R]":
        """The key of one item's record, where there is one for each commit, finding or job."""
        return Key(f"{self.name}:{item}", self.record_type)


class Slot(Generic[R]):
    """The one record that is stored under a key."""

    def __init__(self, connection: sa.Connection, key: Key[R]) -> None:
        self._rows = Rows(connection, schema.facts, key.record_type)
        self._key = key

    def get(self) -> R | None:
        return self._rows.get(self._key.name)

    def get_or_empty(self) -> R:
        """For a record whose fields all have defaults."""
        return self.get() or self._key.record_type()

    def require(self) -> R:
        return self._rows[self._key.name]

    def exists(self) -> bool:
        return self._rows.count(id=self._key.name) > 0

    def put(self, record: R) -> None:
        self._rows.put(record, self._key.name)

    def delete(self) -> None:
        self._rows.delete(self._key.name)


class Records:
    """Every table, within one transaction."""

    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        self.inputs = Rows(connection, schema.inputs, Input)
        self.findings = Rows(connection, schema.findings, Finding)
        self.submissions = Rows(connection, schema.submissions, Submission)
        self.fuzz_stats = Rows(connection, schema.fuzz_stats, FuzzStats, "harness")
        self.llm_calls = LlmCalls(connection)
        self.run = self.slot(Key("run", Run))
        self.commit_ranking = self.slot(Key("commit_ranking", CommitRanking))
        self.ranking_state = self.slot(Key("ranking_state", RankingState))
        self.assessments = self.slot(Key("assessments", CommitAssessments))
        self.llm_tasks = self.slot(Key("llm_tasks", LlmTaskResults))
        self.budget_limit = self.slot(Key("budget_limit", BudgetLimit))
        self.combination = self.slot(Key("combination", Combination))
        self.carried = self.slot(Key("carried", CarriedFindings))
        self.dismissed = self.slot(Key("dismissed", DismissedFindings))

    def clear(self, keep: Iterable[Key[Any]]) -> None:
        """Delete every record of the run, but for the single ones to keep."""
        for table in (schema.inputs, schema.findings, schema.submissions, schema.fuzz_stats):
            self._connection.execute(table.delete())
        self._connection.execute(schema.llm_calls.delete())
        names = [key.name for key in keep]
        self._connection.execute(schema.facts.delete().where(schema.facts.c.id.not_in(names)))

    def open_findings(self) -> list[Finding]:
        """With those of earlier heads that no replay has shown to be either here or fixed."""
        carried = self.carried.get_or_empty().by_id.values()
        return [*(each.finding for each in carried if not each.fixed_in), *self.findings_in_order()]

    def fixed_findings(self) -> list[Finding]:
        carried = self.carried.get_or_empty().by_id.values()
        return [each.finding for each in carried if each.fixed_in]

    def findings_in_order(self) -> list[Finding]:
        """The first found comes first."""
        return sorted(self.findings.where(), key=lambda finding: finding.found_at)

    def corpus_coverage(self, commit: str) -> Slot[CorpusCoverage]:
        return self.slot(Key("corpus_coverage", CorpusCoverage).of(commit))

    def slot(self, key: Key[R]) -> Slot[R]:
        """For a package above the store that has a record type of its own."""
        return Slot(self._connection, key)

    def is_retired(self, worker: str) -> bool:
        query = sa.select(schema.workers.c.retired).filter_by(id=worker)
        return bool(self._connection.scalar(query))

    def verdicts(self, record_type: type[R]) -> Rows[R]:
        return Rows(self._connection, schema.verdicts, record_type)


class Store:
    """A run's database and blobs. Once the roster retires the worker `fence`, its writes fail."""

    def __init__(self, engine: sa.Engine, blobs: Blobs) -> None:
        self.engine = engine
        self.blobs = blobs
        self.fence: str | None = None

    @classmethod
    def in_folder(cls, folder: Path) -> Self:
        blobs = Blobs(folder / "blobs")
        return cls(open_sqlite(folder / "records.sqlite"), blobs)

    @contextmanager
    def read(self) -> Iterator[Records]:
        """The records as they were at one moment."""
        with self.engine.connect() as connection:
            if self.engine.dialect.name == "postgresql":
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield Records(connection)

    @contextmanager
    def write(self, *, fenced: bool = True) -> Iterator[Records]:
        """Writers run one at a time, so what one has read still holds when it commits."""
        with self.engine.begin() as connection:
            schema.take_turn(connection)
            records = Records(connection)
            if fenced and self.fence and records.is_retired(self.fence):
                raise Replaced
            yield records

    def close(self) -> None:
        self.engine.dispose()
