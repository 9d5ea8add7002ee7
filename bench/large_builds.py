"""Times a challenge's plain build, and one-file rebuilds by hand and by the system."""

import tempfile
import time
import uuid
from collections.abc import Sequence
from pathlib import Path

from bench import product
from bench.errors import BenchError
from bench.large_results import Candidate, Candidates, Plain, Timed, builds_in
from bench.rig import Bug, bugs_of, git
from crs.build.manager import BuildManager
from crs.config import load_settings
from crs.domain import HEAD, BuildSpec, Patch, SandboxChoice
from crs.platforms.factory import open_builds, open_challenge
from crs.process import Completed, Limits
from crs.sandbox.bubblewrap import LocalSandbox
from crs.sandbox.protocol import Command, Mount
from crs.store import safe_fs

_LIMIT_SECONDS = 7200
_BY_HAND = "/crs/by_hand"
# Timed inside, since the CPU time of a sandbox's processes does not reach its caller.
_TIME = "TIMEFORMAT=$'\\n%R %U %S'; time \"$@\" 2>&1"


class PlainTree:
    """A copy of a challenge in the local sandbox, with no compiler stand-in and no cache."""

    def __init__(self, made: Path, folder: Path) -> None:
        self._challenge = made / "challenge"
        self._folder = folder
        self._root = folder / "challenge"

    def measure(self) -> Plain:
        """Build from nothing, and run the tests."""
        safe_fs.remove(self._folder)
        safe_fs.copy(self._challenge, self._root)
        built, build = self._timed(["cmd_harness.sh", "build"])
        if not built.ok:
            raise BenchError(f"the plain build {built.how}:\n{built.tail()}")
        tested, suite = self._timed(["cmd_harness.sh", "tests"])
        (self._folder / "tests.log").write_bytes(tested.stdout)
        return Plain(build=build, suite=suite, suite_passed=tested.ok)

    def by_hand(self, script: Path, patch: Patch, file: str) -> float:
        """The seconds that `script` takes to rebuild with a patch to `file`."""
        source = self._root / "src" / patch.source
        if not source.is_dir():
            raise BenchError(f"{self._root} is gone; delete plain.json beside it to build it again")
        diff = self._folder / "candidate.diff"
        diff.write_bytes(patch.diff.encode(errors="surrogateescape"))
        git(source, "checkout", "HEAD", "--", file)
        git(source, "apply", str(diff))
        done, timed = self._timed(["bash", _BY_HAND, file], Mount(script, _BY_HAND))
        git(source, "checkout", "HEAD", "--", file)
        if not done.ok:
            raise BenchError(f"{script} {done.how}:\n{done.tail()}")
        return timed.seconds

    def _timed(self, argv: Sequence[str], *mounts: Mount) -> tuple[Completed, Timed]:
        args = ("bash", "-c", _TIME, "time", *argv)
        command = Command("custom", args, Limits(_LIMIT_SECONDS), {"NPROC_VAL": "1"}, mounts)
        done = LocalSandbox(self._challenge).run(self._root, command)
        if done.ending != "exited":
            raise BenchError(f"`{' '.join(argv)}` {done.how}")
        wall, user, system = map(float, done.stderr.split()[-3:])
        return done, Timed(seconds=wall, cpu_seconds=round(user + system, 3))


def candidates(made: Path, scratch: Path, plain: PlainTree, by_hand: Path) -> Candidates:
    """Build each one-file reference patch both ways. `by_hand` is a script, which may not exist."""
    challenge = open_challenge(made / "challenge", scratch)
    (source,) = challenge.sources
    repository = made / "challenge" / "src" / source
    changed = {bug: changed_files(repository, bug) for bug in bugs_of(made)}
    usable = [(bug, files[0]) for bug, files in changed.items() if len(files) == 1]
    if not usable:
        raise BenchError(f"no reference patch of {made.name} changes just one file")

    def measure(builds: BuildManager, bug: Bug, file: str) -> Candidate:
        patch = Patch(source=source, diff=unique_fix(repository, bug, file))
        known, started = len(builds_in(scratch)), time.monotonic()
        build = builds.build(BuildSpec(patches=(patch,)))
        seconds = round(time.monotonic() - started, 3)
        if not build.ok:
            raise BenchError(f"the reference patch of {bug.label} does not build: {build.problem}")
        return Candidate(
            bug=bug.label,
            seconds=seconds,
            how=" and ".join(sorted({line.how for line in builds_in(scratch)[known:]})) or None,
            by_hand=plain.by_hand(by_hand, patch, file) if by_hand.exists() else None,
        )

    with open_builds(challenge, SandboxChoice.LOCAL, load_settings(), jobs=1) as builds:
        if not (head := builds.build(HEAD)).ok:
            raise BenchError(f"{made.name} does not build: {head.problem}")
        return Candidates(
            version=product.version(),
            warm_up=measure(builds, *usable[-1]),
            candidates=[measure(builds, *each) for each in usable],
            left_out=[bug.label for bug, files in changed.items() if len(files) != 1],
        )


def unique_fix(repository: Path, bug: Bug, file: str) -> str:
    """The bug's reference patch, with a last line in `file` that no cache has seen."""
    name = f"candidate_{uuid.uuid4().hex}"
    # ccache sees through a comment. In Java, a declaration there would add a class.
    line = f"// {name}" if file.endswith(".java") else f"typedef int {name};"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        git(folder, "clone", "--quiet", "--shared", str(repository), ".")
        git(folder, "apply", str(bug.folder / "patch.diff"))
        with (folder / file).open("a") as text:
            text.write(f"\n{line}\n")
        return git(folder, "diff") or ""


def changed_files(repository: Path, bug: Bug) -> list[str]:
    listed = git(repository, "apply", "--numstat", "-z", str(bug.folder / "patch.diff")) or ""
    return [entry.split("\t", 2)[-1] for entry in listed.split("\0")[:-1]]
