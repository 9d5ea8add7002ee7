"""Fixes to the way errors travel: a missing `return` or `break`, and a result that is ignored."""

import re
from collections.abc import Iterator

from crs.platforms.native.templates.analysis import flow
from crs.platforms.native.templates.analysis.allocation import RELEASE
from crs.platforms.native.templates.analysis.c_file import Function
from crs.platforms.native.templates.analysis.crash_context import CrashContext, CrashSite
from crs.platforms.native.templates.analysis.syntax import LOOPS, Node, leaves
from crs.platforms.native.templates.editing.error_exits import FAILURE, exits, failed, failure_value
from crs.platforms.native.templates.editing.statements import after, rewrite, style_of
from crs.platforms.templating.fix import Change, Fix, fix, weighted

_BRANCHES = 12
_REPORTS = re.compile(r"(?i)log|warn|stderr|reject|reply|respon")


def jumps(context: CrashContext) -> Iterator[Fix]:
    sites = reversed(context.freed[:5])
    frees = {site.function: site.call for site in sites if context.same_call(site.function)}
    for site, weight in context.frames(5):
        free = frees.get(site.function)
        for template in (_falls_through, _ignored, _next_case):
            yield from weighted(weight**0.5, template(context, site, free))
    # The branch that frees may be in a function that has returned by the time of the crash.
    for site in context.freed[:3]:
        if site.function not in frees:
            last = CrashSite(site.function, site.function.body.last.line)
            yield from weighted(0.7, _falls_through(context, last, site.call))


def _falls_through(context: CrashContext, site: CrashSite, free: Node | None) -> Iterator[Fix]:
    function, point = site.function, site.point
    used = site.evaluated.paths
    used = leaves(used.union(*(value.paths for value in flow.values(function, used))))
    nearest = sorted(
        function.body.find("if_statement"), key=lambda n: abs(n.start - (free or point).start)
    )
    for branch in nearest[:_BRANCHES]:
        test = branch["condition"]
        for body in (branch["consequence"], branch["alternative"].first):
            again = point in branch.inside(*LOOPS) and bool(free and free in body)
            goes_on = body and body.kind != "if_statement" and not flow.ends_in_jump(body)
            if not goes_on or point in branch:
                continue
            if not again and not (branch.end <= point.start and flow.may_precede(body, point)):
                continue
            own = " ".join(s.text for s in body.statements if s.kind == "expression_statement")
            chatter = re.search(r"(?i)verbose|debug|trace", test.text)
            reports = not chatter and (FAILURE.search(own) or _REPORTS.search(own))
            related = bool(test.paths & used)
            if free and free in body:
                later = (s for s in flow.stores_in(function, body) if s.node.start > free.start)
                renewed = any(
                    s.value and s.value.text not in flow.NULLS and s.target in free.paths
                    for s in later
                )
                # `if (p) free(p);` is no error path.
                tested = [side.text for side in (test.bare, *test.bare.children)]
                tidy = len(body.statements) == 1 and free["arguments"].last.bare.text in tested
                score = 0.3 if renewed or tidy else 1.25 if reports else 0.95
            elif reports and not context.is_freed:
                score = 1.25 if related else 0.45
            elif related and any(
                RELEASE.search(call.callee) for call in body.find("call_expression")
            ):
                score = 0.7
            else:
                continue
            score *= 0.5 if context.guilty and not context.is_guilty(branch) else 1
            yield from weighted(score, _leave(context, function, branch, body))


def _leave(context: CrashContext, function: Function, branch: Node, body: Node) -> Iterator[Fix]:
    last = body.statements[-1] if body.statements else body
    end = Node("point", body.source, last.end, last.end, last.parent)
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
        lines = [line for line in way.lines[:-1] if line not in body.text]
        lines = [line for line in lines if RELEASE.search(line) or "lock" in line or not reported]
        yield fix(
            after(function, last, [*lines, way.lines[-1]]), f"{why} It now leaves there.", way.score
        )
    if loop := branch.inside(*LOOPS):
        fails = bool(FAILURE.search(body.text))
        skipped = {s.target for s in flow.stores_in(function, loop) if s.node.start > branch.end}
        for jump, score in (("continue;", 0.6 if fails else 0.9), ("break;", 0.55)):
            if jump == "break;" or loop["update"] or not skipped & loop["condition"].paths:
                yield fix(after(function, last, [jump]), f"{why} It now leaves that round.", score)


def _next_case(context: CrashContext, site: CrashSite, free: Node | None) -> Iterator[Fix]:
    function = site.function
    for case in (n for n in site.point.upward() if n.kind == "case_statement"):
        earlier = [c for c in case.parent.children if c.end <= case.start and c.statements][-1:]
        for above in earlier:
            gap = function.source.text[above.end - 40 : case.start]
            if not flow.ends_in_jump(above) and not re.search(r"(?i)fall|no break", gap):
                why = f"A case of {function.name}() ran on into the next one."
                score = 1.35 if not free or free in above else 0.6
                yield fix(after(function, above.last, ["break;"]), why, score)


def _releases(line: str, call: Node) -> bool:
    return bool(RELEASE.search(line) and call.paths & set(re.findall(r"\w+", line)))


def _ignored(context: CrashContext, site: CrashSite, free: Node | None) -> Iterator[Fix]:
    program, function, point = context.program, site.function, site.point
    style = style_of(function)
    used = site.evaluated.paths
    if context.guilty and function not in context.guilty_functions and not free:
        return
    earlier = [c for c in function.calls_before(point) if flow.may_precede(c, point)]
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
        likely = related and (context.is_null or context.is_overrun) and not context.is_freed
        score = 1.2 if free is call else 0.75 if likely else 0.3
        why = f"{function.name}() went on when {call.callee}() had failed. It now fails too."
        following = statement.following or statement
        is_plain = statement.kind in ("expression_statement", "declaration")
        for way in exits(program, function, following):
            lines = [line for line in way.lines if not (free is call and _releases(line, call))]
            changes: list[Change] = []
            if call.wrapped.parent is statement and statement.kind == "expression_statement":
                changes = rewrite(
                    function, statement, style.block(failed(program, callee, call.text), lines)
                )
            elif store and is_plain and not program.returns(callee).levels:
                tests = (t for t, _ in flow.conditions(point) if t.start > call.start)
                tests = (test for test in tests if store.target in test.paths)
                if not any(test["right"].text in ("0", value, "") for test in tests):
                    check = style.block(failed(program, callee, store.target), lines)
                    changes = after(function, statement, check)
            if changes:
                yield fix(changes, why, score * way.score)
