"""What passes between the search, the patch generators and the verifier."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from crs.build.manager import BuildManager
from crs.domain import Crash, Patch, Reproducer
from crs.patch.regression_risk import Evidence
from crs.platforms.engine import TargetLines
from crs.platforms.templating.bug import Bug, Examples
from crs.store.files import Blobs


@dataclass(frozen=True)
class PatchTask(Bug):
    """A bug, with what is needed to test its patches. `other_crashes` are other findings'."""

    corpora: Mapping[str, Blobs]
    dictionary: Sequence[bytes] = ()
    other_crashes: Sequence[Crash] = ()
    targets: Sequence[TargetLines] = ()


class Refused(Exception):
    """A check failed. `reproducer` is an input of the bug that got through, with its `crash`."""

    def __init__(
        self, reason: str, reproducer: Reproducer | None = None, crash: Crash | None = None
    ) -> None:
        super().__init__(reason)
        self.reproducer = reproducer
        self.crash = crash


class GeneratorFailed(Exception):
    """A bug in a generator's own code, which is the `__cause__`. The others can still run."""


class PatchTester(Protocol):
    """The verifier, as a generator may use it to guide its own search."""

    builds: BuildManager
    examples: Examples

    def __call__(self, patch: Patch, /) -> bool:
        """Run the quick checks, at the cost of a build."""

    def prefer(self, patch: Patch) -> None:
        """Put a patch before the others that pass, unless it removes a feature."""

    def judge(self, patch: Patch) -> Evidence | Refused:
        """Run every check."""


class PatchGenerator(Protocol):
    """A source of candidate patches. `name` is its value in `CRS_PATCH_MAKERS`."""

    name: str

    def candidates(self, task: PatchTask, tester: PatchTester) -> Iterator[Patch]:
        """Patches for the verifier, best first."""
