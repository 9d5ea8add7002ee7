"""The recent end of a long history, which can be read in a time that its length does not change."""

from itertools import islice
from pathlib import Path

from crs.vcs.history import History


def newest_commits(whole: History, count: int) -> History:
    """A history of so many commits, whose roots are their other parents."""
    recent = History(whole.name, whole.git, whole.head, Path(whole.name), whole.languages)
    later = dict(islice(whole.parents.items(), count))
    older = (sha for parents in later.values() for sha in parents if sha not in later)
    recent.parents = later | dict.fromkeys(older, ())
    return recent
