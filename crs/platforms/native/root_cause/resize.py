"""Sizing a buffer for its data.

Each crashing input runs with more and more added to the allocation, until the least that it needs
is known. The new size is an expression that gives just that.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from crs.platforms.native.clang.syntax_tree import Node
from crs.platforms.native.root_cause.allocations import Allocation, allocation
from crs.platforms.native.root_cause.experiments import Experiments, Site
from crs.platforms.native.root_cause.expressions import (
    PRODUCT,
    SUM,
)
from crs.platforms.native.root_cause.guards import Edit
from crs.platforms.native.root_cause.neighbours import distinct
from crs.platforms.native.root_cause.points import Point
from crs.platforms.native.root_cause.probe_runner import ProbeRunner
from crs.platforms.native.root_cause.quantities import Hits, Quantity
from crs.platforms.templating.fix import Change

_MOST_SLACK = 1 << 16
_SMALL = 8
_SECONDS = 5
_INEXACT_COST = 20
_ADDED_ELEMENTS = (1, 4, 16, 64)


def larger_buffers(
    experiments: Experiments, made: Sequence[Change], points: Sequence[Point], site: Site
) -> list[Edit]:
    """Only for a write: a read past the data would get nothing valid from a larger buffer."""
    crash = site.crash
    if crash.access != "write" or (crash.offset or 0) < 0:
        return []
    if declared := experiments.frames.variable(crash):
        return _longer_array(experiments, made, points, site, declared)
    if not (found := allocation(experiments.frames.evaluated(crash.allocated, crash.text))):
        return []
    changes = [*made, *found.with_slack]
    probed = experiments.frames.accepted([found.point], changes)
    if not probed or not (runner := experiments.runner(probed, changes)):
        return []
    runs = distinct(site.runs)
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
    for text, values, cost in _sizes(old, hits):
        more = [max(values[n] - old.values[n] for n in rows) for rows in hits.crashes]
        spare = [given - need for given, need in zip(more, needs, strict=True)]
        scaled = " * " in text.removeprefix(old.text)
        if all(each >= 0 for each in spare) and spare.count(0) >= (
            1 if scaled else 0.7 * len(spare)
        ):
            size = site.size
            why = (
                f"At {size.source.path}:{size.line}, {len(runs)} crashing runs need from "
                f"{min(needs)} to {max(needs)} more than `{old.text}`. `{text}` is enough for "
                f"each, and exactly so for {spare.count(0)}."
            )
            yield Edit(
                (Change(size.source, size.start, size.end, text),),
                why,
                cost + _INEXACT_COST * (1 - spare.count(0) / len(spare)),
            )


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


def _sizes(old: Quantity, hits: Hits) -> Iterator[tuple[str, Sequence[float], float]]:
    """Each new size's text, its values and its cost. None is ever less than the old."""
    size, known = old.expression.operand(SUM), [each for each in hits.integers if each.varies]
    known = [each for each in known if min(each.values) >= 0]
    sums = [(each,) for each in known] + list(combinations(known[:10], 2))
    for extra in range(_SMALL + 1):
        plus = f" + {extra}" * bool(extra)
        yield size + plus, [value + extra for value in old.values], extra / 100
        for terms in sums:
            text = " + ".join(term.expression.operand(PRODUCT) for term in terms) + plus
            total = [sum(row) + extra for row in zip(*(t.values for t in terms), strict=True)]
            cost = sum(term.cost + 0.5 for term in terms) + extra / 100
            yield f"{size} + {text}", [a + b for a, b in zip(old.values, total, strict=True)], cost
            if old.expression.is_constant:
                yield f"{text} > {size} ? {text} : {size}", list(map(max, old.values, total)), cost
        for factor in range(2, _SMALL + 1) if old.varies and extra <= 1 else ():
            text = f"{old.expression.operand(PRODUCT)} * {factor}{plus}"
            yield text, [value * factor + extra for value in old.values], 2 + factor / 10
