"""clang's syntax tree, read from its JSON dump and tied to the text of the project's files."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

from crs.code.text import decode, encode
from crs.platforms.native.clang.types import Json, Type, Types
from crs.platforms.templating.source import Source

LOOPS = ("ForStmt", "WhileStmt", "DoStmt", "CXXForRangeStmt")
CALLS = ("CallExpr", "CXXMemberCallExpr", "CXXOperatorCallExpr")
ORDERINGS = ("<", "<=", ">", ">=")
_FUNCTIONS = (
    *("FunctionDecl", "CXXMethodDecl", "CXXConstructorDecl", "CXXDestructorDecl"),
    "CXXConversionDecl",
)
_WRAPPERS = (
    *("ParenExpr", "ImplicitCastExpr", "ConstantExpr", "ExprWithCleanups"),
    *("MaterializeTemporaryExpr", "CXXBindTemporaryExpr"),
)
_TOKEN = re.compile(
    r""" "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*' | /\*.*?\*/ | //[^\n]* | [()]""", re.X | re.S
)
_GAP = r"(?:\s|/\*(?s:.*?)\*/|//.*)*+"


class _Token(NamedTuple):
    """Where a token is, or else the outermost macro that gave it."""

    file: str
    offset: int
    length: int
    in_macro: bool = False


class Node:
    """A statement, an expression or a declaration. A missing part has no kind, and is false.

    `start` and `end` take in the whole of any macro that the node begins or ends in.
    """

    def __init__(self, data: Json, unit: "Unit", source: Source, parent: "Node | None") -> None:
        self.data = data
        self.unit = unit
        self.source = source
        self.parent = parent
        self.kind: str = data.get("kind", "")
        self.op: str = data.get("opcode", "")
        self.name: str = data.get("name", "")

    def __bool__(self) -> bool:
        return bool(self.kind)

    def __getitem__(self, index: int) -> "Node":
        if -len(self.children) <= index < len(self.children):
            return self.children[index]
        return Node({}, self.unit, self.source, self)

    def __contains__(self, other: "Node") -> bool:
        return any(each is self for each in other.upward())

    @cached_property
    def children(self) -> list["Node"]:
        return [Node(each, self.unit, self.source, self) for each in self.data.get("inner", ())]

    @cached_property
    def all(self) -> list["Node"]:
        """Itself and all below it, in the order of the text. A lambda's body is not its own."""
        found, waiting = [], [self]
        while waiting:
            found.append(node := waiting.pop())
            waiting += reversed(node.children) if node.kind != "LambdaExpr" else ()
        return found

    def upward(self) -> Iterator["Node"]:
        node: Node | None = self
        while node is not None:
            yield node
            node = node.parent

    def find(self, *kinds: str) -> list["Node"]:
        return [node for node in self.all if node.kind in kinds]

    @cached_property
    def bare(self) -> "Node":
        """Without parentheses and implicit conversions."""
        return self[0].bare if self.kind in _WRAPPERS else self

    @cached_property
    def uncast(self) -> "Node":
        return self.bare[0].uncast if self.bare.kind.endswith("CastExpr") else self.bare

    @cached_property
    def type(self) -> Type:
        return self.unit.types.of(self.data.get("type", {}))

    @property
    def referenced(self) -> Json:
        found: Json = self.data.get("referencedDecl", {})
        return found

    @property
    def callee(self) -> str:
        called = self[0].bare if self.kind in CALLS else self[len(self.children)]
        return str(called.referenced.get("name", called.name)).removeprefix("__builtin_")

    @property
    def arguments(self) -> list["Node"]:
        return self.children[1:] if self.kind in CALLS else self.children

    @cached_property
    def _ends(self) -> tuple[_Token, _Token] | None:
        ends = self.data.get("range", {})
        first, last = ends.get("begin"), ends.get("end")
        here = (
            first and last and all(self.unit.source(t.file) is self.source for t in (first, last))
        )
        return (first, last) if here else None

    @cached_property
    def start(self) -> int:
        """-1 for what is written nowhere in its function's file."""
        return _characters(self.source, self._ends[0].offset) if self._ends else -1

    @cached_property
    def end(self) -> int:
        if not self._ends:
            return -1
        last = self._ends[1]
        end = _characters(self.source, last.offset + last.length)
        return _after_arguments(self.source.text, end) if last.in_macro else end

    @property
    def line(self) -> int:
        return self.source.line_of(self.start)

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @cached_property
    def is_written(self) -> bool:
        """Whether `text` is this node and no more, as it is not for a part of a macro."""
        if not self._ends:
            return False
        if not (self._ends[0].in_macro or self._ends[1].in_macro):
            return True
        whole = self
        while whole.parent and whole.parent.kind in _WRAPPERS:
            whole = whole.parent
        if not (parent := whole.parent) or parent.start < 0:
            return False
        others = (each for each in parent.children if each is not whole and each.start >= 0)
        if any(each.start < self.end and self.start < each.end for each in others):
            return False
        inside = parent.start < self.start and self.end < parent.end
        return inside or (
            parent.is_written and (parent.start, parent.end) != (self.start, self.end)
        )

    @cached_property
    def starts_text(self) -> bool:
        """Whether nothing but this node's own code comes first at `start`."""
        if not (self._ends and self._ends[0].in_macro and self.parent):
            return bool(self._ends)
        earlier = takewhile(lambda each: each is not self, self.parent.children)
        apart = self.parent.start < self.start and all(each.end <= self.start for each in earlier)
        return apart and self.parent.end >= self.end

    @cached_property
    def statement_end(self) -> int:
        """With its semicolon, which clang leaves out."""
        ending = re.compile(_GAP + ";").match(self.source.text, self.end)
        return ending.end() if ending and not self.text.endswith(";") else self.end


