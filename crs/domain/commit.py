"""Commits, ranked by how likely each is to have introduced a bug."""

from pydantic import Field

from crs.domain.record import Record


class Risk(Record):
    """One reason to suspect a commit. `line` is in the file as that commit left it."""

    reason: str
    weight: float
    path: str
    line: int
    function: str = ""


class CommitAssessment(Record):
    """A model's rating of a commit. `lines` are at the head, with paths as seen from `src/`."""

    suspicion: float
    reason: str = ""
    lines: tuple[tuple[str, int], ...] = ()
    sanitizer: str | None = None
    harness: str | None = None


class CommitAssessments(Record):
    """The model's assessments so far."""

    by_commit: dict[str, CommitAssessment] = Field(default_factory=dict)


class CommitFacts(Record):
    """How many of a commit's `lines` are in no harness's build, or out of every harness's reach."""

    lines: int = 0
    unbuilt: int = 0
    unreachable: int = 0
    harnesses: tuple[str, ...] | None = None
    """Those whose call graph reaches one of the lines. None if that is not known."""
    reached: int | None = None
    """How many lines the fuzzer has run. None until there is coverage."""


class Commit(Record):
    """A commit after the initial one, with what makes it risky."""

    source: str
    sha: str
    subject: str
    functions: tuple[str, ...] = ()
    growth: dict[str, int] = Field(default_factory=dict)
    """For each function, how many more names and values it has after the commit than before."""
    surviving: dict[str, tuple[int, ...]] = Field(default_factory=dict)
    constants: tuple[str, ...] = ()
    risks: tuple[Risk, ...] = ()
    score: float = 0
    assessment: CommitAssessment | None = Field(default=None, serialization_alias="opinion")
    features: dict[str, float] = Field(default_factory=dict)
    facts: CommitFacts | None = None
    risky: bool | None = None
    """None in a ranking that an older release stored."""
    new: bool = False
    """Whether it has come since the last run in the same output folder."""

    @property
    def is_risky(self) -> bool:
        return bool(self.risks) if self.risky is None else self.risky

    @property
    def paths(self) -> list[str]:
        """The files in which it has lines at the head, or a risk."""
        return list(dict.fromkeys([*self.surviving, *(risk.path for risk in self.risks)]))


class CommitRanking(Record):
    """The commits of every source, most suspect first."""

    commits: tuple[Commit, ...] = ()


class RankingState(Record):
    """How far the stored ranking has come. It is small, so that it can be read often."""

    revision: int
    commits: int
    whole: bool
    """Whether it has every commit, and not only the newest."""
    built: bool = False
    """Whether it has the facts of the build."""


class CorpusCoverage(Record):
    """The files that a corpus runs, and one commit's lines that it misses, by paths from `src/`."""

    files: tuple[str, ...] = ()
    unreached: dict[str, tuple[int, ...]] = Field(default_factory=dict)
