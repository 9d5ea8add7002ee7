"""Sizing a buffer for its data.

Each crashing input runs with more and more added to the allocation, until the least that it needs
is known. The new size is an expression that gives just that.
"""

import operator
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product

from crs.platforms.native.clang.expressions import (
    PRODUCT,
    SUM,
)
from crs.platforms.native.clang.syntax_tree import Node
from crs.platforms.native.root_cause.allocations import Allocation, allocation
from crs.platforms.native.root_cause.experiments import Experiments, Site
from crs.platforms.native.root_cause.guards import Edit
from crs.platforms.native.root_cause.neighbours import distinct
from crs.platforms.native.root_cause.points import Point
from crs.platforms.native.root_cause.probe_runner import ProbeRunner
from crs.platforms.native.root_cause.quantities import Hits, Quantity
from crs.platforms.templating.fix import Change

_MOST_SLACK = 1 << 16
_SMALL = 8
_SECONDS = 5
_RUNS_FOR_A_FIXED_SIZE = 20
_INEXACT_COST, _FACTOR_COST = 5, 4
_ADDED_ELEMENTS = (1, 4, 16, 64)


def larger_buffers(
    experiments: Experiments, made: Sequence[Change], points: Sequence[Point], site: Site
) -> list[Edit]:
    """Only for a write: a read past the data would get nothing valid from a larger buffer."""
    crash = site.crash
    if crash.access != "write" or (crash.offset or 0) < 0:
        return []
    # A few crashes, as behind a checksum, do not show the most that a fixed size must hold.
    are_few = len(site.runs) < _RUNS_FOR_A_FIXED_SIZE
    if declared := experiments.frames.variable(crash):
        return [] if are_few else _longer_array(experiments, made, points, site, declared)
    made_at = experiments.frames.evaluated(crash.allocated, crash.text)
    if not (found := allocation(made_at, [point.node for point in points if point.depth < 2])):
        return []
    if are_few and found.value.is_constant:
        return []
    changes = [*made, *found.with_slack]
    probed = experiments.frames.accepted([found.point], changes)
    if not probed or not (runner := experiments.runner(probed, changes)):
        return []
    # A very long input may need more than can be added, and would show nothing.
    first, *others = distinct(site.runs)
    runs = [first, *(run for run in others if len(run.data) < _MOST_SLACK // _SMALL)]
    inputs = [run.data for run in runs[:: 1 + len(runs) // 20]]
    edits = _larger_allocations(replace(found, point=probed[0]), runner, inputs)
    return sorted(edits, key=lambda edit: edit.cost)[:2]


def _longer_array(
    experiments: Experiments,
    made: Sequence[Change],
    points: Sequence[Point],
    site: Site,
    declared: Node,
) -> list[Edit]:
    """If the most that may be added is enough for every input, then the least that is."""
    found: list[Edit] = []
    for more in (_ADDED_ELEMENTS[-1], *_ADDED_ELEMENTS[:-1]):
        change = _lengthened(declared, more)
        if not change or not (runner := experiments.runner(points, (*made, change))):
            break
        runs = experiments.trial(runner, site.runs[0].data)
        left = experiments.sites(runner, runs, first=site.runs[0].data)
        if runs and runs[0].finished and all(s.crash.variable != declared.name for s in left):
            why = (
                f"`{declared.name}` overflows in {len(site.runs)} runs. With "
                f"`{change.text}` elements, it does in none of {len(runs)}."
            )
            if found:
                return [Edit((change,), why, -1)]
            found = [Edit((change,), why, -1)]
        elif not found:
            break
    return found


def _lengthened(declared: Node, more: int) -> Change | None:
    """Adds to the first dimension, where that is written out."""
    pattern = re.compile(rf"\b{re.escape(declared.name)}\s*\[\s*([\w\s+*-]*\w)\s*\]")
    if not (found := pattern.search(declared.source.text, declared.start, declared.end)):
        return None
    text = str(declared.type.length + more) if found[1].isdigit() else f"{found[1]} + {more}"
    return Change(declared.source, *found.span(1), text)


def _larger_allocations(
    site: Allocation, runner: ProbeRunner, inputs: Sequence[bytes]
) -> Iterator[Edit]:
    """The runner's build has the allocation's point as its only one, and its slack."""
    runs = runner.run(inputs, _SECONDS, [_MOST_SLACK] * len(inputs))
    if len(runs) < len(inputs) or not runs[0].finished:
        return
    runs = [run for run in runs if run.finished and 0 in run.rows]
    if len(runs) < 0.9 * len(inputs):
        return
    needs = _least_slack(runner, [run.data for run in runs])
    hits = Hits(site.point, 0, runs, [])
    if not needs or not (old := hits.of(site.value)):
        return
    for text, values, cost, is_bound in _sizes(old, hits):
        more = [max(values[n] - old.values[n] for n in rows) for rows in hits.crashes]
        spare = [given - need for given, need in zip(more, needs, strict=True)]
        exact = spare.count(0) / len(spare)
        # A factor is for the worst input, which the runs may only come near.
        near = any(given - need <= need / 8 for given, need in zip(more, needs, strict=True))
        if min(spare) >= 0 and (near and max(needs) > _SMALL if is_bound else exact >= 0.7):
            size = site.size
            why = (
                f"At {size.source.path}:{size.line}, {len(runs)} crashing runs need from "
                f"{min(needs)} to {max(needs)} more than `{old.text}`. `{text}` is enough for "
                f"each, and exactly so for {spare.count(0)}."
            )
            is_factor = (
                next(n for n in size.upward() if n.bare is not size.bare).op == "*" and "+" in text
            )
            change = Change(size.source, size.start, size.end, f"({text})" if is_factor else text)
            inexact = 0 if exact == 1 else _INEXACT_COST + 1 - exact
            yield Edit((change,), why, cost + inexact - 1)


def _least_slack(runner: ProbeRunner, inputs: Sequence[bytes]) -> list[int]:
    bounds = [(0, _MOST_SLACK)] * len(inputs)
    while any(high - low > 1 for low, high in bounds):
        # Most need little, so the search starts at the small end.
        tried = [min((low + high + 1) // 2, 4 * low + 1) for low, high in bounds]
        if len(runs := runner.run(inputs, _SECONDS, tried)) < len(inputs):
            return []
        rows = zip(bounds, tried, runs, strict=True)
        bounds = [(low, n) if run.finished else (n, high) for (low, high), n, run in rows]
    return [high for _, high in bounds]


def _sizes(old: Quantity, hits: Hits) -> Iterator[tuple[str, Sequence[float], float, bool]]:
    """Each new size's text, values and cost, and whether it has a factor. None is below the old."""
    size, known = old.expression.operand(SUM), [each for each in hits.integers if each.varies]
    known = [each for each in known if min(each.values) >= 0 and each.text != old.text]
    sums = [(each,) for each in known] + list(combinations(known[:10], 2))
    parts = [each for each in known if each.expression.paths & old.expression.paths] or [old]
    for extra in range(_SMALL + 1):
        plus, cost = f" + {extra}" * bool(extra), extra / 100
        yield size + plus, [value + extra for value in old.values], cost, False
        for terms in sums:
            text = " + ".join(term.expression.operand(PRODUCT) for term in terms) + plus
            total = [sum(row) + extra for row in zip(*(t.values for t in terms), strict=True)]
            more = cost + sum(term.cost + 0.5 for term in terms)
            yield f"{size} + {text}", list(map(operator.add, old.values, total)), more, False
            if old.expression.is_constant:
                larger = f"{text} > {size} ? {text} : {size}"
                yield larger, list(map(max, old.values, total)), more, False
        for part, factor in product(parts if old.varies else (), range(1, _SMALL + 1)):
            values = [value * factor + extra for value in part.values]
            text = part.expression.operand(PRODUCT) + f" * {factor}" * (factor > 1) + plus
            if all(map(operator.ge, values, old.values)):
                yield text, values, cost + _FACTOR_COST + factor / 10, True
