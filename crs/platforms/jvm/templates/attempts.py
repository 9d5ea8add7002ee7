"""A template tries several ways to write its fix, and keeps those that suit the code."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from crs.platforms.jvm.templates.program import unit_of
from crs.platforms.jvm.templates.syntax import method_of, name_of
from crs.platforms.templating.families import Unfit
from crs.platforms.templating.fix import Change, Fix, fix
from crs.platforms.templating.tree import Node

Attempt = tuple[Callable[[], Sequence[Change]], str, float]


def attempts(*each: Attempt) -> Iterator[Fix]:
    """Those that fit the code, and change it."""
    for make, why, score in each:
        with suppress(Unfit):
            if changes := make():
                yield fix(changes, why, score)


def together(*makes: Callable[[], Sequence[Change]]) -> Callable[[], list[Change]]:
    return lambda: [change for make in makes for change in make()]


def where(node: Node) -> str:
    """The place of a node, for the reason that a fix gives."""
    return name_of(method_of(node)) or unit_of(node).path.rpartition("/")[2]
