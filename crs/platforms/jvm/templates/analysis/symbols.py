"""A source's Java files, and what their names mean. There is no compiler, so types are guessed."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import islice

from crs.platforms.jvm.templates.analysis.syntax import (
    BODIES,
    CALLS,
    COMMENT,
    METHODS,
    NONE,
    TYPES,
    Node,
    simple,
)
from crs.platforms.templating.fix import Unfit
from crs.platforms.templating.source import Source, blank

NUMBERS = re.compile(
    r"int|long|short|byte|double|float|boolean|Integer|Long|Short|Double|Float|Boolean|Big\w+"
)
_FILES_SEARCHED = 20
_DECLARES = re.compile(
    r"(?:class|enum|interface|record)\s+([A-Z]\w*)\s*(?:[<({]|extends|implements)"
)
_remembered = lru_cache(maxsize=8192)
_LITERAL_TYPES = {
    "string_literal": "String",
    "character_literal": "char",
    "decimal_integer_literal": "int",
    "hex_integer_literal": "int",
    "decimal_floating_point_literal": "double",
}
_RETURNS = {
    "String": r"toString|trim|strip|substring|replace\w*|to(Lower|Upper)Case|format(ted)?|join"
    r"|group|concat|getName|get\w*Path|getString|getProperty|readLine|readUTF|decode|nextToken",
    "char": "charAt",
    "int": r"length|size|(lastI|i)ndexOf|parseInt|intValue|ordinal|(get|read|next)Int",
    "long": r"parseLong|longValue|(get|read|next)Long",
    "double": "parseDouble",
    "String[]": "split",
    "Path": r"toPath|toAbsolutePath|toRealPath|resolveSibling",
    "File": r"toFile|get(Parent|Canonical|Absolute)File",
    "URL": "toURL",
    "URI": "toURI",
}
_FACTORIES = {"Paths": "Path", "Path": "Path", "URI": "URI", "String": "String", "Arrays": "List"}


class JavaFile(Source):
    """One compilation unit, whose `code` has the comments blanked."""

    def __init__(self, path: str, text: str, program: "JavaProgram") -> None:
        super().__init__(path, text)
        self.program = program

    @cached_property
    def code(self) -> str:
        return COMMENT.sub(lambda m: blank(m[0]) if m[1] else m[0], self.text)

    @cached_property
    def root(self) -> Node:
        return Node.parse(self, range(len(self.code)))

    @cached_property
    def package(self) -> str:
        return "".join(re.findall(r"(?m)^\s*package\s+([\w.]+)", self.code)[:1])

    @cached_property
    def comments(self) -> str:
        return "\n".join(filter(None, COMMENT.findall(self.text)))


def lone_file(text: str) -> JavaFile:
    return JavaProgram({"": text}).units[""]


def unit_of(node: Node) -> JavaFile:
    if not isinstance(node.source, JavaFile):
        raise Unfit("a part that the template needs is missing")
    return node.source


class JavaProgram:
    """A source's Java files. Each is parsed only once something is looked for in it."""

    def __init__(self, files: Mapping[str, str]) -> None:
        self.units = {path: JavaFile(path, text, self) for path, text in files.items()}

    def mentioning(self, first: JavaFile, *words: str) -> list[JavaFile]:
        others = (unit for unit in self.units.values() if unit is not first)
        found = (unit for unit in others if all(word in unit.text for word in words))
        return [first, *islice(found, _FILES_SEARCHED)]

    def type_named(self, name: str, near: JavaFile) -> Node:
        units = sorted(self._declaring.get(name, ()), key=lambda unit: unit is not near)
        found = (t for unit in units for t in unit.root.find(*TYPES) if t.name == name)
        return next(found, NONE)

    @cached_property
    def _declaring(self) -> dict[str, list[JavaFile]]:
        units: dict[str, list[JavaFile]] = {}
        for unit in self.units.values():
            for name in set(_DECLARES.findall(unit.text)):
                units.setdefault(name, []).append(unit)
        return units

    @cached_property
    def packages(self) -> list[str]:
        """The fewest packages that hold all of the project's, none as wide as `org`."""
        groups: dict[str, list[list[str]]] = {}
        for unit in self.units.values():
            for name in re.findall(r"(?m)^package\s+([\w.]+)", unit.text)[:1]:
                groups.setdefault(".".join(name.split(".")[:2]), []).append(name.split("."))
        shared = [
            ".".join(min(names)[: _shared(min(names), max(names))]) for names in groups.values()
        ]
        return sorted(p for p in shared if not any(p.startswith(f"{q}.") for q in shared))


