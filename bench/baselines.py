"""Plain libFuzzer, AFL++ with CmpLog and Jazzer, in the same sandbox as the system's jobs."""

import hashlib
import math
import shutil
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from bench import meter, seeds
from bench.errors import BenchError
from bench.rig import Rig
from bench.trial import Saved
from crs.build.workspace.workspace import Workspace
from crs.sandbox.bubblewrap import isolation
from crs.sandbox.protocol import EXCHANGE, read_env_file
from crs.store import safe_fs

TOOLS = ("libfuzzer", "libfuzzer-fork", "afl", "jazzer")
_SCRIPT = Path(__file__).with_suffix(".sh")
_AFL_DRIVER = Path("/usr/lib/afl/libAFLDriver.a")
_AFL_COPY = f"{EXCHANGE}/afl"
_AFL = {"CC": "afl-clang-fast", "CXX": "afl-clang-fast++", "AFL_PATH": _AFL_COPY}
_AFL["LIB_FUZZING_ENGINE"] = f"{_AFL_COPY}/{_AFL_DRIVER.name}"
_AFL_CALLS = ("read", "write", "open", "close", "fcntl", "pipe", "dup2", "sigaction")


def fitting(language: str) -> list[str]:
    """The baselines that are run unless others are named."""
    return ["jazzer"] if language == "java" else ["libfuzzer", "afl"]


def build(tool: str, rig: Rig, made: Path) -> Path:
    """The folder of the tool's harnesses, built if need be."""
    language = rig.builds.challenge.project.language
    if (tool == "jazzer") != (language == "java"):
        other = fitting(language)[0]
        raise BenchError(f"{tool} cannot fuzz {made.name}; pass --tool {other} --tool crs")
    folder = made / "builds" / tool.removesuffix("-fork")
    if folder.exists():
        return folder
    if tool == "afl":
        if not _AFL_DRIVER.exists():
            raise BenchError("AFL++ is not installed; run: apt-get install afl++")
        variants = {"": _AFL, ".cmplog": {**_AFL, "AFL_LLVM_CMPLOG": "1"}}
    elif tool == "jazzer":
        variants = {"": {}}
    else:
        stock = read_env_file(rig.builds.challenge.root)
        names = ("CP_HARNESS_EXTRA_CFLAGS", "CP_HARNESS_EXTRA_CXXFLAGS")
        variants = {"": {n: f"{stock.get(n, '')} -fsanitize=fuzzer-no-link" for n in names}}
    draft = folder.with_suffix(".draft")
    safe_fs.remove(draft)
    for suffix, env in variants.items():
        workspace = Workspace(rig.builds.config, rig.builds.folder / f"{tool}{suffix}")
        if tool == "afl":
            _copy_afl(workspace.exchange_folder("afl"))
        # A Java harness needs the jars of the project's own build.
        skip = {} if tool == "jazzer" else {"CP_BASE_BUILD_PREFIX": "true"}
        seconds = rig.builds.settings.build_timeout
        done = workspace.custom(["cmd_harness.sh", "build"], seconds, env=env | skip)
        if not done.ok:
            raise BenchError(f"{made.name} does not build for {tool}:\n{done.tail()}")
        if not draft.exists():
            shutil.copytree(workspace.root / "out", draft)
        for harness in rig.builds.challenge.project.harnesses.values():
            shutil.copy(workspace.root / harness.binary, draft / f"{harness.name}{suffix}")
        workspace.discard()
    return draft.rename(folder)


def _copy_afl(folder: Path) -> None:
    """Its fork server then calls glibc by other names, out of the reach of a project's --wrap."""
    shutil.copytree(_AFL_DRIVER.parent, folder, dirs_exist_ok=True)
    renamed = [f"--redefine-sym={name}=__{name}" for name in _AFL_CALLS]
    for path in (*folder.glob("afl-compiler-rt.o"), *folder.glob("*-rt-64.o")):
        subprocess.run(["objcopy", *renamed, path], check=True)


def run(
    tool: str,
    rig: Rig,
    built: Path,
    folder: Path,
    seconds: int,
    starting: Sequence[bytes] | None = None,
    enough: Callable[[], bool] = lambda: False,
    cpu_limit: float = math.inf,
) -> meter.Usage:
    """With no `starting` inputs given, they are those of the fixed rule in `seeds`."""
    root = rig.builds.challenge.root
    harnesses = {key: h.name for key, h in rig.builds.challenge.project.harnesses.items()}
    shutil.copytree(built, folder / "out")
    shutil.copy(_SCRIPT, folder)
    (folder / "dictionary").write_bytes(seeds.find_dictionary(root / "src", rig.source))
    (folder / "seeds").mkdir()
    if starting is None:
        starting = seeds.find_seeds(root / "src", rig.source)
    # AFL++ needs a seed, and a newline is what libFuzzer takes when it has none.
    for seed in starting or [b"\n"]:
        (folder / "seeds" / hashlib.sha1(seed).hexdigest()).write_bytes(seed)

    argv: list[str | Path] = [*isolation(), "--ro-bind", root / "src", "/src", "--tmpfs", "/work"]
    argv += ["--ro-bind", root / "container_scripts", "/scripts"]
    argv += ["--bind", folder / "out", "/out", "--bind", folder, "/trial", "/usr/bin/env", "-i"]
    env = {"PATH": "/usr/bin:/bin", "SRC": "/src", "OUT": "/out", "WORK": "/work", "HOME": "/tmp"}
    argv += [f"{name}={value}" for name, value in {**env, **read_env_file(root)}.items()]
    argv += ["bash", f"/trial/{_SCRIPT.name}", tool, str(seconds), *harnesses.values()]
    usage = meter.run(argv, folder / "log", seconds, enough=enough, cpu_limit=cpu_limit)
    if usage.wall_seconds < seconds - 2 and usage.cpu_seconds < cpu_limit and not enough():
        raise BenchError(f"{tool} stopped early; see {folder / 'log'}")
    safe_fs.remove(folder / "out")
    return usage


def saved(rig: Rig, folder: Path, started: float) -> list[Saved]:
    found = []
    for key, harness in rig.builds.challenge.project.harnesses.items():
        for pattern in ("crashes/crash-*", "new/crash-*", "default/crashes/id*"):
            for path in (folder / harness.name).glob(pattern):
                with suppress(FileNotFoundError):  # A trial that is under way moves them.
                    found.append(Saved(key, path, path.stat().st_mtime - started))
    return found
