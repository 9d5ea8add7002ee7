"""Fixes for a variable that is used after its scope, and for leaks."""

from collections.abc import Iterator

from crs.crash.lsan import LEAK
from crs.platforms.native.templates.analysis import flow
from crs.platforms.native.templates.analysis.crash_context import CrashContext
from crs.platforms.native.templates.analysis.syntax import tight
from crs.platforms.native.templates.editing.error_exits import held
from crs.platforms.native.templates.editing.statements import before, declare, remove
from crs.platforms.templating.fix import Fix, fix, swap


def lifetimes(context: CrashContext) -> Iterator[Fix]:
    if context.crash.kind in ("stack-use-after-scope", "stack-use-after-return"):
        yield from _outlived(context)
    if context.crash.kind == LEAK:
        yield from _leaks(context)


def _outlived(context: CrashContext) -> Iterator[Fix]:
    for site in context.allocated[:1]:
        function = site.function
        for declared in function.variables.get(context.crash.variable, []):
            declaration = declared.inside("declaration")
            if not declaration or declared.inside("init_declarator"):
                continue
            why = f"`{declared.text}` of {function.name}() was used after its life had ended."
            if context.crash.kind.endswith("scope"):
                outermost = next(n for n in declaration.upward() if n.parent is function.body)
                moved = declare(function, outermost, declaration.text)
                changes = [moved, *remove(function, declaration)]
                yield fix(changes, f"{why} It now lasts for the whole call.", 1.2)
            else:
                yield fix(
                    swap(declaration, f"static {declaration.text}"), f"{why} It is now static.", 0.6
                )


def _leaks(context: CrashContext) -> Iterator[Fix]:
    for site, weight in context.frames():
        function = site.function
        target = flow.target_of(function, site.call)
        changes = []
        for jump in function.body.find("return_statement"):
            failed = any(
                flow.null_test(*passed) == (target, True) for passed in flow.conditions(jump)
            )
            if target and not failed and target not in jump.paths:
                lines = [s.text for s in held(function, jump) if target in s.paths]
                changes += before(function, jump, lines) if lines else []
        if changes:
            yield fix(
                changes, f"{function.name}() could return without freeing `{target}`.", weight
            )
        if target and target not in function.variables and site.call.callee:
            why = f"{function.name}() replaced `{target}` without freeing it."
            changes = before(function, site.call.statement, [f"free({tight(target)});"])
            yield fix(changes, why, 0.6 * weight)
