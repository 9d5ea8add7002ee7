"""The options of `crs init`, and the context that its steps share."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from crs.build.workspace.workspace import Workspace
from crs.config import ModelSettings, Settings
from crs.domain import SandboxChoice
from crs.errors import with_detail
from crs.platforms.factory import open_builds, open_challenge
from crs.sandbox.host_checks import Check
from crs.scaffold.init.build_systems import BuildCommands, Candidates, candidate_commands
from crs.scaffold.init.challenge_writer import ChallengeWriter
from crs.scaffold.init.repository import Repository
from crs.scaffold.init.trial_workspace import TrialWorkspace


@dataclass(frozen=True)
class InitOptions:
    """The flags of the command, under their own names. `flags` has --cflags and --libs."""

    repository: Path
    destination: Path
    jobs: int = 1
    base: str | None = None
    harnesses: Sequence[str] = ()
    system: str | None = None
    configure: str = ""
    build: str | None = None
    test: str | None = None
    flags: Sequence[str] = ()
    oss_fuzz: Path | None = None
    extras: Sequence[Path] = ()
    undefined: bool = True
    fetch: bool = False
    compiler_cache: Path | None = None
    """One to fill, for the run that follows."""
    models: ModelSettings | None = None
    """Those that may write more harnesses, where any are generated."""
    on_spend: Callable[[float], object] = lambda dollars: None
    """It is told what those models cost."""
    earlier: Mapping[str, bytes] = field(default_factory=dict)
    """Harnesses that were generated at an earlier commit. Those that still build are kept."""
    needs_own: bool = False
    """Whether the repository's harnesses have worked, so that none may stand in for them."""
    tests: bool = True
    """Whether to look for the tests, which only a run needs."""
    generate: bool = False
    """Whether to write harnesses even if the repository has some, which are then left out."""


@dataclass(frozen=True)
class InitContext:
    """What the steps of `crs init` share. `tell` shows the user a result."""

    options: InitOptions
    repository: Repository
    writer: ChallengeWriter
    scratch: Path
    settings: Settings
    tell: Callable[[Check], object]
    generated: dict[str, bytes] = field(default_factory=dict)
    """The files of the harnesses that were written here, by where they would be committed."""

    def say(self, name: str, detail: str) -> None:
        self.tell(Check(name=name, ok=True, detail=detail))

    def warn(self, name: str, detail: str) -> None:
        self.tell(Check(name=name, ok=False, required=False, detail=detail))

    def candidates(self, system: str | None) -> Candidates:
        """The commands to try, with the user's `--build` in place of a build system's."""
        found = candidate_commands(self.repository, system, self.options.configure)
        if command := self.options.build:
            return Candidates([BuildCommands("your command", compile=command)], found.tests)
        return found

    @contextmanager
    def trial_workspace(self) -> Iterator[TrialWorkspace]:
        """Always in the local sandbox: the challenge's image cannot have been built yet."""
        challenge, jobs = open_challenge(self.writer.root, self.scratch), self.options.jobs
        # A command's memory is bounded as for one core, and a build may use several.
        roomy = self.settings.model_copy(update={"memory_mb": self.settings.memory_mb * jobs})
        if (cache := self.options.compiler_cache) and not (self.scratch / "ccache").exists():
            cache.mkdir(parents=True, exist_ok=True)
            self.scratch.mkdir(parents=True, exist_ok=True)
            (self.scratch / "ccache").symlink_to(cache)
        with open_builds(challenge, SandboxChoice.LOCAL, roomy, jobs) as builds:
            yield TrialWorkspace(self.writer, Workspace(builds.config, builds.folder / "trial"))

    def runs(self, trial: TrialWorkspace, name: str, path: str) -> bool:
        """Whether a harness that has been built is of use. The user is told either way."""
        replay = trial.replay(name)
        if replay.clean:
            self.say(f"harness {name}", path)
        elif replay.fired:
            how = f" ({replay.crash.title})" if replay.crash else ""
            self.warn(f"harness {name}", f"{path} crashes on a single newline{how}")
        else:
            # A harness's own word on why it cannot start says more than the log around it.
            why = replay.reason.rpartition("cannot start: ")[2].removesuffix(" libfuzzer exit=1")
            self.warn(f"harness {name}", with_detail(f"{path} is left out", why))
        return replay.clean or replay.fired
