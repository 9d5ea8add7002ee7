"""One copy of the challenge, for one job at a time."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from crs.build.toolchain import Toolchain
from crs.build.workspace.ccache import ccache_env
from crs.build.workspace.checkout import Checkout
from crs.build.workspace.disk_quota import DiskQuota
from crs.challenge.challenge import Challenge
from crs.config import Settings
from crs.domain import BuildSpec, BuildVariant
from crs.process import Completed, Limits
from crs.sandbox.protocol import CCACHE, EXCHANGE, TOOLS, Command, Mount, Sandbox, read_env_file
from crs.store import safe_fs
from crs.store.disk_space import is_full, no_space

_NOT_COPIED = (".git", "exemplar_only", ".internal_only")


@dataclass(frozen=True)
class BuildConfig:
    """What all the workspaces of a process share."""

    challenge: Challenge
    toolchain: Toolchain
    sandbox: Sandbox
    settings: Settings
    tools: Path
    ccache: Path
    jobs: int
    remote: bool = False
    """Whether workspaces lie on a network volume."""


class Workspace:
    """A copy of the challenge, of one variant, since `make` does not rebuild for new flags.

    `exchange` is a folder that `custom` commands see at `EXCHANGE`. `built` is the `src/` of a
    build of the head, to start from in place of the challenge's own. Once it is `damaged`, files
    may be missing from it.
    """

    def __init__(
        self,
        config: BuildConfig,
        folder: Path,
        variant: BuildVariant = BuildVariant.STOCK,
        built: Path | None = None,
    ) -> None:
        self.config = config
        self.challenge = config.challenge
        self.variant = variant
        self.spec = BuildSpec(variant=variant)
        self.damaged = False
        self._quota: DiskQuota | None = None
        # Our own files stay outside the copy, where a link in the challenge could stand in for one.
        self._folder = folder
        self.root = root = folder / "challenge"
        self.exchange = folder / "exchange"
        self.exchange.mkdir(parents=True)
        for entry in self.challenge.root.iterdir():
            if entry.name not in _NOT_COPIED and not entry.name.startswith("img-"):
                safe_fs.copy(built if built and entry.name == "src" else entry, root / entry.name)
        safe_fs.make_writable(root)
        for name in ("src", "out", "work"):
            # These are mounted, and a link would mount what it points to.
            if (root / name).is_symlink():
                (root / name).unlink()
            (root / name).mkdir(exist_ok=True)
        self._checkouts = [
            Checkout(history, root, folder / f"index-{number}")
            for number, history in enumerate(self.challenge.sources.values())
        ]

    def check_out(self, spec: BuildSpec, *, anew: bool = False) -> None:
        """Raises `PatchDoesNotApply`."""
        self.spec, self._quota = spec, None
        for checkout in self._checkouts:
            history = checkout.history
            commit = spec.commit if spec.source == history.name else None
            diffs = [patch.diff for patch in spec.patches if patch.source == history.name]
            checkout.move_to(commit or history.head, diffs, anew=anew)

    def check_out_commits(self, commits: Mapping[str, str]) -> None:
        self.spec, self._quota = BuildSpec(variant=self.variant), None
        for checkout in self._checkouts:
            checkout.move_to(commits[checkout.history.name], [], anew=True)

    def build(
        self, seconds: float | None = None, *, harnesses_only: bool = False, traced: bool = False
    ) -> Completed:
        """Run the challenge's script. If `traced`, its trace is left in `exchange/trace`."""
        # A binary left from another revision would pass for this one's.
        for harness in self.challenge.project.harnesses.values():
            if harness.has_binary:
                safe_fs.remove(safe_fs.inside(self.root, harness.binary))
        for checkout in () if self.config.toolchain.tracks_dependencies else self._checkouts:
            checkout.force_rebuild_if_needed()
        command = self._building(seconds)
        env = {**command.env, **self.config.toolchain.build_env(self.variant)}
        env |= {"CP_BASE_BUILD_PREFIX": "true"} if harnesses_only else {}
        if traced:
            self.exchange_folder("trace")
            command = replace(command, verb="custom", args=(f"{TOOLS}/tracer/record",))
        return self._run(replace(command, env=env))

    def compile(self, argv: Sequence[str], mounts: Sequence[Mount]) -> Completed:
        """Run a command of ours with the limits and the compiler cache of a build."""
        command = self._building()
        mounts = (*command.mounts, *mounts)
        return self._run(replace(command, verb="custom", args=tuple(argv), mounts=mounts))

    def commands_run(self) -> int:
        """By the build that is under way, or else the last."""
        return len(safe_fs.read_file(self.exchange / "progress", 1 << 24) or b"")

    def run_pov(self, data: bytes, harness: str, seconds: float | None = None) -> Completed:
        blob = self._folder / "blob"
        blob.write_bytes(data)
        args = (str(blob), self.challenge.project.harnesses[harness].name)
        limits = self._limits(seconds or self.config.settings.pov_timeout)
        return self._run_harness(Command("run_pov", args, limits))

    def run_tests(
        self,
        seconds: float | None = None,
        *,
        env: Mapping[str, str] | None = None,
        stop: threading.Event | None = None,
        on_line: Callable[[str], None] | None = None,
    ) -> Completed:
        limits = self._limits(seconds or self.config.settings.tests_timeout, self.config.jobs)
        # A build may have recorded the path of the compiler wrapper.
        env, mounts = {**self._compiler_env(), **(env or {})}, self._compiler_mounts()
        return self._run(Command("run_tests", (), replace(limits, stop=stop), env, mounts, on_line))

    def custom(
        self,
        argv: Sequence[str],
        seconds: float,
        *,
        env: Mapping[str, str] | None = None,
        stop: threading.Event | None = None,
        on_line: Callable[[str], None] | None = None,
        cached: bool = False,
    ) -> Completed:
        """If `cached`, what it compiles goes through the builds' compiler cache."""
        limits = Limits(seconds, self.config.settings.memory_mb, stop=stop)
        tools = self._compiler_mounts() if cached else (Mount(self.config.tools, TOOLS),)
        mounts = (*tools, Mount(self.exchange, EXCHANGE, writable=True))
        env = {**(self._compiler_env() if cached else {}), **(env or {})}
        return self._run_harness(Command("custom", tuple(argv), limits, env, mounts, on_line))

    def exchange_folder(self, name: str, *, keep: bool = False) -> Path:
        """A folder in the exchange, emptied unless `keep` is set."""
        folder = self.exchange / name
        if not keep or folder.is_symlink() or not folder.is_dir():
            safe_fs.remove(folder)
            folder.mkdir()
        return folder

    def discard(self) -> None:
        safe_fs.remove(self._folder)

    def _building(self, seconds: float | None = None) -> Command:
        safe_fs.remove(self.exchange / "progress")
        limits = self._limits(seconds or self.config.settings.build_timeout, self.config.jobs)
        env = self._compiler_env() | {"CRS_PROGRESS": f"{EXCHANGE}/progress"}
        mounts = (*self._compiler_mounts(), Mount(self.exchange, EXCHANGE, writable=True))
        return Command("build", (), limits, env, mounts, builds=True)

    def _run(self, command: Command) -> Completed:
        self._quota = None
        done = self._start(command)
        if not done.ok and b"No space left on device" in done.stderr:
            raise no_space(self.challenge.scratch)
        self._need_space()
        return done

    def _run_harness(self, command: Command) -> Completed:
        """What harnesses write adds up from one command to the next, until the next build."""
        quota = self._quota = self._quota or DiskQuota(self._folder)
        limits = replace(command.limits, fills_disk=quota.is_too_large)
        done = self._start(replace(command, limits=limits, largest_file=quota.largest_file()))
        if done.ending == "filled the disk" or quota.is_too_large(at_once=True):
            quota.remove()
            self.damaged, done = True, replace(done, ending="filled the disk")
        self._need_space()
        return done

    def _start(self, command: Command) -> Completed:
        return self.config.sandbox.run(
            self.root, replace(command, devices=self.config.toolchain.devices())
        )

    def _need_space(self) -> None:
        """What a command does on a full disk says nothing of the code, and must not be kept."""
        for folder in (self.challenge.scratch, self.root):
            if is_full(folder):
                raise no_space(folder)

    def _limits(self, seconds: float, cores: int = 1) -> Limits:
        return Limits(seconds, self.config.settings.memory_mb * cores)

    def _compiler_mounts(self) -> tuple[Mount, ...]:
        self.config.ccache.mkdir(parents=True, exist_ok=True)
        return Mount(self.config.tools, TOOLS), Mount(self.config.ccache, CCACHE, writable=True)

    def _compiler_env(self) -> dict[str, str]:
        path = read_env_file(self.challenge.root).get("PATH") or self.config.sandbox.search_path()
        return {
            "PATH": f"{TOOLS}/bin:{path}",
            "CRS_PATH": path,
            "NPROC_VAL": str(self.config.jobs),
            "CCACHE_DIR": CCACHE,
            # CMake takes a file for installed if the old copy is less than a second older.
            "CMAKE_INSTALL_ALWAYS": "1",
            # A checkout is always newer than ccache likes its sources to be.
            "CCACHE_SLOPPINESS": "include_file_ctime,include_file_mtime",
            # The tracer learns a unit's headers from their being opened.
            "CCACHE_NOINODECACHE": "1",
            **(ccache_env(self.challenge, self.spec) if self.config.toolchain.recorded else {}),
        }
