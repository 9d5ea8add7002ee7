"""Shrinking an input while it keeps its crash."""

import time
from collections.abc import Callable, Sequence
from itertools import accumulate

from crs.build.workspace.workspace import Workspace
from crs.platforms.engine import Engine, Shrinker

_BATCH = 24

Span = tuple[int, int]


def minimise(
    engine: Engine, workspace: Workspace, harness: str, data: bytes, seconds: float
) -> bytes:
    if isinstance(engine, Shrinker):
        return engine.shrink(workspace, harness, data, seconds)
    (wanted,) = engine.screen(workspace, harness, [data])
    if wanted is None:
        return data

    def keeps(candidates: Sequence[bytes]) -> list[bool]:
        return [found == wanted for found in engine.screen(workspace, harness, candidates)]

    return shrink(data, keeps, time.monotonic() + seconds)


def shrink(data: bytes, keeps: Callable[[Sequence[bytes]], list[bool]], deadline: float) -> bytes:
    """Delete ever smaller spans. Candidates go in batches, as starting a sandbox is the cost.

    The result is never empty, since the server takes no empty input.
    """
    size = max(1, len(data) // 2)
    while len(data) > 1 and time.monotonic() < deadline:
        before, end = len(data), len(data)
        while end > 0 and time.monotonic() < deadline:
            # From the end backwards, so that a deletion does not move the spans still to try.
            spans = [(max(0, stop - size), stop) for stop in range(end, 0, -size)[:_BATCH]]
            end = spans[-1][0]
            data = _delete_what_can_go(data, spans, keeps)
        if size > 1:
            size = max(1, min(size, len(data)) // 2)
        elif len(data) == before:
            break
    return data


def _delete_what_can_go(
    data: bytes, spans: list[Span], keeps: Callable[[Sequence[bytes]], list[bool]]
) -> bytes:
    spans = [span for span in spans if _without(data, span)]
    kept = keeps([_without(data, span) for span in spans]) if spans else []
    spare = [span for span, ok in zip(spans, kept, strict=True) if ok]
    if not spare:
        return data
    # Spans that can each go alone need not be able to go together.
    _, first, *more = (rest for rest in accumulate(spare, _without, initial=data) if rest)
    kept = keeps(more) if more else []
    return min([first, *(c for c, ok in zip(more, kept, strict=True) if ok)], key=len)


def _without(data: bytes, span: Span) -> bytes:
    return data[: span[0]] + data[span[1] :]
