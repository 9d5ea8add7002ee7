"""A library's public functions and types, from clang's syntax tree of its headers."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from crs.platforms.native.clang.types import Json
from crs.scaffold.generate.clang import file_of
from crs.scaffold.generate.types import Kind, Record, Type, TypeTable

_FUNCTIONS = ("FunctionDecl", "CXXMethodDecl", "CXXConstructorDecl")
_NOT_TO_CALL = ("DeprecatedAttr", "UnavailableAttr", "FormatAttr", "C11NoReturnAttr")


@dataclass(frozen=True)
class Parameter:
    """It is `optional` if it has a default argument, and `unnamed` if the header has no name."""

    name: str
    type: Type
    optional: bool = False
    unnamed: bool = False


@dataclass(frozen=True, eq=False)
class Function:
    """A method's object is its first parameter, and a constructor's is its result."""

    name: str
    scope: str
    style: Literal["function", "method", "constructor"]
    parameters: tuple[Parameter, ...]
    result: Type
    header: str
    comment: str = ""
    symbol: str = ""
    """What the library must define, unless the header does or the function is virtual."""

    @property
    def title(self) -> str:
        return self.scope.removesuffix("::") if self.style == "constructor" else self.qualified

    @property
    def qualified(self) -> str:
        return self.scope + self.name

    @property
    def signature(self) -> str:
        own = self.parameters[self.style == "method" :]
        listed = (
            declaration(f"{p.type.spelling}{' &' * p.type.reference}", p.name).strip() for p in own
        )
        return f"{self.title}({', '.join(listed)})"


@dataclass
class Api:
    """What one language sees of a library."""

    cpp: bool
    types: TypeTable = field(default_factory=TypeTable)
    functions: list[Function] = field(default_factory=list)
    includes: dict[str, str] = field(default_factory=dict)
    """By a header's path, the name to include for it."""
    switches: dict[str, str] = field(default_factory=dict)
    """By the name to include, the macro under which a header holds its own implementation."""
    macros: list[str] = field(default_factory=list)
    """Those that stand for a number."""

    def record(self, name: str) -> Record:
        return self.types.records.get(name) or Record(name)


def declaration(spelling: str, name: str) -> str:
    return f"{spelling}{'' if spelling.endswith(('*', '&')) else ' '}{name}"


def read_api(decls: Iterable[Json], headers: Collection[str], *, cpp: bool) -> Api:
    reader = _Reader(Api(cpp), headers)
    for decl in decls:
        reader.declare(decl, "", None)
    return reader.finish()


