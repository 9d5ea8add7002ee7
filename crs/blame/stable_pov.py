"""Making an input into a PoV: small, and firing every time."""

from crs.blame.proof import REPEATS
from crs.build.manager import BuildManager
from crs.build.replay.run import reproducer_of
from crs.domain import HEAD, BuildSpec, Reproducer
from crs.findings.minimise import minimise
from crs.platforms.engine import Engine, Stabiliser


def stabilise(
    builds: BuildManager, engine: Engine, reproducer: Reproducer, shrink_on: BuildSpec = HEAD
) -> Reproducer | None:
    """The input minimised, or else as it is, if that fires every time at the head."""
    if reproducer.crash.kind == "timeout" and reproducer.sanitizer:
        return reproducer  # Each candidate would wait for the limit, which this input has passed.
    harness = reproducer.harness
    with builds.built(shrink_on) as workspace:
        seconds = builds.settings.minimise_time
        sure = small = minimise(engine, workspace, harness, reproducer.data, seconds)
        if isinstance(engine, Stabiliser):
            sure = engine.stabilise(workspace, harness, small, reproducer.crash)
    for data in dict.fromkeys((sure, small, reproducer.data)):
        replays = builds.replay(HEAD, harness, [data] * REPEATS)
        if all(r.fired and reproducer.sanitizer in (*r.sanitizers, None) for r in replays):
            return reproducer_of(harness, data, replays[0])
    return None
