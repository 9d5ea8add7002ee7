"""A search that is limited to the commits after a base, as for a pull request.

The base is a branch of the source. It stands in for the initial commit, so every stage treats a
bug that it has as one that no commit brought in, and the commits keep their names.
"""

from functools import cached_property
from pathlib import Path

from crs.errors import BadInput
from crs.vcs.history import History

BRANCH = "crs-base"
_REF = f"refs/heads/{BRANCH}"


class SinceBase(History):
    """A history whose roots are the commits at which it leaves the base branch."""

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


def since_base(whole: History, checkout: Path) -> History:
    """The history cut off at its base, if it has one."""
    if whole.git.resolve(_REF) is None:
        return whole
    if not whole.git.attempt("merge-base", whole.head, _REF).ok:
        raise BadInput(f"the branch {BRANCH} of {checkout} shares no history with its ref")
    return SinceBase(whole.name, whole.git, whole.head, checkout, whole.languages)
