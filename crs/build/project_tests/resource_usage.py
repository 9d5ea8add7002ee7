"""What a build costs: the time and memory of its tests, and its size on disk."""

import re
from pathlib import Path

from crs.build.workspace import sandbox_tools
from crs.build.workspace.workspace import Workspace
from crs.domain import Record
from crs.errors import BrokenEnvironment, with_detail
from crs.sandbox.protocol import EXCHANGE
from crs.store import safe_fs

_RUNNER = Path(__file__).with_name("resource_usage_main.py")
_LIBRARY = re.compile(r"\.(jar|class|so(\.\d+)*)$")


class ResourceUsage(Record):
    """What one run of the tests used, less its compilers. `problem` is set if they failed.

    `seconds` are the CPU's, `peak_kb` is of the largest process, and `faults` are the minor ones.
    """

    seconds: float
    peak_kb: int
    faults: int
    problem: str = ""


def measure_tests(workspace: Workspace) -> ResourceUsage:
    """Only a process within the sandbox can tell, since Docker's are no children of ours."""
    config = workspace.config
    (workspace.exchange_folder("meter") / "meter.py").write_bytes(_RUNNER.read_bytes())
    argv = ["env", *sandbox_tools.python(config.tools)]
    argv += [f"{EXCHANGE}/meter/meter.py", "cmd_harness.sh", "tests"]
    env = {"NPROC_VAL": str(config.jobs), "CCACHE_DISABLE": "1"}
    done = workspace.custom(argv, config.settings.tests_timeout, env=env)
    said = re.findall(rb"(?m)^crs: used (\d+\.\d+) (\d+) (\d+)$", done.stdout)
    if done.ending != "exited":
        return ResourceUsage(seconds=0, peak_kb=0, faults=0, problem=f"the tests {done.how}")
    if not said:
        raise BrokenEnvironment(
            with_detail("cannot measure the tests in the sandbox", done.tail(5))
        )
    cpu, peak_kb, faults = said[-1]
    output = [line for line in done.tail(4).splitlines() if line and "crs: used " not in line]
    problem = "" if done.ok else ": ".join(["the tests fail", *output[-1:]])
    return ResourceUsage(
        seconds=float(cpu), peak_kb=int(peak_kb), faults=int(faults), problem=problem
    )


def size_on_disk(workspace: Workspace) -> int:
    """The bytes of the harnesses, the sources' artifacts and the libraries in `out/`."""
    root = workspace.root
    files = {safe_fs.inside(root, path) for path in workspace.challenge.project.artifacts}
    files.update(path for path in safe_fs.walk(root / "out") if _LIBRARY.search(path.name))
    return sum(path.lstat().st_size for path in files if path.is_file())