def _shared(one: list[str], other: list[str]) -> int:
    return [*(a == b for a, b in zip(one, other, strict=False)), False].index(False)


def members(type_: Node) -> list[Node]:
    body = type_["body"].children
    return [m for each in body for m in (each.children if each.kind in BODIES else [each])]


def lineage(type_: Node) -> Iterator[Node]:
    """A class, and those of the project that it extends."""
    seen = []
    while type_ and type_ not in seen:
        seen.append(type_)
        yield type_
        unit = unit_of(type_)
        type_ = unit.program.type_named(simple(type_["superclass"].first.text), unit)


def written_name(type_: Node, where: JavaFile) -> str:
    """How a file can name one of the project's classes with no new import."""
    nest = [each.name for each in type_.upward() if each.kind in TYPES][::-1]
    if re.search(rf"(?<![\w.]){nest[-1]}\b", where.code):
        return nest[-1]
    home = unit_of(type_).package
    known = home == where.package or f"import {home}.{nest[0]};" in where.code
    return ".".join(nest if known else [home, *nest])


@_remembered
def fields(type_: Node) -> list[Node]:
    """The declarators."""
    declarations = (m for m in members(type_) if m.kind.startswith(("field_d", "constant_d")))
    return [each for m in declarations for each in m.children if each.role == "declarator"]


def fields_around(node: Node) -> list[Node]:
    """The fields of the classes that hold a node, innermost first."""
    return [field for each in node.upward() if each.kind in TYPES for field in fields(each)]


def is_field(declared: Node) -> bool:
    return declared.parent.kind in ("field_declaration", "constant_declaration")


@_remembered
def declaration(use: Node) -> Node:
    """What declares a variable or a field: a node with a `name`, or a lambda's bare parameter."""
    if use.kind == "field_access":
        owner = use.inside(*TYPES) if use["object"].kind == "this" else _class_of(use["object"])
        return _field(owner, use["field"].text)
    if use.kind != "identifier":
        return NONE
    for scope in use.parent.upward():
        if scope.kind in TYPES and (found := _field(scope, use.text)):
            return found
        for each in _declared_in(scope):
            if (each["name"] or each).text == use.text and each.start <= use.start:
                return each
    return NONE


def _field(type_: Node, name: str) -> Node:
    return next((f for each in lineage(type_) for f in fields(each) if f.name == name), NONE)


def _declared_in(scope: Node) -> Iterator[Node]:
    if scope.kind in (*METHODS, "lambda_expression", "record_declaration"):
        for each in scope.parameters or [scope["parameters"]]:
            yield each.last if each.kind == "spread_parameter" else each
    elif scope.kind == "enhanced_for_statement":
        yield scope
    elif scope.kind == "catch_clause":
        yield scope.first
    yield from scope["resources"].children
    groups = scope.children if scope.kind == "switch_block" else [scope]
    for child in (child for group in groups for child in group.children):
        if child.kind == "local_variable_declaration":
            yield from (each for each in child.children if each.role == "declarator")


@_remembered
def uses(declared: Node) -> list[Node]:
    """Each mention of a variable in its file, but for its declaration."""
    name = (declared["name"] or declared).text
    scope = declared.inside(*METHODS) or unit_of(declared).root
    found = (
        each.parent if each.role == "field" else each
        for each in scope.find("identifier")
        if each.text == name and each.role != "name"
    )
    return [each for each in found if each is not declared and declaration(each) is declared]


