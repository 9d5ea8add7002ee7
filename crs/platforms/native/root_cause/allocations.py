"""Where an object was allocated, and the expression that gave its size."""

from collections.abc import Iterable
from dataclasses import dataclass

from crs.platforms.native.clang.syntax_tree import CALLS, Node
from crs.platforms.native.root_cause.expressions import (
    Expression,
    expression,
    string_length,
)
from crs.platforms.native.root_cause.instrument import SLACK
from crs.platforms.native.root_cause.points import Point, point_before
from crs.platforms.native.root_cause.scope import enclosing_statements, function_of
from crs.platforms.templating.fix import Change


@dataclass(frozen=True)
class Allocation:
    """The argument that says how much to allocate, and a point before its statement."""

    size: Node
    value: Expression
    point: Point

    @property
    def with_slack(self) -> list[Change]:
        source, start, end = self.size.source, self.size.start, self.size.end
        return [Change(source, start, start, "("), Change(source, end, end, f") + {SLACK}")]


def allocation(frames: Iterable[Node]) -> Allocation | None:
    """The first frame of an allocation's stack that is more than a wrapper of the allocator."""
    for evaluated in frames:
        size, statements = _size_in(evaluated), enclosing_statements(evaluated)
        if size and _only_passes_on(size):
            continue
        if not (size and statements and (value := expression(size))):
            break
        point = point_before(statements[0], size)
        texts = [e for e in point.distance if e.type.name == "char" and e.type.is_address]
        point.distance = {value: 0, **point.distance, **{string_length(e): 3 for e in texts[:3]}}
        return Allocation(size, value, point)
    return None


def _size_in(evaluated: Node) -> Node | None:
    for call in (n for n in evaluated.find(*CALLS, "CXXNewExpr") if n.type.kind == "pointer"):
        sizes = [each for each in call.arguments if each.type.kind == "integer" and each.is_written]
        counts = [each for each in sizes if each.bare.name != "sizeof" and each.text != "1"]
        if call.kind != "CXXNewExpr" or call.data.get("isArray"):
            return next(iter(counts or sizes), None)
    return None


def _only_passes_on(size: Node) -> bool:
    """Its function returns untyped memory, of a size that it is given."""
    untyped = function_of(size).data["type"]["qualType"].startswith("void *")
    used = size.find("DeclRefExpr")
    return untyped and any(each.referenced["kind"] == "ParmVarDecl" for each in used)
