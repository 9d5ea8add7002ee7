"""A use comes too late, or a free too early or once too often."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import takewhile

from crs.platforms.native.clang import flow, scope
from crs.platforms.native.clang.syntax_tree import LOOPS, Node
from crs.platforms.native.editing.exits import leaves
from crs.platforms.native.editing.statements import (
    after,
    before,
    declared,
    replaced,
    rewritten,
    style_of,
    whole,
)
from crs.platforms.native.templates.crash_context import CrashContext, is_alone, siblings
from crs.platforms.native.templates.use_after_free.ends import (
    Free,
    first_frees,
    frees,
    holders,
    pointee,
    text_of,
)
from crs.platforms.templating.fix import Change, Doubt, Fix

_JUMPS = ("ReturnStmt", "GotoStmt", "BreakStmt", "ContinueStmt", "CXXThrowExpr")


def _used_by_freer(context: CrashContext) -> Iterator[tuple[Free, Node]]:
    """Each free whose own function goes on to the use, with what that function then evaluates."""
    for free in first_frees(context):
        use = context.use_in(free.function)
        if use and context.crash.kind != "double-free" and not context.moved:
            yield free, use.evaluated


def read_first(context: CrashContext) -> Iterator[Fix]:
    """A member is read before its struct is freed."""
    for free, use in _used_by_freer(context):
        members = (each for each in use.find("MemberExpr") if each.data.get("isArrow"))
        for read in [m for m in members if m[0].text == free.pointer.text][:1]:
            is_stored = any(place is read for place, _ in scope.stores(free.function))
            if is_stored or read.type.kind not in ("integer", "pointer"):
                continue
            outer = next(n for n in scope.enclosing_statements(free.call) if use in (n.parent or n))
            steps = outer.kind in LOOPS and use in outer
            first = _first_in(outer[-1]) if steps else outer
            same = (each for each in free.function.find("MemberExpr") if each.text == read.text)
            later = [read] if steps else [m for m in same if m.start > free.call.end]
            name, changes = declared(outer, read.data["type"]["qualType"], read.name)
            changes += before(first, [f"{name} = {read.text};"])
            changes += [replaced(each, name) for each in later if each in (outer.parent or outer)]
            score = 1.3 if steps or read.type.kind == "integer" else 0.9
            yield context.fix(changes, f"reads `{read.text}` before the free", score * free.score)


def _first_in(body: Node) -> Node:
    return next((each for each in scope.branches_of(body) if each.kind != "DeclStmt"), body)


def free_last(context: CrashContext) -> Iterator[Fix]:
    """The free moves below the last use, and is repeated on each way out in between."""
    for free, use in _used_by_freer(context):
        statement = free.statement
        # `if (p) free(p);` moves as a whole.
        for outer in scope.enclosing_statements(statement)[1:2]:
            tested = flow.uses(scope.condition_of(outer), flow.key(free.pointer))
            only = siblings(statement) == [statement] and not outer.data.get("hasElse")
            statement = outer if outer.kind == "IfStmt" and tested and only else statement
        rest = [each for each in siblings(statement) if each.start >= statement.end]
        # It cannot move past a label, nor past a new value of the pointer.
        stores = [
            by for place, by in scope.stores(free.function) if place.text == free.pointer.text
        ]
        rest = list(takewhile(partial(_can_pass, stores), rest))
        if not is_alone(free.call) or not any(use in each for each in rest):
            continue
        moved = [statement]
        while rest[0].uncast.callee == free.call.callee and use not in rest[0]:
            moved.append(rest.pop(0))
        keys = [flow.key(each) for each in (free.pointer, *(h.node for h in holders(context)))]
        last = [each for each in rest if use in each or flow.uses(each, *keys)][-1]
        lines = [line for each in moved for line in whole(each)]
        changes = [change for each in moved for change in rewritten(each, ())]
        for jump in (j for each in rest if each.start <= last.start for j in each.find(*_JUMPS)):
            if _leaves_block(jump, statement):
                changes += _release_at(jump, lines, keys)
        changes += after(last, lines) if not leaves(last) else []
        how = f"frees `{free.pointer.text}` after its last use, on every way out"
        yield context.fix(changes, how, 1.1 * free.score)


def _can_pass(stores: Sequence[Node], statement: Node) -> bool:
    is_labelled = statement.parent and statement.parent.kind in scope.LABELS
    return not is_labelled and not any(each in statement for each in stores)


def _leaves_block(jump: Node, statement: Node) -> bool:
    kinds = (*LOOPS, "SwitchStmt") if jump.kind == "BreakStmt" else LOOPS
    target = next((each for each in jump.upward() if each.kind in kinds), None)
    return jump.kind not in ("BreakStmt", "ContinueStmt") or not target or statement in target


def _release_at(jump: Node, lines: Sequence[str], keys: Sequence[str]) -> list[Change]:
    if jump.kind != "ReturnStmt" or not flow.uses(jump, *keys):
        return before(scope.enclosing_statements(jump)[0], lines)
    name, changes = declared(jump, jump[0].data["type"]["qualType"], "result")
    return [*changes, *rewritten(jump, [f"{name} = {jump[0].text};", *lines, f"return {name};"])]


def free_when_replaced(context: CrashContext) -> Iterator[Fix]:
    """The old value is freed before the function knows that it will get a new one."""
    for free in first_frees(context):
        rest = [each for each in siblings(free.statement) if each.start > free.call.start]
        name = free.pointer.text
        new = next((s for s in rest if s.bare.op == "=" and s.bare[0].text == name), None)
        if new and is_alone(free.call) and not flow.is_local(free.pointer):
            passed = [each for each in rest if each.start < new.start]
            if any(s.find(*_JUMPS) for s in passed) and not any(name in s.text for s in passed):
                changes = [*rewritten(free.statement, ()), *before(new, whole(free.statement))]
                how = f"frees `{name}` only when it is replaced"
                yield context.fix(changes, how, 1.25 * free.score)


def unless_the_same(context: CrashContext) -> Iterator[Fix]:
    """The old value is freed to make way for a new one, which may be the very same."""
    for free, _ in _used_by_freer(context):
        for new in (h.node for h in holders(context) if h.node in free.function):
            alike = pointee(new) == pointee(free.pointer) and new.text != free.pointer.text
            if alike and flow.position(new) is not None and is_alone(free.call):
                test = f"{text_of(free.pointer)} != {new.text}"
                lines = style_of(free.function).if_statement(test, whole(free.statement))
                how = f"frees only if `{test}`"
                yield context.fix(rewritten(free.statement, lines), how, 0.55 * free.score)


def drop_one(context: CrashContext) -> Iterator[Fix]:
    again = context.crash.kind == "double-free"
    for free in [*first_frees(context), *frees(context.stack if again else ())]:
        if is_alone(free.call) and free.call.type.kind == "void":
            block = free.statement.parent or free.statement
            on_failure = block is not scope.body_of(free.function) and leaves(block)
            score = (0.6 if again else 0.3) * (2 if on_failure else 1)
            how = f"removes the call `{free.call.text}` from {free.function.name}"
            doubt = Doubt(0.75 if again else 0.6, "the object leaks wherever no other free follows")
            yield context.fix(rewritten(free.statement, ()), how, score * free.score, doubt)


FAMILIES = (read_first, free_last, free_when_replaced, unless_the_same, drop_one)
