"""What every sandbox offers: the four commands of a challenge's `run.sh`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from crs.errors import BadInput
from crs.process import Completed, Limits
from crs.store import safe_fs

SCRIPTS = "/usr/local/sbin/container_scripts"
ENTRY = "cmd_harness.sh"

# Where the program's own folders appear inside a sandbox.
TOOLS = "/crs/tools"
EXCHANGE = "/crs/exchange"
CCACHE = "/crs/ccache"

# Threads count too. A thousand sanitized processes take gigabytes, and a JVM on a large machine
# has a few hundred threads. Builds and tests run many programs side by side.
HARNESS_PROCESS_LIMIT = 1024
PROCESS_LIMIT = 4096
ENV_FILE_LIMIT = 64 << 10


@dataclass(frozen=True)
class Mount:
    """A folder of the host, and where a sandbox sees it."""

    host: Path
    guest: str
    writable: bool = False


@dataclass(frozen=True)
class Command:
    """What to run. `args` are the blob and harness for `run_pov`, and an argv for `custom`."""

    verb: Literal["build", "run_pov", "run_tests", "custom"]
    args: tuple[str, ...]
    limits: Limits
    env: Mapping[str, str] = field(default_factory=dict)
    mounts: tuple[Mount, ...] = ()
    on_line: Callable[[str], None] | None = None
    needs_out: bool = True
    """Without it, the command cannot touch the logs that `run.sh` writes into `out/`."""
    devices: tuple[str, ...] = ()
    """Under `run.sh`, the challenge's own settings pass them instead."""
    largest_file: int | None = None
    """In bytes. `run.sh` sets no such limit."""
    builds: bool = False
    """Whether it is a `custom` command that stands for a build."""

    @property
    def process_limit(self) -> int:
        many = self.builds or self.verb in ("build", "run_tests")
        return PROCESS_LIMIT if many else HARNESS_PROCESS_LIMIT


class Sandbox(Protocol):
    """Runs a challenge's commands in isolation."""

    name: str
    system: str
    """It changes when the compilers do."""

    def search_path(self) -> str:
        """The `PATH` that commands get unless they set another."""

    def run(self, root: Path, command: Command) -> Completed:
        """Run in the copy of the challenge at `root`, and give the inner command's exit code.

        The folder around `root` is for the sandbox's own files.
        Raises `BrokenEnvironment` if the sandbox itself does not start.
        """

    def sweep(self, worker: str = "") -> None:
        """Remove whatever a killed process left running."""


def inner_command(root: Path, command: Command) -> list[str]:
    """What `run.sh` would start in the container. A PoV is put where that looks for it."""
    if command.verb == "custom":
        return list(command.args)
    if command.verb == "run_pov":
        blob, harness = command.args
        safe_fs.replace_file(root / "work" / "tmp_blob", Path(blob).read_bytes())
        return [ENTRY, "pov", "/work/tmp_blob", harness]
    return [ENTRY, {"build": "build", "run_tests": "tests"}[command.verb], *command.args]


def read_env_file(root: Path) -> dict[str, str]:
    """`.env.docker`, read as Docker reads it: no quoting, and no expansion."""
    path = root / ".env.docker"
    if not path.is_file():
        return {}
    if path.stat().st_size > ENV_FILE_LIMIT:
        raise BadInput(f"{path} is larger than {ENV_FILE_LIMIT >> 10} KiB")
    variables = {}
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").split("\n"), 1):
        if "\0" in line:
            raise BadInput(f"{path}, line {number}: it holds a NUL; save the file as UTF-8")
        name, equals, value = line.lstrip().partition("=")
        if equals and name[:1] not in ("#", ""):
            if name.split() != [name]:
                raise BadInput(f"{path}, line {number}: write NAME=value, with no space before =")
            variables[name] = value
    return variables
