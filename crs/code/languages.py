"""What the stages need to know of a programming language. Each platform defines its own."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import PurePosixPath

import tree_sitter

from crs.code.symbols import plain_name
from crs.domain import Frame


class Language:
    """A language's file endings, its tree-sitter queries, and a few facts of its syntax."""

    name: str
    """As Pygments knows it."""
    grammar: tree_sitter.Language
    suffixes: tuple[str, ...]
    units: tuple[str, ...] = ()
    """The endings of the files that are compiled on their own, unlike headers."""
    functions: str
    """A query that captures each function as `@function`."""
    definitions: str = ""
    """A query that captures whatever else gives a name its meaning."""
    rejections: str = ""
    """A query that captures the statements which only turn an input down."""
    entry: str
    """The function of a harness that takes the input."""
    fuzzer_hooks: re.Pattern[str]
    """The names of all the functions that only the fuzzer calls."""
    private = "static"
    """The keyword that hides a function from other files."""
    memory_safe = False

    def claims(self, path: str, data: bytes = b"") -> bool:
        return suffix_of(path) in self.suffixes

    def may_hold(self, frame: Frame, read: Callable[[], bytes]) -> bool:
        """Whether a file that has the name of the frame's file can be that file."""
        return True

    def is_import(self, code: str) -> bool:
        return False

    def missing_imports(
        self, old: Sequence[str], head: Sequence[str], text: str
    ) -> Iterable[tuple[int, str]]:
        """The imports that `text` had in `old` and lacks in `head`, with the line for each."""
        return ()

    def member_name(self, code: str) -> str | None:
        """The name that these tokens define, if they begin a member of a class."""
        return None

    def merge(self, base: str, ours: str, theirs: str, by_lines: Callable[[str], str]) -> str:
        """Two versions of a file as one. `by_lines` adds to `ours` how a text differs from base."""
        return by_lines(theirs)


class Languages:
    """The known languages. The first to claim a file has it."""

    def __init__(self, languages: Iterable[Language]) -> None:
        self._all = tuple(dict.fromkeys(languages))
        self.suffixes = tuple(suffix for each in self._all for suffix in each.suffixes)
        self.units = tuple(suffix for each in self._all for suffix in each.units)
        self.entries = {each.entry for each in self._all}

    def is_entry(self, symbol: str) -> bool:
        """Whether a stack trace's function is the one of a harness that takes the input."""
        return plain_name(symbol) in self.entries

    def of(self, path: str, data: bytes = b"") -> Language | None:
        return next((each for each in self._all if each.claims(path, data)), None)


def suffix_of(path: str) -> str:
    """A template such as `config.h.in` has the ending of what it becomes."""
    return PurePosixPath(path.lower().removesuffix(".in")).suffix
