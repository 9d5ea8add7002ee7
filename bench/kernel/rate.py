"""Inputs a second: the engine's over a whole run, beside one boot an input at the same time."""

import json
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from bench.errors import BenchError
from bench.rig import open_rig
from crs.domain import HEAD

_BETWEEN_BOOTS = 120
_SAMPLE = "challenge/src/samples/each_descriptor.bin"


@contextmanager
def single_boots(made: Path, notes: Path) -> Iterator[None]:
    """Note the seconds of `run_pov` on the sample now and then, so that both meet the same load."""
    ended = threading.Event()

    def sample() -> None:
        with open_rig(made) as rig, rig.builds.built(HEAD) as workspace:
            while not notes.exists() or not ended.wait(_BETWEEN_BOOTS):
                done = workspace.run_pov((made / _SAMPLE).read_bytes(), "id_1", 600)
                if "init: done" not in done.text:
                    raise BenchError(f"a guest did not finish:\n{done.tail()}")
                with notes.open("a") as file:
                    print(done.seconds, file=file)

    with ThreadPoolExecutor(1) as pool:
        sampling = pool.submit(sample)
        try:
            yield
        finally:
            ended.set()
        sampling.result()


def compare(out: Path, notes: Path) -> dict[str, float]:
    """The engine's time is that of all its stretches, with their boots and their set-up."""
    boots = [float(line) for line in notes.read_text().split()]
    (harness,) = json.loads((out / "report.json").read_bytes())["fuzzing"]
    engine, single = harness["executions"] / (harness["seconds"] or 1), len(boots) / sum(boots)
    return {
        "inputs_run": harness["executions"],
        "inputs_a_second": round(engine, 1),
        "single_boots": len(boots),
        "inputs_a_second_with_one_boot_each": round(single, 3),
        "ratio": round(engine / single),
    }
