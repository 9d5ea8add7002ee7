"""Which suspect commits the search has run the lines of."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Literal, Self

from pydantic import Field

from crs.challenge.challenge import Challenge
from crs.model import Commit, CommitAssessment, Finding, Record
from crs.platforms.engine import FuzzResult, Lines, TargetLines
from crs.store.records import Key, Records, Store

_LIKELY = 0.5
_LOOK_BACK = 20
_ORDER = ("never reached", "unknown", "partly reached", "reached", "guilty")

ByPath = dict[str, tuple[int, ...]]


class CommitCoverage(Record):
    """A commit's lines at the head: those that ran, and those that were watched and never did."""

    ran: ByPath = Field(default_factory=dict)
    missed: ByPath = Field(default_factory=dict)


class SuspectCoverage(Record):
    """By commit, over every harness and stretch."""

    by_commit: dict[str, CommitCoverage] = Field(default_factory=dict)

    def adding(self, targets: Mapping[str, TargetLines], result: FuzzResult) -> Self:
        visits = dict(self.by_commit)
        for sha, target in targets.items():
            old = visits.get(sha, CommitCoverage())
            ran = _merged(old.ran, target, result.reached, without={})
            missed = _merged(old.missed, target, result.watched, without=ran)
            if ran or missed:
                visits[sha] = CommitCoverage(ran=ran, missed=missed)
        return self.replace(by_commit=visits)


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
    """Most stretches add nothing, and those take no turn to write."""
    with store.read() as records:
        known = stored_visits(records)
    if (visits := known.adding(targets, result)) != known:
        with store.write() as records:
            if (latest := stored_visits(records)) != known:
                visits = latest.adding(targets, result)
            records.slot(SUSPECT_COVERAGE).put(visits)


def stored_visits(records: Records) -> SuspectCoverage:
    return records.slot(SUSPECT_COVERAGE).get_or_empty()


def _merged(old: ByPath, target: TargetLines, new: Lines, without: ByPath) -> ByPath:
    merged = {}
    for place, own in target.lines.items():
        path = place[1]
        lines = {*old.get(path, ()), *set(own).intersection(new.get(place, ()))}
        if lines := lines.difference(without.get(path, ())):
            merged[path] = tuple(sorted(lines))
    return merged


class Suspect(Record):
    sha: str
    subject: str
    state: Literal["never reached", "unknown", "partly reached", "reached", "guilty"]
    reasons: tuple[str, ...]
    ran: int
    watched: int
    missed: tuple[str, ...]
    finding: str | None


def list_suspects(
    commits: Iterable[Commit],
    opinions: Mapping[str, CommitAssessment],
    visits: SuspectCoverage,
    findings: Iterable[Finding],
) -> list[Suspect]:
    """The commits with a risk or a model's suspicion: the least explored first, then by rank."""
    guilty = {finding.blame.commit: finding.id for finding in findings}
    suspects = []
    for commit in commits:
        reasons = [risk.reason for risk in sorted(commit.risks, key=lambda risk: -risk.weight)]
        if (opinion := opinions.get(commit.sha)) and opinion.suspicion >= _LIKELY:
            reasons.insert(0, f"a model suspects it: {opinion.reason}".removesuffix(": "))
        if not reasons and commit.sha not in guilty:
            continue
        visit = visits.by_commit.get(commit.sha, CommitCoverage())
        ran, missed = (sum(map(len, lines.values())) for lines in (visit.ran, visit.missed))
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
                missed=tuple(f"{path}:{_spans(lines)}" for path, lines in visit.missed.items()),
                finding=guilty.get(commit.sha),
            )
        )
    return sorted(suspects, key=lambda suspect: _ORDER.index(suspect.state))


def _spans(lines: Collection[int]) -> str:
    known = set(lines)
    firsts = (line for line in lines if line - 1 not in known)
    lasts = (line for line in lines if line + 1 not in known)
    return ", ".join(f"{a}-{b}" if a < b else str(a) for a, b in zip(firsts, lasts, strict=True))
