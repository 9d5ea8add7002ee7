"""Fixes for a null pointer: test it where it is obtained, or where it is used."""

import re
from collections.abc import Iterator

from crs.platforms.native.templates.analysis import flow
from crs.platforms.native.templates.analysis.c_file import Function
from crs.platforms.native.templates.analysis.constants import pure
from crs.platforms.native.templates.analysis.crash_context import CrashContext, passed, pointers
from crs.platforms.native.templates.analysis.sums import linear
from crs.platforms.native.templates.analysis.syntax import LOOPS, Node, rename
from crs.platforms.native.templates.editing.error_exits import exits
from crs.platforms.native.templates.editing.guards import Danger, remedies
from crs.platforms.native.templates.editing.statements import after, also, before, only_if, style_of
from crs.platforms.templating.fix import Fix, fix, swap, weighted

_SEARCH = re.compile(r"str(r?chr|pbrk|(case)?str|tok(_r)?)|mem(r?chr|mem)|getenv|bsearch")


def nulls(context: CrashContext) -> Iterator[Fix]:
    if not context.stack or not (context.is_null or context.crash.kind == "SEGV"):
        return
    weight = 1 if context.is_null else 0.3
    top = context.stack[0]
    yield from weighted(weight, _unchecked(context))
    for node, score in pointers(context, top)[:4]:
        yield from weighted(score * weight, _trace(context, top.function, node.text, node, 0))


def _unchecked(context: CrashContext) -> Iterator[Fix]:
    """Searches whose result is used untested, in case the null travelled from there."""
    for function in context.guilty_functions or [site.function for site in context.stack[:1]]:
        for store in flow.stores(function):
            call, pointer = store.value.bare, store.target
            callee = context.program.function(call.callee) if call.callee else None
            may_fail = _SEARCH.fullmatch(call.callee) or (
                callee and re.search(r"return \(?NULL", callee.text)
            )
            uses = [node for node in function.mentions(pointer) if node.start > store.node.end]
            tested = any(
                n in n.statement["condition"] and n.parent.op not in ("->", "*") for n in uses
            )
            if not may_fail or not uses or tested or store.node.statement["condition"]:
                continue
            yield from weighted(0.6, _at_source(context, function, pointer, store.node, uses[0]))
            if call.callee in ("strchr", "strpbrk", "strstr"):
                text = call["arguments"].first.text
                end = f"{text} + strlen({text})"
                why = f"{_cause(function, pointer)} The end of the string now stands in for it."
                if all(n.parent.op == "+" and n.parent.role in ("right", "value") for n in uses):
                    changes = [swap(n.parent, f"{pointer} ? {n.parent.text} : {end}") for n in uses]
                    yield fix(changes, why, 0.8)
                elif not any(n.parent.op == "+" for n in uses):
                    style = style_of(function)
                    lines = style.block(style.is_null(pointer), [f"{pointer} = {end};"])
                    yield fix(after(function, store.node.statement, lines), why, 0.55)


def _trace(
    context: CrashContext, function: Function, pointer: str, use: Node, depth: int
) -> Iterator[Fix]:
    """Guard a pointer here, and wherever it came from."""
    program = context.program
    given = flow.definitions(function, pointer, use)
    earlier = (
        node
        for node in function.body.find("field_expression")
        if node.op == "->" and node["argument"].text == pointer and node.end <= use.start
        if flow.dominates(node, use)
        and not any(s.target == pointer for s in flow.between(function, node, use))
    )
    is_tested = flow.known_set(pointer, use) and not flow.advanced(function, pointer)
    weight = 0.15 if is_tested or any(earlier) else 1
    is_parameter = pointer in function.parameters and not given
    for store in flow.stores(function):
        # The function has chosen between this pointer and a stand-in, and then ignores its choice.
        choice = store.value.bare
        chosen = choice.kind == "conditional_expression" and pointer in choice["condition"].paths
        ignored = chosen and use.text == pointer and use not in choice
        if (
            ignored
            and flow.dominates(store.node, use)
            and program.type_of(function, store.target) == program.type_of(function, pointer)
        ):
            why = f"{_cause(function, pointer)} It now uses `{store.target}`."
            yield fix(swap(use, store.target), why, 1.2)
    if pure(program, pointer):
        yield from weighted(
            weight * (0.75 if is_parameter else 1), at_use(context, function, pointer, use)
        )
    for store in given[:2]:
        value = store.value.bare
        in_test = store.node.statement.kind in (*LOOPS, "if_statement")
        origin = linear(value).added[:1]
        if value.kind == "call_expression" and not in_test:
            yield from weighted(weight, _at_source(context, function, pointer, store.node, use))
        elif value.op in ("+", "-") and value["left"].bare.kind == "call_expression":
            yield from _offset_result(context, function, store)
        elif depth < 3 and origin and origin[0] not in (pointer, *flow.NULLS):
            fixes = _trace(context, function, origin[0], store.node, depth + 1)
            yield from weighted(0.9 if value.op == "+" else 0.6, fixes)
    site = context.caller_of(function)
    root = pointer.partition("->")[0]
    if site and site.call and depth < 3 and root in function.parameters and not given:
        outside = rename(pointer, passed(function, site.call))
        if not outside.startswith("&"):
            fixes = _trace(context, site.function, outside, site.call, depth + 1)
            yield from weighted(weight * (0.95 if is_parameter else 0.6), fixes)


