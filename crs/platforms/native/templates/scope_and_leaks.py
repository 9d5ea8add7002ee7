"""A variable is used after its block has ended, or an allocation is never freed."""

from collections.abc import Iterator

from crs.crash.lsan import LEAK
from crs.platforms.native.clang import flow, scope
from crs.platforms.native.editing.exits import releases
from crs.platforms.native.editing.statements import before, rewritten, whole
from crs.platforms.native.templates.crash_context import CrashContext, statement_of
from crs.platforms.templating.fix import Fix


def widen_scope(context: CrashContext) -> Iterator[Fix]:
    is_out_of_scope = context.crash.kind == "stack-use-after-scope"
    for function in context.near if is_out_of_scope else ():
        for local in scope.locals_of(function).values():
            if local.name == context.crash.variable and "init" not in local.data:
                declaration = statement_of(local)
                changes = before(scope.body_of(function)[0], whole(declaration))
                how = f"declares `{local.name}` for the whole of {function.name}"
                yield context.fix([*changes, *rewritten(declaration, ())], how, 1.2)


def free_leaked(context: CrashContext) -> Iterator[Fix]:
    """Before each early return, as the function does at its end, or before it is overwritten."""
    for depth, site in enumerate(context.stack[:4] if context.crash.kind == LEAK else ()):
        for place, _, node in (a for a in flow.assignments(site.function) if site.call in a.value):
            name, key, changes = flow.name_of(place), flow.key(place), []
            for jump in (j for j in site.function.find("ReturnStmt") if j.start > node.end):
                above = (each.text + ";" for each in scope.preceding_statements(jump))
                lines = [s for s in releases(jump) if f"{name})" in s and s not in above]
                tests = (scope.condition_of(each) for each in scope.enclosing_statements(jump))
                failed = any(
                    t.text.replace(" ", "") in (f"!{name}", f"{name}==NULL") for t in tests
                )
                changes += (
                    before(jump, lines) if lines and not (failed or flow.uses(jump, key)) else []
                )
            yield context.fix(changes, f"frees `{name}` before each return", 0.8**depth)
            if not flow.is_local(place):
                changes = before(statement_of(node), [f"free({place.text});"])
                yield context.fix(changes, f"frees `{place.text}` before replacing it", 0.6)


FAMILIES = (widen_scope, free_leaked)
