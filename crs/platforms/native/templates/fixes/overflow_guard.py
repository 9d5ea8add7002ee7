"""Fixes that hold a copy, an index or a loop to the size of its buffer."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from crs.platforms.native.templates.analysis import flow
from crs.platforms.native.templates.analysis.constants import pure
from crs.platforms.native.templates.analysis.crash_context import passed
from crs.platforms.native.templates.analysis.sums import Sum, linear
from crs.platforms.native.templates.analysis.syntax import (
    BLOCKS,
    JUMPS,
    LOOPS,
    Node,
    expression,
    tight,
)
from crs.platforms.native.templates.buffers.memory_access import Access, over_loops
from crs.platforms.native.templates.buffers.overrun import Overrun
from crs.platforms.native.templates.editing.comparisons import Comparer, any_of, is_counter
from crs.platforms.native.templates.editing.error_exits import Exit, exits
from crs.platforms.native.templates.editing.guards import Danger, guards, remedies
from crs.platforms.native.templates.editing.statements import before, operand_of, style_of
from crs.platforms.native.templates.fixes.overflow_off_by_n import (
    growth_test,
    off_by_some,
    regrow,
    shifts_one_too_many,
    shortened,
)
from crs.platforms.templating.fix import Fix, fix, swap, weighted


@dataclass(frozen=True)
class _Need:
    """Just before `node`, `excess` must not be above zero. It covers the run up to `last`."""

    node: Node
    excess: Sum
    last: Node
    crashed: bool


def bounds(overrun: Overrun) -> Iterator[Fix]:
    gap = overrun.shortfall(overrun.access)
    score = overrun.score
    if (overrun.context.crash.offset or 0) < 0:
        score *= 0.6
    if gap and gap[0] > 0 and gap[1]:
        yield from weighted(score, off_by_some(overrun, gap[1]))
        score *= 0.9
    elif gap and gap[1]:
        # It is checked already, so at most the check wraps or lets a negative number through.
        counters = all(is_counter(overrun.function, name) for name in overrun.excess.added)
        score *= 0.2 if counters else 0.6
    elif gap:
        # A test would always give the same answer.
        yield from weighted(score, shortened(overrun, gap[0], 1.05))
        return
    if "move" in overrun.access.node.callee and len(overrun.access.length.terms) > 0:
        yield from weighted(score, shortened(overrun, 1, shifts_one_too_many(overrun)))
    if overrun.access.write and (growth := growth_test(overrun)):
        # The buffer is meant to grow, so it is the test for that which is wrong.
        yield from weighted(score, regrow(overrun, growth))
        score *= 0.55
    made = overrun.room.allocation
    if made and made.function is overrun.function and overrun.access.write:
        # A buffer that was sized for this very input should grow, and not turn the input away.
        score *= 0.6 if overrun.fold(made.bytes).terms else 1
    if all(pure(overrun.context.program, name) for name in overrun.excess.names):
        yield from weighted(score, _guards(overrun))
        yield from weighted(score, _clamps(overrun))
        yield from weighted(score, _in_caller(overrun))


def _needs(overrun: Overrun) -> list[_Need]:
    """One for each straight run of accesses that no check covers yet."""
    program = overrun.context.program
    gaps = {each: overrun.shortfall(each) for each in overrun.siblings}
    accesses = [
        each
        for each, gap in gaps.items()
        if each is overrun.access
        or (not (gap and not gap[1]) and all(pure(program, name) for name in each.reach.names))
    ]
    accesses, reserve = _without_terminator(overrun, accesses)
    needs: list[_Need] = []
    unchecked = set()
    for each in accesses:
        excess = overrun.excess_of(each) + reserve
        crashed = each is overrun.access
        for number, need in enumerate(needs):
            then = _moved(overrun, need, each) if flow.dominates(need.node, each.node) else None
            more = None if then is None else overrun.fold(excess - then).number
            straight = more is not None and _straight(need.node, each.node)
            if more is not None and (straight or (more <= 0 and need.node in unchecked)):
                last = each.node if straight else need.last
                need = _Need(need.node, need.excess + max(more, 0), last, need.crashed or crashed)
                needs[number] = need
                break
        else:
            needs.append(need := _Need(each.node, excess, each.node, crashed))
        gap = gaps[each]
        if crashed or gap is None or gap[0] + reserve > 0:
            unchecked.add(need.node)
    return sorted([n for n in needs if n.node in unchecked] or needs, key=lambda n: not n.crashed)


def _moved(overrun: Overrun, need: _Need, to: Access) -> Sum | None:
    start = Node("point", need.node.source, need.node.start, need.node.start, need.node.parent)
    return flow.carried(overrun.function, need.excess, start, to.node)


def _straight(first: Node, second: Node) -> bool:
    """Whether the second runs whenever the first does."""
    one, other = first.statement, second.statement
    operand = operand_of(second)
    if operand.role == "right" and first not in operand:
        return one is other and operand.parent.op == "&&"
    if one is other or one.parent is not other.parent or one.parent.kind not in BLOCKS:
        return one is other
    run = [s for s in one.siblings if one.start <= s.start < other.start]
    return other.kind not in LOOPS and not any(s.find(*JUMPS) for s in run)


def _without_terminator(overrun: Overrun, accesses: list[Access]) -> tuple[list[Access], int]:
    """Where a last store closes a string, the others leave room for it."""
    *others, last = accesses
    stepped = any(
        each.node.inside(*LOOPS) and last.node not in each.node.inside(*LOOPS) for each in others
    )
    if last.terminates and stepped:
        ends = (over_loops(overrun.function, e.reach, e.node)[1] - last.reach for e in others)
        if all(
            not end.terms or not (e.reach - last.reach).terms or e.in_bytes
            for e, end in zip(others, ends, strict=True)
        ):
            return others, 1
    return accesses, 0


def _guards(overrun: Overrun) -> Iterator[Fix]:
    program, function = overrun.context.program, overrun.function
    comparer = Comparer(
        program, function, (function.fresh("end", f"{overrun.access.pointer}_end"),)
    )
    needs = _needs(overrun)
    hoisted = [_hoisted(overrun, need) for need in needs]
    choices = [(hoisted, 1.0), (hoisted[:1], 0.7), (needs, 0.65)]
    for chosen, weight in choices:
        dangers: list[Danger] = []
        for need in {(n.node.statement, n.excess): n for n in reversed(chosen)}.values():
            tests = comparer.exceeds(need.excess)
            offset = overrun.access.offset
            goes_back = len(offset.terms) == 1 and offset.constant < 0
            if need.crashed and goes_back and need.node.kind not in LOOPS:
                tests = [*comparer.below_zero(offset), tests[-1]]
            dangers.insert(0, Danger.when(need.node, tests, need.last))
        for remedy in remedies(program, function, dangers):
            why = f"{overrun.cause} It now {remedy.how} when `{dangers[0].unsafe}`."
            yield fix([*overrun.room.setup, *remedy.changes], why, weight * remedy.score)
    yield from _at_source(overrun, comparer, hoisted[0])


def _hoisted(overrun: Overrun, need: _Need) -> _Need:
    """A test for a whole counting loop goes before it, unless the loop may end early."""
    loop, most = over_loops(overrun.function, need.excess, need.node)
    plain = loop and need.node.statement.parent in (loop, loop["body"])
    if plain and not loop.find("break_statement") and overrun.fold(most).terms:
        return replace(need, node=loop, excess=most, last=loop)
    return need


def _at_source(overrun: Overrun, comparer: Comparer, need: _Need) -> Iterator[Fix]:
    """A count that is kept in a struct must not stay too large when the function fails."""
    function = overrun.function
    for name in need.excess.added:
        given = flow.definitions(function, name, need.node)
        is_count = not name.isidentifier() and comparer.kind(name).width
        if is_count and len(given) == 1 and not flow.advanced(function, name):
            test = any_of(comparer.exceeds(need.excess))
            way = exits(overrun.context.program, function, need.node.statement, test)[0]
            changes = Exit((f"{name} = 0;", *way.lines), 1).guard(
                function, need.node.statement, test
            )
            why = f"{overrun.cause} It now fails when `{test}`."
            yield fix([*overrun.room.setup, *changes], why, way.score * 1.02)


def _clamps(overrun: Overrun) -> Iterator[Fix]:
    """Cut a length down to what fits."""
    function, program = overrun.function, overrun.context.program
    need = _hoisted(overrun, _needs(overrun)[0])
    comparer = Comparer(program, function)
    counts = linear(overrun.access.count).added or (
        need.excess.added if need.node.kind in LOOPS else []
    )
    # The last bucket of a histogram takes all that is larger.
    tally = (
        overrun.access.node.parent.op in ("++", "+=") and program.returns(function).base == "void"
    )
    if not counts and overrun.access.node["index"].kind == "identifier":
        counts = [overrun.access.node["index"].text] if tally or not overrun.access.write else []
    for name in counts:
        most = Sum.term(name) - need.excess
        if need.excess.factor(name) != 1 or comparer.is_fixed(name):
            continue
        why = f"{overrun.cause} The length is now cut to `{most}`."
        test = any_of(comparer.exceeds(need.excess)[-1:])
        declaration = program.declaration(function, expression(name)).inside(
            "declaration", "parameter_declaration"
        )
        is_variable = expression(name).kind in ("identifier", "field_expression")
        if is_variable and "const" not in declaration.text:
            lines = style_of(function).block(test, [f"{name} = {most};"])
            changes = [*overrun.room.setup, *before(function, need.node.statement, lines)]
            is_length = need.node.kind in LOOPS or overrun.access.count
            yield fix(changes, why, 1 if tally else 0.68 if is_length else 0.35)
        elif overrun.access.count:
            count = overrun.access.count
            cut = f"{test} ? {linear(count) - need.excess} : {tight(count.text)}"
            yield fix([*overrun.room.setup, swap(count, cut)], why, 0.4)


def _in_caller(overrun: Overrun) -> Iterator[Fix]:
    """Where a function cannot fail, or is not at fault, its caller makes the test."""
    context, function = overrun.context, overrun.function
    site, excess = context.caller_of(function), _hoisted(overrun, _needs(overrun)[0]).excess
    if not site or not site.call or overrun.room.setup:
        return
    given = passed(function, site.call)
    own = excess.paths & function.variables.keys()
    if any(name not in given or flow.stores_to(function, name) for name in own):
        return
    outside = excess.renamed(given)
    if not outside.terms or not all(pure(context.program, name) for name in outside.names):
        return
    tests = Comparer(context.program, site.function).exceeds(outside)
    danger = Danger.when(site.call, tests)
    why = f"{overrun.cause} Its caller now $HOW when `{danger.unsafe}`."
    yield from guards(context.program, site.function, danger, why, 0.62)
