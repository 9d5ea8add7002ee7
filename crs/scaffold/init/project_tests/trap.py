"""Shows that a command runs the project's code, and fails when that code does.

A trial compiles `trap.h` into each unit. Its constructor leaves a mark, and once the trap is armed
it also ends the program. A linter, an installer or a test of the system's copy leaves no mark, and
a command that ignores its programs' exit codes passes while the trap is armed.
"""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from crs.code.file_roles import suggests_scaffolding
from crs.code.text import encode
from crs.process import Completed
from crs.scaffold.init.build_systems import TRACK_DEPENDENCIES, BuildCommands, is_aside, own_units
from crs.scaffold.init.repository import Repository
from crs.scaffold.init.trial_workspace import TrialWorkspace
from crs.store import safe_fs

_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".inl", ".ipp")
_SPARE_SECONDS = 60


class Trap:
    """Runs `cp_tests` with the trap in it."""

    def __init__(self, repository: Repository, trial: TrialWorkspace) -> None:
        self._trial = trial
        units = own_units(repository)
        names = sorted({PurePosixPath(path).name for path in units})
        safe_fs.replace_file(
            safe_fs.inside(trial.root, "work/trap.units"), encode("\n".join(names) + "\n")
        )
        self._kinds = ["project", "other"] if _code_is_included(repository, units) else ["project"]

    def run(
        self, steps: BuildCommands, seconds: float, armed: str = "none", after: int = 0
    ) -> Completed:
        self._trial.writer.write_tests(steps)
        return self._trial.test(seconds, f"CRS_TRAP={armed}", f"CRS_TRAP_AFTER={after}")

    def marked(self, name: str) -> bool:
        """Whether the last run left this mark."""
        return safe_fs.inside(self._trial.root, f"work/trap/{name}").exists()

    def sprung(self) -> str | None:
        """The kind of unit with the project's code that the last run's programs had, if any."""
        return next((kind for kind in self._kinds if self.marked(f"{kind}-ran")), None)

    def prove(self, steps: BuildCommands, passed: Completed) -> BuildCommands | str:
        """The commands that have just passed, fit to be run again, or else why they are no test."""
        if not (kind := self.sprung()):
            return "runs no program that is built from the project's code"
        # A command that builds too may run a generator, whose failure would prove nothing.
        compiled = self._trial.read("work/trap/checking").split()
        units = 0 if steps.system in TRACK_DEPENDENCIES else compiled.count(encode(kind))
        seconds = 2 * passed.seconds + _SPARE_SECONDS
        # A second run in one folder may stumble on what the first left, or have nothing to do.
        for fresh in (True,) if units else (False, True):
            done = self.run(replace(steps, fresh=fresh), seconds, kind, units)
            if self.marked(f"{kind}-ran") and not done.ok:
                return replace(steps, fresh=steps.fresh or fresh)
        return "passes even when the project's code fails"


def _code_is_included(repository: Repository, units: list[str]) -> bool:
    """Whether a test's own unit holds the project's code, as with a header-only library."""
    sizes = repository.sizes
    headers = [p for p in sizes if p.endswith(_HEADERS) and not is_aside(p)]
    in_headers = sum(sizes[path] for path in headers if not suggests_scaffolding(path))
    if in_headers >= sum(sizes[path] for path in units):
        return True
    names = {PurePosixPath(path).name for path in units}
    return any(
        PurePosixPath(name).name in names
        for path, code in repository.code_naming(sorted(names)[:500]).items()
        if path not in units
        for name in re.findall(r'#\s*include\s*[<"]([^">\n]+)', code)
    )
