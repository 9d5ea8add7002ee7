"""Fixes that make an existing bounds check stricter."""

import re
from collections.abc import Iterator

from crs.platforms.native.templates.analysis import flow
from crs.platforms.native.templates.analysis.c_file import Function
from crs.platforms.native.templates.analysis.crash_context import CrashContext, CrashSite
from crs.platforms.native.templates.analysis.sums import linear
from crs.platforms.native.templates.analysis.syntax import LOOPS, Node, leaves, plus
from crs.platforms.templating.fix import Change, Fix, fix, swap, swap_operator, weighted


def tightened(test: Node, holds: bool, amount: int) -> Iterator[Change]:
    """Make a comparison come out as `holds` for `amount` fewer values."""
    op = test.op if holds else flow.OPPOSITE[test.op]
    if op in ("<=", ">=") and amount == 1:
        strict = op[0]
        yield swap_operator(test, strict if holds else flow.OPPOSITE[strict])
        return
    small, large = (test["right"], test["left"]) if op[0] == ">" else (test["left"], test["right"])
    if op == "!=" and not small.paths - {t for t in small.paths if t.isupper()}:
        small, large = large, small
    if op == "!=":
        new = f"{small.text} + {amount} {'<' if holds else '>='} {large.text}"
        yield swap(test, new)
    elif not small.paths or small.text.isupper():
        yield swap(small, plus(small, amount))
    elif not large.paths or re.search(r"sizeof|[A-Z]{2}", large.text):
        yield swap(large, plus(large, -amount))
    else:
        yield swap(small, plus(small, amount))


def checks(context: CrashContext) -> Iterator[Fix]:
    """Guesses for when the sizes cannot be worked out: tests near the crash, made stricter."""
    if not (context.is_overrun or context.is_null):
        return
    yield from _bytes_for_elements(context)
    yield from _lets_the_length_in(context)
    on_stack = {site.function: site for site in reversed(context.stack[:4])}
    for function in context.suspects:
        site = on_stack.get(function)
        names = _related(site) if site else set()
        faulting = {
            name.rpartition(">")[2] for s in context.stack[:1] for n in s.nodes for name in n.paths
        }
        for test in function.body.find("binary_expression"):
            own = {name.rpartition(">")[2] for name in test.paths}
            guilty = context.is_guilty(test)
            near = bool(names & test.paths) or (not site and bool(own & faulting))
            if not (near or guilty) or test not in test.statement["condition"]:
                continue
            if site and site is not context.stack[0] and not guilty and context.guilty:
                continue
            score = 0.42 if near and guilty else 0.32 if near else 0.22
            score *= 0.4 if context.is_null else 1
            if site and test.start > site.point.start and site.point not in test.inside(*LOOPS):
                score *= 0.4
            yield from weighted(score, _stricter(function, test, context.crash.access == "write"))


def _bytes_for_elements(context: CrashContext) -> Iterator[Fix]:
    for site in context.stack[:3]:
        for size in site.function.body.find("sizeof_expression"):
            name = size["value"].bare.text
            kind = context.program.type_of(site.function, name)
            compared = size.wrapped.parent.op in flow.ORDER and f"{name}[" in site.function.text
            handed = site is not context.stack[0] and size.wrapped in site.call.arguments
            if (compared or handed) and kind.is_array and not kind.of_bytes:
                why = f"{site.function.name}() took the size of `{name}` in bytes for its length."
                yield fix(swap(size, f"{size.text} / sizeof({name}[0])"), why, 1.2)


def _lets_the_length_in(context: CrashContext) -> Iterator[Fix]:
    """The index is tested somewhere else, against the array's length, which the test allows."""
    for site in context.stack[:1] if context.crash.offset == context.crash.region else ():
        for element in (node for node in site.nodes if node.kind == "subscript_expression"):
            kind = context.program.type_of(site.function, element["argument"])
            field = element["index"]["field"].text
            for function in context.program.users(field) if field and kind.is_array else ():
                for test in function.body.find("binary_expression"):
                    own = test.op in (">", "<=") and test["right"].text == kind.levels[0]
                    if own and re.fullmatch(rf"(\+\+)?([\w.>-]+[.>])?{field}", test["left"].text):
                        change = swap_operator(test, ">=" if test.op == ">" else "<")
                        why = f"The test `{test.text}` in {function.name}() was off by one."
                        yield fix(change, why, 1.05)


def _related(site: CrashSite) -> set[str]:
    names = set(site.evaluated.paths)
    for store in flow.stores(site.function):
        if store.target in names:
            names |= store.value.paths
    return leaves(names)


def _stricter(function: Function, test: Node, write: bool) -> Iterator[Fix]:
    statement = test.statement
    body = statement["consequence"] or statement["body"]
    grows = re.search(r"(?i)alloc|grow|expand|resize", body.text)
    clamps = bool(flow.changed_in(function, body) & test.paths)
    rejects = statement.kind == "if_statement" and (
        flow.ends_in_jump(body)
        or bool(grows)
        or (clamps and len(body.statements) == 1 and "++" not in body.text)
    )
    holds = not rejects ^ (sum(node.op == "!" for node in test.upward()) % 2 == 1)
    start = f"The test `{test.text}` in {function.name}()"
    op = test.op if holds else flow.OPPOSITE.get(test.op, "")
    floor = op[:1] == ">" and not test["right"].paths
    if test.op in flow.ORDER and linear(test["right"]).number != 0 and not (floor and write):
        lenient = op in ("<=", ">=")
        for change in tightened(test, holds, 1):
            yield fix(change, f"{start} was off by one.", 1.2 if lenient else 0.7)
    elif test.op in ("==", "!=") and holds == (test.op == "!=") and test["right"].paths - {"NULL"}:
        if any(
            store.step and store.target in test["left"].paths for store in flow.stores(function)
        ):
            change = swap_operator(test, "<" if holds else ">=")
            yield fix(change, f"{start} could be stepped over.", 1.1)
    elif (
        test.op == "&&"
        and rejects
        and {test["left"].bare.op, test["right"].bare.op} <= set(flow.ORDER)
        and test["left"].bare["left"].text == test["right"].bare["left"].text
    ):
        yield fix(swap_operator(test, "||"), f"{start} could never hold.", 2.5)
