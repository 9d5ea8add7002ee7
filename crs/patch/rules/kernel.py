"""The rules for the Linux kernel, beside those for C."""

from collections.abc import Iterator, Sequence

from crs.patch.rules.rule import Revised, additions

_FORBIDDEN = {
    "weakens a kernel sanitizer": r"(?i)\b\w*(kasan|kfence|kmsan|kcsan|_ONCE_NOCHECK)\w*",
}


def objections(files: Sequence[Revised]) -> Iterator[str]:
    yield from additions(files, _FORBIDDEN)
