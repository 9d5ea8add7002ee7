"""A run as a whole: its status, its fuzzing totals and its workers."""

from enum import StrEnum
from typing import ClassVar, Literal

from pydantic import Field

from crs.domain.record import Record

RunStatus = Literal["running", "finished", "incomplete", "interrupted", "failed"]
"""It is `incomplete` if it came to its end without having searched the code: see `Run.gaps`."""


class Run(Record):
    """What a run is about, and how far it has come over all its starts."""

    cp_name: str
    heads: dict[str, str]
    embedded_judge: bool
    sandbox: str
    status: RunStatus = "running"
    searching: bool = True
    seconds: float = 0
    challenge: str = ""
    """Its folder, at the latest start."""
    based: tuple[str, ...] = ()
    """The sources whose history starts at a base."""
    bases: tuple[str, ...] = ()
    """The commits that stand for those bases."""
    gaps: tuple[str, ...] = ()
    """Why it is incomplete."""
    repository: str = ""
    """The user's, if the challenge was made from one for this run."""
    fingerprint: str = ""
    """Of all but the sources that decides a build."""
    roots: tuple[str, ...] = ()
    """The commits with no parent, by which a project is known at any head."""
    since: dict[str, str] = Field(default_factory=dict)
    """The heads that were searched last. Later commits get the most effort."""
    seconds_before: float = 0
    """The part of `seconds` that finished runs at these heads have used."""

    def head_of(self, source: str | None) -> str:
        """The first source stands in for one that is not known."""
        return self.heads.get(source or "") or next(iter(self.heads.values()), "")


class Strategy(StrEnum):
    """How a round mutates. These names are stored."""

    PLAIN = "plain"
    """As the underlying fuzzer would alone, which is the quickest to a shallow bug."""
    EDITS = "edits"
    LONG_EDITS = "long edits"
    HUGE_EDITS = "huge edits"
    COMPARES = "compares"
    """With the fuzzer's costly tracing of comparisons."""


class FuzzStats(Record):
    """The running totals of one harness. The aliases are the keys in `report.json`."""

    GIVE_UP_AFTER: ClassVar[int] = 3

    harness: str
    executions: int = 0
    provisional_executions: int = 0
    """Those of them that ran on a provisional build of the head."""
    seconds: float = 0
    coverage: int = 0
    crashes: int = 0
    rounds: int = Field(default=0, serialization_alias="stretches")
    rounds_ended: int = Field(default=0, serialization_alias="stretches_ended")
    load_seconds: float = 0
    prune_at: int = 4000
    """The size of its corpus at which to prune that."""
    seeded: bool = Field(default=False, serialization_alias="sown")
    """Whether its corpus has been seeded with the literals and samples."""
    suspect_lines: int = 0
    """How many of the suspect commits' lines it has run."""
    yields: dict[str, float] = Field(default_factory=dict)
    """What each strategy has found of late, from 0 to 1."""
    yielding_seconds: float = 0
    """The seconds of its rounds, each weighted by its yield."""
    failures: int = 0
    problem: str = ""

    @property
    def only_provisional(self) -> bool:
        """Whether it has run, but on no build that stems from the script's."""
        return 0 < self.executions == self.provisional_executions

    @property
    def broken(self) -> bool:
        """Whether it has failed to run too many times in a row to be worth a core."""
        return self.failures >= self.GIVE_UP_AFTER


class Role(StrEnum):
    """The kind of work that a cluster's worker takes."""

    TRIAGE = "triage"
    FUZZ = "fuzz"
    POV = "pov"
    PATCH = "patch"
    SUBMIT = "submit"


class WorkerRecord(Record):
    """A worker of a cluster. `busy` is how many of its `jobs` are blaming or patching now."""

    id: str
    role: Role
    node: str
    jobs: int
    busy: int = 0
    retired: bool = False
