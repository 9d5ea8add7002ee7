"""Fixes that add to a buffer's size exactly what the writes lack."""

from collections.abc import Iterator

from crs.platforms.native.templates.analysis import flow
from crs.platforms.native.templates.analysis.allocation import Allocation
from crs.platforms.native.templates.analysis.constants import pure
from crs.platforms.native.templates.analysis.sums import Sum, linear
from crs.platforms.native.templates.analysis.syntax import LOOPS, plus
from crs.platforms.native.templates.buffers.memory_access import Access, over_loops
from crs.platforms.native.templates.buffers.overrun import Overrun
from crs.platforms.native.templates.fixes.overflow_allocation import counted, resized
from crs.platforms.templating.fix import Fix, fix, swap


def exact_size(overrun: Overrun) -> Iterator[Fix]:
    """Where both the size and the writes can be read from the code, add the difference."""
    made, function = overrun.room.allocation, overrun.function
    if not made or made.function is not function:
        yield from _array(overrun)
        return
    lacks = [lack for each in overrun.siblings if (lack := _lack(overrun, made, each)) is not None]
    if not lacks or (not overrun.access.write and lacks[-1].terms):
        return
    most = max(lacks, key=lambda lack: (len(lack.added), lack.constant))
    node = counted(made)
    why = f"{function.name}() allocated less for `{overrun.access.pointer}` than it puts there."
    if most.number is not None and most.number > 0:
        text = plus(node, most.number)
        score = 1.15 if overrun.access.write else 0.7
    elif most.added and all(
        function.sees(name, node) and pure(overrun.context.program, name) for name in most.names
    ):
        if any(s.target in most.paths and s.node.start > node.start for s in flow.stores(function)):
            return
        whole = linear(node) + most
        exact = len(most.added) == len(most.terms) and overrun.fold(made.bytes).terms
        text = f"{plus(node, 0)} + {most}" if exact and most.constant >= 0 else str(whole)
        score = 1.1 if exact else 0.75 if overrun.fold(made.bytes).terms else 0.4
    else:
        return
    yield fix(resized(node, text), f"{why} The size is now `{text}`.", score * overrun.score)


def _lack(overrun: Overrun, made: Allocation, access: Access) -> Sum | None:
    """By how much an access passes the end, in terms of the values at the allocation."""
    function = overrun.function
    _, excess = over_loops(function, overrun.excess_of(access), access.node)
    own = f"strlen({access.pointer})"
    if excess.factor(own):
        earlier = [e for e in overrun.siblings if e.node.end <= access.node.start and e.in_bytes]
        if not earlier or access.node.inside(*LOOPS):
            return None
        before = _lack(overrun, made, earlier[-1])
        if before is None:
            return None
        excess = excess.put(own, before + overrun.room.size - 1)
    for store in reversed(flow.between(function, made.call, access.node)):
        if excess.factor(store.target) and store.target != made.target:
            if store.node.inside(*LOOPS) is not made.call.inside(*LOOPS):
                return None
            if store.step is not None:
                excess = excess.put(store.target, Sum.term(store.target) + store.step)
            elif store.value:
                excess = excess.put(store.target, linear(store.value))
    folded = overrun.fold(excess)
    return folded if len(folded.terms) < len(excess.terms) or not folded.terms else excess


def _array(overrun: Overrun) -> Iterator[Fix]:
    """An array that is short by a known amount, for every input that its checks let in."""
    name, function = overrun.room.array, overrun.function
    gaps = [gap for each in overrun.siblings if (gap := overrun.shortfall(each))]
    size, own = name.parent["size"], overrun.shortfall(overrun.access)
    if size and own and own[0] > 0 and overrun.access.write:
        checked_by_itself = own[1] and "sizeof" in own[1].test.text
        if not checked_by_itself:
            text = plus(size, max(gap for gap, _ in gaps))
            why = f"`{name.text}` was smaller than what {function.name}() is meant to put there."
            yield fix(swap(size, text), why, overrun.score * (0.7 if own[1] else 1))
