"""Which lines of the suspect commits the fuzzer has run."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Literal, Self, get_args

from pydantic import Field

from crs.challenge.challenge import Challenge
from crs.domain import Commit, CommitAssessment, Finding, Record
from crs.platforms.engine import FuzzResult, Lines, TargetLines
from crs.store.records import Key, Store

_LIKELY = 0.5
_LOOK_BACK = 20

SuspectState = Literal["never reached", "unknown", "partly reached", "reached", "guilty"]
ByPath = dict[str, tuple[int, ...]]


class CommitCoverage(Record):
    """A commit's lines at the head: those that ran, and those that were watched and never did."""

    ran: ByPath = Field(default_factory=dict)
    missed: ByPath = Field(default_factory=dict)


class SuspectCoverage(Record):
    """Each commit's coverage, over every harness and fuzzing round."""

    by_commit: dict[str, CommitCoverage] = Field(default_factory=dict)

    def with_round(self, targets: Mapping[str, TargetLines], result: FuzzResult) -> Self:
        coverage = dict(self.by_commit)
        for sha, target in targets.items():
            old = coverage.get(sha, CommitCoverage())
            ran = _merged(old.ran, target, result.reached, without={})
            missed = _merged(old.missed, target, result.watched, without=ran)
            if ran or missed:
                coverage[sha] = CommitCoverage(ran=ran, missed=missed)
        return self.replace(by_commit=coverage)


SUSPECT_COVERAGE = Key("suspect_coverage", SuspectCoverage)


def without_function_headings(
    challenge: Challenge, targets: Mapping[str, TargetLines]
) -> dict[str, TargetLines]:
    """An engine counts a line with the block above it. For a function's heading, that is the end
    of another function, which says nothing about this one.
    """
    code: dict[tuple[str, str], list[str]] = {}
    for name, history in challenge.sources.items():
        paths = {
            path for target in targets.values() for source, path in target.lines if source == name
        }
        files = history.files((history.head, path) for path in paths)
        code |= {(name, path): file.code for (_, path), file in files.items()}
    return {
        sha: TargetLines(
            lines={
                place: [line for line in lines if not _between_functions(code.get(place, ()), line)]
                for place, lines in target.lines.items()
            }
        )
        for sha, target in targets.items()
    }


def _between_functions(code: Sequence[str], line: int) -> bool:
    above = reversed(code[max(0, line - _LOOK_BACK) : line])
    return next((text[:1] == "}" for text in above if "{" in text or text[:1] == "}"), False)


def record_suspect_coverage(
    store: Store, targets: Mapping[str, TargetLines], result: FuzzResult
) -> None:
    """Most fuzzing rounds add nothing, and those take no turn to write."""
    with store.read() as records:
        known = records.slot(SUSPECT_COVERAGE).get_or_empty()
    if (coverage := known.with_round(targets, result)) != known:
        with store.write() as records:
            if (latest := records.slot(SUSPECT_COVERAGE).get_or_empty()) != known:
                coverage = latest.with_round(targets, result)
            records.slot(SUSPECT_COVERAGE).put(coverage)


def _merged(old: ByPath, target: TargetLines, new: Lines, without: ByPath) -> ByPath:
    merged = {}
    for place, own in target.lines.items():
        path = place[1]
        lines = {*old.get(path, ()), *set(own).intersection(new.get(place, ()))}
        if lines := lines.difference(without.get(path, ())):
            merged[path] = tuple(sorted(lines))
    return merged


class Suspect(Record):
    """A row of the page's table of suspect commits."""

    sha: str
    subject: str
    state: SuspectState
    reasons: tuple[str, ...]
    ran: int
    watched: int
    missed: tuple[str, ...]
    finding: str | None


def list_suspects(
    commits: Iterable[Commit],
    assessments: Mapping[str, CommitAssessment],
    coverage: SuspectCoverage,
    findings: Iterable[Finding],
) -> list[Suspect]:
    """The commits that are risky or that a model suspects: the least explored first, by rank."""
    guilty = {finding.blame.commit: finding.id for finding in findings}
    suspects = []
    for commit in commits:
        reasons = [risk.reason for risk in sorted(commit.risks, key=lambda risk: -risk.weight)]
        if not commit.is_risky and commit.sha not in guilty:
            reasons = []
        elif commit.is_risky and not reasons:
            reasons = [f"changes code: {', '.join(commit.functions or commit.paths)}"]
        if (assessment := assessments.get(commit.sha)) and assessment.suspicion >= _LIKELY:
            reasons.insert(0, f"a model suspects it: {assessment.reason}".removesuffix(": "))
        if not reasons and commit.sha not in guilty:
            continue
        own = coverage.by_commit.get(commit.sha, CommitCoverage())
        ran, missed = (sum(map(len, lines.values())) for lines in (own.ran, own.missed))
        state = "partly reached" if missed else "reached"
        if not ran:
            state = "never reached" if missed else "unknown"
        suspects.append(
            Suspect(
                sha=commit.sha,
                subject=commit.subject,
                state="guilty" if commit.sha in guilty else state,
                reasons=tuple(dict.fromkeys(reasons)),
                ran=ran,
                watched=ran + missed,
                missed=tuple(f"{path}:{_spans(lines)}" for path, lines in own.missed.items()),
                finding=guilty.get(commit.sha),
            )
        )
    return sorted(suspects, key=lambda suspect: get_args(SuspectState).index(suspect.state))


def _spans(lines: Collection[int]) -> str:
    known = set(lines)
    firsts = (line for line in lines if line - 1 not in known)
    lasts = (line for line in lines if line + 1 not in known)
    return ", ".join(f"{a}-{b}" if a < b else str(a) for a, b in zip(firsts, lasts, strict=True))
