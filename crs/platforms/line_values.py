"""A request for the values that a program holds at a line, and its answer."""

from dataclasses import dataclass

from crs.domain import Patch
from crs.platforms.engine import Place

Values = dict[str, str]
"""By expression, what it held on one pass. No address is given, since those vary between runs."""


@dataclass(frozen=True)
class Watch:
    """A line to watch while an input runs. With a `patch`, it is a line of the patched file."""

    place: Place
    line: int
    harness: str
    data: bytes
    patch: Patch | None = None


class NoValues(Exception):
    """The values cannot be read. The message says why."""
