"""An error does not end the work: a `return` or a `break` is missing, or a result is ignored."""

from collections.abc import Iterator
from itertools import pairwise

from crs.platforms.native.clang import flow, scope
from crs.platforms.native.clang.syntax_tree import LOOPS, Node
from crs.platforms.native.editing.exits import exits, leaves
from crs.platforms.native.editing.statements import after, rewritten, style_of
from crs.platforms.native.templates.crash_context import CrashContext, is_alone, siblings
from crs.platforms.native.templates.use_after_free.ends import first_frees
from crs.platforms.templating.fix import Fix

_EXITS = 2


def branch_goes_on(context: CrashContext) -> Iterator[Fix]:
    """A branch frees the object, or reports a bad value, and does not leave."""
    for free in first_frees(context)[:2]:
        for test in scope.enclosing_statements(free.call)[1:2]:
            body = next((each for each in scope.branches_of(test) if free.call in each), None)
            # `if (p) free(p);` is no error path.
            tidy = scope.condition_of(test).uncast.text.startswith(free.pointer.text + " != ")
            if body and test.kind == "IfStmt" and not tidy and not context.moved:
                weight = 0.95 if context.use_in(free.function) else 0.5
                yield from _leave(context, body, free.score * weight, free.call.text)
    for site in context.stack[:3] if not context.is_freed else ():
        keys = [flow.key(each) for each in site.evaluated.all]
        for test in (s for s in scope.preceding_statements(site.evaluated) if s.kind == "IfStmt"):
            body = scope.branches_of(test)[0]
            if body.find("StringLiteral") and flow.uses(scope.condition_of(test), *keys):
                yield from _leave(context, body, 1.4 if context.is_guilty(test) else 1.1, "")


def _leave(context: CrashContext, body: Node, score: float, done: str) -> Iterator[Fix]:
    last = body[-1] if body.kind == "CompoundStmt" else body
    if leaves(body) or not scope.is_statement(last):
        return
    how = f"leaves at the end of the branch on line {body.line}"
    for way in exits(last, set(), "invalid input")[:_EXITS]:
        lines = [line for line in way.lines if not (done and line.startswith(done))]
        yield context.fix(after(last, lines), how, score * 0.9**way.cost)
    if any(each.kind in LOOPS for each in body.upward()):
        yield context.fix(after(last, ["continue;"]), how, 0.8 * score)


def case_runs_on(context: CrashContext) -> Iterator[Fix]:
    for site in context.stack[:3]:
        for statement in scope.enclosing_statements(site.evaluated):
            above = [each for each in siblings(statement) if each.start <= statement.start]
            cases = [
                n for n, s in enumerate(above) if s.parent and s.parent.kind in scope.LABELS[1:]
            ]
            if cases[1:] and not leaves(last := above[cases[-1] - 1]):
                freed = any(each.call in s for s in above[: cases[-1]] for each in context.freed)
                how = f"ends the case above line {above[cases[-1]].line} with `break`"
                yield context.fix(after(last, ["break;"]), how, 1.35 if freed else 0.6)


def failure_ignored(context: CrashContext) -> Iterator[Fix]:
    """The callee frees the object as it fails, and its result is not looked at."""
    for inner, free in pairwise(first_frees(context)):
        result = siblings(inner.statement)[-1]
        if result.kind == "ReturnStmt" and result[0] and is_alone(free.call):
            test, freer = f"{free.call.text} == {result[0].text}", f"{inner.call.callee}("
            for way in exits(free.statement, set(), "invalid input")[:_EXITS]:
                kept = [line for line in way.lines if not line.startswith(freer)]
                lines = style_of(free.function).if_statement(test, kept)
                how = f"leaves when {free.call.callee} returns `{result[0].text}`"
                yield context.fix(rewritten(free.statement, lines), how, 1.2 * 0.9**way.cost)


FAMILIES = (branch_goes_on, case_runs_on, failure_ignored)
