"""The teams that `crs score asc` was given, and their submissions."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from crs.errors import BadInput
from crs.scoring.judge_log import read_judge_log
from crs.scoring.scorecard import JudgedSubmission


def load_teams(
    sources: Sequence[str], real_world: Sequence[str]
) -> dict[str, list[JudgedSubmission]]:
    """A team's sources follow one another in time. What two of them both hold counts once."""
    teams: dict[str, dict[str, JudgedSubmission]] = {}
    for source in sources:
        name, path = _split(source)
        known = teams.setdefault(name, {})
        before = max((submission.seconds for submission in known.values()), default=0)
        for submission in _read(path):
            old = known.get(submission.id)
            if old is None:
                known[submission.id] = submission.replace(seconds=before + submission.seconds)
            elif submission.verdict != "open" and not submission.presumed:
                known[submission.id] = submission.replace(seconds=old.seconds, finding=old.finding)
    commits = {submission.commit for known in teams.values() for submission in known.values()}
    real = {_commit(prefix, commits) for prefix in real_world}
    return {
        name: [each.replace(real_world=each.commit in real) for each in known.values()]
        for name, known in teams.items()
    }


def _split(source: str) -> tuple[str, Path]:
    name, equals, path = source.partition("=")
    if not equals or os.path.lexists(source):
        name = path = source
    if not (name.strip() and path):
        raise BadInput(f"{source!r} must be a path, or TEAM=PATH")
    # A shell leaves the tilde of TEAM=~/out alone, unless TEAM could name a variable.
    return name.strip(), Path.home() / path[2:] if path.startswith("~/") else Path(path)


def _read(path: Path) -> list[JudgedSubmission]:
    if path.name == "report.json":
        path = path.parent
    if not os.path.isdir(path):  # noqa: PTH112 - what it cannot see, reading explains
        return read_judge_log(path)
    from crs.evaluation.stored_run import submissions_of_run

    return submissions_of_run(path)


def _commit(prefix: str, commits: set[str]) -> str:
    if not re.fullmatch("[0-9a-fA-F]{7,40}", prefix):
        raise BadInput(f"--real-world: {prefix!r} is not 7 to 40 hex digits of a commit")
    found = [commit for commit in commits if commit.startswith(prefix.lower())]
    if len(found) != 1:
        how_many = "several submitted commits" if found else "no submitted commit"
        raise BadInput(f"--real-world: {prefix} names {how_many}")
    return found[0]
