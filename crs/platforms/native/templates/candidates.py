"""From a bug to patches: parse the code around its crashes, and rank every family's fixes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

from crs.build.manager import BuildManager
from crs.domain import Patch
from crs.platforms.native.clang.compiler import Compiler
from crs.platforms.native.clang.stacks import Stacks, with_lines
from crs.platforms.native.templates import (
    arithmetic,
    bounds,
    error_handling,
    near_misses,
    null_dereference,
    recursion,
    scope_and_leaks,
    small_buffers,
    strings,
    uninitialised,
)
from crs.platforms.native.templates.crash_context import CrashContext, sites
from crs.platforms.native.templates.use_after_free import (
    clear_pointer,
    realloc,
    reorder,
    shared_owner,
    unlink,
)
from crs.platforms.templating.bug import Bug, blamed_code, distinct_crashes
from crs.platforms.templating.families import Family, joint, patches, proposals
from crs.platforms.templating.fix import Fix

FAMILIES: tuple[Family[CrashContext], ...] = tuple(
    family
    for module in (
        *(bounds, small_buffers, strings, near_misses, arithmetic),
        *(null_dereference, error_handling),
        *(clear_pointer, unlink, reorder, realloc, shared_owner),
        *(uninitialised, scope_and_leaks, recursion),
    )
    for family in module.FAMILIES
)
_CANDIDATES, _PAIRED, _GUILTY_FILES = 16, 3, 3
_DEEP_INPUT = 500
_SAME_PLACE = 0.8


def candidates(bug: Bug, builds: BuildManager) -> Iterator[Patch]:
    pov = bug.reproducers[0]
    if pov.crash.kind == "stack-overflow" and len(pov.data) < _DEEP_INPUT:
        return  # So small an input is not nested deeply, and a limit would only hide a loop.
    places = bug.challenge.locate(pov.crash.stack) + bug.challenge.locate(pov.crash.freed)
    bug, compiler = with_lines(bug, builds), Compiler.of_head(builds)
    for name in dict.fromkeys(filter(None, [bug.blame.source, *(p.source for p in places)])):
        yield from patches(name, ranked(_contexts(bug, Stacks(bug, compiler, name))), _CANDIDATES)


def _contexts(bug: Bug, stacks: Stacks) -> list[CrashContext]:
    guilty, _ = blamed_code(bug, stacks.source)
    paths = sorted(guilty, key=lambda path: -len(guilty[path]))[:_GUILTY_FILES]
    suspects = stacks.functions({path: guilty[path] for path in paths})
    found = []
    for crash in distinct_crashes(bug):
        used, freed, allocated = (
            sites(stacks.evaluated(stack, crash.text), stack)
            for stack in (crash.stack, crash.freed, crash.allocated)
        )
        found.append(CrashContext(crash, used, freed, allocated, guilty, suspects))
    return found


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
    # Many fixes at one place tend to fail together, so other ideas get their turn.
    seen: Counter[tuple[str, int]] = Counter()
    spread = []
    for each in _best_first([each.times(_guilt(context, each)) for each in proposed]):
        last = each.changes[-1]
        place = last.source.path, last.source.line_of(last.start)
        spread.append(each.times(_SAME_PLACE ** seen[place]))
        seen[place] += 1
    return _best_first(spread)


def _best_first(fixes: Sequence[Fix]) -> list[Fix]:
    unique = {frozenset(f.changes): f for f in sorted(fixes, key=lambda f: f.score) if f.changes}
    return sorted(unique.values(), key=lambda each: -each.score)


def _guilt(context: CrashContext, fix: Fix) -> float:
    """The mistake is most often in the lines that the guilty commit wrote, or near them."""
    distances = [
        abs(line - change.source.line_of(change.start))
        for change in fix.changes
        for line in context.guilty.get(change.source.path, ())
    ]
    nearest = min(distances, default=100)
    return 1.15 if nearest <= 1 else 1 if nearest < 25 or not context.guilty else 0.7
