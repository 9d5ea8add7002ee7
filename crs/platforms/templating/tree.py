"""Syntax trees that are easy to walk: a missing part is `NONE`, which is false."""

import re
from collections.abc import Iterator
from functools import cached_property

import tree_sitter

BLOCKS = ("compound_statement", "case_statement")
_TYPE_NAME = re.compile(r"\((\w+_t|[uis]\d+|u_?[a-z]+\d*|\w*(Word|Type|Byte|int\d*))\)")


class Node:
    """`start` and `end` are offsets into `code`, the text that the node was parsed from.

    `callee` and the properties about statements know only C's kinds of node.
    """

    def __init__(self, kind: str, code: str, start: int, end: int, parent: "Node | None") -> None:
        self.kind = kind
        self.code = code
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
    def op_span(self) -> tuple[int, int]:
        """Where the operator between its two sides stands."""
        start = self.code.index(self.op, self["left"].end)
        return start, start + len(self.op)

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


NONE = Node("", "", 0, 0, None)


def grow(root: Node, grammar: tree_sitter.Language, text: str, shift: int = 0) -> Node:
    """Give a root the nodes of a text, with one character a byte, that starts at `shift`."""
    code, start, end = root.code, root.start, root.end
    parsed = tree_sitter.Parser(grammar).parse(text.encode("latin-1", errors="replace"))
    waiting = [(parsed.root_node, root)]
    while waiting:
        raw, node = waiting.pop()
        for number, child in enumerate(raw.children):
            role = raw.field_name_for_child(number) or ""
            if role == "operator":
                node.op = child.type
            elif child.is_named and not child.type.endswith("comment"):
                span = max(start, child.start_byte + shift), min(end, child.end_byte + shift)
                made = Node(child.type, code, *span, node)
                made.role = role
                node.children.append(made)
                waiting.append((child, made))
    return root
