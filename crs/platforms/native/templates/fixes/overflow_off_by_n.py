"""Fixes to a test, an index or a length that is off by an amount which the code shows."""

import re
from collections.abc import Iterator

from crs.platforms.native.templates.analysis import flow
from crs.platforms.native.templates.analysis.sums import ONE, Sum, linear
from crs.platforms.native.templates.analysis.syntax import LOOPS, Node, plus, tight, without_sizeof
from crs.platforms.native.templates.buffers.overrun import Overrun
from crs.platforms.native.templates.fixes.overflow_weak_check import tightened
from crs.platforms.templating.fix import Fix, fix, swap, swap_operator

_GROWS = r"(?i)realloc|grow|expand|resize|flush"


def shifts_one_too_many(overrun: Overrun) -> float:
    """Closing a gap in an array should end at its count, and not one beyond."""
    counted = overrun.access.length.in_elements or overrun.access.length
    reach = overrun.access.offset + counted
    return 1.3 if len(reach.terms) == 1 and reach.constant == 1 and len(counted.terms) == 2 else 0


def shortened(overrun: Overrun, amount: int, score: float) -> Iterator[Fix]:
    """The index or the length is itself too large, whatever the input."""
    access = overrun.access
    node = without_sizeof(access.count.bare or access.node["index"])
    if node and amount > 0:
        fits = overrun.room.size - access.offset
        whole = access.count and amount > 1 and node is access.count.bare and not overrun.room.setup
        text = str(fits) if whole else plus(node, -amount)
        why = f"{overrun.cause} `{node.text}` was too large by {amount}."
        yield fix(swap(node, tight(text) if node.parent.op == "*" else text), why, score)


def growth_test(overrun: Overrun) -> Node | None:
    function, node = overrun.function, overrun.access.node
    for branch in reversed(function.body.find("if_statement", "while_statement")):
        body = branch["consequence"] or branch["body"]
        grows = any(re.search(_GROWS, call.callee) for call in body.find("call_expression"))
        test = branch["condition"].bare
        is_passed = branch.end <= node.start and flow.dominates(test, node)
        if grows and is_passed and test.op in flow.OPPOSITE:
            return test
    return None


def regrow(overrun: Overrun, test: Node) -> Iterator[Fix]:
    """Put in the terms that the test for growing leaves out."""
    function, fact = overrun.function, flow.fact_of(test, False)
    lacks = [
        overrun.excess_of(each) - allowed
        for each in overrun.siblings
        if fact
        and each.node.start > test.end
        and (allowed := flow.carried(function, fact.excess, test, each.node))
    ]
    missing = max(lacks, key=lambda lack: (len(lack.added), lack.constant), default=Sum())
    steady = not any(
        s.node.start > test.end and s.target in missing.paths for s in flow.stores(function)
    )
    only_adds = missing.terms and missing.added == missing.names
    if only_adds and steady and function.sees(str(missing), test):
        used = test["right"] if test.op[0] == "<" else test["left"]
        changes = [swap(used, str(linear(used) + missing))]
        if test.op == "==":
            changes.append(swap_operator(test, ">="))
        yield fix(changes, f"{overrun.cause} Its test for growing left out `{missing}`.", 1.1)


def off_by_some(overrun: Overrun, fact: flow.Fact) -> Iterator[Fix]:
    shortfalls = ((each, overrun.shortfall(each)) for each in overrun.siblings)
    gaps = {each: gap[0] for each, gap in shortfalls if gap and gap[1] and gap[1].test is fact.test}
    own = gaps[overrun.access]
    check = fact.test.statement
    # Tightening a test for the sake of one branch would cut the other branches short.
    always = [
        each
        for each in gaps
        if all(
            test in check["condition"] or test.start < check.start or not holds
            for test, holds in flow.conditions(each.node)
        )
        or each.terminates
    ]
    amount = max([own, *(gaps[each] for each in always)])
    score = 1.1 if overrun.access in always else 0.6
    if check.kind in LOOPS and fact.test.op in ("<", ">") and not overrun.access.write:
        # A plain `i < n` over `a[i]` is right, and it is `n` or the buffer that is wrong.
        plain = linear(fact.test["left"]) == overrun.access.offset and overrun.access.length == ONE
        score *= 0.5 if plain else 0.9
    why = f"{overrun.cause} Its test `{fact.test.text}` allowed {amount} too many."
    for side in fact.test.children if amount > 1 else ():
        # The test is against the wrong limit, so it gets the right one.
        limit = linear(side)
        right = overrun.room.size + (overrun.fold(limit - overrun.room.size).number or 0) - amount
        is_constant = limit.terms and overrun.fold(limit).number
        if is_constant and -2 < right.constant < 2 and not overrun.room.setup:
            other = fact.test["left"] if side is fact.test["right"] else fact.test["right"]
            kind = overrun.context.program.type_of(overrun.function, other)
            signed = kind.signed and "sizeof" in str(right)
            text = f"(int){tight(str(right))}" if signed else str(right)
            yield fix(swap(side, text), why, score * 1.02)
    for change in tightened(fact.test, fact.holds, amount):
        yield fix(change, why, score)