def _cause(function: Function, pointer: str) -> str:
    return f"{function.name}() used `{pointer}`, which can be null."


def at_use(context: CrashContext, function: Function, pointer: str, use: Node) -> Iterator[Fix]:
    style, statement = style_of(function), use.statement
    unsafe, safe, cause = style.is_null(pointer), style.is_set(pointer), _cause(function, pointer)
    # Where the function works without the pointer elsewhere, having none is no failure.
    optional = (pointer, False) in _null_tests(function, 0)
    danger = Danger(use, unsafe, safe, _users(statement, pointer)[-1], pointer)
    for remedy in remedies(context.program, function, [danger]):
        weight = {"skips it": 1.3 + 0.4 * optional, "fails": 0.9 - 0.3 * optional}.get(
            remedy.how, 0.9
        )
        yield fix(
            remedy.changes, f"{cause} It now {remedy.how} in that case.", remedy.score * weight
        )
    branch = statement.inside("if_statement")
    body = branch["consequence"]
    is_short = statement in body.statements and len(body.statements) < 5
    if is_short and pointer not in flow.changed_in(function, branch):
        change = also(branch["condition"].last, safe)
        if function.sees(pointer, branch):
            yield fix(
                change, f"{cause} That branch now needs it to be set.", 0.95 if optional else 0.55
            )
    loop = statement.inside(*LOOPS)
    if loop["update"] and pointer not in loop["update"].paths and statement.kind not in LOOPS:
        why = f"{cause} It now goes on to the next round in that case."
        yield fix(before(function, statement, style.block(unsafe, ["continue;"])), why, 0.66)


def _null_tests(function: Function, start: int) -> list[tuple[str, bool]]:
    """What the `if`s past an offset test, and whether it is null in their branch."""
    tests = (each["condition"] for each in function.body.find("if_statement") if each.start > start)
    return [flow.null_test(*part) for test in tests for part in flow.conjuncts(test, True)]


def _users(statement: Node, pointer: str) -> list[Node]:
    """The statement, and those straight after it that go through the same pointer."""
    run = [statement]
    siblings = statement.siblings if statement.parent.kind != "if_statement" else []
    for later in (s for s in siblings if s.start >= statement.end):
        if pointer not in later.paths or later.kind != "expression_statement":
            break
        run.append(later)
    return run


def _at_source(
    context: CrashContext, function: Function, pointer: str, store: Node, use: Node
) -> Iterator[Fix]:
    style, statement = style_of(function), store.statement
    following = statement.following or use.statement
    why = f"{_cause(function, pointer)} The result of {store.last.bare.callee}() is now checked."
    # If only one branch needs the pointer, the others must go on working without it.
    needed = all(test.start < store.start or not holds for test, holds in flow.conditions(use))
    tested = any(name == pointer for name, _ in _null_tests(function, store.start))
    for way in exits(context.program, function, following, pointer):
        lines = way.without(pointer).lines
        changes = after(function, statement, style.block(style.is_null(pointer), lines))
        yield fix(changes, why, way.score * (1.05 if needed and not tested else 0.7))
    users = [s for s in statement.siblings if s.start >= statement.end and pointer in s.paths]
    plain = len(users) < 5 and all(s.kind == "expression_statement" for s in users)
    if plain and any(use in s for s in users):
        yield fix(only_if(function, users, style.is_set(pointer)), why, 0.6)


def _offset_result(
    context: CrashContext, function: Function, store: flow.Assignment
) -> Iterator[Fix]:
    """`p = strchr(s, c) + 1` hides the null."""
    value, style, statement = store.value.bare, style_of(function), store.node.statement
    call = value["left"]
    why = f"{function.name}() added to the result of {call.bare.callee}(), which can be null."
    for way in exits(context.program, function, statement):
        lines = style.block(style.is_null(store.target), way.lines)
        lines.append(f"{store.target} {value.op}= {value['right'].text};")
        changes = [swap(value, call.text), *after(function, statement, lines)]
        yield fix(changes, why, 1.2 * way.score)
