"""The length that a function takes a buffer to have, going by how it treats it elsewhere."""

from collections.abc import Iterator

from crs.platforms.native.templates import flow
from crs.platforms.native.templates.linear import ZERO, Sum, linear
from crs.platforms.native.templates.source import Function
from crs.platforms.templating.tree import Node


def rooms(function: Function, pointer: str, at: Node, write: bool) -> Iterator[tuple[Sum, float]]:
    # A count that falls by whatever the pointer gains is what is left.
    for move in flow.stores_to(function, pointer):
        for other in flow.stores(function) if move.step is not None else ():
            opposite = other.step is not None and move.step and other.step + move.step == ZERO
            if opposite and other.node.statement in move.node.statement.siblings:
                yield Sum.term(other.target), 0.5 if write else 0.9
    if write or flow.advanced(function, pointer):
        return
    for element in function.body.find("subscript_expression"):
        if element["argument"].text == pointer and at.statement is not element.statement:
            for fact in flow.facts(function, element):
                limit = linear(element["index"]) - fact.excess + 1
                plain = len(limit.terms) == 1 and limit == Sum.term(limit.names[0])
                if plain and limit.names[0] not in element["index"].paths:
                    yield limit, 0.86
