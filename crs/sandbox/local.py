"""The local sandbox: the challenge's `container_scripts/` under bubblewrap, on the host's tools."""

import platform
import resource
import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path

from crs import process
from crs.errors import BadInput, BrokenEnvironment
from crs.sandbox.protocol import PROCESS_LIMIT, Command, read_env_file
from crs.store import trees

SCRIPTS = "/usr/local/sbin/container_scripts"
_STAND_INS = "/crs/stand-ins"
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/usr/sbin:/bin:/sbin"
SYSTEM_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
# Of /etc, only what a toolchain needs: the rest may hold secrets.
_ETC = ("alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "passwd", "group", "hosts")
_INNER = {"build": "build", "run_pov": "pov", "run_tests": "tests"}


def isolation() -> list[str]:
    """bubblewrap's arguments for a read-only system with no network, home or other process."""
    args = [*_fixed_addresses(), "bwrap", "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
    for name in SYSTEM_FOLDERS:
        if Path(name).is_symlink():
            args += ["--symlink", str(Path(name).readlink()), name]
        else:
            args += ["--ro-bind-try", name, name]
    # Debian's JDKs and Maven keep their settings there. Maven's settings.xml may hold passwords.
    jdks = (path.name for path in Path("/etc").glob("java*"))
    for name in (*_ETC, *jdks, "maven/m2.conf", "maven/logging"):
        args += ["--ro-bind-try", f"/etc/{name}", f"/etc/{name}"]
    args += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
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


def _process_cap() -> list[str]:
    """The kernel stops a fork bomb at once. It exempts root, whose processes are only counted."""
    allowed, _ = resource.getrlimit(resource.RLIMIT_NPROC)
    prlimit = shutil.which("prlimit", path=SYSTEM_PATH)
    if not prlimit or 0 <= allowed <= PROCESS_LIMIT:
        return []
    return [prlimit, f"--nproc={PROCESS_LIMIT}"]


def _file_cap(size: int | None) -> list[str]:
    allowed, _ = resource.getrlimit(resource.RLIMIT_FSIZE)
    prlimit = shutil.which("prlimit", path=SYSTEM_PATH)
    if not prlimit or size is None or 0 <= allowed <= size:
        return []
    return [prlimit, f"--fsize={size}"]


class LocalSandbox:
    name = "local"

    def __init__(self, challenge_root: Path) -> None:
        if not (challenge_root / "container_scripts" / "cmd_harness.sh").is_file():
            raise BadInput(
                f"{challenge_root} has no container_scripts/cmd_harness.sh, "
                "which the local sandbox runs"
            )
        self._challenge_root = challenge_root

    def search_path(self) -> str:
        return f"{SCRIPTS}:{_STAND_INS}:{SYSTEM_PATH}"

    def run(self, root: Path, command: Command) -> process.Completed:
        inner = list(command.args)
        if command.verb == "run_pov":
            trees.replace_file(root / "work" / "tmp_blob", Path(inner[0]).read_bytes())
            inner[0] = "/work/tmp_blob"
        if command.verb != "custom":
            inner = ["cmd_harness.sh", _INNER[command.verb], *inner]

        args = [*isolation(), "--tmpfs", "/usr/local/sbin"]
        args += ["--bind", str(self._scripts(root)), SCRIPTS]
        args += ["--ro-bind", str(self._stand_ins(root)), _STAND_INS]
        for name in ("src", "out", "work"):
            args += ["--bind", str(root / name), f"/{name}"]
        for mount in command.mounts:
            args += ["--bind" if mount.writable else "--ro-bind", str(mount.host), mount.guest]
        for device in command.devices:
            args += ["--dev-bind", device, device]
        # Set from inside: LD_PRELOAD in a challenge's env file must not reach bubblewrap itself.
        env = {**self._image_env(), **read_env_file(self._challenge_root), **command.env}
        args += ["--chdir", "/work", *_process_cap(), *_file_cap(command.largest_file)]
        args += ["/usr/bin/env", "--"]
        args += [f"{name}={value}" for name, value in env.items()]

        limits = replace(command.limits, processes=PROCESS_LIMIT)
        done = process.run([*args, *inner], limits, on_line=command.on_line)
        if done.code == 1 and done.stderr.startswith(b"bwrap: "):
            raise BrokenEnvironment(f"the local sandbox did not start: {done.tail(1)}")
        return done

    def sweep(self, worker: str = "") -> None:
        """Nothing can be left: bubblewrap dies with its parent, and takes the rest along."""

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
            "HOME": "/tmp",
            "LC_ALL": "C.UTF-8",
            "LOCAL_USER": "",
        }

    def _scripts(self, root: Path) -> Path:
        """A writable, executable copy, as the image has."""
        folder = root.parent / "scripts"
        if not folder.exists():
            trees.copy((self._challenge_root / "container_scripts").resolve(), folder)
            trees.make_writable(folder)
            for path in trees.walk(folder):
                if not path.is_symlink():
                    path.chmod(0o755)
        return folder

    def _stand_ins(self, root: Path) -> Path:
        folder = root.parent / "stand-ins"
        if not folder.exists():
            folder.mkdir()
            (folder / "sudo").write_bytes(Path(__file__).with_name("sudo").read_bytes())
            (folder / "sudo").chmod(0o755)
        return folder
