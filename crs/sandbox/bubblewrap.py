"""The local sandbox: the challenge's `container_scripts/` under bubblewrap, on the host's tools."""

import os
import platform
import re
import resource
import shutil
from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from pathlib import Path

from crs import process
from crs.errors import BadInput, BrokenEnvironment, with_detail
from crs.sandbox import bubblewrap_mounts, cgroup, libcxx, seccomp
from crs.sandbox.bubblewrap_mounts import SYSTEM_PATH
from crs.sandbox.protocol import SCRIPTS, Command, inner_command, read_env_file
from crs.store import safe_fs

_COMPILERS = ("clang", "javac")
_SHIMS = "/crs/stand-ins"
# Short of memory, the kernel then ends the sandbox before anything else on the machine.
_ENTER = 'echo 1000 2>&- >/proc/self/oom_score_adj; echo 0 >"$0" && exec "$@"'


def isolation() -> list[str]:
    """bubblewrap's arguments for a read-only system with no network, secret or other process."""
    args = ["/bin/sh", "-c", 'exec "$@" 9<"$0"', str(seccomp.filter_file()), *_fixed_addresses()]
    args += ["bwrap", "--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--seccomp", "9"]
    args += [*bubblewrap_mounts.base(), "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    if Path("/proc/keys").exists():
        args += ["--dev-bind", os.devnull, "/proc/keys"]
    # A root caller is still root to the kernel's settings, whatever capabilities it drops.
    return [*args, "--ro-bind", "/proc/sys", "/proc/sys"]


@cache
def fuzzer_archive() -> Path | None:
    """The host's libFuzzer."""
    if not (clang := shutil.which("clang", path=SYSTEM_PATH)):
        return None
    folder = process.run([clang, "-print-resource-dir"], process.Limits(30)).text.strip()
    machine = platform.machine()
    names = (f"linux/libclang_rt.fuzzer-{machine}.a", f"{machine}-*/libclang_rt.fuzzer.a")
    return next((path for name in names for path in Path(folder).glob(f"lib/{name}")), None)


@cache
def _fixed_addresses() -> list[str]:
    """Sanitizers before clang 18 crash at random under more than 28 bits of address noise."""
    try:
        if int(Path("/proc/sys/vm/mmap_rnd_bits").read_text()) <= 28:
            return []
    except (OSError, ValueError):
        pass
    prefix = ["setarch", platform.machine(), "-R"]
    works = shutil.which("setarch") and process.run([*prefix, "true"], process.Limits(30)).ok
    return prefix if works else []


def _process_cap(limit: int) -> list[str]:
    """The kernel stops a fork bomb at once. It exempts root, for whom there is the cgroup."""
    if tuple(map(int, re.findall(r"\d+", platform.release())[:2])) < (5, 14):
        # There the user's processes outside the sandbox count too.
        limit += int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])
    return _prlimit(resource.RLIMIT_NPROC, "nproc", limit)


def _prlimit(kind: int, option: str, limit: int | None) -> list[str]:
    """The prefix of a command that lowers a resource limit, if it needs lowering."""
    prlimit = shutil.which("prlimit", path=SYSTEM_PATH)
    if not prlimit or limit is None or 0 <= resource.getrlimit(kind)[0] <= limit:
        return []
    return [prlimit, f"--{option}={limit}"]


class LocalSandbox:
    """Runs each command under bubblewrap."""

    name = "local"

    def __init__(self, challenge_root: Path) -> None:
        if not (challenge_root / "container_scripts" / "cmd_harness.sh").is_file():
            raise BadInput(
                f"{challenge_root} has no container_scripts/cmd_harness.sh, "
                "which the local sandbox runs"
            )
        self._challenge_root = challenge_root
        self._overlays: bool | None = None
        compilers = filter(None, (shutil.which(name, path=SYSTEM_PATH) for name in _COMPILERS))
        self.system = repr([(os.path.realpath(c), Path(c).stat().st_size) for c in compilers])

    def search_path(self) -> str:
        return f"{SCRIPTS}:{_SHIMS}:{SYSTEM_PATH}"

    def run(self, root: Path, command: Command) -> process.Completed:
        inner = inner_command(root, command)
        args = [*isolation(), *self._usr(root.parent)]
        args += ["--bind", str(self._scripts(root)), SCRIPTS]
        args += ["--ro-bind", str(self._shims(root)), _SHIMS]
        for name in ("src", "out", "work"):
            args += ["--bind", str(root / name), f"/{name}"]
        for mount in command.mounts:
            args += ["--bind" if mount.writable else "--ro-bind", str(mount.host), mount.guest]
        for device in command.devices:
            args += ["--dev-bind", device, device]
        # Set from inside: LD_PRELOAD in a challenge's env file must not reach bubblewrap itself.
        env = {**self._image_env(), **read_env_file(self._challenge_root), **command.env}
        args += ["--chdir", "/work", *_process_cap(command.process_limit)]
        args += [
            *_prlimit(resource.RLIMIT_FSIZE, "fsize", command.largest_file),
            "/usr/bin/env",
            "--",
        ]
        args += [f"{name}={value}" for name, value in env.items()]

        limits = replace(command.limits, processes=command.process_limit)
        with nullcontext() if os.getuid() else cgroup.capped(command.process_limit) as entrance:
            enter = ["/bin/sh", "-c", _ENTER, str(entrance or os.devnull)]
            done = process.run([*enter, *args, *inner], limits, on_line=command.on_line)
        if done.code and done.stderr.startswith((b"bwrap: ", f"{enter[-1]}: ".encode())):
            raise BrokenEnvironment(with_detail("the local sandbox did not start", done.tail(1)))
        return done

    def sweep(self, worker: str = "") -> None:
        """No process can be left: bubblewrap dies with its parent, and takes the rest along."""
        cgroup.sweep()

    def _usr(self, folder: Path) -> list[str]:
        """As much of /usr as this machine lets a sandbox have writable."""
        overlay = bubblewrap_mounts.overlaid_usr(folder / "usr")
        if self._overlays is None:
            self._overlays = process.run([*isolation(), *overlay, "true"], process.Limits(60)).ok
        if self._overlays:
            return [*overlay, *libcxx.mounts(folder, libcxx.libraries())]
        unlinked = (path for path in libcxx.libraries() if not path.is_relative_to("/usr/local"))
        return [*bubblewrap_mounts.linked_usr_local(), *libcxx.mounts(folder, unlinked)]

    def _image_env(self) -> dict[str, str]:
        return {
            "PATH": self.search_path(),
            "SRC": "/src",
            "OUT": "/out",
            "WORK": "/work",
            "CC": "clang",
            "CXX": "clang++",
            "CCC": "clang++",
            "LIB_FUZZING_ENGINE": str(fuzzer_archive() or "-fsanitize=fuzzer"),
            "HOME": bubblewrap_mounts.home(),
            "LC_ALL": "C.UTF-8",
            "LOCAL_USER": "",
        }

    def _scripts(self, root: Path) -> Path:
        """A writable, executable copy, as the image has."""
        folder = root.parent / "scripts"
        if not folder.exists():
            safe_fs.copy((self._challenge_root / "container_scripts").resolve(), folder)
            safe_fs.make_writable(folder)
            for path in safe_fs.walk(folder):
                if not path.is_symlink():
                    path.chmod(0o755)
        return folder

    def _shims(self, root: Path) -> Path:
        folder = root.parent / "stand-ins"
        if not folder.exists():
            folder.mkdir()
            (folder / "sudo").write_bytes(Path(__file__).with_name("sudo").read_bytes())
            (folder / "sudo").chmod(0o755)
        return folder
