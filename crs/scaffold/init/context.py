"""What the user asked `crs init` for, and what each way of making a challenge is handed."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from crs.config import Settings
from crs.errors import with_detail
from crs.sandbox.host_checks import Check
from crs.scaffold.init.challenge_writer import Draft
from crs.scaffold.init.repository import Repository
from crs.scaffold.init.trial_workspace import TrialWorkspace, rehearse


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


@dataclass(frozen=True)
class InitContext:
    request: InitOptions
    repository: Repository
    draft: Draft
    scratch: Path
    settings: Settings
    tell: Callable[[Check], object]

    def say(self, name: str, detail: str) -> None:
        self.tell(Check(name=name, ok=True, detail=detail))

    def warn(self, name: str, detail: str) -> None:
        self.tell(Check(name=name, ok=False, required=False, detail=detail))

    def rehearse(self) -> AbstractContextManager[TrialWorkspace]:
        return rehearse(self.draft, self.scratch, self.settings, self.request.jobs)

    def runs(self, rehearsal: TrialWorkspace, name: str, path: str) -> bool:
        """Whether a harness that has been built is of use. The user is told either way."""
        replay = rehearsal.replay(name)
        if replay.clean:
            self.say(f"harness {name}", path)
        elif replay.fired:
            how = f" ({replay.crash.title})" if replay.crash else ""
            self.warn(f"harness {name}", f"{path} crashes on a single newline{how}")
        else:
            self.warn(f"harness {name}", with_detail(f"{path} is left out", replay.reason))
        return replay.clean or replay.fired
