"""A search that is limited to the commits after a base, as for a pull request.

The base is a branch of the source. It stands in for the initial commit, so every stage treats a
bug that it has as one that no commit brought in, and the commits keep their names.
"""

from functools import cached_property
from pathlib import Path

from crs.challenge.challenge import Challenge
from crs.challenge.history import History

BRANCH = "crs-base"


class SinceBase(History):
    @cached_property
    def parents(self) -> dict[str, tuple[str, ...]]:
        listing = self.git(
            "rev-list", "--topo-order", "--parents", self.head, f"^refs/heads/{BRANCH}"
        )
        later = {sha: parents for sha, *parents in map(str.split, listing.splitlines())}
        older = [sha for parents in later.values() for sha in parents if sha not in later]
        # Where the base was merged in, blame must go that way, or the base's bugs would seem
        # to have come with the merge.
        ordered = {
            sha: tuple(sorted(parents, key=later.__contains__)) for sha, parents in later.items()
        }
        return ordered | dict.fromkeys(older if later else [self.head], ())


def open_challenge(root: Path, scratch: Path) -> Challenge:
    challenge = Challenge(root, scratch)
    for name, whole in challenge.sources.items():
        if whole.git.attempt("show-ref", "--verify", "--quiet", f"refs/heads/{BRANCH}").ok:
            challenge.sources[name] = SinceBase(name, whole.git, whole.head, root / "src" / name)
    return challenge


def based_sources(challenge: Challenge) -> frozenset[str]:
    return frozenset(n for n, h in challenge.sources.items() if isinstance(h, SinceBase))
