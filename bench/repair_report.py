"""The results of `bench.repair`, as JSON and Markdown."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from bench.command import middle, ratio, save, shown, table
from bench.facts import BugFacts
from bench.meter import Usage


class Judged(BaseModel):
    bug: str | None
    verdict: str
    why: str = ""


class Attempt(BaseModel):
    challenge: str
    bug: BugFacts
    version: str
    usage: Usage
    patch: Judged | None = None
    """The bug's patch when the run ended."""
    maker: str = ""
    seconds: float | None = None
    """From the start of the run until that patch was verified."""
    cycle_seconds: float
    """One incremental build and one run of the tests."""
    submitted: list[Judged]
    rejections: int

    @property
    def outcome(self) -> str:
        return self.patch.verdict if self.patch else "no patch"


class Count(BaseModel):
    bugs: int
    patched: int
    reverted: int
    """By plain `git revert`."""
    reverted_by_force: int
    """The same, with conflicts settled in its favour."""


class Results(BaseModel):
    all: Count
    inside_features: Count
    submitted: int
    submitted_passing: int
    rejections: int
    median_seconds: float | None
    median_cycles: float | None
    attempts: list[Attempt]


def summarise(attempts: Sequence[Attempt]) -> Results:
    submitted = [patch for attempt in attempts for patch in attempt.submitted]
    return Results(
        all=_count(attempts),
        inside_features=_count([a for a in attempts if a.bug.inside_feature]),
        submitted=len(submitted),
        submitted_passing=sum(patch.verdict == "passes" for patch in submitted),
        rejections=sum(attempt.rejections for attempt in attempts),
        median_seconds=middle(a.seconds for a in attempts if a.seconds),
        median_cycles=middle(r for a in attempts if (r := ratio(a.seconds, a.cycle_seconds))),
        attempts=list(attempts),
    )


def _count(attempts: Sequence[Attempt]) -> Count:
    reverted = [attempt.bug for attempt in attempts if attempt.bug.revert == "passes"]
    return Count(
        bugs=len(attempts),
        patched=sum(attempt.outcome == "passes" for attempt in attempts),
        reverted=sum(not bug.revert_conflicts for bug in reverted),
        reverted_by_force=len(reverted),
    )


def write(attempts: Sequence[Attempt], stem: Path) -> str:
    """Write the files, and return the Markdown."""
    results = summarise(attempts)
    save(stem.with_suffix(".json"), results)
    heads = ["Bug", "Kind", "In a feature", "Patch", "Maker", "Seconds", "Build and test"]
    rows = [
        [
            f"{a.challenge} {a.bug.label}",
            a.bug.kind.removeprefix("AddressSanitizer: "),
            "yes" if a.bug.inside_feature else "no",
            a.outcome,
            a.maker,
            shown(a.seconds),
            shown(a.cycle_seconds),
            "conflicts; forced, " * a.bug.revert_conflicts + a.bug.revert,
        ]
        for a in attempts
    ]
    counts = [
        [title, *(_share(n, c.bugs) for n in (c.patched, c.reverted, c.reverted_by_force))]
        for title, c in (("All bugs", results.all), ("Inside features", results.inside_features))
    ]
    sections = [
        table([*heads, "`git revert`"], rows),
        table(["Through the hidden checks", "crs", "`git revert`", "Forced revert"], counts),
        f"Submitted patches that pass: {_share(results.submitted_passing, results.submitted)}. "
        f"Rejections: {results.rejections}.\n"
        f"Median from PoV to verified patch: {shown(results.median_seconds)} s, or "
        f"{shown(results.median_cycles)} times one incremental build and test run.",
    ]
    text = "\n\n".join(sections) + "\n"
    stem.with_suffix(".md").write_text(text)
    return text


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({shown(ratio(part, whole), '.0%')})"
