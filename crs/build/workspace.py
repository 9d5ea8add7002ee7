"""One copy of the challenge, for one job at a time."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from crs.build.ccache import ccache_env
from crs.build.checkout import Checkout
from crs.build.disk_quota import Hoard
from crs.build.kinds import kind_of
from crs.build.toolchain import Kind
from crs.challenge.challenge import Challenge
from crs.config import Settings
from crs.model import Flavour, Target
from crs.process import Completed, Limits
from crs.sandbox.protocol import CCACHE, EXCHANGE, TOOLS, Command, Mount, Sandbox, read_env_file
from crs.store import trees
from crs.store.space import is_full, no_space

_ORGANIZERS = (".git", "exemplar_only", ".internal_only")


@dataclass(frozen=True)
class Workshop:
    """What all the workspaces of a process share."""

    challenge: Challenge
    sandbox: Sandbox
    settings: Settings
    tools: Path
    ccache: Path
    jobs: int
    remote: bool = False
    """Whether workspaces lie on a network volume."""

    @cached_property
    def kind(self) -> Kind:
        return kind_of(self.challenge)


class Workspace:
    """Its flavour is fixed, because `make` does not rebuild for a change of flags.

    `exchange` is a folder that `custom` commands see at `EXCHANGE`. `built` is the `src/` of a
    build of the head, to start from in place of the challenge's own. Once it is `spoilt`, files
    may be missing from it.
    """

    def __init__(
        self,
        shop: Workshop,
        folder: Path,
        flavour: Flavour = Flavour.STOCK,
        built: Path | None = None,
    ) -> None:
        self.shop = shop
        self.challenge = shop.challenge
        self.flavour = flavour
        self.target = Target(flavour=flavour)
        self.spoilt = False
        self._hoard: Hoard | None = None
        # Our own files stay outside the copy, where a link in the challenge could stand in for one.
        self._folder = folder
        self.root = root = folder / "challenge"
        self.exchange = folder / "exchange"
        self.exchange.mkdir(parents=True)
        for entry in self.challenge.root.iterdir():
            if entry.name not in _ORGANIZERS and not entry.name.startswith("img-"):
                trees.copy(built if built and entry.name == "src" else entry, root / entry.name)
        trees.make_writable(root)
        for name in ("src", "out", "work"):
            # These are mounted, and a link would mount what it points to.
            if (root / name).is_symlink():
                (root / name).unlink()
            (root / name).mkdir(exist_ok=True)
        self._checkouts = [
            Checkout(history, root, folder / f"index-{number}")
            for number, history in enumerate(self.challenge.sources.values())
        ]

    def check_out(self, target: Target, *, anew: bool = False) -> None:
        """Raises `PatchDoesNotApply`."""
        self.target, self._hoard = target, None
        for checkout in self._checkouts:
            history = checkout.history
            commit = target.commit if target.source == history.name else None
            diffs = [patch.diff for patch in target.patches if patch.source == history.name]
            checkout.move_to(commit or history.head, diffs, anew=anew)

    def check_out_commits(self, commits: Mapping[str, str]) -> None:
        self.target, self._hoard = Target(flavour=self.flavour), None
        for checkout in self._checkouts:
            checkout.move_to(commits[checkout.history.name], [], anew=True)

    def build(
        self, seconds: float | None = None, *, harnesses_only: bool = False, traced: bool = False
    ) -> Completed:
        """Run the challenge's script. If `traced`, what it did is left in the tray `trace`."""
        # A binary left from another revision would pass for this one's.
        for harness in self.challenge.project.harnesses.values():
            if harness.has_binary:
                trees.remove(trees.inside(self.root, harness.binary))
        for checkout in () if self.shop.kind.exact else self._checkouts:
            checkout.expose_changes()
        command = self._building(seconds)
        env = {**command.env, **self.shop.kind.build_env(self.flavour)}
        env |= {"CP_BASE_BUILD_PREFIX": "true"} if harnesses_only else {}
        if traced:
            self.tray("trace")
            command = replace(command, verb="custom", args=(f"{TOOLS}/tracer/record",))
        return self._run(replace(command, env=env))

    def compile(self, argv: Sequence[str], mounts: Sequence[Mount]) -> Completed:
        """Run a command of ours with the limits and the compiler cache of a build."""
        command = self._building()
        mounts = (*command.mounts, *mounts)
        return self._run(replace(command, verb="custom", args=tuple(argv), mounts=mounts))

    def commands_run(self) -> int:
        """By the build that is under way, or else the last."""
        return len(trees.read_file(self.exchange / "progress", 1 << 24) or b"")

    def run_pov(self, data: bytes, harness: str, seconds: float | None = None) -> Completed:
        blob = self._folder / "blob"
        blob.write_bytes(data)
        args = (str(blob), self.challenge.project.harnesses[harness].name)
        limits = self._limits(seconds or self.shop.settings.pov_timeout)
        return self._run_harness(Command("run_pov", args, limits))

    def run_tests(
        self,
        seconds: float | None = None,
        *,
        env: Mapping[str, str] | None = None,
        stop: threading.Event | None = None,
        on_line: Callable[[str], None] | None = None,
    ) -> Completed:
        limits = self._limits(seconds or self.shop.settings.tests_timeout, self.shop.jobs)
        # A build may have recorded the path of the compiler's stand-in.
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
    ) -> Completed:
        limits = Limits(seconds, self.shop.settings.memory_mb, stop=stop)
        mounts = (Mount(self.shop.tools, TOOLS), Mount(self.exchange, EXCHANGE, writable=True))
        return self._run_harness(Command("custom", tuple(argv), limits, env or {}, mounts, on_line))

    def tray(self, name: str, *, keep: bool = False) -> Path:
        """A folder in the exchange, emptied unless `keep` is set."""
        folder = self.exchange / name
        if not keep or folder.is_symlink() or not folder.is_dir():
            trees.remove(folder)
            folder.mkdir()
        return folder

    def discard(self) -> None:
        trees.remove(self._folder)

    def _building(self, seconds: float | None = None) -> Command:
        trees.remove(self.exchange / "progress")
        limits = self._limits(seconds or self.shop.settings.build_timeout, self.shop.jobs)
        env = self._compiler_env() | {"CRS_PROGRESS": f"{EXCHANGE}/progress"}
        mounts = (*self._compiler_mounts(), Mount(self.exchange, EXCHANGE, writable=True))
        return Command("build", (), limits, env, mounts, builds=True)

    def _run(self, command: Command) -> Completed:
        self._hoard = None
        done = self._start(command)
        if not done.ok and b"No space left on device" in done.stderr:
            raise no_space(self.challenge.scratch)
        self._need_space()
        return done

    def _run_harness(self, command: Command) -> Completed:
        """What harnesses write adds up from one command to the next, until the next build."""
        hoard = self._hoard = self._hoard or Hoard(self._folder)
        limits = replace(command.limits, fills_disk=hoard.is_too_large)
        done = self._start(replace(command, limits=limits, largest_file=hoard.largest_file()))
        if done.ending == "filled the disk" or hoard.is_too_large(at_once=True):
            hoard.remove()
            self.spoilt, done = True, replace(done, ending="filled the disk")
        self._need_space()
        return done

    def _start(self, command: Command) -> Completed:
        return self.shop.sandbox.run(self.root, replace(command, devices=self.shop.kind.devices()))

    def _need_space(self) -> None:
        """What a command does on a full disk says nothing of the code, and must not be kept."""
        for folder in (self.challenge.scratch, self.root):
            if is_full(folder):
                raise no_space(folder)

    def _limits(self, seconds: float, cores: int = 1) -> Limits:
        return Limits(seconds, self.shop.settings.memory_mb * cores)

    def _compiler_mounts(self) -> tuple[Mount, ...]:
        self.shop.ccache.mkdir(parents=True, exist_ok=True)
        return Mount(self.shop.tools, TOOLS), Mount(self.shop.ccache, CCACHE, writable=True)

    def _compiler_env(self) -> dict[str, str]:
        path = read_env_file(self.challenge.root).get("PATH") or self.shop.sandbox.search_path()
        return {
            "PATH": f"{TOOLS}/{self.shop.kind.stand_ins}:{path}",
            "CRS_PATH": path,
            "NPROC_VAL": str(self.shop.jobs),
            "CCACHE_DIR": CCACHE,
            # CMake takes a file for installed if the old copy is less than a second older.
            "CMAKE_INSTALL_ALWAYS": "1",
            # A checkout is always newer than ccache likes its sources to be.
            "CCACHE_SLOPPINESS": "include_file_ctime,include_file_mtime",
            # The tracer learns a unit's headers from their being opened.
            "CCACHE_NOINODECACHE": "1",
            **(ccache_env(self.challenge, self.target) if self.shop.kind.recorded else {}),
        }
