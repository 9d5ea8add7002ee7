"""What a rule is given, and the commonest kind of rule: a pattern that a patch may not add."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from crs.code.text import tokens


@dataclass(frozen=True)
class Revised:
    """A file, whole, before and after a patch: a hunk alone does not show if it is in a comment."""

    path: str
    old: str
    new: str

    @cached_property
    def code(self) -> tuple[str, str]:
        """The tokens of each side, joined by spaces, without comments, strings or characters."""
        return _code(self.old), _code(self.new)


def call(names: str) -> str:
    """A call of a function with one of these names, and not of a member that shares it."""
    return rf"(?<!\. )(?<!-> )\b({names}) \("


def additions(files: Iterable[Revised], forbidden: Mapping[str, str]) -> Iterator[str]:
    """The offences whose pattern is found more often in a file's `code` than it was before."""
    for file in files:
        for offence, pattern in forbidden.items():
            was, now = ([m[0] for m in re.finditer(pattern, code)] for code in file.code)
            if example := gained(was, now):
                yield f"it {offence} ({example.rstrip(' (')})"


def gained(was: Sequence[str], now: Sequence[str]) -> str | None:
    """An example of what there is more of, if there is more."""
    if len(now) <= len(was):
        return None
    return next((use for use in now if use not in was), now[0])


def _code(text: str) -> str:
    joined = re.sub(r"\\\r?\n", "", text)
    return " ".join(token for token in tokens(joined) if token[0] not in "\"'")
