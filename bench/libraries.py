"""`crs run REPO` with no flag on Debian's libraries, and generated harnesses against their own.

python -m bench.libraries [NAME...] [--part held-out]
"""

import argparse
import json
import re
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel

from bench import meter
from bench.command import guarded, positive, ratio, save, shown, table
from bench.errors import BenchError
from bench.libraries_coverage import Coverage, measure
from bench.rig import git
from bench.upstream import Upstream, fetch, unpack
from crs.config import load_settings
from crs.errors import CrsError
from crs.fuzz.seeds import find_seeds
from crs.platforms.factory import open_challenge
from crs.scaffold.init.context import InitOptions
from crs.scaffold.init.make_challenge import make_challenge

R = TypeVar("R", bound=BaseModel)

PARTS: dict[str, dict[str, Upstream]] = {
    part: {name: Upstream(package=name, **pin) for name, pin in pins.items()}
    for part, pins in yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text()).items()
}
PINS = {name: pin for pins in PARTS.values() for name, pin in pins.items()}

_GOAL = 0.7
_MOST_SEEDS = 500
_LIMIT_SECONDS = 4 * 3600


class Start(BaseModel):
    """What `crs run REPO` did until it was fuzzing."""

    fuzzed: bool
    tests: bool
    generated: bool
    """Whether it found no harness that it could use."""
    cpu_seconds: int


class Made(BaseModel):
    """A challenge to measure. `problem` says why there is none."""

    problem: str = ""


class Result(BaseModel):
    name: str
    start: Start | None
    own: Coverage
    generated: Coverage
    problem: str

    @property
    def best(self) -> float | None:
        return ratio(max(self.generated.lines.values(), default=0), self.own.union)

    @property
    def union(self) -> float | None:
        return ratio(self.generated.union, self.own.union)


def import_release(pin: Upstream, repository: Path) -> None:
    unpack(fetch(pin), pin.root, repository)
    git(repository, "init", "--quiet")
    git(repository, "add", "--all", "--force")
    git(repository, "commit", "--quiet", "--message", f"Import {pin.tarball}")


def read_report(out: Path) -> Any:
    path = out / "report.json"
    return json.loads(path.read_text()) if path.exists() else {"fuzzing": [], "findings": []}


class Trial:
    """One library. Each step leaves a JSON file, and is not done again while that is there."""

    def __init__(self, name: str, options: argparse.Namespace) -> None:
        self._name, self._options = name, options
        self._folder: Path = options.out.resolve() / name
        self._repository, self._out = self._folder / name, self._folder / "out"
        self._cache = self._folder / "scratch" / "ccache"

    def run(self) -> Result:
        if not (imported := self._folder / "imported").exists():
            shutil.rmtree(self._folder, ignore_errors=True)
            import_release(PINS[self._name], self._repository)
            imported.touch()
        start = None if self._options.coverage_only else self._step("start", Start, self._start)
        self._step("own-made", Made, lambda: self._own(start))
        problem = self._step("generated-made", Made, lambda: self._make("generated")).problem
        own = self._step("own", Coverage, lambda: self._measure("own"))
        generated = self._step("generated", Coverage, lambda: self._measure("generated"))
        return Result(name=self._name, start=start, own=own, generated=generated, problem=problem)

    def _step(self, name: str, kind: type[R], work: Callable[[], R]) -> R:
        if not (path := self._folder / f"{name}.json").exists():
            print(f"{self._name}: {name}", file=sys.stderr)
            save(path, work())
        return kind.model_validate_json(path.read_text())

    def _start(self) -> Start:
        def is_fuzzing() -> bool:
            return any(harness["executions"] for harness in read_report(self._out)["fuzzing"])

        shutil.rmtree(self._out, ignore_errors=True)
        argv = [sys.executable, "-m", "crs", "run", str(self._repository), "--out", str(self._out)]
        argv += ["--no-llm", "--time", "2h", "--jobs", str(self._options.jobs)]
        usage = meter.run(argv, log := self._folder / "run.log", _LIMIT_SECONDS, enough=is_fuzzing)
        told = log.read_text(errors="replace")
        return Start(
            fuzzed=is_fuzzing(),
            tests=bool(re.search(r"(?m)^ok +tests: ", told)),
            generated=bool(re.search(r"(?m)^ok +generated: ", told)),
            cpu_seconds=round(usage.cpu_seconds),
        )

    def _own(self, start: Start | None) -> Made:
        """The run's own challenge, if there was a run."""
        if not start:
            return self._make("own")
        shutil.rmtree(own := self._folder / "own", ignore_errors=True)
        if start.generated or not (kept := self._out / "scratch" / "challenge").exists():
            return Made(problem="it has no harness that builds")
        shutil.copytree(kept, own, symlinks=True)
        return Made()

    def _make(self, side: str) -> Made:
        shutil.rmtree(root := self._folder / side, ignore_errors=True)
        options = InitOptions(
            self._repository,
            root,
            self._options.jobs,
            compiler_cache=self._cache,
            tests=False,
            generate=side == "generated",
        )
        try:
            written = make_challenge(options, load_settings(), lambda check: None)
        except CrsError as error:
            return Made(problem=str(error))
        if written and side == "own":
            shutil.rmtree(root)
            return Made(problem="it has no harness")
        return Made()

    def _measure(self, side: str) -> Coverage:
        if not (root := self._folder / side).exists():
            return Coverage()
        # Both sides start from the seeds that a run would find in the repository.
        seeds = find_seeds(open_challenge(root, self._folder / "scratch"))[:_MOST_SEEDS]
        return measure(root, self._folder, seeds, self._options.seconds, self._options.jobs)


