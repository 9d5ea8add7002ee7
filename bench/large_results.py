"""What `bench.large` keeps of each measurement. Times in a run count from its start."""

from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel

from bench.meter import Usage
from bench.repair_report import Judged

Kept = TypeVar("Kept", bound=BaseModel)


class Timed(BaseModel):
    seconds: float
    cpu_seconds: float


class Plain(BaseModel):
    """The challenge's own build and tests, with nothing of the system's."""

    build: Timed
    suite: Timed
    suite_passed: bool


class Built(BaseModel):
    """A line of the system's `builds.jsonl`. `reason` says why it fell back to the script."""

    time: float
    how: Literal["script", "incremental"]
    variant: str
    patches: int = 0
    ok: bool
    seconds: float
    reason: str = ""


class Run(BaseModel):
    """Bugs are named by their labels, and a commit that planted none by its hash."""

    version: str
    usage: Usage
    planted: list[str]
    first_input: float | None
    discoveries: dict[str, float]
    patches: dict[str, float]
    blames: list[str | None]
    """One for each finding; None if it has no commit."""
    rejections: int
    builds: list[Built]


class HiddenChecks(BaseModel):
    patches: list[Judged]


class Candidate(BaseModel):
    bug: str
    seconds: float
    how: str | None
    by_hand: float | None


class Candidates(BaseModel):
    version: str
    warm_up: Candidate
    candidates: list[Candidate]
    left_out: list[str]
    """The bugs whose reference patch changes several files."""


class PovRun(BaseModel):
    """`blamed` and what follows count only for the commit that planted the bug."""

    bug: str
    version: str
    usage: Usage
    first_built: float | None
    blamed: float | None
    verified: float | None
    accepted: float | None


class Start(BaseModel):
    """When a run's report first showed a fuzzed input, and the CPU seconds used until then."""

    seconds: float
    cpu_seconds: float


class PullRequest(BaseModel):
    """A run from nothing, and a second in its folder after a commit to one `file`."""

    version: str
    file: str
    first: Start
    second: Start
    confirmed: Start
    """The second run's first input on a build that stems from the script's."""
    builds: list[Built]


class Results(BaseModel):
    """All that has been measured of one challenge."""

    name: str
    plain: Plain | None = None
    run: Run | None = None
    hidden: HiddenChecks | None = None
    candidates: Candidates | None = None
    pull_request: PullRequest | None = None
    povs: list[PovRun] = []


def load(name: str, folder: Path) -> Results:
    povs = sorted(folder.glob("pov/*.json"))
    return Results(
        name=name,
        plain=_kept(Plain, folder / "plain.json"),
        run=_kept(Run, folder / "run.json"),
        hidden=_kept(HiddenChecks, folder / "hidden.json"),
        candidates=_kept(Candidates, folder / "candidate.json"),
        pull_request=_kept(PullRequest, folder / "pull-request.json"),
        povs=[PovRun.model_validate_json(path.read_bytes()) for path in povs],
    )


def _kept(kind: type[Kept], path: Path) -> Kept | None:
    return kind.model_validate_json(path.read_bytes()) if path.exists() else None


def builds_in(scratch: Path, since: float = 0) -> list[Built]:
    """The builds that the system has made in `scratch`, with times counted from `since`."""
    journal = scratch / "builds.jsonl"
    lines = journal.read_text().split("\n")[:-1] if journal.exists() else []
    builds = [Built.model_validate_json(line) for line in lines]
    return [build.model_copy(update={"time": round(build.time - since, 1)}) for build in builds]
