"""Every family's fixes for a crash, in the order in which they are worth a build."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from crs.platforms.native.templates.analysis.crash_context import CrashContext
from crs.platforms.native.templates.buffers.overrun import overruns
from crs.platforms.native.templates.fixes.error_handling import jumps
from crs.platforms.native.templates.fixes.null_dereference import nulls
from crs.platforms.native.templates.fixes.overflow_allocation import small_allocations
from crs.platforms.native.templates.fixes.overflow_exact_size import exact_size
from crs.platforms.native.templates.fixes.overflow_guard import bounds
from crs.platforms.native.templates.fixes.overflow_string import strings
from crs.platforms.native.templates.fixes.overflow_weak_check import checks
from crs.platforms.native.templates.fixes.scope_and_leaks import lifetimes
from crs.platforms.native.templates.fixes.stack_overflow import recursion
from crs.platforms.native.templates.fixes.uaf_clear_pointer import dangling
from crs.platforms.native.templates.fixes.uaf_realloc import stale
from crs.platforms.native.templates.fixes.uaf_reorder import order
from crs.platforms.native.templates.fixes.uaf_shared_owner import owners
from crs.platforms.native.templates.fixes.undefined_arithmetic import arithmetic
from crs.platforms.native.templates.fixes.underflow import underruns
from crs.platforms.native.templates.fixes.uninitialised import uninitialised
from crs.platforms.templating.families import Family, joint, proposals
from crs.platforms.templating.fix import Change, Fix

_HOPELESS = 0.08
_SAME_PLACE = 0.85
_PAIRED = 3


def _sizes(context: CrashContext) -> Iterator[Fix]:
    for overrun in overruns(context):
        yield from bounds(overrun)
        yield from exact_size(overrun)


FAMILIES: tuple[Family[CrashContext], ...] = (
    *(_sizes, small_allocations, underruns, strings, checks, arithmetic),
    *(nulls, jumps, dangling, order, stale, owners, uninitialised, lifetimes, recursion),
)


def ranked(contexts: Sequence[CrashContext]) -> list[Fix]:
    """For several crashes of one bug: what fixes all of them, and then the rest."""
    lists = [own for own in map(_for_one, contexts) if own]
    if len(lists) < 2:
        return lists[0] if lists else []
    found = [each.times(0.8) for own in lists for each in own]
    for parts in product(*(own[:_PAIRED] for own in lists)):
        whole = joint(parts, sum(part.score for part in parts) / len(parts))
        alone = any(set(whole.changes) == set(part.changes) for part in parts)
        found.append(whole.times(1.2 if alone else 1))
    return _best_first(found)


def _for_one(context: CrashContext) -> list[Fix]:
    proposed = (each for family in FAMILIES for each in proposals(family, context))
    found = [each.times(_guilt(context, each)) for each in proposed]
    # Many fixes at one place tend to fail together, so other ideas get their turn.
    seen: dict[tuple[str, int], int] = defaultdict(int)
    spread = []
    for each in _best_first(found):
        last = each.changes[-1]
        place = last.source.path, last.source.line_of(last.start)
        spread.append(replace(each, score=each.score * _SAME_PLACE ** seen[place]))
        seen[place] += 1
    return _best_first(spread)


def _best_first(fixes: list[Fix]) -> list[Fix]:
    unique: dict[frozenset[Change], Fix] = {}
    for each in sorted(fixes, key=lambda each: -each.score):
        if each.changes and each.score > _HOPELESS:
            unique.setdefault(frozenset(each.changes), each)
    return list(unique.values())


def _guilt(context: CrashContext, fix: Fix) -> float:
    """The mistake is most often in the lines that the guilty commit wrote, or next to them."""
    if not context.guilty:
        return 1
    best = 0.6
    for change in fix.changes:
        source = context.program.units[change.source.path]
        lines, line = context.guilty.get(source.path, ()), source.line_of(change.start)
        if any(near in lines for near in range(line - 1, line + 2)):
            return 1.15
        if source.function_at(line) in context.guilty_functions:
            best = max(best, 1 if any(abs(near - line) < 25 for near in lines) else 0.9)
        elif context.stack and source.function_at(line) is context.stack[0].function:
            best = max(best, 0.75)
    return best
