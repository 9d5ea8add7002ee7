"""The shell script that reruns some steps of a recording, each with the files that it had then."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from shlex import join, quote

from crs.build.incremental import programs
from crs.build.incremental.plan import takes_flags
from crs.build.incremental.recording import Recording, Step
from crs.sandbox.protocol import EXCHANGE, TOOLS

SCRIPT_FOLDER = f"{EXCHANGE}/rebuild"
COMPILER_FAILED = "crs: the compiler failed"
ABSENT = ""
"""As the content of a path."""
# The tracer and make's job server are not there to be used.
_DROPPED = ("LD_PRELOAD=", "MAKEFLAGS=", "MFLAGS=", "CRS_PROGRESS=")


class RebuildScript:
    """A script in the making. Actions that touch no common path run in parallel, in waves.

    `holds` says of each path which file it is a copy of, after the actions added so far.
    """

    def __init__(
        self, recording: Recording, holds: dict[str, str | None], env: Mapping[str, str]
    ) -> None:
        self.holds = holds
        self.touched: set[str] = set()
        self._recording = recording
        self._env = [f"{name}={value}" for name, value in env.items()]
        self._waves: dict[int, list[str]] = defaultdict(list)
        self._copies: dict[int, list[str]] = defaultdict(list)
        self._folders: set[str] = set()
        self._written: dict[str, int] = {}
        self._read: dict[str, int] = {}
        self._floor = 0

    def put(self, path: str, content: str) -> None:
        if self.holds.get(path) != content:
            copy = f"cp -P --remove-destination {join([content, path])}"
            wave = self._place([content], [path])
            self._copies[wave].append(f"rm -f {quote(path)}" if content == ABSENT else copy)
            self.holds[path] = content

    def run(self, step: Step, saved: Mapping[int, str]) -> None:
        """`saved` is where each of its outputs is copied to."""
        wave = self._place(step.inputs, [*step.writes, *saved.values()])
        self._folders.add(step.cwd)
        # An archiver would add to what is there.
        lines = [join(["rm", "-f", *(path for path in step.outputs if path not in step.inputs)])]
        lines.append(f"cd {quote(step.cwd)}")
        output = f" >{quote(step.stdout)}" if step.stdout else ""
        failed = f"echo {COMPILER_FAILED}; " if programs.compiles(step.argv) else ""
        lines.append(f"{self._command(step)}{output} </dev/null || {{ {failed}exit; }}")
        lines += [join(["cp", path, saved[version]]) for path, version in step.outputs.items()]
        self._waves[wave].append("\n".join([*lines, f"echo >>{EXCHANGE}/progress"]))
        self.holds.update(dict.fromkeys(step.writes))
        self.holds.update({path: saved[version] for path, version in step.outputs.items()})
        if not programs.in_toolchain(step.argv):
            self.barrier()  # A changed source may newly include what this generates.

    def barrier(self) -> None:
        """Whatever is added from now on waits for all before it."""
        self._floor = 1 + max([-1, *self._waves, *self._copies])

    def files(self, jobs: int, first: str) -> dict[str, str]:
        """By name in `SCRIPT_FOLDER`. `main` runs the command `first`, and then the others."""
        files: dict[str, str] = {}
        main = ["set -e", first, join(["mkdir", "-p", *sorted(self._folders | {"/"})])]
        for wave in sorted({*self._waves, *self._copies}):
            main += self._copies[wave]
            names = []
            for action in self._waves[wave]:
                names.append(f"{SCRIPT_FOLDER}/{len(files)}.sh")
                # Only this exit code stops xargs.
                files[f"{len(files)}.sh"] = f"set -e\ntrap 'exit 255' EXIT\n{action}\ntrap - EXIT\n"
            if names:
                main.append(f"echo {' '.join(names)} | xargs -n 1 -P {jobs} sh")
        return files | {"main": "\n".join(main) + "\n"}

    def _command(self, step: Step) -> str:
        recorded = self._recording.environments[step.environment]
        env = [line for line in recorded if "=" in line and not line.startswith(_DROPPED)]
        argv = step.argv
        if takes_flags(step) and not programs.is_wrapper(argv):
            env.append(f"CRS_COMPILER={argv[0]}")
            argv = [f"{TOOLS}/bin/clang", *argv[1:]]
        return join(["/usr/bin/env", "-i", "--", *env, *self._env, *argv])

    def _place(self, reads: Iterable[str], writes: Sequence[str]) -> int:
        """The first wave that comes after all that conflict with an action."""
        before = [self._written.get(path, -1) for path in (*reads, *writes)]
        before += [self._read.get(path, -1) for path in writes]
        wave = max(self._floor, 1 + max(before, default=-1))
        self._read.update({path: max(wave, self._read.get(path, 0)) for path in reads})
        self._written.update(dict.fromkeys(writes, wave))
        self._folders.update(map(posixpath.dirname, writes))
        self.touched.update(writes)
        return wave
