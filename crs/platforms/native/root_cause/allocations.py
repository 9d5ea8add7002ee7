"""Where an object was allocated, and the expression that gave its size."""

from collections.abc import Iterable
from dataclasses import dataclass

from crs.platforms.native.clang.allocators import count_in, only_passes_on, size_in
from crs.platforms.native.clang.expressions import (
    Expression,
    expression,
    string_length,
)
from crs.platforms.native.clang.scope import enclosing_statements, function_of
from crs.platforms.native.clang.syntax_tree import Node
from crs.platforms.native.root_cause.instrument import SLACK
from crs.platforms.native.root_cause.points import Point, point_before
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
        return [Change(source, start, start, "(("), Change(source, end, end, f") + {SLACK})")]


def allocation(frames: Iterable[Node], users: Iterable[Node]) -> Allocation | None:
    """The first frame of an allocation's stack that is more than a wrapper of the allocator.

    A function that asks for the memory and then misuses it, as one of `users`, comes before that.
    """
    misusing, frames = set(map(function_of, users)), list(frames)
    own = [each for each in frames[:3] if function_of(each) in misusing and size_in(each)]
    for evaluated in own or frames:
        size, statements = size_in(evaluated), enclosing_statements(evaluated)
        if size and only_passes_on(size):
            continue
        size = size and count_in(size)
        if not (size and statements and (value := expression(size))):
            break
        point = point_before(statements[0], size)
        texts = [e for e in point.distance if e.type.name == "char" and e.type.is_address]
        point.distance = {value: 0, **point.distance, **{string_length(e): 3 for e in texts[:3]}}
        return Allocation(size, value, point)
    return None
