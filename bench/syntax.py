"""The little that churn must know of C and C++: functions, macros and plain expressions."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import tree_sitter_c
import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

from bench.footprint import WORD

_PARSER = Parser(Language(tree_sitter_c.language()))
_CPP_PARSER = Parser(Language(tree_sitter_cpp.language()))
CPP_SUFFIXES = (".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx")
_SCOPES = ("namespace_definition", "linkage_specification", "declaration_list", "ERROR")
_DEFINE = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)(\([^)]*\))?((?:.*\\\r?\n)*.*)", re.MULTILINE)
_CONSTANT = re.compile(r"\s*(\d\w*|\(-?\d\w*\)|'.+')\s*(/[*/].*)?")
_LEAVES = ("identifier", "number_literal", "char_literal", "null")


class Macros:
    """Every definition in a project, under whatever `#if`."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.names: set[str] = set()
        self.opaque: set[str] = set()
        """Those that may be anything but a literal."""
        self.captured: set[str] = set()
        """Names that a macro's body takes from the place where it is used."""
        for text in texts:
            self.learn(text)

    def learn(self, text: str) -> None:
        for name, parameters, body in _DEFINE.findall(text):
            self.names.add(name)
            if parameters or not _CONSTANT.fullmatch(body):
                self.opaque.add(name)
            self.captured |= set(WORD.findall(body)) - set(WORD.findall(parameters))


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="surrogateescape") if node else ""


def part(node: Node, field: str) -> Node:
    child = node.child_by_field_name(field)
    assert child, f"a {node.type} always has a {field}"
    return child


def operator(node: Node) -> str:
    return text(node.child_by_field_name("operator"))


@dataclass
class Function:
    node: Node
    macros: Macros

    @cached_property
    def name(self) -> str:
        """Empty if the grammar could not follow the function."""
        body = part(self.node, "body")
        header = text(self.node)[: body.start_byte - self.node.start_byte]
        called = re.findall(r"(\w+)\)?\s*\(", header)
        names = [word for word in called if word not in self.macros.names and not word.isupper()]
        # A misread header can make a block inside some function look like one.
        at_margin = self.node.start_point.column == 0 and self.node.end_point.column == 1
        return names[0] if names and at_margin and not body.has_error else ""

    @cached_property
    def nodes(self) -> list[Node]:
        """All but directives and the arguments of macros, which need not be expressions."""
        found, stack = [], [self.node]
        while stack:
            node = stack.pop()
            found.append(node)
            if node.type.startswith("preproc_"):
                test = (node.child_by_field_name("condition"), node.child_by_field_name("name"))
                stack += [child for child in reversed(node.named_children) if child not in test]
            elif not self._is_macro_call(node):
                stack += reversed(node.named_children)
        return found

    def all(self, *types: str) -> list[Node]:
        return [node for node in self.nodes if node.type in types]

    def plain(self, node: Node) -> bool:
        """Whether an expression has no effects, and binds more tightly than a comparison."""
        if node.type in _LEAVES:
            return text(node) not in self.macros.opaque or text(node) == "NULL"
        if node.type == "field_expression":
            return self.plain(part(node, "argument")) and self.free_of_macros(node)
        if node.type == "sizeof_expression":
            return self.free_of_macros(node) and text(node).endswith(")")
        arithmetic = node.type == "binary_expression" and operator(node) in ("+", "-", "*")
        if arithmetic or node.type in ("subscript_expression", "pointer_expression"):
            return all(map(self.plain, node.named_children))
        return False

    def free_of_macros(self, node: Node) -> bool:
        return self.macros.opaque.isdisjoint(set(WORD.findall(text(node))) - {"NULL"})

    def _is_macro_call(self, node: Node) -> bool:
        if node.type != "call_expression":
            return False
        callee = text(part(node, "function"))
        return callee in self.macros.names or callee.isupper() or callee == "assert"


class CppFunction(Function):
    """Operators may be overloaded, so only locals of a built-in type count as plain."""

    @cached_property
    def _built_in(self) -> set[str]:
        kinds: dict[str, bool] = {}
        for node in self.all("declaration", "parameter_declaration", "for_range_loop"):
            named = part(node, "type")
            number = named.type in ("primitive_type", "sized_type_specifier")
            for declarator in node.children_by_field_name("declarator"):
                if declarator.type == "init_declarator":
                    declarator = part(declarator, "declarator")
                simple = declarator.type == "identifier" and number
                for name in WORD.findall(text(declarator)):
                    fits = simple or declarator.type == "pointer_declarator"
                    kinds[name] = kinds.get(name, True) and fits
        return {name for name, fits in kinds.items() if fits}

    def plain(self, node: Node) -> bool:
        if node.type == "identifier" and text(node) not in self._built_in:
            return False
        reaches_in = node.type in ("field_expression", "subscript_expression", "pointer_expression")
        return not reaches_in and super().plain(node)


def functions(source: bytes, macros: Macros) -> list[Function]:
    root = _PARSER.parse(source).root_node
    return [Function(node, macros) for node in _definitions(root, ("ERROR",))]


def cpp_functions(source: bytes, macros: Macros) -> list[Function]:
    root = _CPP_PARSER.parse(source).root_node
    return [CppFunction(node, macros) for node in _definitions(root, _SCOPES)]


def _definitions(parent: Node, scopes: tuple[str, ...]) -> Iterator[Node]:
    for node in parent.named_children:
        if node.type == "function_definition" and node.child_by_field_name("body"):
            yield node
        elif node.type.startswith("preproc_") or node.type in scopes:
            yield from _definitions(node, scopes)
