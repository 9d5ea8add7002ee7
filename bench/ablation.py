"""Runs the search alone, with each of its parts left out in turn.

Nothing is blamed or patched, so all of a short trial goes to the part under test.
"""

import argparse
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from statistics import mean
from typing import get_args

from pydantic import BaseModel

from bench import attribution, made, product
from bench.command import guarded, positive, save, table
from bench.rig import Rig, open_rig
from crs.config import SearchPart, load_settings
from crs.domain import FuzzStats, SandboxChoice
from crs.fuzz.schedule import next_harness
from crs.platforms.factory import open_builds, open_challenge
from crs.scheduler.clock import Clock
from crs.scheduler.cores import Cores
from crs.scheduler.steps import fuzz, prepare, rerank
from crs.scheduler.steps.run_store import RunStore
from crs.scheduler.steps.search_data import SearchData
from crs.store import safe_fs
from crs.store.output_folder import OutputFolder

NOTHING, SOLVER = "nothing", "operands,fields"
# With no patches made, there are none to fuzz with.
PARTS = (NOTHING, *(part for part in get_args(SearchPart) if part != "patches"))


class Outcome(BaseModel):
    challenge: str
    without: str
    found: dict[str, float]
    coverage: int
    executions: int


def search_alone(path: Path, folder: OutputFolder, without: str, seconds: int) -> list[FuzzStats]:
    settings = load_settings().model_copy(update={"search_without": tuple(without.split(","))})
    challenge = open_challenge(path / "challenge", folder.scratch)
    with (
        open_builds(challenge, SandboxChoice.LOCAL, settings, jobs=1) as builds,
        closing(RunStore.in_folder(folder.state)) as store,
    ):
        harnesses, clock = challenge.project.harnesses, Clock(seconds, 0, time.monotonic())
        search = SearchData(challenge, store, folder.corpora(harnesses))
        builds.core_policy = cores = Cores(1)
        prepare.build_head(store, builds, search)
        prepare.add_seeds(search)
        prepare.rank_commits(store, challenge, folder.root)
        while True:
            with store.read() as records:
                stats = records.fuzz_stats.where()
            harness = next_harness(stats, [], settings.fuzz_slice)
            if harness is None or clock.search_left < 1:
                return stats
            fuzz.fuzz(store, builds, cores, clock, search, threading.Event(), harness)
            rerank.rerank(store, builds, search, folder.root)


def trial(path: Path, rig: Rig, out: Path, without: str, seconds: int) -> Outcome:
    folder = OutputFolder(out)
    safe_fs.remove(out)
    safe_fs.copy(product.warm(path, {}), folder.scratch)
    folder.state.mkdir()
    started = time.time()
    stats = search_alone(path, folder, without, seconds)
    found, _ = attribution.first_finds(rig, product.saved_inputs(out, started))
    safe_fs.remove(out)
    return Outcome(
        challenge=path.name,
        without=without,
        found=found,
        coverage=sum(each.coverage for each in stats),
        executions=sum(each.executions for each in stats),
    )


def summary(outcomes: Sequence[Outcome]) -> str:
    rows = []
    for name, without in dict.fromkeys((each.challenge, each.without) for each in outcomes):
        own = [each for each in outcomes if (each.challenge, each.without) == (name, without)]
        counts = [len(each.found) for each in own]
        bugs = f"{mean(counts):.1f} ({', '.join(map(str, counts))})"
        edges, runs = mean(e.coverage for e in own), mean(e.executions for e in own)
        rows.append([name, without, bugs, f"{edges:,.0f}", f"{runs:,.0f}"])
    return table(["Challenge", "Left out", "Bugs (each trial)", "Edges", "Runs"], rows)


def ablate(args: argparse.Namespace) -> int:
    outcomes = []
    for name in made.chosen(args):
        path = made.obtain(name, args.folder)
        with open_rig(path) as rig:
            for number in range(1, args.trials + 1):
                for without in args.without or PARTS:
                    out = path / f"ablation-{args.seconds}s" / f"{without}-{number}"
                    if not (record := out.with_suffix(".json")).exists():
                        save(record, trial(path, rig, out, without, args.seconds))
                    outcomes.append(Outcome.model_validate_json(record.read_bytes()))
                    print(f"{name} {out.name}: {outcomes[-1].found}", file=sys.stderr)
    text = summary(outcomes) + "\n"
    (args.folder / f"ablation-{args.part}.md").write_text(text)
    print(text)
    return 0


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.ablation", description=__doc__)
    made.add_choice(parser)
    choices = (*PARTS, SOLVER)
    parser.add_argument("--without", action="append", choices=choices, help="default: each in turn")
    parser.add_argument("--trials", type=positive, default=3)
    parser.add_argument("--seconds", type=positive, default=60)
    args = parser.parse_args(argv)
    return guarded("ablation", lambda: ablate(args))


if __name__ == "__main__":
    sys.exit(main())
