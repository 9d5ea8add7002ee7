"""Pieces of C as trees, and the questions that syntax alone can answer."""

import re
from functools import lru_cache

from crs.code.text import encode
from crs.platforms.native.languages import C
from crs.platforms.templating.source import Source
from crs.platforms.templating.tree import NONE, Node, parse

LOOPS = ("for_statement", "while_statement", "do_statement")
JUMPS = ("return_statement", "goto_statement", "break_statement", "continue_statement")


@lru_cache(maxsize=8192)
def expression(text: str) -> Node:
    root = parse(C.grammar, Source("", text), range(len(text)), "int f(){return ", ";}")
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
