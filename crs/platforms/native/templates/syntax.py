"""Pieces of C as trees, and the questions that syntax alone can answer."""

import re
from functools import lru_cache

from crs.platforms.native.languages import C
from crs.platforms.templating.tree import NONE, Node, grow

LOOPS = ("for_statement", "while_statement", "do_statement")
JUMPS = ("return_statement", "goto_statement", "break_statement", "continue_statement")


def parse(code: str, start: int, end: int, before: str = "", after: str = "") -> Node:
    """A part of `code`, read between two other texts."""
    root = Node("translation_unit", code, start, end, NONE)
    return grow(root, C.grammar, before + code[start:end] + after, start - len(before))


@lru_cache(maxsize=8192)
def expression(text: str) -> Node:
    returns = parse(text, 0, len(text), "int f(){return ", ";}").find("return_statement")
    return returns[0].first if returns and returns[0].first.text == text.strip() else NONE


def tight(text: str) -> str:
    """An expression, bracketed if an operator next to it could split it."""
    loose = ("binary_expression", "conditional_expression", "assignment_expression")
    return f"({text})" if expression(text).kind in loose else text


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
