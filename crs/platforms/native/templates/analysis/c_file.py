"""A C file, cut into functions by its braces, so that one odd macro breaks one function at most."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from crs.platforms.native.templates.analysis.syntax import NONE, Node
from crs.platforms.templating.source import Source, blank

_QUOTED = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_COMMENT = re.compile(rf"\A\ufeff|//[^\n]*|/\*.*?\*/|{_QUOTED}", re.DOTALL)
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w*)((?:[^\n\\]|\\\r?\n|\\)*)", re.MULTILINE)
_DEFINE = re.compile(r"\s*(\w+)(?:\(([^)]*)\))?(.*)", re.DOTALL)
_PUNCTUATION = re.compile(rf"[{{}};]|{_QUOTED}")
_SIGNATURE = re.compile(r"(\w+)\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\s*$")


@dataclass(frozen=True)
class Macro:
    """A `#define`. `parameters` is None unless it is written like a function."""

    parameters: tuple[str, ...] | None
    body: str


class CFile(Source):
    """A C file, whose `code` has the comments and directives blanked."""

    @cached_property
    def _uncommented(self) -> str:
        return _COMMENT.sub(lambda m: m[0] if m[0][0] in "\"'" else blank(m[0]), self.text)

    @cached_property
    def macros(self) -> dict[str, Macro]:
        found: dict[str, Macro] = {}
        for directive in _DIRECTIVE.finditer(self._uncommented):
            if directive[1] == "define" and (parts := _DEFINE.match(directive[2])):
                names = None if parts[2] is None else tuple(re.findall(r"\w+", parts[2]))
                body = " ".join(re.sub(r"\\\r?\n", " ", parts[3]).split())
                found.setdefault(parts[1], Macro(names, body))
        return found

    @cached_property
    def code(self) -> str:
        """Every branch of an `#if` stays, unless they open the same bracket twice."""
        text = self._uncommented
        pieces: list[str] = []
        branches: list[list[int]] = []
        at = 0
        for directive in _DIRECTIVE.finditer(text):
            pieces += [text[at : directive.start()], blank(directive[0])]
            at = directive.end()
            if directive[1].startswith("if"):
                branches.append([directive[2].strip() == "0", len(pieces)])
            elif directive[1] in ("else", "elif") and branches:
                branches[-1].append(len(pieces))
            elif directive[1] == "endif" and branches:
                dead, *starts = branches.pop()
                spans = list(map(slice, starts, [*starts[1:], len(pieces)]))
                dropped, live = (spans[:1], spans[1:]) if dead else ([], spans)
                if len(live) > 1 and not all(_balanced("".join(pieces[s])) for s in live):
                    dropped += live[1:]
                for span in dropped:
                    pieces[span] = map(blank, pieces[span])
        code = "".join([*pieces, text[at:]])
        return re.sub(r'extern\s*"C"\s*\{', lambda m: blank(m[0]), code)

    @cached_property
    def _parts(self) -> tuple[list["Function"], list[tuple[int, int]]]:
        functions, others = [], []
        code, depth, start, opened = self.code, 0, 0, 0
        for mark in _PUNCTUATION.finditer(code):
            if mark[0] == "{":
                opened = opened if depth else mark.start()
                depth += 1
            elif mark[0] == "}" and not depth:
                start = mark.end()
            elif mark[0] == "}":
                depth -= 1
                head = "" if depth else code[start:opened].rstrip()
                if head.endswith(")") and (named := _SIGNATURE.search(head, len(head) - 2000)):
                    returns = " ".join(re.split(r"\n\s*\n", head[: named.start()])[-1].split())
                    begins = start + named.start()
                    functions.append(Function(self, named[1], returns, begins, mark.end()))
                    start = mark.end()
            elif mark[0] == ";" and not depth:
                others.append((start, mark.end()))
                start = mark.end()
        return functions, others

    @property
    def functions(self) -> list["Function"]:
        return self._parts[0]

    def declarations(self, name: str) -> Iterator[Node]:
        """What stands outside the functions and mentions a name, parsed."""
        word = re.compile(rf"\b{re.escape(name)}\b")
        for start, end in self._parts[1]:
            if self.code.find(name, start, end) >= 0 and word.search(self.code, start, end):
                if start not in self._parsed:
                    self._parsed[start] = Node.parse(self, range(start, end))
                yield self._parsed[start]

    @cached_property
    def _parsed(self) -> dict[int, Node]:
        return {}

    def function_at(self, line: int) -> "Function | None":
        start, end = self.start_of(line), self.start_of(line + 1)
        return next((f for f in self.functions if f.start < end and start < f.end), None)


@dataclass(eq=False)
class Function:
    """A C function, from its name to its last brace. `head` is what stands before the name."""

    source: CFile
    name: str
    head: str
    start: int
    end: int

    @cached_property
    def node(self) -> Node:
        root = Node.parse(self.source, range(self.start, self.end), "int ")
        return next(iter(root.find("function_definition")), root)

    @cached_property
    def body(self) -> Node:
        return self.node["body"] or self.node

    @property
    def text(self) -> str:
        return self.source.code[self.start : self.end]

    @cached_property
    def parameter_list(self) -> Node:
        return next(iter(self.node.find("parameter_list")), NONE)

    @cached_property
    def parameters(self) -> list[str]:
        names = (declared(each["declarator"]).text for each in self.parameter_list.children)
        return [name for name in names if name]

    @cached_property
    def variables(self) -> dict[str, list[Node]]:
        """The name in each declaration of a parameter or a local."""
        found: dict[str, list[Node]] = {}
        for declaration in [*self.parameter_list.children, *self.body.find("declaration")]:
            for part in declaration.children:
                if part.role == "declarator" and (name := declared(part)):
                    found.setdefault(name.text, []).append(name)
        return found

    def declaration(self, name: str, at: Node) -> Node:
        """The name in the declaration that is in force at a node."""
        for each in reversed(self.variables.get(name, [])):
            scope = each.inside("compound_statement", "for_statement") or self.node
            if each.start <= at.start and at in scope:
                return each
        return NONE

    def sees(self, text: str, at: Node) -> bool:
        """Whether each local in a piece of code is in scope at a node."""
        names = re.findall(r"(?<![\w.])(?<!->)[A-Za-z_]\w*", re.sub(_QUOTED, "", text))
        return all(self.declaration(name, at) for name in names if name in self.variables)

    def fresh(self, *names: str) -> str:
        """The first of some names that the function does not use."""
        unused = (n for n in names if not re.search(rf"(?<![\w.])(?<!->){n}\b", self.text))
        return next(unused, f"{names[0]}_2")

    @cached_property
    def calls(self) -> list[Node]:
        return [call for call in self.body.find("call_expression") if call.bare is call]

    def calls_before(self, node: Node) -> list[Node]:
        return [call for call in self.calls if call.end <= node.start]

    def mentions(self, name: str) -> list[Node]:
        return [each for each in self.body.find("identifier") if each.text == name]


def declared(declarator: Node) -> Node:
    """The name within a declarator."""
    while declarator and not declarator.kind.endswith(("identifier", "primitive_type")):
        declarator = declarator["declarator"] or declarator.first
    return declarator


def _balanced(text: str) -> bool:
    text = re.sub(_QUOTED, "", text)
    return text.count("{") == text.count("}") and text.count("(") == text.count(")")
