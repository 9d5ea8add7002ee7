"""Writes probes into source files, and keeps every line and column where it was."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from crs.platforms.native.clang.expressions import Expression
from crs.platforms.native.editing.statements import before
from crs.platforms.native.root_cause.points import Point
from crs.platforms.templating.fix import Change, spliced
from crs.platforms.templating.source import Source

# As in `mutator/probes.h`.
MOST_POINTS, _SLOTS, _KEY_SLOTS = 64, 96, 10
UNKNOWN = -(2**63)
# Each slot has a line number of its own, by which a compiler's error names it.
FIRST_LINE = 1_000_000
_PRELUDE = """\
#pragma clang diagnostic ignored "-Weverything"
#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)
int crs_hit(int, int) __attribute__((weak)), crs_value(int, long long) __attribute__((weak));
int crs_extent(int, const void *) __attribute__((weak));
int crs_readable(const volatile void *, unsigned long) __attribute__((weak));
int crs_terminated(const void *) __attribute__((weak));
long crs_slack(void) __attribute__((weak));
long long crs_returned(int, long long) __attribute__((weak));
void crs_left(const void *const *) __attribute__((weak));
#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#ifndef CRS_PROBED
#define CRS_PROBED
static __inline__ long long crs_return(int is_pointer, long long value)
{ return crs_returned ? crs_returned(is_pointer, value) : value; }
static __inline__ void crs_leave(void *held) { if (crs_left) crs_left((const void *const *)held); }
#endif
#line 1
"""
SLACK = "(crs_slack ? crs_slack() : 0)"


@dataclass(frozen=True)
class Slot:
    """What one number of a probe is: a `value`, or the bytes `after` or `before` a pointer."""

    of: Expression
    what: str = "value"


def slots(point: Point) -> list[Slot]:
    """The runtime keeps the extremes of the first few, so those are the nearest to the fault."""
    extents = [Slot(each, what) for each in point.extents for what in ("after", "before")]
    values = sorted(point.distance, key=lambda each: each.is_constant or each.type.is_address)
    near = [Slot(each) for each in values]
    keys = _KEY_SLOTS - min(len(extents), 4)
    return [*extents[:4], *near[:keys], *extents[4:], *near[keys:]][:_SLOTS]


def instrumented(points: Sequence[Point], changes: Sequence[Change]) -> dict[Source, str]:
    """The files with other `changes` made too. Those come first, where both are at one place."""
    everything = [*changes]
    for number, point in enumerate(points):
        probe = _probe(number, point)
        if point.is_operand:
            node = point.node
            everything.append(Change(node.source, node.start, node.start, f"({probe}, "))
            everything.append(Change(node.source, node.end, node.end, ")"))
        else:
            everything += before(point.node, [f"(void){probe};"])
    texts = {}
    for source in dict.fromkeys(change.source for change in everything):
        own = [_in_place(change) for change in everything if change.source is source]
        texts[source] = _PRELUDE + spliced(source.text, own).removeprefix("\ufeff")
    return texts


def without(points: Sequence[Point], lines: Collection[int]) -> list[Point]:
    """The points less the slots, or whole points, that the compiler refused at these lines."""
    kept = []
    for number, point in enumerate(points):
        bad = [s for n, s in enumerate(slots(point)) if _line(number, n) in lines]
        values = {e: d for e, d in point.distance.items() if Slot(e) not in bad}
        extents = [each for each in point.extents if Slot(each, "after") not in bad]
        if _line(number, _SLOTS) not in lines:
            kept.append(replace(point, distance=values, extents=extents))
    return kept


def _line(point: int, slot: int) -> int:
    return FIRST_LINE + point * (_SLOTS + 1) + slot


def _probe(number: int, point: Point) -> str:
    own = slots(point)
    calls = "".join(_calls(number, own))
    marker = f"\n#line {_line(number, _SLOTS)}\n"
    return f"{marker}(crs_hit ? ({calls}{marker}crs_hit({number}, {len(own)})) : 0)"


def _calls(number: int, own: Sequence[Slot]) -> Iterator[str]:
    for n, slot in enumerate(own):
        safe = " && ".join(slot.of.safe) or "1"
        if slot.what == "value":
            call = f"crs_value({n}, {safe} ? (long long)({slot.of.text}) : {UNKNOWN + 1}LL - 1)"
        elif slot.what == "after":
            call = f"crs_extent({n}, {safe} ? (const void *)({slot.of.text}) : (const void *)0)"
        else:
            continue
        yield f"\n#line {_line(number, n)}\n{call},"


def _in_place(change: Change) -> Change:
    """A stack frame of the probed build then names the same place as one of the head."""
    source = change.source
    line = source.line_of(change.end)
    margin = " " * (change.end - source.start_of(line))
    return replace(change, text=f"{change.text}\n#line {line}\n{margin}")
