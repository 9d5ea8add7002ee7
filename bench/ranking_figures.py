"""Where a ranking puts the guilty commits, and the ranking of another revision to compare with."""

import io
import json
import subprocess
import sys
import tarfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from pydantic import BaseModel

from bench.errors import BenchError
from bench.product import environment
from bench.real_faults import open_repository
from crs.domain import Commit

_ROOT = Path(__file__).resolve().parent.parent
# It uses only what every revision has.
_RANK = """
import json, sys, types
from pathlib import Path
from crs.commit_risk.rank import rank_commits
from crs.platforms.registry import LANGUAGES
from crs.vcs.git import Git
from crs.vcs.history import History
env, head = json.loads(sys.argv[1]), sys.argv[2]
folder = Path(env["GIT_DIR"])
history = History("source", Git(env, folder), head, folder, LANGUAGES)
commits = rank_commits(types.SimpleNamespace(sources={"source": history})).commits
risky = [c.sha for c in commits if getattr(c, "is_risky", c.risks)]
print(json.dumps({"scores": {c.sha: c.score for c in commits}, "risky": risky}))
"""
HEADS = ("Bugs", "In the top tenth", "Median place", "Commits called risky", "Guilty called risky")


class Scores(BaseModel):
    """What a ranking says of each commit."""

    scores: dict[str, float]
    risky: list[str]

    @staticmethod
    def of(commits: Iterable[Commit]) -> "Scores":
        listed = list(commits)
        risky = [commit.sha for commit in listed if commit.is_risky]
        return Scores(scores={commit.sha: commit.score for commit in listed}, risky=risky)

    def place(self, guilty: str, among: Iterable[str]) -> "Place":
        scores = [self.scores[sha] for sha in among]
        above, level = (
            sum(s > self.scores[guilty] for s in scores),
            scores.count(self.scores[guilty]),
        )
        return Place(above + (level + 1) / 2, len(scores), len(self.risky), guilty in self.risky)


@dataclass(frozen=True)
class Place:
    """A guilty commit's rank. Commits that tie share the mean of their places."""

    rank: float
    commits: int
    risky_commits: int
    risky: bool


def figures(places: Sequence[Place]) -> list[str]:
    """The cells under `HEADS`."""
    if not places:
        return ["0", *["n/a"] * (len(HEADS) - 1)]
    top = sum(each.rank <= each.commits / 10 for each in places)
    return [
        str(len(places)),
        f"{top}, {top / len(places):.0%}",
        f"{median(each.rank / each.commits for each in places):.0%}",
        f"{sum(each.risky_commits for each in places) / sum(e.commits for e in places):.0%}",
        f"{sum(each.risky for each in places) / len(places):.0%}",
    ]


def scores_at(revision: str, folder: Path, git_env: Mapping[str, str], head: str) -> Scores:
    """By the ranking of a revision of this repository, whose package is unpacked in `folder`."""
    git = open_repository(_ROOT)
    if not (commit := git.resolve(revision)):
        raise BenchError(f"--against: this repository has no revision {revision}")
    if not (package := folder.resolve() / commit).exists():
        with tarfile.open(fileobj=io.BytesIO(git.raw("archive", commit, "crs"))) as archive:
            archive.extractall(package.with_suffix(".draft"))
        package.with_suffix(".draft").rename(package)
    argv = [sys.executable, "-c", _RANK, json.dumps(git_env), head]
    env = environment({"PYTHONPATH": str(package)})
    done = subprocess.run(argv, cwd=package, env=env, capture_output=True, text=True)
    if done.returncode:
        raise BenchError(f"the ranking of {revision} failed: {done.stderr[-500:]}")
    return Scores.model_validate_json(done.stdout)
