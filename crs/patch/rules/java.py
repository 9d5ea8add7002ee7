"""The rules for Java."""

from collections.abc import Iterator, Sequence

from crs.patch.rules.rule import Revised, additions

_FORBIDDEN = {
    "uses a SecurityManager": r"SecurityManager\b",
    "ends the process": r"\bSystem \. exit \(",
}


def objections(files: Sequence[Revised]) -> Iterator[str]:
    yield from additions(files, _FORBIDDEN)
