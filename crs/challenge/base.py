"""A search that is limited to the commits after a base, as for a pull request.

The base is a branch of the source. It stands in for the initial commit, so every stage treats a
bug that it has as one that no commit brought in, and the commits keep their names.
"""

from functools import cached_property
from pathlib import Path

from crs.challenge import trees
from crs.challenge.challenge import Challenge
from crs.challenge.history import History
from crs.challenge.repository import git_folders
from crs.errors import BadInput

BRANCH = "crs-base"
_REF = f"refs/heads/{BRANCH}"


class SinceBase(History):
    @cached_property
    def parents(self) -> dict[str, tuple[str, ...]]:
        listing = self.git("rev-list", "--topo-order", "--parents", self.head, f"^{_REF}")
        later = {sha: parents for sha, *parents in map(str.split, listing.splitlines())}
        older = [sha for parents in later.values() for sha in parents if sha not in later]
        holding = set(self.git("merge-base", self.head, _REF).split())
        for sha, parents in reversed(later.items()):
            # Where the base was merged in, blame must go that way, or the base's bugs would
            # seem to have come with the merge.
            parents.sort(key=lambda parent: parent not in holding)
            if holding.intersection(parents):
                holding.add(sha)
        roots = dict.fromkeys(older if later else [self.head], ())
        return {**{sha: tuple(parents) for sha, parents in later.items()}, **roots}


def has_base(checkout: Path) -> bool:
    """Read from the files, since no process can be started once a run has ended."""
    _, shared = git_folders(checkout)
    packed = trees.read_file(shared / "packed-refs", 1 << 30) or b""
    return (shared / _REF).is_file() or f" {_REF}\n".encode() in packed


def since_base(challenge: Challenge) -> Challenge:
    """Cut each source's history off at its base, if it has one."""
    for name, whole in challenge.sources.items():
        if has_base(checkout := challenge.root / "src" / name):
            if not whole.git.attempt("merge-base", whole.head, _REF).ok:
                raise BadInput(f"the branch {BRANCH} of {checkout} shares no history with its ref")
            challenge.sources[name] = SinceBase(name, whole.git, whole.head, checkout)
    return challenge
