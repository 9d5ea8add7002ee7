"""Where to probe a function that is on a crash's stack, and which values to record there."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from crs.platforms.native.clang import flow, scope
from crs.platforms.native.clang.expressions import (
    Expression,
    container_size,
    element_count,
    element_size,
    expression,
    member,
    parts,
    size_of,
)
from crs.platforms.native.clang.hazards import Access, Hazard, hazards, operands
from crs.platforms.native.clang.syntax_tree import CALLS, LOOPS, ORDERINGS, Node

_POINTS_A_FRAME = 8
_VARIABLES, _CONSTANTS, _EXTENTS, _HAZARDS = 40, 14, 7, 12
_UNRELATED = 4


@dataclass(eq=False)
class Point:
    """A place just before a statement, or before an operand of a condition.

    `distance` has each value to record, with the number of steps from it to the fault. `extents`
    are the pointers whose objects are measured. `depth` counts frames from the crash, and `steps`
    the points between this one and what its frame `evaluated`.
    """

    node: Node
    evaluated: Node
    depth: int
    steps: int
    hazards: list[Hazard]
    distance: dict[Expression, int]
    extents: list[Expression] = field(default_factory=list)
    on_stack: bool = True

    @property
    def is_operand(self) -> bool:
        return not scope.is_statement(self.node)


def points(
    evaluated: Node, depth: int, constants: Sequence[Expression] = (), more: Sequence[Hazard] = ()
) -> list[Point]:
    """The points of one frame, from its line backwards."""
    function = scope.function_of(evaluated)
    risks = [*more, *hazards(evaluated)]
    distance = _relevant(function, evaluated, risks)
    named = list(dict.fromkeys([*named_constants(function, evaluated), *constants]))[:_CONSTANTS]
    found = []
    for steps, node in enumerate(_places(evaluated, distance)):
        visible = {e: d for e, d in distance.items() if scope.can_read(e.variables, node)}
        inside = [h for h in risks if not steps or node not in evaluated or h.node in node]
        own = [h for h in inside if all(scope.can_read(e.variables, node) for e in operands(h))]
        point = Point(node, evaluated, depth, 0 if node in evaluated else steps, own[:_HAZARDS], {})
        found.append(_with_values(point, visible, named))
    return found


def point_before(statement: Node, about: Node) -> Point:
    """A point with the values that `about` may depend on."""
    distance = _relevant(scope.function_of(statement), about, [])
    visible = {e: d for e, d in distance.items() if scope.can_read(e.variables, statement)}
    return _with_values(Point(statement, about, 0, 0, [], {}), visible, [])


def _with_values(point: Point, visible: dict[Expression, int], named: list[Expression]) -> Point:
    types = point.node.unit.types
    values = {each: 0 for hazard in point.hazards for each in operands(hazard)[::-1]}
    values |= {e: d for e, d in list(visible.items())[:_VARIABLES] if e not in values}
    pointers = [each for each in values if each.type.is_address and each.type.name][:_EXTENTS]
    for each, steps in list(values.items()):
        if each.type.kind == "container":
            values[container_size(each)] = steps
        elif each.type.kind == "array" and each.type.length > 1 and steps < _UNRELATED:
            values |= dict.fromkeys((element_count(each, types), size_of(each.text)), steps)
    bases = (hazard.base for hazard in point.hazards if isinstance(hazard, Access))
    for each in (base for base in bases if base in pointers):
        if types.named(each.type.name).kind != "void":
            values.setdefault(element_size(each), _UNRELATED)
    values |= {each: 1 for each in named if each not in values}
    scalars = {e: d for e, d in values.items() if e.type.is_address or e.type.kind == "integer"}
    return replace(point, distance=scalars, extents=pointers)


def _places(evaluated: Node, distance: dict[Expression, int]) -> list[Node]:
    statements = scope.enclosing_statements(evaluated)
    is_condition = bool(statements) and scope.condition_of(statements[0]) is evaluated
    found = [each for each in scope.operands_of(evaluated) if each.is_written and hazards(each)]
    if is_condition and statements[0].kind == "IfStmt":
        found = [each for each in found if each.start > evaluated.start]
    elif not is_condition or statements[0].kind == "SwitchStmt":
        found = []
    found += statements[:3]
    # Just after a value is set, a check of it covers every later use.
    near = {each.text for each, steps in distance.items() if steps <= 2}
    for place, by in reversed(scope.stores(scope.function_of(evaluated))):
        if _name(place) in near and by.end <= evaluated.start:
            found += _next_statement(by, evaluated)
    # A step at the end of one round of a loop may spoil the next.
    loop = next((each for each in statements if each.kind in LOOPS), evaluated)
    for place, by in scope.stores(scope.function_of(evaluated)):
        if (
            by.op in ("+=", "-=")
            and _name(place) in near
            and by.start > evaluated.end
            and by in loop
        ):
            found += scope.enclosing_statements(by)[:1]
    found += statements[3:]
    return list(dict.fromkeys(found))[:_POINTS_A_FRAME]


def _next_statement(store: Node, use: Node) -> list[Node]:
    """The first statement after a store that is on every way from it to a use."""
    block = next(each for each in store.upward() if use in each)
    later = (scope.unlabelled(each) for each in scope.branches_of(block))
    after = (each for each in later if store.end <= each.start <= use.start)
    return [each for each in after if scope.is_statement(each) and each.kind != "DeclStmt"][:1]


def _name(place: Node) -> str:
    if place.kind == "VarDecl":
        return place.name
    return found.text if (found := expression(place)) else ""


def _relevant(function: Node, evaluated: Node, risks: Sequence[Hazard]) -> dict[Expression, int]:
    """A backward slice from what a line reads, and then the rest of what is at hand."""
    distance: dict[Expression, int] = {}

    def add(found: Iterable[Expression | None], steps: int) -> None:
        for each in filter(None, found):
            distance[each] = min(steps, distance.get(each, steps))

    add(parts(evaluated), 0 if not risks else 1)
    wanted = {path for hazard in risks for each in operands(hazard) for path in each.paths}
    add((each for each in list(distance) if each.text in wanted), 0)
    for call in evaluated.find(*CALLS):
        add((e for e in map(expression, call.arguments) if e and not e.is_constant), 0)
    tests = [scope.condition_of(each) for each in evaluated.upward()]
    tests += [scope.condition_of(each) for each in scope.preceding_statements(evaluated)]
    comparisons = [n for test in tests for n in test.all if n.op in (*ORDERINGS, "!=")]
    earlier = [(_name(place), by) for place, by in scope.stores(function)]
    for steps in (1, 2, 3):
        known = {each.text for each, had in distance.items() if had < steps}
        for name, by in earlier:
            add(parts(by) if name in known else (), steps)
        for comparison in comparisons:
            if known & {each.text for each in parts(comparison)}:
                add(parts(comparison), steps)
                add((e for e in map(expression, comparison.children) if e), steps)
    add(_parameters(function), 2)
    for each, steps in _siblings(function, dict(distance)):
        add([each], max(2, steps + 1))
    add((each for each in parts(function) if "[" not in each.text), _UNRELATED)
    usable = (e for e in distance if e.type.kind not in ("other", "void"))
    return {each: distance[each] for each in sorted(usable, key=distance.__getitem__)}


def _parameters(function: Node) -> Iterator[Expression]:
    for each in flow.parameters(function):
        if each.name:
            found = Expression(each.name, each.type, paths=frozenset([each.name]))
            yield container_size(found) if each.type.kind == "container" else found


def _siblings(function: Node, near: dict[Expression, int]) -> Iterator[tuple[Expression, int]]:
    """The other members of a struct, since a buffer's size is often kept beside it."""
    types, steps_of = function.unit.types, {each.text: steps for each, steps in near.items()}
    owners: dict[Expression, int] = {}
    for node in function.find("MemberExpr"):
        used, owner = expression(node), expression(node[0])
        if used and owner and used.text in steps_of:
            owners[owner] = min(owners.get(owner, _UNRELATED), steps_of[used.text])
    owners |= {e: d + 1 for e, d in near.items() if d < 1 and e.type.is_address and e not in owners}
    for owner, steps in sorted(owners.items(), key=lambda each: each[1]):
        record = types.named(owner.type.name) if owner.type.is_address else owner.type
        for name, kind in types.fields(record).items() if steps < 3 else ():
            found = member(owner, name, kind)
            yield (container_size(found) if kind.kind == "container" else found), steps


def named_constants(function: Node, near: Node) -> list[Expression]:
    """The macros, enumerators and sizes that a function compares or counts with, nearest first."""
    found = []
    for node in sorted(function.all, key=lambda each: abs(each.start - near.start)):
        user = node.parent
        counts = user and (user.op in (*ORDERINGS, "*") or user.kind in CALLS)
        if counts and node.type.kind == "integer" and not node.find("MemberExpr", *CALLS, *LOOPS):
            value = expression(node)
            if (
                value
                and value.is_constant
                and not value.text[0].isdigit()
                and "'" not in value.text
            ):
                found.append(value)
    return list(dict.fromkeys(found))
