"""A null pointer is tested where it is used, or where it is obtained."""

from collections.abc import Iterator
from dataclasses import replace

from crs.platforms.native.clang import flow, scope
from crs.platforms.native.clang.expressions import expression
from crs.platforms.native.clang.hazards import Access, hazards
from crs.platforms.native.clang.syntax_tree import CALLS, Node
from crs.platforms.native.editing.comparisons import is_zero
from crs.platforms.native.editing.guards import SILENT
from crs.platforms.native.editing.statements import replaced, rewritten, style_of, whole
from crs.platforms.native.templates.crash_context import (
    CrashContext,
    is_alone,
    siblings,
    statement_of,
)
from crs.platforms.templating.fix import Fix, weighted

_STEPS = 3


def nulls(context: CrashContext) -> Iterator[Fix]:
    for site in context.stack[:1] if context.is_null else ():
        bases = {h.base.text for h in hazards(site.evaluated) if isinstance(h, Access)}
        nodes = {node.text: node for node in site.evaluated.all if node.text in bases}
        for node in (each for each in nodes.values() if each.type.kind == "pointer"):
            yield from weighted(
                0.3 if is_tested(node) or _was_used(node) else 1, _traced(context, node, 0)
            )


def is_tested(pointer: Node) -> bool:
    """Whether a condition above it asks if it is null."""
    tests = (
        scope.condition_of(s) for s in (*pointer.upward(), *scope.preceding_statements(pointer))
    )
    operands = (each.uncast for test in tests for each in scope.operands_of(test))
    sides = (
        side.uncast
        for each in operands
        for side in (each.children if each.op in ("!", "==", "!=") else [each])
    )
    return any(side.text == pointer.text and side.start < pointer.start for side in sides)


def _was_used(pointer: Node) -> bool:
    """By a statement that has always run by then, so that a null would have crashed there."""
    since = max((each.node.end for each in flow.definitions(pointer)[:1]), default=0)
    above = (s for s in scope.preceding_statements(pointer) if s.start >= since)
    parts = (scope.operands_of(scope.condition_of(s) or s)[0] for s in above)
    return any(
        isinstance(each, Access) and each.base.text == pointer.text and not each.node.callee
        for part in parts
        if not scope.branches_of(part)
        for each in hazards(part)
    )


def _traced(context: CrashContext, pointer: Node, steps: int) -> Iterator[Fix]:
    given = flow.definitions(pointer)[:1]
    argument = None if given else context.argument_for(pointer)
    yield from weighted(0.8 if argument else 1, null_guards(context, pointer))
    yield from _stand_in(context, pointer)
    for _, value, node in given:
        # `p = strchr(s, c) + 1` hides the null.
        if value.uncast.op == "+" and (call := value.uncast[0]).uncast.kind in CALLS:
            yield from _before_offset(context, pointer, node, call, value.uncast)
    if argument and steps < _STEPS and argument.uncast.op != "&":
        yield from weighted(0.95, _traced(context, argument.uncast, steps + 1))


def null_guards(context: CrashContext, pointer: Node) -> Iterator[Fix]:
    if not (value := expression(pointer)):
        return
    yield from context.guards(pointer, [is_zero(value)], [value], 1)
    # The pointer may be optional.
    if (statement := statement_of(pointer)) and not statement.kind.endswith("Stmt"):
        lines = style_of(scope.function_of(pointer)).if_statement(value.text, whole(statement))
        how = f"skips a statement if `{value.text}` is null"
        yield context.fix(rewritten(statement, lines), how, 0.7, SILENT)


def _stand_in(context: CrashContext, pointer: Node) -> Iterator[Fix]:
    """The function has chosen between this pointer and another, and then ignores its choice."""
    for place, value, node in flow.assignments(scope.function_of(pointer)):
        choice = value.uncast
        chosen = choice.kind == "ConditionalOperator" and choice[1].text == pointer.text
        if chosen and node.end <= pointer.start:
            name = place.name if place.kind == "VarDecl" else place.text
            yield context.fix([replaced(pointer, name)], f"uses `{name}` in its place", 1.2)


def _before_offset(
    context: CrashContext, pointer: Node, store: Node, call: Node, total: Node
) -> Iterator[Fix]:
    later = [each for each in siblings(statement_of(store)) if each.start >= store.end][:1]
    if later and is_alone(store) and (value := expression(pointer)):
        step = f"{value.text} += {total[1].text};\n{store.source.indent_at(later[0].start)}"
        for guard in context.guards(later[0], [is_zero(value)], [value], 1.3):
            *others, last = guard.changes
            moved = replace(last, text=last.text + step)
            changes = [replaced(total, call.text), *others, moved]
            how = f"tests the result of {call.uncast.callee} before adding to it"
            yield context.fix(changes, how, guard.score, guard.doubt)


FAMILIES = (nulls,)