def _row(result: Result) -> list[str]:
    start, yes = result.start, {True: "Yes", False: "No"}
    return [
        result.name,
        *((yes[start.fuzzed], yes[start.tests]) if start else ("n/a", "n/a")),
        f"{len(result.own.lines)}, {result.own.union:,}",
        f"{len(result.generated.lines)}, {result.generated.union:,}",
        shown(result.best, ".0%"),
        shown(result.union, ".0%"),
        str(len(result.generated.findings)),
    ]


def _print(results: list[Result]) -> None:
    heads = ("Library", "Fuzzed", "Tests", "Own: harnesses, lines", "Generated: harnesses, lines")
    print(table((*heads, "Best one", "All", "Findings"), map(_row, results)))
    starts = [result.start for result in results if result.start]
    compared = [result for result in results if result.own.union]
    print(
        f"\nOf {len(starts)} run, {sum(s.fuzzed for s in starts)} were fuzzed and "
        f"{sum(s.tests for s in starts)} had their tests found. Of {len(compared)} with harnesses "
        f"of their own, {sum((r.best or 0) >= _GOAL for r in compared)} got one that reaches "
        f"{_GOAL:.0%} of those, and {sum((r.union or 0) >= _GOAL for r in compared)} a set."
    )
    for result in results:
        if result.problem:
            print(f"\n{result.name}: {result.problem}")
        own = {(finding.title, finding.function) for finding in result.own.findings}
        for each in result.generated.findings:
            shared = ", as its own harnesses do" if (each.title, each.function) in own else ""
            print(f"\n{each.harness} finds {each.title} in {each.function}{shared}: {each.report}")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.libraries", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(PINS))
    parser.add_argument("--part", choices=list(PARTS), default="tuning")
    parser.add_argument("--out", type=Path, default=Path("build/bench/libraries"))
    parser.add_argument(
        "--seconds", type=positive, default=20, help="of processor time that each side fuzzes for"
    )
    parser.add_argument("--coverage-only", action="store_true", help="leave `crs run` out")
    parser.add_argument("--jobs", type=positive, default=1)
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in PINS]:
        raise BenchError(f"no library is called {unknown[0]}; there are {', '.join(PINS)}")
    _print([Trial(name, options).run() for name in options.names or PARTS[options.part]])
    return 0


if __name__ == "__main__":
    sys.exit(guarded("libraries", main))
