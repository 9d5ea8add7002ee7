"""Compares how many real bugs the system and plain fuzzers find in equal CPU time, with no PoV."""

import argparse
import json
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from bench import attribution, baselines, made, meter, product, search
from bench.command import guarded
from bench.errors import BenchError
from bench.real import project
from bench.real.check import add_choice
from bench.real.make import HARNESS, make
from bench.rig import Rig, git
from bench.trial import Planted, Saved, Trial, is_ours
from crs.fuzz.seeds import find_seeds
from crs.store import safe_fs

# A trial ends by its CPU time. The clock's limit is this many times as long.
_PATIENCE = 20
_LOOK_SECONDS = 3


def obtain(each: project.Project, label: str, folder: Path) -> Path:
    """The bug as a challenge with one planted bug, whose reference patch is upstream's fix."""
    path = folder.resolve() / f"{each.name}-{label}"
    stamp, current = path / "recipe.digest", made.digest([each.folder, project.HERE / "common"])
    if stamp.exists():
        if stamp.read_text() != current:
            raise BenchError(f"{each.name} has changed since its trials began; delete {path}")
        return path
    safe_fs.remove(path)
    bug = make(each, label, path / "challenge")
    commit = (git(bug.challenge / "src" / each.name, "rev-parse", "HEAD") or "").strip()
    (inputs := path / "private" / commit / "inputs" / HARNESS).mkdir(parents=True)
    (inputs / "pov").write_bytes(bug.crashing["pov"])
    (inputs.parents[1] / "patch.diff").write_bytes(bug.fix.encode(errors="surrogateescape"))
    (path / "bugs.json").write_text(json.dumps({label: commit}))
    stamp.write_text(current)
    return path


def _described(name: str, rig: Rig) -> list[Planted]:
    """Trying the reference input also makes the two builds that the trials are judged on."""
    (bug,) = rig.bugs
    if not attribution.cured(rig, bug, list(bug.inputs.values()))[0]:
        raise BenchError(f"{name} fails bench.real.check: its fix does not cure its PoV")
    return attribution.planted(name, rig)


class _Watch:
    """Judges a trial's inputs as they are saved, so that it can end at its find."""

    def __init__(self, rig: Rig, saved: Callable[[float], Iterable[Saved]]) -> None:
        self.finds: list[Saved] = []
        self.judged: set[str] = set()
        self._rig, self._saved, self._looked = rig, saved, time.monotonic()

    def enough(self) -> bool:
        if not self.finds and time.monotonic() - self._looked > _LOOK_SECONDS:
            self.look()
        return bool(self.finds)

    def look(self) -> None:
        """Each input's `seconds` is the time of day at which it was saved."""
        new = {}
        for item in self._saved(0):
            # A fuzzer may be moving the file, or writing it. The next look has it.
            if item.path.name not in self.judged and (
                data := safe_fs.read_file(item.path, 1 << 30)
            ):
                new[item] = item.harness, data
        cured = attribution.cured(self._rig, self._rig.bugs[0], list(new.values()))
        self.finds += [item for item, counts in zip(new, cured, strict=True) if counts]
        self.judged |= {item.path.name for item in new}
        self._looked = time.monotonic()


def run_trial(job: search.Job, rig: Rig, built: Path) -> Trial:
    wall_seconds, ours = job.seconds * _PATIENCE, is_ours(job.tool)
    saved = partial(product.saved_inputs if ours else partial(baselines.saved, rig), job.folder)
    watch = _Watch(rig, saved)
    enough, limit = watch.enough, job.seconds
    usage: meter.Usage
    if ours:
        env = product.variables(job.tool)
        usage = product.run(job.made, built, job.folder, wall_seconds, (), env, enough, limit)
    else:
        seeds = find_seeds(rig.builds.challenge)
        usage = baselines.run(job.tool, rig, built, job.folder, wall_seconds, seeds, enough, limit)
    watch.look()
    if not watch.finds and usage.cpu_seconds < job.seconds:
        raise BenchError(f"it got only {usage.cpu_seconds:.0f} s of CPU; see {job.folder / 'log'}")
    times = [usage.cpu_until(item.seconds) for item in watch.finds]
    first = min((seconds for seconds in times if seconds <= job.seconds), default=None)
    return Trial(
        challenge=job.made.name,
        tool=job.tool,
        number=job.number,
        seconds=job.seconds,
        clock="cpu",
        usage=usage,
        saved=len(watch.judged),
        found={} if first is None else {rig.bugs[0].label: round(first, 2)},
        unattributed=[],
        version=built.name.removeprefix("crs-") if ours else "",
    )


def compare(args: argparse.Namespace) -> int:
    search.check_tools(args.tool)
    cores = search.free_cores(args.cores, None)
    paths = [
        obtain(each, label, args.folder)
        for each in project.load(args.part, args.names)
        for label in each.bugs
        if label in args.bug or not args.bug
    ]
    if not paths:
        raise BenchError("--bug: no project that was chosen has such a bug")
    bugs = [bug for path in paths for bug in search.planted(path, _described)]
    return search.compare(args, paths, bugs, cores, run_trial, f"search-{args.part}")


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.real.search", description=__doc__)
    add_choice(parser)
    search.add_trials(parser)
    kept = "keeps the challenges, the finished trials and the results"
    parser.add_argument("--folder", type=Path, default=Path("build/bench/real-search"), help=kept)
    args = parser.parse_args(argv)
    return guarded("real.search", lambda: compare(args))


if __name__ == "__main__":
    sys.exit(main())
