"""The command with which clang can parse a file: the recorded one, or else one worked out."""

import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from crs.build.incremental import plan, programs
from crs.build.incremental.recording import MOUNT, Recording, Step
from crs.build.manager import BuildManager
from crs.build.workspace import sandbox_tools
from crs.code.text import decode
from crs.domain import HEAD, BuildVariant
from crs.platforms.engine import Place
from crs.sandbox.protocol import Mount

_OUTPUT_FLAGS = ("-o", "-MF", "-MT", "-MQ")
_NOT_FOR_PARSING = re.compile(r"-[cS]|-M.*|-o.+|-Wp,-M.*|[^-].*\.(o|a|so[.\d]*)")
_UNITS_TRIED = 4
_FIND_FLAGS = Path(__file__).with_name("find_flags.sh").read_text()


@dataclass(frozen=True)
class Command:
    """It compiles `unit`, and names no output.

    For each file that a recorded command read, `kept` says where that version is now, and
    `origins` which file of a repository it is, if any.
    """

    argv: list[str]
    cwd: str
    unit: str
    kept: Mapping[str, str] = field(default_factory=dict)
    origins: Mapping[str, str] = field(default_factory=dict)
    mounts: Sequence[Mount] = ()

    def origin(self, file: str) -> str:
        path = posixpath.normpath(posixpath.join(self.cwd, file))
        return self.origins.get(path, "") if self.kept else path

    def copies(self, place: Place) -> list[str]:
        own = path_of(place)
        return [path for path, origin in self.origins.items() if origin == own] or [own]


Commands = Callable[[Place, Sequence[Place]], Sequence[Command]]
"""Gives a file's, best first. For a header, those of the other files, its callers, come first."""


def path_of(place: Place) -> str:
    return f"/src/{place[0]}/{place[1]}"


def is_unit(arg: str) -> bool:
    return arg.endswith(programs.UNITS) and not arg.startswith("-")


def recorded(recording: Recording) -> Commands:
    paths = {version: path for path, version in recording.sources.items()}
    steps = [step for step in recording.steps if plan.takes_flags(step)]

    def command(step: Step, unit: str) -> Command:
        return Command(
            _for_parsing(step, unit),
            step.cwd,
            unit,
            {path: f"{MOUNT}/{BuildVariant.STOCK}/{n}" for path, n in step.inputs.items()},
            {path: paths[n] for path, n in step.inputs.items() if n in paths},
            [Mount(recording.folder, MOUNT)],
        )

    def commands(place: Place, callers: Sequence[Place]) -> list[Command]:
        versions = [recording.sources.get(path_of(each)) for each in (place, *callers)]
        found = [(s, u) for s in steps if versions[0] in s.inputs.values() for u in s.units]
        rank = {version: n for n, version in reversed(list(enumerate(versions)))}

        def remoteness(each: tuple[Step, str]) -> tuple[int, bool]:
            is_namesake = Path(each[1]).stem == Path(place[1]).stem
            return rank.get(each[0].inputs[each[1]], len(versions)), not is_namesake

        return [command(*each) for each in sorted(found, key=remoteness)[:_UNITS_TRIED]]

    return commands


def _for_parsing(step: Step, unit: str) -> list[str]:
    program, *args = step.argv[1:] if programs.is_wrapper(step.argv) else step.argv
    kept = [
        arg
        for before, arg in zip([program, *args], args, strict=False)
        if arg not in _OUTPUT_FLAGS and before not in _OUTPUT_FLAGS
        if not _NOT_FOR_PARSING.fullmatch(arg)
        if not is_unit(arg) or before == "-include" or unit.endswith(f"/{posixpath.basename(arg)}")
    ]
    return [program, *kept]


def worked_out(builds: BuildManager) -> Commands:
    """For a build that is not recorded, such as a kernel's. Its image need not have clang."""
    known: dict[Place, Command] = {}

    def commands(place: Place, callers: Sequence[Place]) -> list[Command]:
        if not (unit := next((each for each in (place, *callers) if is_unit(each[1])), None)):
            return []
        if unit not in known:
            clang, root = sandbox_tools.clang(builds.config.tools), f"/src/{unit[0]}"
            # A workspace that was filled from the cache lacks the headers that a build makes.
            for lend in (builds.built, builds.compiled):
                with lend(HEAD) as workspace:
                    argv = ["bash", "-c", _FIND_FLAGS, "find_flags", root, unit[1], *clang]
                    if (done := workspace.compile(argv, ())).ok:
                        break
            flags = decode(done.stdout).splitlines()
            known[unit] = Command([*clang, *flags, path_of(unit)], root, path_of(unit))
        return [known[unit]]

    return commands
