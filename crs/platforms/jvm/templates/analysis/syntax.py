"""A Java file as a tree, and the questions that its syntax alone can answer."""

import json
import re
from collections.abc import Iterator

import tree_sitter
import tree_sitter_java

from crs.platforms.templating.tree import NONE, Node

GRAMMAR = tree_sitter.Language(tree_sitter_java.language())
METHODS = ("method_declaration", "constructor_declaration")
TYPES = ("class_declaration", "enum_declaration", "interface_declaration", "record_declaration")
CALLS = ("method_invocation", "object_creation_expression")
LITERALS = ("string_literal", "character_literal")
LOOPS = ("for_statement", "enhanced_for_statement", "while_statement", "do_statement")
BLOCKS = ("block", "constructor_body", "switch_block_statement_group")
BODIES = ("class_body", "interface_body", "enum_body_declarations")
QUOTED = r'"""(?:\\.|[^\\])*?"""|"(?:\\.|[^"\\\n])*"' + r"|'(?:\\.|[^'\\\n])*'"
COMMENT = re.compile(rf"{QUOTED}|(//[^\n]*|/\*.*?\*/)", re.DOTALL)
_CHARACTER = re.compile(r"\\u+[0-9a-fA-F]{4}|\\[0-3]?[0-7]{1,2}|\\.|.", re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "s": " "}
# A byte of the file that is not UTF-8 stays as it is. Any encoding reads the others' escapes.
_NEEDS_ESCAPE = re.compile(r'[\ud800-\udbff].|[^ -~\udc80-\udcff]|["\\]')
_PURE = re.compile(
    r"get\w*|to[A-Z]\w*|is[A-Z]\w*|as[A-Z]\w*|trim|strip|substring|length|size|charAt|replace\w*"
    r"|valueOf|name|key|value|normalize|resolve\w*|of|join|split|indexOf|lastIndexOf|group|format"
)


def name_of(node: Node) -> str:
    """What a call calls, a `new` makes, or a declaration declares."""
    if node.kind == "object_creation_expression":
        return simple(node["type"].text)
    return node["name"].text


def called(node: Node, names: str) -> bool:
    return node.kind in CALLS and re.fullmatch(names, name_of(node)) is not None


def argument(call: Node, number: int) -> Node:
    return call.arguments[number] if number < len(call.arguments) else NONE


def simple(type_: str) -> str:
    """A type without its package and its arguments."""
    return re.sub(r"<.*>", "", type_).rpartition(".")[2].strip()


def method_of(node: Node) -> Node:
    return node.inside(*METHODS)


def where(node: Node) -> str:
    """The place of a node, for the reason that a fix gives."""
    return name_of(method_of(node)) or node.source.path.rpartition("/")[2]


def parameters(method: Node) -> list[Node]:
    return method["parameters"].children


def parameter_types(method: Node) -> list[str]:
    return [each["type"].text for each in parameters(method)]


def catch_types(clause: Node) -> list[Node]:
    types = clause.first.find("catch_type") if clause.kind == "catch_clause" else []
    return [name for each in types for name in each.children]


def modifiers(declaration: Node) -> list[str]:
    return declaration.first.text.split() if declaration.first.kind == "modifiers" else []


def statement_of(node: Node) -> Node:
    """NONE in a field's first value."""
    kinds = ("_statement", "local_variable_declaration", "explicit_constructor_invocation")
    for each in node.upward():
        if each.kind in BODIES:
            break
        in_header = each.parent.kind == "for_statement" and each.role != "body"
        is_switch = each.kind == "switch_expression" and each.parent.kind in BLOCKS
        if (each.kind.endswith(kinds) or is_switch) and not in_header:
            return each
    return NONE


def between(node: Node, outer: Node) -> Iterator[Node]:
    """The node and those around it, up to but without `outer`."""
    for each in node.upward():
        if each is outer:
            return
        yield each


def is_conditional(node: Node, outer: Node) -> bool:
    """Whether a node may run less or more often than something around it."""
    for each in between(node, outer):
        around = each.parent
        if around.kind in ("lambda_expression", "switch_block", "catch_clause"):
            return True
        if around.kind in ("ternary_expression", "if_statement") and each.role != "condition":
            return True
        if around.op in ("&&", "||") and each.role == "right":
            return True
        if around.kind in LOOPS and each.role not in ("init", "value"):
            return True
    return False


def is_pure(node: Node) -> bool:
    """Whether it can be evaluated twice, as far as names tell."""
    return not node.find("assignment_expression", "update_expression") and all(
        _PURE.fullmatch(name_of(call)) or called(call, "File") for call in node.find(*CALLS)
    )


def operands(node: Node) -> list[Node]:
    """The terms of a sum, from left to right."""
    found = []
    while node.kind == "binary_expression" and node.op == "+":
        found.append(node["right"])
        node = node["left"]
    return [node, *reversed(found)]


def characters(literal: Node) -> list[tuple[str, str]]:
    """Each character of a literal, with the way in which it is written."""
    edge = len(delimiter(literal))
    written = _CHARACTER.findall(literal.code[literal.start + edge : literal.end - edge])
    return [(_meaning(each), each) for each in written]


def delimiter(literal: Node) -> str:
    return '"""' if literal.text.startswith('"""') else literal.text[:1]


def _meaning(written: str) -> str:
    if len(written) == 1:
        return written
    if written[1] == "u":
        return chr(int(written[-4:], 16))
    return (
        chr(int(written[1:], 8)) if written[1].isdigit() else _ESCAPES.get(written[1], written[1])
    )


def value_of(literal: Node) -> str:
    return "".join(meaning for meaning, _ in characters(literal))


def quoted(value: str) -> str:
    """A string literal."""
    escaped = _NEEDS_ESCAPE.sub(lambda m: "\\0" if m[0] == "\0" else json.dumps(m[0])[1:-1], value)
    return f'"{escaped}"'


def tight(node: Node) -> str:
    """An expression's text, bracketed if a `.` or an operator beside it would split it."""
    loose = ("binary", "ternary", "assignment", "cast", "instanceof", "unary", "lambda")
    return f"({node.text})" if node.kind.startswith(loose) else node.text
