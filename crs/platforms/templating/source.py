"""A source file's text, and its lines and indentation."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from crs.code.text import decode, encode


class Source:
    """A file's text, as `decode` gives it. Offsets count characters."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.ending = "\r\n" if re.match(r".*\r\n", self.text) else "\n"

    @cached_property
    def code(self) -> str:
        """What is parsed. It is as long as `text`, and a language blanks its comments."""
        return self.text

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(m.end() for m in re.finditer("\n", self.text)), len(self.text) + 1]

    def line_of(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def start_of(self, line: int) -> int:
        return self._line_starts[max(0, min(line, len(self._line_starts)) - 1)]

    def indent_at(self, offset: int) -> str:
        line = self.text[self.start_of(self.line_of(offset)) : offset + 1]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def offset_of(self, line: int, column: int) -> int:
        """A compiler's columns count bytes, from 1."""
        start = self.start_of(line)
        return start + len(decode(encode(self.text[start : start + column])[: column - 1]))


def blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


def indent_step(margins: Iterable[tuple[str, str]]) -> str:
    """The commonest step from the indentation of a block to that of its first line."""
    steps = Counter(
        inner.removeprefix(outer)
        for outer, inner in margins
        if inner.startswith(outer) and inner != outer
    )
    return max(steps, key=steps.__getitem__, default="    ")
