"""Gives each of the system's search trials its command again, and judges the patches.

The search's time is used by then, so the run only blames and patches what the trial had found.
"""

import argparse
import sys
from pathlib import Path

from bench import made, product, repair
from bench.command import guarded, positive, table
from bench.errors import BenchError
from bench.rig import Rig, open_rig
from crs.challenge import trees


def finish(path: Path, rig: Rig, trial: Path, seconds: int) -> list[str]:
    """On a copy, so that the trial stays as it was measured."""
    out = path / f"finished-{seconds}s" / trial.name
    trees.copy(trial, out)
    usage = product.run(path, product.warm(path, {}), out, seconds)
    patches = list(repair.judge_submitted(rig, out).values())
    passed = {patch.bug or "" for patch in patches if patch.verdict == "passes"}
    planted = {bug.commit for bug in rig.bugs}
    return [
        f"{path.name} {trial.name}",
        f"{usage.wall_seconds:.0f}",
        str(len(planted & {finding["commit"] for finding in product.findings(out)})),
        str(len(patches)),
        ", ".join(sorted(passed)),
        str(product.rejections(product.verdicts(out / "judge.log"))),
    ]


def finish_all(args: argparse.Namespace) -> int:
    rows = []
    for name in made.chosen(args):
        path = made.obtain(name, args.folder)
        records = sorted(path.glob(f"search-{args.seconds}s/crs-*.json"))
        if not records:
            raise BenchError(f"{name} has no trial of {args.seconds} s; run bench.search first")
        with open_rig(path) as rig:
            rows += [finish(path, rig, each.with_suffix(""), args.seconds) for each in records]
    heads = ["Trial", "More seconds", "Rightly blamed", "Patches sent", "Passed", "Rejections"]
    print(table(heads, rows))
    return 0


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.finish", description=__doc__)
    made.add_choice(parser)
    parser.add_argument("--seconds", type=positive, default=300, help="as given to bench.search")
    args = parser.parse_args(argv)
    return guarded("finish", lambda: finish_all(args))


if __name__ == "__main__":
    sys.exit(main())