class _Reader:
    """Functions are read last, when every type that they name is known."""

    def __init__(self, api: Api, headers: Collection[str]) -> None:
        self._api = api
        self._types = api.types
        self._headers = headers
        self._unnamed: dict[str, Json] = {}
        self._functions: list[tuple[Json, str, Record | None]] = []
        self._defined: set[str] = set()
        self._implicit: list[tuple[Record, str]] = []

    def declare(self, decl: Json, scope: str, owner: Record | None) -> None:
        kind, name = decl.get("kind"), decl.get("name", "")
        if kind in ("NamespaceDecl", "LinkageSpecDecl"):
            inside = f"{scope}{name}::" if name else scope
            for each in decl.get("inner", ()) if name != "std" else ():
                self.declare(each, inside, None)
        elif kind in ("RecordDecl", "CXXRecordDecl", "EnumDecl") and not decl.get("isImplicit"):
            if not name:
                self._unnamed[decl["id"]] = decl
            elif "parentDeclContextId" not in decl:
                self._tag(decl, scope, name)
        elif kind in ("TypedefDecl", "TypeAliasDecl"):
            # A typedef is the only name of `typedef struct { ... } name`.
            tag = decl.get("inner", [{}])[0].get("ownedTagDecl", {})
            if tag.get("id") in self._unnamed:
                self._tag(self._unnamed[tag["id"]], scope, name)
            else:
                printed = decl["type"]["qualType"]
                plain = decl["type"].get("desugaredQualType", "")
                self._types.aliases[scope + name] = plain if "std::" in plain else printed
        elif kind in _FUNCTIONS:
            if any(each.get("kind") == "CompoundStmt" for each in decl.get("inner", ())):
                self._defined.add(decl.get("mangledName", ""))
            if file_of(decl) in self._headers and (owner or kind == "FunctionDecl"):
                self._functions.append((decl, scope, owner))

    def finish(self) -> Api:
        read = (self._function(*each) for each in self._functions)
        found = {function.signature: function for function in reversed(list(filter(None, read)))}
        self._api.functions = [*reversed(found.values())]
        for record, header in self._implicit:
            made = Type(Kind.RECORD, record.name, record.name)
            name = record.name.rpartition("::")[2]
            constructor = Function(name, f"{record.name}::", "constructor", (), made, header)
            self._api.functions.append(constructor)
        return self._api

    def _tag(self, decl: Json, scope: str, name: str) -> None:
        if decl["kind"] == "EnumDecl":
            inside = f"{scope}{name}::" if "scopedEnumTag" in decl else scope
            members = (e for e in decl.get("inner", ()) if e["kind"] == "EnumConstantDecl")
            self._types.enums.setdefault(scope + name, []).extend(
                inside + e["name"] for e in members
            )
            return
        record = self._types.records.setdefault(scope + name, Record(scope + name))
        if not decl.get("completeDefinition"):
            return
        facts = decl.get("definitionData", {"isPOD": True})
        record.complete, record.abstract = True, bool(facts.get("isAbstract"))
        record.is_class = not facts.get("isPOD") or decl["tagUsed"] == "class"
        public = (base["type"] for base in decl.get("bases", ()) if base["access"] == "public")
        record.bases = [self._types.resolve(base["qualType"], scope).name for base in public]
        if record.is_class and not facts.get("hasUserDeclaredConstructor") and not record.abstract:
            self._implicit.append((record, file_of(decl)))
        access = "private" if decl["tagUsed"] == "class" else "public"
        for member in decl.get("inner", ()):
            if member["kind"] == "AccessSpecDecl":
                access = member["access"]
            elif access == "public" and member["kind"] == "FieldDecl":
                record.fields[member.get("name", "")] = member["type"]["qualType"]
            elif access == "public":
                self.declare(member, f"{record.name}::", record)

    def _function(self, decl: Json, scope: str, owner: Record | None) -> Function | None:
        name, inner, printed = decl["name"], decl.get("inner", ()), decl["type"]["qualType"]
        refused = ("variadic", "isImplicit", "explicitlyDeleted", "isInvalid")
        if any(map(decl.get, refused)) or any(each["kind"] in _NOT_TO_CALL for each in inner):
            return None
        if not re.fullmatch(r"[A-Za-z]\w*", name) or "noreturn" in printed or "va_list" in printed:
            return None
        parameters = [
            Parameter(
                each.get("name", ""),
                self._types.resolve(each["type"]["qualType"], scope),
                "init" in each,
            )
            for each in inner
            if each["kind"] == "ParmVarDecl"
        ]
        returned, _, rest = printed.partition("(")
        result = self._types.resolve("()" if rest.startswith("*") else returned, scope)
        style: Literal["function", "method", "constructor"] = "function"
        if owner and decl["kind"] == "CXXConstructorDecl":
            if owner.abstract:
                return None
            style, result = "constructor", Type(Kind.RECORD, owner.name, owner.name)
        elif owner and decl.get("storageClass") != "static":
            const = bool(re.search(r"\) const\b", printed))
            this = Type(Kind.RECORD, owner.name, owner.name, const=const, reference=True)
            style, parameters = "method", [Parameter("", this), *parameters]
        symbol = str(decl.get("mangledName", name))
        if symbol in self._defined or decl.get("virtual") or decl.get("explicitlyDefaulted"):
            symbol = ""
        comments = (each for each in inner if each["kind"] == "FullComment")
        comment = " ".join(" ".join(_text(comments)).split())
        return Function(
            name, scope, style, tuple(parameters), result, file_of(decl), comment, symbol
        )


def _text(nodes: Iterable[Json]) -> Iterator[str]:
    for node in nodes:
        if node.get("kind") in ("BlockCommandComment", "ParamCommandComment"):
            yield f"@{node.get('param') or node.get('name')}"
        yield node.get("text", "")
        yield from (each for each in node.get("args", ()) if isinstance(each, str))
        yield from _text(node.get("inner", ()))
