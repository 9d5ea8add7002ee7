"""What an OSS-Fuzz folder's build went without, and what to do about it if the build fails."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from crs.build.diagnosis.failed_build import explain
from crs.build.diagnosis.missing_packages import missing_warning
from crs.build.project_tests.results import listed
from crs.code.text import decode, printable
from crs.process import Completed
from crs.scaffold.init.trial_workspace import TrialWorkspace

_WIDTH = 200
_NETWORK = re.compile(
    r"(?i)could not resolve|couldn't resolve|name resolution|network is unreachable|download failed"
)
_MISSING = re.compile(r"the (.+) is missing")


@dataclass(frozen=True)
class Omissions:
    """What `ossfuzz.sh` noted. `downloads` has the URL of each that was not supplied, by name."""

    downloads: dict[str, str]
    failed_steps: list[str]
    forgiven: list[str]

    @classmethod
    def of(cls, trial: TrialWorkspace) -> "Omissions":
        missing, failed, forgiven = (
            printable(decode(trial.read(f"work/oss-fuzz/{name}", 1 << 20))).splitlines()
            for name in ("missing", "failed", "forgiven")
        )
        pairs = (line.rpartition(" ")[::2] for line in missing)
        return cls(dict(pairs), *([line[:_WIDTH] for line in each] for each in (failed, forgiven)))

    def warnings(self) -> Iterator[str]:
        """For a build that worked."""
        if self.downloads:
            yield (
                f"not downloaded: {listed(self.downloads.values(), 3)}. To use one, give a copy "
                f"called {listed(self.downloads, 3)}: --with FOLDER"
            )
        yield from (f"this step failed: RUN {step}" for step in self.failed_steps)
        if self.forgiven:
            yield f"seeds or dictionaries may be missing, as this failed: {self.forgiven[0]}"


def failure(done: Completed, omissions: Omissions, packages: Sequence[str]) -> str:
    """The cause, and then only the advice that the log bears out."""
    cause = explain(done, "build.sh")
    return "\n".join([cause, *_advice(cause, done.tail(), omissions, packages)])


def _advice(cause: str, tail: str, omissions: Omissions, packages: Sequence[str]) -> Iterator[str]:
    def give(name: str) -> str:
        url = omissions.downloads[name]
        return f"The folder downloads {url}. Give a copy called {name}: --with FOLDER"

    lacking = _MISSING.match(cause)
    warning = missing_warning(packages)
    named = [n for n in omissions.downloads if re.search(rf"(?<![\w-]){re.escape(n)}\b", tail)]
    if named:
        yield give(named[0])
    elif _NETWORK.search(tail):
        yield "The sandbox has no network. Give what the script would download: --with FOLDER"
    elif doubts := [
        *([warning] if warning else []),
        *(f"This step of the Dockerfile failed: RUN {step}" for step in omissions.failed_steps[:1]),
        *map(give, list(omissions.downloads)[:3]),
    ]:
        yield "These may be the cause:"
        yield from doubts
    elif lacking and "apt-get" not in lacking.string.splitlines()[0]:
        yield f"If the {lacking[1]} is not the project's own, install the package that has it."
    elif not lacking:
        yield (
            "No package or download that the folder names is missing. It may be written for "
            "another revision of the project, or for a newer compiler than this machine's."
        )
