"""How a project's tests and examples call its library: with what, and in what order."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from crs.code.text import decode
from crs.platforms.native.clang.types import Json
from crs.scaffold.generate.clang import Location

RESULT = -1
"""The slot of a function's result. Those of its arguments count from 0."""
NULL = "NULL"

_LOOPS = ("ForStmt", "WhileStmt", "DoStmt")
_TRANSPARENT = ("ParenExpr", "ImplicitCastExpr", "CStyleCastExpr", "ConstantExpr")
_CHECKS = {("==", "0"): "== 0", ("!=", "0"): "== 0", ("<", "0"): ">= 0", (">=", "0"): ">= 0"}
_CHECKS |= {("==", "1"): "> 0", ("!=", "1"): "> 0", (">", "0"): "> 0", ("<=", "0"): "> 0"}
_DEFINE = re.compile(rb"[ \t]*#[ \t]*define[ \t]+(\w+)[ \t]")
_DEEPEST = 200


class Use(NamedTuple):
    """A variable went into a slot of a call, or came out of it."""

    function: str
    slot: int
    loops: int = 0
    by_address: bool = False


class Usage:
    """Counts over all the calls that were read. `headers` has the text of the public ones."""

    def __init__(self, functions: Collection[str], headers: Mapping[str, bytes]) -> None:
        self.calls = Counter[str]()
        self.checks = defaultdict[str, Counter[str]](Counter)
        """The comparisons that seem to tell a function's success."""
        self.repeated: set[str] = set()
        """The functions that a loop calls on an object from outside it."""
        self._functions = {*functions, "free"}
        self._headers = headers
        self._public = set(re.findall(r"\w+", decode(b" ".join(headers.values()))))
        self._arguments = defaultdict[tuple[str, int], Counter[str]](Counter)
        self._histories = defaultdict[tuple[str, int], list[tuple[list[Use], int]]](list)
        self._variables: dict[str, list[Use]] = {}
        self._values: dict[str, str] = {}

    def read(self, bodies: Iterable[Json]) -> None:
        for body in bodies:
            self._variables, self._values = {}, {}
            self._visit(body, 0, _DEEPEST)

    def constants(self, function: str, slot: int) -> list[str]:
        """As C expressions, the commonest first."""
        return [text for text, _ in self._arguments[function, slot].most_common() if text]

    def mostly_null(self, function: str, slot: int) -> bool:
        counts = self._arguments[function, slot]
        return 2 * counts[NULL] > counts.total()

    def before(self, function: str, slot: int) -> Counter[str]:
        """The functions that had this slot's variable earlier. "" counts those that none had."""
        found = Counter[str]()
        for uses, at in self._histories[function, slot]:
            found.update({use.function: 1 for use in uses[:at]} or {"": int(uses[at].by_address)})
        return found

    def after(self, function: str, slot: int) -> Counter[str]:
        found = Counter[str]()
        for uses, at in self._histories[function, slot]:
            found.update({use.function: 1 for use in uses[at + 1 :]})
        return found

    def seen(self, function: str, slot: int) -> int:
        return len(self._histories[function, slot])

    def _visit(self, node: Json, loops: int, room: int) -> None:
        kind, inner = node.get("kind"), node.get("inner", ())
        for each in inner if room else ():
            self._visit(each, loops + (kind in _LOOPS), room - 1)
        if name := self._callee(node):
            self.calls[name] += 1
            for slot, argument in enumerate(inner[1:] if kind == "CallExpr" else ()):
                self._arguments[name, slot][self._constant(argument)] += 1
                bare = _bare(argument)
                by_address = bare.get("opcode") == "&" and bare["kind"] == "UnaryOperator"
                variable = _variable(bare["inner"][0] if by_address else bare)
                # A macro may stand for one of the library's own objects, which nobody makes.
                if not self._macro(argument):
                    self._note(variable, Use(name, slot, loops, by_address))
        elif kind == "VarDecl" and "init" in node and inner:
            self._assign(node["id"], inner[0], loops)
        elif kind == "BinaryOperator" and node["opcode"] == "=":
            self._assign(_variable(inner[0]), inner[1], loops)
        elif kind == "BinaryOperator" and (name := self._callee(_bare(inner[0]))):
            check = _CHECKS.get((node["opcode"], _bare(inner[1]).get("value", "")))
            self.checks[name].update([check] if check else [])

    def _assign(self, variable: str, value: Json, loops: int) -> None:
        if name := self._callee(_bare(value)):
            self._note(variable, Use(name, RESULT, loops))
        constant = self._constant(value)
        # A pointer often starts as NULL and is then filled through its address.
        self._values[variable] = "" if constant == NULL or not variable else constant

    def _note(self, variable: str, use: Use) -> None:
        if variable:
            uses = self._variables.setdefault(variable, [])
            if uses and use.loops > uses[0].loops and use.slot == 0:
                self.repeated.add(use.function)
            self._histories[use.function, use.slot].append((uses, len(uses)))
            uses.append(use)

    def _callee(self, node: Json) -> str:
        if node.get("kind") not in ("CallExpr", "CXXMemberCallExpr"):
            return ""
        called = _bare(node["inner"][0])
        name = str(called.get("referencedDecl", called).get("name", ""))
        return name if name in self._functions else ""

    def _constant(self, node: Json) -> str:
        """An expression that a harness can use too, or nothing."""
        if node.get("castKind") == "NullToPointer":
            return NULL
        if macro := self._macro(node):
            return macro
        kind, inner = node.get("kind"), node.get("inner", ())
        if kind in _TRANSPARENT:
            return self._constant(inner[0])
        if kind in ("IntegerLiteral", "CXXBoolLiteralExpr"):
            return str(int(node["value"]))
        if kind == "StringLiteral" and node["value"].startswith('"'):
            return str(node["value"])
        if kind == "DeclRefExpr":
            target = node["referencedDecl"]
            if target["kind"] == "EnumConstantDecl" and target["name"] in self._public:
                return str(target["name"])
            return self._values.get(target["id"], "")
        if kind == "BinaryOperator" and node["opcode"] == "|":
            sides = [self._constant(each) for each in inner]
            return " | ".join(sides) if all(sides) else ""
        return ""

    def _macro(self, node: Json) -> str:
        """The public macro with no parameters whose text is the whole of this expression."""
        names = set()
        for end in (node.get("range", {}).get(side) for side in ("begin", "end")):
            spelt = end.spelt if isinstance(end, Location) else None
            if not spelt or not (text := self._headers.get(spelt.file)):
                return ""
            define = _DEFINE.match(text, text.rfind(b"\n", 0, spelt.offset) + 1)
            names.add(decode(define[1]) if define else "")
        return names.pop() if len(names) == 1 else ""


def _bare(node: Json) -> Json:
    while node.get("kind") in _TRANSPARENT:
        node = node["inner"][0]
    return node


def _variable(node: Json) -> str:
    target = _bare(node).get("referencedDecl", {})
    return str(target["id"]) if target.get("kind") in ("VarDecl", "ParmVarDecl") else ""
