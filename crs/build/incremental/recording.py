"""A recorded build: the commands behind the harnesses, with every file that each read and wrote.

Paths are those inside a sandbox. A version, which is one content of a file, is a number.
"""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from crs.build.incremental import programs

MOUNT = "/crs/recording"
AT_HEAD = "at-head"
"""An empty file in the folder of a recording whose commits were the heads when it was made."""


@dataclass(frozen=True)
class Step:
    """One command. `writes` also has the paths of outputs that nothing needs."""

    argv: list[str]
    program: str
    cwd: str
    environment: int
    stdout: str
    inputs: dict[str, int]
    outputs: dict[str, int]
    writes: list[str]

    @property
    def units(self) -> list[str]:
        """The translation units that it compiles."""
        named = {arg.rpartition("/")[2] for arg in self.argv if arg.endswith(programs.UNITS)}
        units = (path for path in self.inputs if path.rpartition("/")[2] in named)
        return list(units) if programs.compiles(self.argv) else []


@dataclass(frozen=True)
class Recording:
    """A recorded build. Its folder has each version in `stock/`, and the rest in `tree/`."""

    folder: Path
    commits: dict[str, str]
    steps: list[Step]
    """In an order in which they can run."""
    environments: list[list[str]]
    tracked: list[str]
    """The repositories' files."""
    sources: dict[str, int]
    """Those that the steps need."""
    final: dict[str, int]
    """Where the build left the versions."""
    in_tree: list[str]
    """Those of `final` that a workspace has once `tree/` is copied over it."""
    build_files: list[str]
    """The repositories' files that decide which commands run, or that reach them in other ways."""
    other_units: list[str]
    """Those that are compiled, but into no harness."""
    mirrors: list[tuple[str, str]]
    """Folders that the build copies, and where to."""
    edited: list[str]
    """The files in those copies that it has changed since."""
    names: list[str]
    """The file names that sources and build files speak of."""

    @property
    def at_head(self) -> bool:
        return (self.folder / AT_HEAD).exists()

    @classmethod
    def read(cls, folder: Path) -> Self:
        fields = json.loads((folder / "recording.json").read_bytes())
        return cls(**fields | {"folder": folder, "steps": [Step(**s) for s in fields["steps"]]})

    def write(self) -> None:
        (self.folder / "recording.json").write_text(json.dumps(asdict(self) | {"folder": None}))
        database = [
            {
                "directory": step.cwd,
                "file": unit,
                "arguments": _as_typed(step.argv),
                **({"output": next(iter(step.outputs))} if step.outputs else {}),
            }
            for step in self.steps
            for unit in step.units
        ]
        (self.folder / "compile_commands.json").write_text(json.dumps(database, indent=1))


def _as_typed(argv: list[str]) -> list[str]:
    return [os.path.split(argv[1])[1], *argv[2:]] if programs.is_wrapper(argv) else argv
