"""What a function's syntax tree says of its statements and variables."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from crs.platforms.native.clang.expressions import changes_state
from crs.platforms.native.clang.syntax_tree import CALLS, LOOPS, Node

LABELS = ("LabelStmt", "CaseStmt", "DefaultStmt")


def function_of(node: Node) -> Node:
    return list(node.upward())[-1]


def body_of(function: Node) -> Node:
    return next(each for each in function.children if each.kind == "CompoundStmt")


def condition_of(statement: Node) -> Node:
    """Of a loop, an `if` or a `switch`."""
    if statement.kind == "IfStmt":
        return statement[-3 if statement.data.get("hasElse") else -2]
    at = {"ForStmt": 2, "DoStmt": 1, "WhileStmt": -2, "SwitchStmt": -2}
    return statement[at.get(statement.kind, len(statement.children))]


def operands_of(condition: Node) -> list[Node]:
    """What `&&` and `||` join."""
    if condition.bare.op in ("&&", "||"):
        return [each for side in condition.bare.children for each in operands_of(side)]
    return [condition]


def is_conditional(node: Node) -> bool:
    """Whether the `&&`, `||` or `?:` just above it may leave it unevaluated."""
    parent = node.parent or node
    branches = parent.op in ("&&", "||") or parent.kind == "ConditionalOperator"
    return branches and node is not parent[0]


def branches_of(statement: Node) -> list[Node]:
    """The statements directly inside another."""
    if statement.kind == "CompoundStmt":
        return statement.children
    if statement.kind == "IfStmt":
        return statement.children[-2 if statement.data.get("hasElse") else -1 :]
    if statement.kind in ("DoStmt", "CXXTryStmt"):
        return statement.children[:1]
    holders = (*LOOPS, *LABELS, "SwitchStmt", "CXXCatchStmt")
    return statement.children[-1:] if statement.kind in holders else []


def is_statement(node: Node) -> bool:
    """Whether it is a statement that is written out, so that another can go before it."""
    if not node.parent or not any(node is each for each in branches_of(node.parent)):
        return False
    return node.kind not in ("CompoundStmt", *LABELS) and node.start >= 0 and node.starts_text


def enclosing_statements(node: Node) -> list[Node]:
    """Innermost first."""
    return [each for each in node.upward() if is_statement(each)]


def preceding_statements(node: Node) -> Iterator[Node]:
    """Those before it in the blocks that hold it, nearest first."""
    for each in node.upward():
        if each.parent and each.parent.kind == "CompoundStmt":
            siblings = each.parent.children
            earlier = siblings[: next(n for n, other in enumerate(siblings) if other is each)]
            yield from map(unlabelled, reversed(earlier))


def unlabelled(statement: Node) -> Node:
    return unlabelled(statement[-1]) if statement.kind in LABELS else statement


@lru_cache(maxsize=32)
def stores(function: Node) -> list[tuple[Node, Node]]:
    """Each place that is given a value, with the node that gives it. Taking an address counts."""
    found = []
    for node in function.all:
        if node.kind == "VarDecl" and "init" in node.data:
            found.append((node, node))
        elif changes_state(node) or (node.kind == "UnaryOperator" and node.op == "&"):
            call = next((each for each in node.upward() if each.kind in CALLS), node)
            found.append((node[0].bare, call if node.op == "&" else node))
        elif node.kind in CALLS:
            # A C++ reference is an argument that is not converted to a value.
            by_reference = ("DeclRefExpr", "MemberExpr")
            found += [(each, node) for each in node.arguments if each.kind in by_reference]
    return found


def variable_id(place: Node) -> str:
    return str(place.data["id"] if place.kind == "VarDecl" else place.referenced.get("id", ""))


@lru_cache(maxsize=32)
def locals_of(function: Node) -> dict[str, Node]:
    return {node.data["id"]: node for node in function.find("VarDecl")}


def can_read(variables: Iterable[str], at: Node) -> bool:
    """Whether each variable is in scope just before a node, and has been set above it."""
    function = function_of(at)
    for key in variables:
        if not (declared := locals_of(function).get(key)):
            continue
        block = declared.parent.parent if declared.parent else None
        if not block or at not in block or declared.end > at.start:
            return False
        ends = (store.end for place, store in stores(function) if variable_id(place) == key)
        is_set = declared.type.kind not in ("integer", "pointer") or "storageClass" in declared.data
        if not (is_set or any(end <= at.start for end in ends)):
            return False
    return True


def variables_in(node: Node) -> set[str]:
    """Those that it uses and does not declare."""
    used = {each.referenced["id"] for each in node.find("DeclRefExpr")}
    return used - {each.data["id"] for each in node.find("VarDecl")}
