"""Every family's fixes for a crash, in the order in which they are worth a build."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from crs.patch.c.arithmetic import arithmetic
from crs.patch.c.bounds import bounds
from crs.patch.c.checks import checks
from crs.patch.c.dangling import dangling
from crs.patch.c.fitting import to_fit
from crs.patch.c.growth import growth
from crs.patch.c.initial import initial
from crs.patch.c.jumps import jumps
from crs.patch.c.nulls import nulls
from crs.patch.c.order import order
from crs.patch.c.overrun import overruns
from crs.patch.c.owners import owners
from crs.patch.c.recursion import recursion
from crs.patch.c.scene import Scene
from crs.patch.c.stale import stale
from crs.patch.c.strings import strings
from crs.patch.c.underrun import underruns
from crs.patch.mend.families import Family, joint, proposals
from crs.patch.mend.fix import Change, Fix

_HOPELESS = 0.08
_SAME_PLACE = 0.85
_PAIRED = 3


def _sizes(scene: Scene) -> Iterator[Fix]:
    for overrun in overruns(scene):
        yield from bounds(overrun)
        yield from to_fit(overrun)


FAMILIES: tuple[Family[Scene], ...] = (
    *(_sizes, growth, underruns, strings, checks, arithmetic),
    *(nulls, jumps, dangling, order, stale, owners, initial, recursion),
)


def ranked(scenes: Sequence[Scene]) -> list[Fix]:
    """For several crashes of one bug: what mends all of them, and then the rest."""
    lists = [own for own in map(_for_one, scenes) if own]
    if len(lists) < 2:
        return lists[0] if lists else []
    found = [each.times(0.8) for own in lists for each in own]
    for parts in product(*(own[:_PAIRED] for own in lists)):
        whole = joint(parts, sum(part.score for part in parts) / len(parts))
        alone = any(set(whole.changes) == set(part.changes) for part in parts)
        found.append(whole.times(1.2 if alone else 1))
    return _best_first(found)


def _for_one(scene: Scene) -> list[Fix]:
    proposed = (each for family in FAMILIES for each in proposals(family, scene))
    found = [each.times(_guilt(scene, each)) for each in proposed]
    # Many fixes at one place tend to fail together, so other ideas get their turn.
    seen: dict[tuple[str, int], int] = defaultdict(int)
    spread = []
    for each in _best_first(found):
        place = (
            each.changes[-1].source.path,
            each.changes[-1].source.line_of(each.changes[-1].start),
        )
        spread.append(replace(each, score=each.score * _SAME_PLACE ** seen[place]))
        seen[place] += 1
    return _best_first(spread)


def _best_first(fixes: list[Fix]) -> list[Fix]:
    unique: dict[frozenset[Change], Fix] = {}
    for each in sorted(fixes, key=lambda each: -each.score):
        if each.changes and each.score > _HOPELESS:
            unique.setdefault(frozenset(each.changes), each)
    return list(unique.values())


def _guilt(scene: Scene, fix: Fix) -> float:
    """The mistake is most often in the lines that the guilty commit wrote, or next to them."""
    if not scene.guilty:
        return 1
    best = 0.6
    for change in fix.changes:
        source = scene.program.units[change.source.path]
        lines, line = scene.guilty.get(source.path, ()), source.line_of(change.start)
        if any(near in lines for near in range(line - 1, line + 2)):
            return 1.15
        if source.function_at(line) in scene.guilty_functions:
            best = max(best, 1 if any(abs(near - line) < 25 for near in lines) else 0.9)
        elif scene.stack and source.function_at(line) is scene.stack[0].function:
            best = max(best, 0.75)
    return best
