"""Making an input into a PoV: small, and firing every time."""

from crs.blame.proof import REPEATS
from crs.build.manager import Lab
from crs.build.replay import witness_of
from crs.findings.minimise import minimise
from crs.model import HEAD, Target, Witness
from crs.platforms.engine import Engine, Steadier


def steady(lab: Lab, engine: Engine, witness: Witness, shrink_on: Target = HEAD) -> Witness | None:
    """The input minimised, or else as it is, if that fires every time at the head."""
    if witness.crash.kind == "timeout" and witness.sanitizer:
        return witness  # Each candidate would wait for the limit, which this input has passed.
    harness = witness.harness
    with lab.built(shrink_on) as workspace:
        seconds = lab.settings.minimise_time
        sure = small = minimise(engine, workspace, harness, witness.data, seconds)
        if isinstance(engine, Steadier):
            sure = engine.steady(workspace, harness, small, witness.crash)
    for data in dict.fromkeys((sure, small, witness.data)):
        replays = lab.replay(HEAD, harness, [data] * REPEATS)
        if all(r.fired and witness.sanitizer in (*r.sanitizers, None) for r in replays):
            return witness_of(harness, data, replays[0])
    return None
