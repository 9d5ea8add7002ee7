"""Runs template families, each a function from a crash to its fixes, and makes patches of those."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

import structlog

from crs.code.diff import BadDiff, write_diff
from crs.code.text import printable, split_lines
from crs.domain import Patch
from crs.platforms.templating.fix import Fix, Unfit
from crs.platforms.templating.source import Source

log = structlog.get_logger()

_Context = TypeVar("_Context")
Family = Callable[[_Context], Iterator[Fix]]

# Each family works from the crash outwards, so in a huge function the rest is worth little.
_SECONDS_A_FAMILY = 8


def proposals(family: Family[_Context], context: _Context) -> Iterator[Fix]:
    """A family's fixes, up to the first that does not fit the code."""
    give_up = time.thread_time() + _SECONDS_A_FAMILY
    try:
        for each in family(context):
            yield each
            if time.thread_time() > give_up:
                return
    except Unfit:
        return
    except (LookupError, ValueError, RuntimeError) as error:
        # Code that the grammar misreads may have any shape, and the other families may cope.
        log.warning("a template family failed", exc_info=error)


def joint(parts: Sequence[Fix], score: float) -> Fix:
    """One fix for several crashes of a bug."""
    changes = tuple(dict.fromkeys(change for part in parts for change in part.changes))
    why = " ".join(dict.fromkeys(part.why for part in parts))
    return Fix(changes, why, score, min(part.doubt for part in parts))


def patches(source: str, fixes: Iterable[Fix], most: int) -> Iterator[Patch]:
    """The first fixes that give different diffs."""
    seen: set[str] = set()
    for fix in fixes:
        if (patch := patch_of(source, fix)) and patch.diff not in seen:
            seen.add(patch.diff)
            yield patch
            if len(seen) == most:
                return


def patch_of(source: str, fix: Fix) -> Patch | None:
    """None if its changes overlap, or no diff can say them."""
    if not (diff := diff_of(fix.texts() or {})):
        return None
    chance, doubt = fix.doubt
    return Patch(source=source, diff=diff, why=printable(fix.why), doubt=doubt, chance=chance)


def diff_of(texts: Mapping[Source, str]) -> str:
    """From the files to their new texts. Empty if no diff can say it."""
    files = sorted(texts.items(), key=lambda each: each[0].path)
    try:
        return "".join(write_diff(f.path, split_lines(f.text), split_lines(n)) for f, n in files)
    except BadDiff:
        return ""