class Unit:
    """A translation unit. `source` gives the project's file for a path as clang prints it."""

    def __init__(self, dump: bytes, source: Callable[[str], Source | None]) -> None:
        self.source = source
        self.types = Types()
        self.never_return: set[str] = set()
        self.functions: list[Node] = []
        self.variables: list[Node] = []
        self._file = ""
        self._declare(json.loads(decode(dump), object_hook=self._read), in_template=False)

    def function_at(self, source: Source, line: int) -> Node | None:
        """Of a template, the first instance."""
        own = (each for each in self.functions if each.source is source)
        return next((f for f in own if f.line <= line <= source.line_of(f.end)), None)

    def _read(self, data: Json) -> Any:
        """The dump names a file only where it changes, so locations are read in its order."""
        if "offset" in data and "tokLen" in data:
            self._file = data.get("file", self._file)
            return _Token(self._file, data["offset"], data["tokLen"])
        if "expansionLoc" in data:
            return data["expansionLoc"] and data["expansionLoc"]._replace(in_macro=True)
        return data

    def _own(self, decl: Json) -> list[Node]:
        begin = decl.get("range", {}).get("begin")
        source = self.source(begin.file) if begin else None
        return [Node(decl, self, source, None)] if source else []

    def _declare(self, decl: Json, *, in_template: bool) -> None:
        kind, inner = decl.get("kind", ""), decl.get("inner", ())
        if kind in _FUNCTIONS:
            kinds = {each.get("kind", "") for each in inner}
            if "noreturn" in decl["type"]["qualType"] or any("NoReturn" in k for k in kinds):
                self.never_return.add(decl["name"])
            defined = "CompoundStmt" in kinds and not (in_template or decl.get("isImplicit"))
            self.functions += self._own(decl) if defined else ()
        elif kind == "VarDecl":
            self.variables += self._own(decl) if decl.get("storageClass") != "extern" else ()
        elif kind.endswith("Decl"):
            # A template holds its pattern, in which types are unknown, and then its instances.
            is_template = kind.endswith("TemplateDecl")
            pattern = next((e for e in inner if "Template" not in e.get("kind", "")), None)
            for each in inner:
                partial = each.get("kind") == "ClassTemplatePartialSpecializationDecl"
                unknown = in_template or partial or (is_template and each is pattern)
                self._declare(each, in_template=unknown)
            self.types.declare(decl)


def _characters(source: Source, offset: int) -> int:
    """clang's offsets count bytes."""
    return offset - bisect_right(_further_bytes(source), offset - 1)


@lru_cache(maxsize=64)
def _further_bytes(source: Source) -> list[int]:
    """The offsets of the bytes that are not the first of their character."""
    found: list[int] = []
    for wide in re.finditer(r"[^\0-\x7f]", source.text):
        at = wide.start() + len(found)
        found += range(at + 1, at + len(encode(wide[0])))
    return found


def _after_arguments(text: str, at: int) -> int:
    """The end of a macro's arguments, if any follow its name."""
    if not re.compile(_GAP + r"\(").match(text, at):
        return at
    depth = 0
    for token in _TOKEN.finditer(text, at):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if token[0] == ")" and not depth:
            return token.end()
    return at
