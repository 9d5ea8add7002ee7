"""Fixes to the way errors travel: a missing `return` or `break`, and a result that is ignored."""

import re
from collections.abc import Iterator

from crs.platforms.native.templates import flow
from crs.platforms.native.templates.crash_context import CrashContext, Site
from crs.platforms.native.templates.exits import FAILURE, RELEASE, exits, failed, failure_value
from crs.platforms.native.templates.source import Function
from crs.platforms.native.templates.syntax import LOOPS, leaves
from crs.platforms.native.templates.writing import after, rewrite, style_of
from crs.platforms.templating.fix import Change, Fix, fix
from crs.platforms.templating.tree import Node

_BRANCHES = 12
_REPORTS = re.compile(r"(?i)log|warn|stderr|reject|reply|respon")


def jumps(context: CrashContext) -> Iterator[Fix]:
    frees = {
        site.function: site.call
        for site in reversed(context.freed[:5])
        if context.same_call(site.function)
    }
    sites = list(context.frames(5))
    for site, weight in sites:
        free = frees.get(site.function)
        ideas = [
            *_falls_through(context, site, free),
            *_ignored(context, site, free),
            *_next_case(context, site, free),
        ]
        yield from (each.times(weight**0.5) for each in ideas)
    # The branch that frees may be in a function that has returned by the time of the crash.
    for site in context.freed[:3]:
        if site.function not in frees:
            last = Site(site.function, site.function.source.line_of(site.function.body.last.start))
            yield from (each.times(0.7) for each in _falls_through(context, last, site.call))


def _falls_through(context: CrashContext, site: Site, free: Node | None) -> Iterator[Fix]:
    function, point = site.function, site.point
    used = set((point.statement["condition"] or point.statement).paths)
    used |= {
        name
        for store in flow.stores(function)
        if store.target in used
        for name in store.value.paths
    }
    used = leaves(used)
    nearest = sorted(
        function.body.find("if_statement"), key=lambda n: abs(n.start - (free or point).start)
    )
    for branch in nearest[:_BRANCHES]:
        for body in (branch["consequence"], branch["alternative"].first):
            again = point in branch.inside(*LOOPS) and bool(free and free in body)
            if (
                not body
                or body.kind == "if_statement"
                or flow.ends_in_jump(body)
                or point in branch
            ):
                continue
            if not again and not (branch.end <= point.start and flow.may_precede(body, point)):
                continue
            own = " ".join(s.text for s in body.statements if s.kind == "expression_statement")
            chatter = re.search(r"(?i)verbose|debug|trace", branch["condition"].text)
            reports = not chatter and (FAILURE.search(own) or _REPORTS.search(own))
            related = bool(branch["condition"].paths & used)
            if free and free in body:
                renewed = any(
                    s.value
                    and s.node in body
                    and s.node.start > free.start
                    and s.value.text not in flow.NULLS
                    and s.target in free.paths
                    for s in flow.stores(function)
                )
                # `if (p) free(p);` is no error path.
                tidy = len(body.statements) == 1 and free["arguments"].last.bare.text in (
                    side.text
                    for side in (branch["condition"].bare, *branch["condition"].bare.children)
                )
                score = 0.3 if renewed or tidy else 1.25 if reports else 0.95
            elif reports and not context.is_freed:
                score = 1.25 if related else 0.45
            elif related and any(
                RELEASE.search(call.callee) for call in body.find("call_expression")
            ):
                score = 0.7
            else:
                continue
            score *= 0.5 if context.guilty and not context.is_guilty(function, branch) else 1
            yield from (each.times(score) for each in _leave(context, function, branch, body))


