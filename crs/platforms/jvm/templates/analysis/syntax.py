"""A Java file as a tree, and the questions that its syntax alone can answer."""

import json
import re
from collections.abc import Iterator

import tree_sitter
import tree_sitter_java

from crs.platforms.templating.source import Source
from crs.platforms.templating.tree import SyntaxNode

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


class Node(SyntaxNode):
    """A node of Java."""

    grammar = tree_sitter.Language(tree_sitter_java.language())

    @property
    def name(self) -> str:
        """What a call calls, a `new` makes, or a declaration declares."""
        if self.kind == "object_creation_expression":
            return simple(self["type"].text)
        return self["name"].text

    def is_call(self, names: str) -> bool:
        return self.kind in CALLS and re.fullmatch(names, self.name) is not None

    def argument(self, number: int) -> "Node":
        return self.arguments[number] if number < len(self.arguments) else NONE

    @property
    def method(self) -> "Node":
        return self.inside(*METHODS)

    @property
    def where(self) -> str:
        """Its place, for the reason that a fix gives."""
        return self.method.name or self.source.path.rpartition("/")[2]

    @property
    def parameters(self) -> list["Node"]:
        return self["parameters"].children

    @property
    def parameter_types(self) -> list[str]:
        return [each["type"].text for each in self.parameters]

    @property
    def catch_types(self) -> list["Node"]:
        types = self.first.find("catch_type") if self.kind == "catch_clause" else []
        return [name for each in types for name in each.children]

    @property
    def modifiers(self) -> list[str]:
        return self.first.text.split() if self.first.kind == "modifiers" else []

    @property
    def statement(self) -> "Node":
        """NONE in a field's first value."""
        kinds = ("_statement", "local_variable_declaration", "explicit_constructor_invocation")
        for each in self.upward():
            if each.kind in BODIES:
                break
            in_header = each.parent.kind == "for_statement" and each.role != "body"
            is_switch = each.kind == "switch_expression" and each.parent.kind in BLOCKS
            if (each.kind.endswith(kinds) or is_switch) and not in_header:
                return each
        return NONE

    def up_to(self, outer: "Node") -> Iterator["Node"]:
        """The node and those around it, up to but without `outer`."""
        for each in self.upward():
            if each is outer:
                return
            yield each

    def is_conditional(self, outer: "Node") -> bool:
        """Whether it may run less or more often than something around it."""
        for each in self.up_to(outer):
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

    @property
    def is_pure(self) -> bool:
        """Whether it can be evaluated twice, as far as names tell."""
        return not self.find("assignment_expression", "update_expression") and all(
            _PURE.fullmatch(call.name) or call.is_call("File") for call in self.find(*CALLS)
        )

    @property
    def operands(self) -> list["Node"]:
        """The terms of a sum, from left to right."""
        node, found = self, []
        while node.kind == "binary_expression" and node.op == "+":
            found.append(node["right"])
            node = node["left"]
        return [node, *reversed(found)]

    @property
    def characters(self) -> list[tuple[str, str]]:
        """Each character of a literal, with the way in which it is written."""
        edge = len(self.delimiter)
        written = _CHARACTER.findall(self.code[self.start + edge : self.end - edge])
        return [(_meaning(each), each) for each in written]

    @property
    def delimiter(self) -> str:
        return '"""' if self.text.startswith('"""') else self.text[:1]

    @property
    def literal_value(self) -> str:
        return "".join(meaning for meaning, _ in self.characters)

    @property
    def tight(self) -> str:
        """An expression's text, bracketed if a `.` or an operator beside it would split it."""
        loose = ("binary", "ternary", "assignment", "cast", "instanceof", "unary", "lambda")
        return f"({self.text})" if self.kind.startswith(loose) else self.text


NONE = Node.none = Node("", Source("", ""), 0, 0, None)


def simple(type_: str) -> str:
    """A type without its package and its arguments."""
    return re.sub(r"<.*>", "", type_).rpartition(".")[2].strip()


def _meaning(written: str) -> str:
    if len(written) == 1:
        return written
    if written[1] == "u":
        return chr(int(written[-4:], 16))
    return (
        chr(int(written[1:], 8)) if written[1].isdigit() else _ESCAPES.get(written[1], written[1])
    )


def quoted(value: str) -> str:
    """A string literal."""
    escaped = _NEEDS_ESCAPE.sub(lambda m: "\\0" if m[0] == "\0" else json.dumps(m[0])[1:-1], value)
    return f'"{escaped}"'
