"""Rewrites of a C or C++ function that keep its behaviour. Each yields where it could act."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tree_sitter import Node

from bench.footprint import WORD
from bench.syntax import Function, operator, part, text

_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "==": "==", "!=": "!="}
_EXITS = ("return_statement", "goto_statement", "break_statement", "continue_statement")
_NAMES = {
    "i": "idx", "j": "inner", "k": "pos", "n": "count", "p": "cursor", "s": "str", "c": "ch",
    "len": "length", "length": "len", "buf": "buffer", "buffer": "buf", "ret": "result",
    "rc": "status", "res": "outcome", "result": "res", "tmp": "scratch", "temp": "scratch",
    "size": "nbytes", "ptr": "cursor", "err": "failure", "val": "value", "value": "val",
}  # fmt: skip


@dataclass(frozen=True)
class Site:
    """Byte ranges with their new text. `names` must mean nothing to later edits."""

    spans: list[tuple[int, int, str]]
    subject: str = ""
    names: tuple[str, ...] = ()


def _swap(node: Node, new: str) -> Site:
    return Site([(node.start_byte, node.end_byte, new)])


def _is_a_test(node: Node) -> bool:
    """Elsewhere a cast or a tighter operator could regroup the expression."""
    parent = node.parent
    if parent and parent.type == "condition_clause":
        return True
    if parent and parent.type == "parenthesized_expression":
        return bool(parent.parent and parent.parent.type != "cast_expression")
    return bool(parent and (parent.type == "for_statement" or operator(parent) in ("&&", "||")))


def _indent(node: Node, lines: list[str]) -> str | None:
    """The white space before a node that starts its line."""
    before = lines[node.start_point.row][: node.start_point.column]
    return None if before.strip() else before


def _declared(node: Node) -> bool:
    """Whether an identifier is the name in a declaration of a variable."""
    while node.parent and node in node.parent.children_by_field_name("declarator"):
        node = node.parent
        if node.type in ("declaration", "parameter_declaration"):
            return "extern" not in text(node).split()
        if node.type == "function_declarator":
            break
    return False


def rename(function: Function, lines: list[str]) -> Iterator[Site]:
    whole, body = text(function.node), part(function.node, "body")
    if function.node.has_error or re.search(r"#\s*(include|define)", whole):
        return
    words, macros = WORD.findall(whole), function.macros
    inert = function.all("field_identifier", "comment", "string_literal")
    uses: dict[str, list[Node]] = {}
    for node in function.all("identifier"):
        uses.setdefault(text(node), []).append(node)
    for old, nodes in uses.items():
        scope = nodes[0].parent
        while scope and scope.type not in ("compound_statement", "for_statement", "preproc_if",
                                           "preproc_ifdef", "function_definition"):  # fmt: skip
            scope = scope.parent
        if not _declared(nodes[0]) or scope not in (body, function.node):
            continue
        elsewhere = sum(WORD.findall(text(node)).count(old) for node in inert)
        new = new_name(old)
        taken = new in words or any({old, new} & names for names in (macros.names, macros.captured))
        if new and not taken and len(nodes) + elsewhere == words.count(old) and len(nodes) < 30:
            yield Site([(n.start_byte, n.end_byte, new) for n in nodes], old, (old, new))


def new_name(old: str) -> str:
    if old in _NAMES:
        return _NAMES[old]
    pieces = re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+|_", old)
    for number, piece in enumerate(pieces):
        if len(piece) > 2 and (other := _NAMES.get(piece.lower())):
            pieces[number] = other.title() if piece[0].isupper() else other
            return "".join(pieces)
    if len(old) < 3 or "cur" in old.lower():
        return ""
    return f"cur_{old}" if old.islower() else f"{old}Cur"


def mirror(function: Function, lines: list[str]) -> Iterator[Site]:
    for node in function.all("binary_expression"):
        left, right = part(node, "left"), part(node, "right")
        comparison = operator(node) in _MIRRORED and _is_a_test(node) and "\n" not in text(node)
        if comparison and function.plain(left) and function.plain(right):
            yield _swap(node, f"{text(right)} {_MIRRORED[operator(node)]} {text(left)}")


def spell_null(function: Function, lines: list[str]) -> Iterator[Site]:
    if "NULL" not in WORD.findall(text(function.node)):
        return
    pointers: dict[str, bool] = {}
    for node in filter(_declared, function.all("identifier")):
        is_pointer = bool(node.parent and node.parent.type == "pointer_declarator")
        pointers[text(node)] = pointers.get(text(node), True) and is_pointer
    for node in function.all("unary_expression"):
        name = text(part(node, "argument"))
        if operator(node) == "!" and pointers.get(name) and _is_a_test(node):
            yield _swap(node, f"{name} == NULL")


def shorten_null(function: Function, lines: list[str]) -> Iterator[Site]:
    for node in function.all("binary_expression"):
        left = part(node, "left")
        null_test = operator(node) == "==" and text(part(node, "right")) == "NULL"
        if null_test and _is_a_test(node) and _is_variable(function, left):
            yield _swap(node, f"!{text(left)}")


def _is_variable(function: Function, node: Node) -> bool:
    return node.type in ("identifier", "field_expression") and function.plain(node)


def step(function: Function, lines: list[str]) -> Iterator[Site]:
    for node in function.all("update_expression", "assignment_expression"):
        target, sign = node.named_children[0], operator(node)
        alone = node.parent and node.parent.type == "expression_statement"
        if not alone or not _is_variable(function, target):
            continue
        if sign in ("++", "--"):
            yield _swap(node, f"{text(target)} {sign[0]}= 1")
        elif sign in ("+=", "-="):
            amount = part(node, "right")
            if text(amount) == "1":
                yield _swap(node, text(target) + sign[0] * 2)
            elif _is_variable(function, amount):
                yield _swap(node, f"{text(target)} = {text(target)} {sign[0]} {text(amount)}")


def brace(function: Function, lines: list[str]) -> Iterator[Site]:
    own_line = len(re.findall(r"^[ \t]+\{$", text(function.node), re.MULTILINE)) > 1
    for node in function.all("if_statement"):
        test, body = part(node, "condition"), part(node, "consequence")
        outer, inner = _indent(node, lines), _indent(body, lines)
        simple = body.type in (*_EXITS, "expression_statement") and function.free_of_macros(body)
        # With a directive or a comment in between, the statement may not be the body.
        next_to = test.next_sibling == body and lines[body.end_point.row].endswith(text(body))
        if outer is None or not simple or not next_to or node.child_by_field_name("alternative"):
            continue
        opening = f"\n{outer}{{" if own_line else " {"
        inner = inner or outer + ("\t" if "\t" in outer else outer[:4] or "  ")
        yield Site([(test.end_byte, body.end_byte, f"{opening}\n{inner}{text(body)}\n{outer}}}")])


def invert(function: Function, lines: list[str]) -> Iterator[Site]:
    for node in function.all("if_statement"):
        otherwise = node.child_by_field_name("alternative")
        if not otherwise or re.search(r"#|\bcase\b|\bdefault\b", text(node)):
            continue
        first, second = part(node, "consequence"), otherwise.named_children[-1]
        test = part(node, "condition").named_children[0]
        if test.type in ("declaration", "init_statement"):  # C++ may declare a variable here.
            continue
        blocks = first.type == second.type == "compound_statement"
        short = node.end_point.row - node.start_point.row < 30
        if not (blocks and short and function.free_of_macros(test)) or test.type == "comment":
            continue
        negated = f"!({text(test)})"
        if test.type == "unary_expression" and operator(test) == "!":
            negated = text(part(test, "argument"))
        elif _is_variable(function, test):
            negated = f"!{text(test)}"
        elif operator(test) in ("==", "!="):
            sign = "!=" if operator(test) == "==" else "=="
            negated = f"{text(part(test, 'left'))} {sign} {text(part(test, 'right'))}"
        # One span, so that no line of the statement may be one that a later edit needs.
        source, new, at = node.text or b"", "", 0
        for piece, replacement in ((test, negated), (first, text(second)), (second, text(first))):
            new += source[at : piece.start_byte - node.start_byte].decode(errors="surrogateescape")
            new, at = new + replacement, piece.end_byte - node.start_byte
        yield _swap(node, new)


def comment(function: Function, lines: list[str]) -> Iterator[Site]:
    for node in function.all("if_statement", "while_statement", "switch_statement"):
        indent, before = _indent(node, lines), node.prev_named_sibling
        in_block = node.parent and node.parent.type in ("compound_statement", "block")
        if indent is None or not in_block or (before and before.type == "comment"):
            continue
        names = re.findall(r"\b[a-z]\w*(?:(?:->|\.)\w+)*\b(?!\s*\()", text(part(node, "condition")))
        if not names or re.search(r"\b(unsigned|int|char|struct|\w+_t)\b", " ".join(names)):
            continue
        if node.type == "if_statement":
            leaves = re.search(r"\b(return|goto)\b[^;]*;[\s}]*$", text(part(node, "consequence")))
            remark = "Whether to go on depends on" if leaves else "This case depends on"
        else:
            remark = "Dispatch on" if node.type == "switch_statement" else "The loop is ended by"
        yield Site([(node.start_byte, node.start_byte, f"/* {remark} {names[0]}. */\n{indent}")])


def name_constant(function: Function, lines: list[str]) -> Iterator[Site]:
    top = function.node
    while (above := top.prev_sibling) and above.type == "comment":
        if above.end_point.row + 1 != top.start_point.row:
            break
        top = above
    if top.start_point.column or lines[top.start_point.row - 1].strip():
        return
    prefix = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", function.name).upper().strip("_")
    for node in function.all("number_literal"):
        parent, value = node.parent, text(node)
        if not parent or not re.fullmatch(r"[2-9]|[1-9]\d+|0x\w\w+", value):
            continue
        if parent.type == "array_declarator":
            name = f"{prefix}_{text(part(parent, 'declarator')).upper()}_SIZE"
        elif operator(parent) in ("<", "<=", ">", ">="):
            name = f"{prefix}_LIMIT"
        else:
            continue
        if WORD.fullmatch(name) and name not in function.macros.names | function.macros.captured:
            define = (top.start_byte, top.start_byte, f"#define {name} {value}\n\n")
            yield Site([define, (node.start_byte, node.end_byte, name)], value, (name,))


@dataclass(frozen=True)
class Rewrite:
    """In a message, `{where}` is a function or a file, and `{what}` the site's subject."""

    sites: Callable[[Function, list[str]], Iterator[Site]]
    messages: tuple[str, ...]
    single: bool = False


REWRITES = (
    Rewrite(rename, ("Rename {what} in {where}", "Use a clearer name in {where}"), single=True),
    Rewrite(mirror, ("Reorder operands in {where}", "Rework the checks in {where}")),
    Rewrite(spell_null, ("Compare with NULL in {where}", "Make null checks explicit in {where}")),
    Rewrite(shorten_null, ("Shorten null checks in {where}", "Simplify {where}")),
    Rewrite(step, ("Tidy the arithmetic in {where}", "Restyle counter updates in {where}")),
    Rewrite(brace, ("Add braces in {where}", "Clean up {where}")),
    Rewrite(invert, ("Turn a condition around in {where}", "Restructure {where}")),
    Rewrite(comment, ("Comment {where}", "Explain the control flow of {where}")),
    Rewrite(name_constant, ("Name a constant in {where}", "Avoid a bare {what} in {where}"), True),
)
