"""Inputs a second: the engine's, beside one boot an input."""

import time
from pathlib import Path

from bench.errors import BenchError
from crs.challenge.challenge import Challenge
from crs.challenge.opening import open_lab
from crs.config import load_settings
from crs.engine.protocol import Campaign
from crs.engine.registry import engine_for
from crs.fuzz.seeds import find_seeds
from crs.model import HEAD, Flavour, SandboxChoice, Target

BOOTS = 5
SECONDS = 60


def measure(challenge: Path, scratch: Path) -> dict[str, float]:
    """The engine's time holds its boots too. The single boots go half before it and half after."""
    opened = Challenge(challenge, scratch)
    (harness,) = opened.project.harnesses
    seeds = find_seeds(opened)
    with open_lab(opened, SandboxChoice.LOCAL, load_settings(), jobs=1) as lab:

        def boots() -> float:
            with lab.built(HEAD) as workspace:
                runs = [workspace.run_pov(seeds[0], harness) for _ in range(BOOTS)]
            if not all("init: done" in run.text for run in runs):
                raise BenchError(f"a guest did not finish:\n{runs[-1].tail()}")
            return sum(run.seconds for run in runs)

        booting = boots()
        with lab.built(Target(flavour=Flavour.FUZZ)) as workspace:
            began = time.monotonic()
            campaign = Campaign(harness, SECONDS, seeds=seeds)
            harvest = engine_for(opened.project).fuzz(workspace, campaign)
            fuzzing = time.monotonic() - began
        booting += boots()
    if harvest.problem:
        raise BenchError(harvest.problem)
    engine, single = harvest.progress.executions / fuzzing, 2 * BOOTS / booting
    return {
        "engine_inputs_a_second": round(engine, 1),
        "one_boot_an_input_inputs_a_second": round(single, 3),
        "ratio": round(engine / single),
    }
