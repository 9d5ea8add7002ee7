"""Syntax trees that are easy to walk: a missing part is `none`, which is false."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cached_property
from typing import ClassVar, Self

import tree_sitter

from crs.code.text import encode
from crs.platforms.templating.source import Source


class SyntaxNode:
    """A node of a syntax tree. `start` and `end` are offsets into its source.

    Each language has a subclass, which sets `grammar` and `none`, and knows its kinds of node.
    """

    grammar: ClassVar[tree_sitter.Language]
    none: ClassVar[Self]

    def __init__(
        self, kind: str, source: Source, start: int, end: int, parent: Self | None
    ) -> None:
        self.kind = kind
        self.source = source
        self.code = source.code
        self.start = start
        self.end = end
        self.parent: Self = self if parent is None else parent
        self.children: list[Self] = []
        self.role = ""
        self.op = ""

    def __bool__(self) -> bool:
        return bool(self.kind)

    def __repr__(self) -> str:
        return f"<{self.kind} {self.text[:60]}>"

    def __getitem__(self, role: str) -> Self:
        return next((child for child in self.children if child.role == role), self.none)

    def __contains__(self, other: Self) -> bool:
        return bool(self and other) and self.start <= other.start and other.end <= self.end

    @cached_property
    def text(self) -> str:
        return re.sub(r"\s*\n\s*", " ", self.code[self.start : self.end])

    @property
    def line(self) -> int:
        return self.source.line_of(self.start)

    def is_on(self, lines: Mapping[str, Set[int]]) -> bool:
        """Whether it touches one of some lines, which are given by path."""
        own = range(self.line, self.source.line_of(self.end) + 1)
        return any(line in lines.get(self.source.path, ()) for line in own)

    @property
    def first(self) -> Self:
        return self.children[0] if self.children else self.none

    @property
    def last(self) -> Self:
        return self.children[-1] if self.children else self.none

    @cached_property
    def all(self) -> list[Self]:
        """This node and every node below it, in the order of the text."""
        found, waiting = [], [self]
        while waiting:
            found.append(node := waiting.pop())
            waiting += reversed(node.children)
        return found

    def find(self, *kinds: str) -> list[Self]:
        if kinds not in self._found:
            self._found[kinds] = [node for node in self.all if node.kind in kinds]
        return self._found[kinds]

    @cached_property
    def _found(self) -> dict[tuple[str, ...], list[Self]]:
        return {}

    def upward(self) -> Iterator[Self]:
        """This node and the nodes around it, innermost first."""
        node = self
        while node:
            yield node
            node = node.parent

    def inside(self, *kinds: str) -> Self:
        return next((node for node in self.parent.upward() if node.kind in kinds), self.none)

    @property
    def bare(self) -> Self:
        """Without brackets and casts."""
        if self.kind == "parenthesized_expression":
            return self.last.bare
        if self.kind == "cast_expression":
            return self["value"].bare
        return self

    @property
    def arguments(self) -> list[Self]:
        return self["arguments"].children

    @cached_property
    def paths(self) -> set[str]:
        """The variables and members that it mentions, such as `s` and `s->size`."""
        return {node.text for node in self.find("identifier", "field_expression")}

    @classmethod
    def parse(cls, source: Source, span: range, before: str = "", after: str = "") -> Self:
        """The tree of a span of a source's code, read as if it stood between two other texts."""
        text = before + source.code[span.start : span.stop] + after
        offsets, shift = _character_offsets(text), span.start - len(before)
        parsed = tree_sitter.Parser(cls.grammar).parse(encode(text))
        root = cls("root", source, span.start, span.stop, cls.none)
        waiting = [(parsed.root_node, root)]
        while waiting:
            raw, node = waiting.pop()
            for number, child in enumerate(raw.children):
                role = raw.field_name_for_child(number) or ""
                if role == "operator":
                    node.op = child.type
                elif child.is_named and not child.type.endswith("comment"):
                    start = max(span.start, offsets[child.start_byte] + shift)
                    end = min(span.stop, offsets[child.end_byte] + shift)
                    made = cls(child.type, source, start, end, node)
                    made.role = role
                    node.children.append(made)
                    waiting.append((child, made))
        return root


def _character_offsets(text: str) -> Sequence[int]:
    """For each of tree-sitter's offsets, which count bytes, the offset into the text."""
    if text.isascii():
        return range(len(text) + 1)
    return [*(at for at, character in enumerate(text) for _ in encode(character)), len(text)]
