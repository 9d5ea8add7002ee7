"""Calls that allocate, known by their types and not by their names."""

from crs.platforms.native.clang.scope import function_of
from crs.platforms.native.clang.syntax_tree import CALLS, Node


def size_in(evaluated: Node) -> Node | None:
    """The argument that says how much, of the first call that returns a pointer."""
    for call in (n for n in evaluated.find(*CALLS, "CXXNewExpr") if n.type.kind == "pointer"):
        sizes = [each for each in call.arguments if each.type.kind == "integer" and each.is_written]
        counts = [each for each in sizes if each.bare.name != "sizeof" and each.text != "1"]
        if call.kind != "CXXNewExpr" or call.data.get("isArray"):
            return next(iter(counts or sizes), None)
    return None


def count_in(size: Node) -> Node:
    """The `n` of `n * sizeof(x)`, and any other size as it is."""
    factors = size.bare.children if size.bare.op == "*" else []
    counts = [each for each in factors if each.bare.name != "sizeof"]
    return counts[0] if len(counts) == 1 and counts[0].is_written else size


def only_passes_on(size: Node) -> bool:
    """Its function returns untyped memory, of a size that it is given."""
    untyped = function_of(size).data["type"]["qualType"].startswith("void *")
    used = size.find("DeclRefExpr")
    return untyped and any(each.referenced["kind"] == "ParmVarDecl" for each in used)