def is_visible(expression: Node, at: Node) -> bool:
    """Whether an expression's variables could be named just before another node."""
    for use in expression.find("identifier"):
        declared = NONE if use.role in ("name", "field") else declaration(use)
        if is_field(declared) or not declared:
            if unit_of(use) is not unit_of(at) and declared:
                return False
            continue
        around = (each for scope in at.parent.upward() for each in _declared_in(scope))
        if declared not in around or declared.start >= at.start:
            return False
    return True


def _class_of(receiver: Node) -> Node:
    unit = unit_of(receiver)
    return unit.program.type_named(simple(type_of(receiver) or receiver.text), unit)


@_remembered
def callee(call: Node) -> Node:
    """The project's method or constructor that a call runs, if it has a body."""
    if call.kind not in CALLS:
        return NONE
    unit, receiver = unit_of(call), call["object"]
    if call.kind == "object_creation_expression":
        owners = [unit.program.type_named(call.name, unit)]
    elif receiver and receiver.kind not in ("this", "super"):
        owners = [_class_of(receiver)]
    else:
        owners = [each for each in call.upward() if each.kind in TYPES]
        imported = re.findall(rf"import\s+static\s+[\w.]*?(\w+)\.{call.name}\b", unit.code)
        owners += [unit.program.type_named(name, unit) for name in imported]
    named = [
        method
        for owner in owners
        for each in lineage(owner)
        for method in members(each)
        if method.kind in METHODS and method.name == call.name and method["body"]
    ]
    fitting = [m for m in named if len(m.parameters) == len(call.arguments)]
    if len(fitting) > 1:
        given = [simple(type_of(each)) for each in call.arguments]
        fitting.sort(key=lambda m: given != [simple(p["type"].text) for p in m.parameters])
    spread = (m for m in named if m["parameters"].last.kind == "spread_parameter")
    return next(iter(fitting), NONE) or next(spread, NONE)


@_remembered
def callers(method: Node) -> list[Node]:
    unit, name = unit_of(method), method.name
    owner = method.inside(*TYPES).name
    private = "private" in method.modifiers
    units = [unit] if private else unit.program.mentioning(unit, f"{name}(", owner)
    calls = (call for each in units for call in each.root.find(*CALLS) if call.name == name)
    return [call for call in calls if callee(call) is method]


def declared_type(declared: Node) -> str:
    if declared.parent.kind == "spread_parameter":
        return f"{declared.parent.children[-2].text}[]"
    written = (declared["type"] or declared.parent["type"]).text
    if written == "var":
        return "" if declared.kind == "enhanced_for_statement" else type_of(declared["value"])
    return written + declared["dimensions"].text


def type_of(node: Node) -> str:
    """As it is written in the code, or empty if nothing tells."""
    if node.kind == "parenthesized_expression":
        return type_of(node.last)
    if node.kind in ("identifier", "field_access"):
        return "int" if node["field"].text == "length" else declared_type(declaration(node))
    if node.kind in ("cast_expression", "object_creation_expression"):
        return node["type"].text
    if node.kind == "array_creation_expression":
        return f"{node['type'].text}[]"
    if node.kind == "array_access":
        return type_of(node["array"]).removesuffix("[]")
    if node.kind == "ternary_expression":
        return type_of(node["consequence"]) or type_of(node["alternative"])
    if node.kind == "binary_expression":
        parts = node.operands if node.op == "+" else [node["left"], node["right"]]
        types = [type_of(each) for each in parts]
        return next((t for t in ("String", "double", "long", "int") if t in types), "")
    if node.kind == "method_invocation":
        return _returned(node)
    return _LITERAL_TYPES.get(node.kind, "")


def _returned(call: Node) -> str:
    if method := callee(call):
        return method["type"].text
    receiver = call["object"]
    if simple(receiver.text) in _FACTORIES:
        return _FACTORIES[simple(receiver.text)]
    if call.is_call("resolve|normalize|getParent|append"):
        own = type_of(receiver)
        return "String" if own == "File" else own
    if call.is_call("get|getOrDefault|getKey|getValue|next|remove"):
        held = re.findall(r"\w+(?:\[\])?", type_of(receiver))[1:]
        return "".join(held[:1] if call.is_call("getKey") else held[-1:])
    return next((type_ for type_, names in _RETURNS.items() if call.is_call(names)), "")
