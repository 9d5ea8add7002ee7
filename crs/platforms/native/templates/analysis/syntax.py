"""Pieces of C as trees, and the questions that syntax alone can answer."""

import re
from functools import cached_property, lru_cache

from crs.code.text import encode
from crs.platforms.native.languages import C
from crs.platforms.templating.source import Source
from crs.platforms.templating.tree import SyntaxNode

LOOPS = ("for_statement", "while_statement", "do_statement")
JUMPS = ("return_statement", "goto_statement", "break_statement", "continue_statement")
BLOCKS = ("compound_statement", "case_statement")
_TYPE_NAME = re.compile(r"\((\w+_t|[uis]\d+|u_?[a-z]+\d*|\w*(Type|int\d*))\)")


class Node(SyntaxNode):
    """A node of C."""

    grammar = C.grammar

    @property
    def bare(self) -> "Node":
        # The grammar knows no typedefs, so it reads `(u32)(x)` as a call.
        if self.kind == "call_expression" and _TYPE_NAME.fullmatch(self["function"].text):
            return self["arguments"].last.bare
        return super().bare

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


NONE = Node.none = Node("", Source("", ""), 0, 0, None)


@lru_cache(maxsize=8192)
def expression(text: str) -> Node:
    root = Node.parse(Source("", text), range(len(text)), "int f(){return ", ";}")
    returns = root.find("return_statement")
    return returns[0].first if returns and returns[0].first.text == text.strip() else NONE


def tight(text: str) -> str:
    """An expression, bracketed if an operator next to it could split it."""
    loose = ("binary_expression", "conditional_expression", "assignment_expression")
    return f"({text})" if expression(text).kind in loose else text


def byte_length(literal: str) -> int:
    """The bytes that the text of a string literal stands for."""
    return len(encode(re.sub(r"\\.", "x", literal)))


def without_sizeof(size: Node) -> Node:
    """The count in a product such as `n * sizeof(x)`."""
    if size.op == "*" and "sizeof" in size.text:
        return (size["right"] if size["left"].text.startswith("sizeof") else size["left"]).bare
    return size


def rename(text: str, names: dict[str, str]) -> str:
    """Replace variables, all at once. Members of the same name stay."""

    def replacement(word: re.Match[str]) -> str:
        if word[1] not in names:
            return word[0]
        new, arrow = names[word[1]], word[2] or ""
        if arrow and re.fullmatch(r"&[\w.>\[\]-]+", new):
            return f"{new[1:]}."
        plain = re.fullmatch(r"&?[\w.>\[\]-]+", new) or word[0] == text
        return (new if plain else f"({new})") + arrow

    variable = r'"(?:\\.|[^"\\])*"|(?<![\w.])(?<!->)([A-Za-z_]\w*)(->)?'
    return re.sub(variable, replacement, text).replace("*&", "")


def leaves(paths: set[str]) -> set[str]:
    """Without the structs that are only passed through on the way to a member."""
    return {one for one in paths if not any(p.startswith((f"{one}->", f"{one}.")) for p in paths)}


def plus(node: Node, amount: int) -> str:
    """An expression with a number added, to its own last number if it has one."""
    if node.kind == "number_literal" and node.text.isdecimal():
        return str(int(node.text) + amount)
    if node.op in ("+", "-") and node["right"].text.isdecimal():
        amount += int(node.op + node["right"].text)
        node = node["left"]
    text = node.text if node.op in ("+", "-", "*", "/") else tight(node.text)
    return f"{text} {'-' if amount < 0 else '+'} {abs(amount)}" if amount else text
