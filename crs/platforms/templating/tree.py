"""Syntax trees that are easy to walk: a missing part is `NONE`, which is false."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cached_property

import tree_sitter

from crs.code.text import encode
from crs.platforms.templating.source import Source

BLOCKS = ("compound_statement", "case_statement")
_TYPE_NAME = re.compile(r"\((\w+_t|[uis]\d+|u_?[a-z]+\d*|\w*(Type|int\d*))\)")


class Node:
    """A node of a syntax tree. `start` and `end` are offsets into its source.

    `callee` and the properties about statements know only C's kinds of node.
    """

    def __init__(
        self, kind: str, source: Source, start: int, end: int, parent: "Node | None"
    ) -> None:
        self.kind = kind
        self.source = source
        self.code = source.code
        self.start = start
        self.end = end
        self.parent: Node = self if parent is None else parent
        self.children: list[Node] = []
        self.role = ""
        self.op = ""

    def __bool__(self) -> bool:
        return bool(self.kind)

    def __repr__(self) -> str:
        return f"<{self.kind} {self.text[:60]}>"

    def __getitem__(self, role: str) -> "Node":
        return next((child for child in self.children if child.role == role), NONE)

    def __contains__(self, other: "Node") -> bool:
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
    def first(self) -> "Node":
        return self.children[0] if self.children else NONE

    @property
    def last(self) -> "Node":
        return self.children[-1] if self.children else NONE

    @cached_property
    def all(self) -> list["Node"]:
        """This node and every node below it, in the order of the text."""
        found, waiting = [], [self]
        while waiting:
            found.append(node := waiting.pop())
            waiting += reversed(node.children)
        return found

    def find(self, *kinds: str) -> list["Node"]:
        if kinds not in self._found:
            self._found[kinds] = [node for node in self.all if node.kind in kinds]
        return self._found[kinds]

    @cached_property
    def _found(self) -> dict[tuple[str, ...], list["Node"]]:
        return {}

    def upward(self) -> Iterator["Node"]:
        """This node and the nodes around it, innermost first."""
        node = self
        while node:
            yield node
            node = node.parent

    def inside(self, *kinds: str) -> "Node":
        return next((node for node in self.parent.upward() if node.kind in kinds), NONE)

    @property
    def bare(self) -> "Node":
        """Without brackets and casts."""
        if self.kind == "parenthesized_expression":
            return self.last.bare
        if self.kind == "cast_expression":
            return self["value"].bare
        # The grammar knows no typedefs, so it reads `(u32)(x)` as a call.
        if self.kind == "call_expression" and _TYPE_NAME.fullmatch(self["function"].text):
            return self["arguments"].last.bare
        return self

    @property
    def wrapped(self) -> "Node":
        """With the brackets and casts around it."""
        around = self.parent.kind in ("parenthesized_expression", "cast_expression")
        return self.parent.wrapped if around and self.parent.role != "condition" else self

    @cached_property
    def callee(self) -> str:
        """The last name of what a call calls."""
        if self.kind != "call_expression":
            return ""
        return "".join(re.findall(r"\w+", self["function"].text)[-1:])

    @property
    def arguments(self) -> list["Node"]:
        return self["arguments"].children

    @property
    def statement(self) -> "Node":
        for node in self.upward():
            in_header = node.parent.kind == "for_statement" and node.role != "body"
            if (node.kind.endswith("_statement") or node.kind == "declaration") and not in_header:
                return node
        return NONE

    @property
    def statements(self) -> list["Node"]:
        """The statements of a block, or this one alone."""
        if self.kind in BLOCKS:
            return [child for child in self.children if child.role != "value"]
        return [self] if self else []

    @property
    def siblings(self) -> list["Node"]:
        """The statements of its block, itself among them."""
        return self.parent.statements if self.parent.kind in BLOCKS else [self]

    @property
    def following(self) -> "Node":
        """The next statement of its block."""
        return next((each for each in self.siblings if each.start >= self.end), NONE)

    @cached_property
    def paths(self) -> set[str]:
        """The variables and members that it mentions, such as `s` and `s->size`."""
        return {node.text for node in self.find("identifier", "field_expression")}


NONE = Node("", Source("", ""), 0, 0, None)


def parse(
    grammar: tree_sitter.Language, source: Source, span: range, before: str = "", after: str = ""
) -> Node:
    """The tree of a span of a source's code, read as if it stood between two other texts."""
    text = before + source.code[span.start : span.stop] + after
    offsets, shift = _character_offsets(text), span.start - len(before)
    parsed = tree_sitter.Parser(grammar).parse(encode(text))
    root = Node("root", source, span.start, span.stop, NONE)
    waiting = [(parsed.root_node, root)]
    while waiting:
        raw, node = waiting.pop()
        for number, child in enumerate(raw.children):
            role = raw.field_name_for_child(number) or ""
            if role == "operator":
                node.op = child.type
            elif child.is_named and not child.type.endswith("comment"):
                start, end = offsets[child.start_byte] + shift, offsets[child.end_byte] + shift
                made = Node(child.type, source, max(span.start, start), min(span.stop, end), node)
                made.role = role
                node.children.append(made)
                waiting.append((child, made))
    return root


def _character_offsets(text: str) -> Sequence[int]:
    """For each of tree-sitter's offsets, which count bytes, the offset into the text."""
    if text.isascii():
        return range(len(text) + 1)
    return [*(at for at, character in enumerate(text) for _ in encode(character)), len(text)]