def _leave(context: CrashContext, function: Function, branch: Node, body: Node) -> Iterator[Fix]:
    last = body.statements[-1] if body.statements else body
    end = Node("point", body.code, last.end, last.end, last.parent)
    last.parent.children.append(end)
    try:
        ways = exits(context.program, function, end, branch["condition"].text)
    finally:
        last.parent.children.pop()
    why = f"{function.name}() went on after `{branch['condition'].bare.text}` had been dealt with."
    reported = any(
        FAILURE.search(s.text) or s.first.kind == "assignment_expression" for s in body.statements
    )
    for way in ways:
        lines = [
            line
            for line in way.lines[:-1]
            if line not in body.text and (RELEASE.search(line) or "lock" in line or not reported)
        ]
        yield fix(
            after(function, last, [*lines, way.lines[-1]]), f"{why} It now leaves there.", way.score
        )
    if loop := branch.inside(*LOOPS):
        fails = bool(FAILURE.search(body.text))
        for jump, score in (("continue;", 0.6 if fails else 0.9), ("break;", 0.55)):
            if (
                jump == "break;"
                or loop["update"]
                or not any(
                    s.node.start > branch.end
                    and s.node in loop
                    and s.target in loop["condition"].paths
                    for s in flow.stores(function)
                )
            ):
                yield fix(after(function, last, [jump]), f"{why} It now leaves that round.", score)


def _next_case(context: CrashContext, site: Site, free: Node | None) -> Iterator[Fix]:
    function = site.function
    for task in (n for n in site.point.upward() if n.kind == "case_statement"):
        earlier = [c for c in task.parent.children if c.end <= task.start and c.statements][-1:]
        for above in earlier:
            gap = function.source.text[above.end - 40 : task.start]
            if not flow.ends_in_jump(above) and not re.search(r"(?i)fall|no break", gap):
                why = f"A case of {function.name}() ran on into the next one."
                yield fix(
                    after(function, above.last, ["break;"]),
                    why,
                    1.35 if not free or free in above else 0.6,
                )


def _ignored(context: CrashContext, site: Site, free: Node | None) -> Iterator[Fix]:
    program, function, point = context.program, site.function, site.point
    style = style_of(function)
    used = (point.statement["condition"] or point.statement).paths
    if context.guilty and function not in context.guilty_functions and not free:
        return
    earlier = [c for c in function.calls if c.end <= point.start and flow.may_precede(c, point)]
    for call in earlier[-_BRANCHES:]:
        statement = call.statement
        callee = program.function(call.callee)
        if not callee or (
            program.returns(callee).base == "void" and not program.returns(callee).levels
        ):
            continue
        value = failure_value(program, callee)
        results = [r.first.bare.text for r in callee.body.find("return_statement")]
        if value not in results or len(set(results)) < 2:
            continue
        store = next((s for s in flow.stores(function) if s.value.bare is call), None)
        related = bool(call.paths & used) or bool(store and store.target in used)
        score = (
            1.2
            if free is call
            else 0.3
            if context.is_freed
            else 0.75
            if related and (context.is_null or context.is_overrun)
            else 0.3
        )
        why = f"{function.name}() went on when {call.callee}() had failed. It now fails too."
        following = statement.following or statement
        for way in exits(program, function, following):
            lines = [
                line
                for line in way.lines
                if not (
                    free is call
                    and RELEASE.search(line)
                    and call.paths & set(re.findall(r"\w+", line))
                )
            ]
            changes: list[Change] = []
            if call.wrapped.parent is statement and statement.kind == "expression_statement":
                changes = rewrite(
                    function, statement, style.block(failed(program, callee, call.text), lines)
                )
            elif (
                store
                and statement.kind in ("expression_statement", "declaration")
                and not program.returns(callee).levels
            ):
                tests = (t for t, _ in flow.conditions(point) if t.start > call.start)
                if not any(
                    store.target in test.paths and test["right"].text in ("0", value, "")
                    for test in tests
                ):
                    changes = after(
                        function,
                        statement,
                        style.block(failed(program, callee, store.target), lines),
                    )
            if changes:
                yield fix(changes, why, score * way.score)
