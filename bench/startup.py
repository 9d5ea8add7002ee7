"""Times the help of `crs`, beside an interpreter that does nothing."""

import argparse
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from bench.command import positive, table

_CRS = str(Path(sys.executable).with_name("crs"))
_COMMANDS = {
    "python -c pass": [sys.executable, "-c", "pass"],
    "crs --help": [_CRS, "--help"],
    "crs run --help": [_CRS, "run", "--help"],
}


def _cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _time(argv: list[str]) -> tuple[float, float]:
    cpu, wall = _cpu(), time.perf_counter()
    subprocess.run(argv, stdout=subprocess.DEVNULL, check=True)
    return _cpu() - cpu, time.perf_counter() - wall


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.startup", description=__doc__)
    parser.add_argument("--runs", type=positive, default=20, help="of each command (default: 20)")
    runs = parser.parse_args(argv).runs
    # In turns, so that all meet the same load. The first round only fills the caches.
    _, *rounds = ([_time(command) for command in _COMMANDS.values()] for _ in range(runs + 1))
    rows = (
        (f"`{name}`", *(f"{median(each):.3f}" for each in zip(*times, strict=True)))
        for name, *times in zip(_COMMANDS, *rounds, strict=True)
    )
    print(table((f"Median of {runs}", "CPU, s", "Wall, s"), rows))
    return 0


if __name__ == "__main__":
    sys.exit(main())
