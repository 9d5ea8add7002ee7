"""A family is a function from a scene to the fixes of one kind."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import structlog

from crs.platforms.templating.fix import Fix

log = structlog.get_logger()

_Context = TypeVar("_Context")
Family = Callable[[_Context], Iterator[Fix]]

# Each family works from the crash outwards, so in a huge function the rest is worth little.
_SECONDS_A_FAMILY = 8


class Unfit(Exception):
    """The code has a shape that this template cannot be written into."""


def proposals(family: Family[_Context], context: _Context) -> Iterator[Fix]:
    """Code that the grammar misreads may have any shape, and the other families may cope."""
    give_up = time.thread_time() + _SECONDS_A_FAMILY
    try:
        for each in family(context):
            yield each
            if time.thread_time() > give_up:
                return
    except (Unfit, LookupError, ValueError, StopIteration, RuntimeError) as error:
        log.debug(f"{family.__name__} could not read the code: {error!r}")


def joint(parts: Sequence[Fix], score: float) -> Fix:
    """One fix for several crashes of a bug."""
    changes = tuple(dict.fromkeys(change for part in parts for change in part.changes))
    return Fix(changes, " ".join(dict.fromkeys(part.why for part in parts)), score)
