"""Fits the ranking's weights on some real histories, and measures it on others."""

import argparse
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from pydantic import BaseModel

from bench import real_faults
from bench.command import save, table
from bench.errors import BenchError
from bench.ranking_figures import HEADS, Place, Scores, figures, scores_at
from bench.ranking_fit import Case, fit
from bench.real_faults import Fault, Window, open_repository
from crs.commit_risk.rank import Reading, assess
from crs.commit_risk.scores import FITTED, by_build, ranked
from crs.domain import Commit
from crs.errors import BrokenEnvironment
from crs.platforms.registry import LANGUAGES
from crs.vcs.changes import changes_of
from crs.vcs.git import Git
from crs.vcs.history import History

# A bug that a lost fix brings back is rare in these histories, but is how many are planted.
_UNDONE_WEIGHT = 1 / 3


class Sample(BaseModel):
    """A window's commits, merges aside. Each of `undone` is the reverse of one of its fixes."""

    commits: list[Commit]
    guilty: list[str]
    undone: list[Commit]
    others: dict[str, Scores] = {}
    """The scores by other revisions."""


def run(args: argparse.Namespace) -> str:
    if not (args.fit or args.measure):
        raise BenchError("name some repositories after --fit or --measure")
    if both := {path.resolve() for path in args.fit} & {path.resolve() for path in args.measure}:
        raise BenchError(f"{min(both)} cannot be both fitted and measured")
    osv = real_faults.read_osv(args.osv) if args.osv else []
    fitted = [each for path in args.fit for each in _samples(path, osv, args, fitting=True)]
    measured = {path: list(_samples(path, osv, args, fitting=False)) for path in args.measure}
    cases, parts = list(_cases(fitted)), []
    if args.fit:
        if not cases:
            raise BenchError("the histories after --fit name no commit as the cause of a crash")
        bugs, weights = sum(len(each.guilty) for each in fitted), fit(cases, list(FITTED))
        parts.append(f"Fitted on {bugs} bugs in {len(fitted)} windows.")
        rows = ([name, str(weights[name]), str(FITTED[name])] for name in FITTED)
        parts.append(table(["Feature", "Fitted", "In use"], rows))
    if args.measure:
        parts += _tables(measured, cases, args.against)
    return "\n\n".join(parts)


def _tables(
    measured: Mapping[Path, Sequence[Sample]], cases: Sequence[Case], against: str | None
) -> Iterator[str]:
    every = [sample for samples in measured.values() for sample in samples]
    rows = {"In use": _places(every, _by())}
    if against:
        rows[against] = _places(every, lambda sample: sample.others[against])
    rows["In use, for undone fixes"] = _places(_undoings(every), _by())
    for name in FITTED if cases else ():
        without = _by(fit(cases, [other for other in FITTED if other != name]))
        rows[f"Without `{name}`"] = _places(every, without)
        rows[f"Without `{name}`, for undone fixes"] = _places(_undoings(every), without)
    yield table(["Ranking", *HEADS], ([name, *figures(each)] for name, each in rows.items()))
    own = ([str(path), *figures(_places(samples, _by()))] for path, samples in measured.items())
    yield table(["History", *HEADS], own)


def _by(weights: Mapping[str, float] = FITTED) -> Callable[[Sample], Scores]:
    return lambda sample: Scores.of(ranked(sample.commits, weights).commits)


def _places(samples: Sequence[Sample], rank: Callable[[Sample], Scores]) -> list[Place]:
    return [
        rank(sample).place(sha, (commit.sha for commit in sample.commits))
        for sample in samples
        for sha in sample.guilty
    ]


def _undoings(samples: Sequence[Sample]) -> list[Sample]:
    """Each window once for each of its fixes, with the reverse of that as the guilty commit."""
    return [
        Sample(commits=[*sample.commits, commit], guilty=[commit.sha], undone=[])
        for sample in samples
        for commit in sample.undone
    ]


def _cases(samples: Sequence[Sample]) -> Iterator[Case]:
    for some, weight in ((samples, 1), (_undoings(samples), _UNDONE_WEIGHT)):
        for sample, sha in ((each, sha) for each in some for sha in each.guilty):
            commits = sorted((c for c in sample.commits if c.features), key=lambda c: c.sha != sha)
            if commits and commits[0].sha == sha:
                yield Case(
                    [c.features for c in commits], [by_build(c.facts) for c in commits], weight
                )


def _samples(
    path: Path, osv: Sequence[Fault], args: argparse.Namespace, *, fitting: bool
) -> Iterator[Sample]:
    most, against = (args.fit_windows, None) if fitting else (args.measure_windows, args.against)
    git = open_repository(path)
    faults = [*osv, *real_faults.named_in_messages(git)]
    for window in real_faults.windows(git, faults, args.window, most):
        record = args.folder / "windows" / f"{window.base[:12]}-{window.head[:12]}.json"
        env = _cut_off(path, git, window, record.with_suffix(".shallow"))
        try:
            if record.exists():
                sample = Sample.model_validate_json(record.read_bytes())
            else:
                sample = _sample(git, Git(env, Path(env["GIT_DIR"])), window)
        except BrokenEnvironment as error:
            print(f"{path}: left out the window up to {window.head[:10]}: {error}", file=sys.stderr)
            continue
        if against and against not in sample.others:
            scores = scores_at(against, args.folder / "revisions", env, window.head)
            sample.others[against] = scores
        save(record, sample)
        yield sample


def _cut_off(path: Path, git: Git, window: Window, shallow: Path) -> dict[str, str]:
    """The environment in which git sees no history before a window."""
    listed = git("rev-list", "--boundary", window.head, f"^{window.base}").split()
    shallow.parent.mkdir(parents=True, exist_ok=True)
    shallow.write_text("".join(f"{sha[1:]}\n" for sha in listed if sha.startswith("-")))
    return {
        "GIT_DIR": str(real_faults.git_folder(path)),
        "GIT_SHALLOW_FILE": str(shallow.resolve()),
    }


def _sample(whole: Git, cut: Git, window: Window) -> Sample:
    history = History("source", cut, window.head, Path(), LANGUAGES)
    undone = (_undone(whole, fault.fix) for fault in window.faults)
    return Sample(
        commits=[_trimmed(c) for c in assess(history) if len(history.parents[c.sha]) == 1],
        guilty=[fault.guilty for fault in window.faults],
        undone=[_trimmed(commit) for commit in undone if commit.features and not commit.facts],
    )


def _undone(git: Git, fix: str) -> Commit:
    """As if the fix's parent had come after it, and were the head."""
    history = History("source", git, f"{fix}^", Path(), LANGUAGES)
    history.parents = {history.head: (fix,)}
    diffs = history.diff(fix, history.head, ignore_spacing=True)
    changes = list(changes_of(history, history.head, diffs))
    lines = {
        diff.new_path: tuple(line for hunk in diff.hunks for line in hunk.new_lines)
        for diff in diffs
        if diff.new_path and LANGUAGES.of(diff.new_path)
    }
    return Reading(Commit(source="source", sha=f"undone {fix}", subject=""), changes).at_head(lines)


def _trimmed(commit: Commit) -> Commit:
    """With only what its score needs."""
    return commit.replace(
        surviving={}, constants=(), growth={}, functions=(), risks=commit.risks[:1]
    )
