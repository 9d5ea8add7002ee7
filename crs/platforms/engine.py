"""What the stages ask of a fuzzing engine."""

import threading
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

from crs.build.workspace.workspace import Workspace
from crs.challenge.challenge import Challenge
from crs.code.source_file import SourceFile
from crs.domain import Crash, Strategy
from crs.store.files import Blobs

Place = tuple[str, str]
"""A source's name, and a path in it."""

Lines = Mapping[Place, Collection[int]]

LinkedLines = Mapping[Place, Mapping[int, bool]]
"""The lines that have code in a harness, and for each whether its call graph reaches that code."""


def files_at_head(challenge: Challenge, places: Iterable[Place]) -> dict[Place, SourceFile]:
    wanted, files = list(places), dict[Place, SourceFile]()
    for name, history in challenge.sources.items():
        found = history.files((history.head, path) for source, path in wanted if source == name)
        files |= {(name, path): file for (_, path), file in found.items()}
    return files


@dataclass(frozen=True)
class TargetLines:
    """Lines of the head that deserve effort, with the words and numbers that may lead to them."""

    weight: float = 0
    words: Sequence[bytes] = ()
    numbers: Sequence[int] = ()
    lines: Lines = field(default_factory=dict)


@dataclass(frozen=True)
class Progress:
    """A round's running totals. `load_seconds` is how long the starting inputs took to run."""

    executions: int = 0
    coverage: int = 0
    crashes: int = 0
    load_seconds: float = 0
    loaded_coverage: int = 0
    """What the starting inputs covered."""


class Deadline(threading.Event):
    """An event that is set once some seconds have passed, or `sooner` holds."""

    def __init__(self, seconds: float, sooner: Callable[[], bool] = lambda: False) -> None:
        super().__init__()
        self.at = time.monotonic() + seconds
        self._sooner = sooner

    def is_set(self) -> bool:
        return time.monotonic() > self.at or self._sooner()


@dataclass(frozen=True)
class FuzzRound:
    """One round of fuzzing on one core. Its `number` varies what `strategy` leaves open.

    With `mutate` off, the starting inputs are only run. New inputs are added to `corpus`, as are
    those `offered` that add coverage. The first of the `targets` has the whole project's words.
    `on_crash` is called with the first input of each signature at once, with its report if any.
    """

    harness: str
    seconds: float
    corpus: Blobs | None = None
    seeds: Sequence[bytes] = ()
    offered: Sequence[bytes] = ()
    dictionary: Sequence[bytes] = ()
    targets: Sequence[TargetLines] = ()
    number: int = 0
    mutate: bool = True
    strategy: Strategy | None = None
    prune: bool = False
    """Whether to drop from `corpus` the inputs that add no coverage."""
    stop: threading.Event | None = None
    on_progress: Callable[[Progress], None] = lambda _: None
    on_crash: Callable[[str, bytes, Crash | None], None] = lambda *_: None

    @property
    def steering(self) -> Sequence[TargetLines]:
        """`targets`, or else one that has the dictionary."""
        return self.targets or [TargetLines(words=self.dictionary)]


@dataclass(frozen=True)
class FuzzResult:
    """What a round found. `crashes` holds a few of the smallest inputs of each signature.

    `problem` is set if the harness could not be run to the end, so that no crash means nothing.
    `reached` has the target lines that it ran, as far as the edges of the build tell.
    `watched` has those that would be in `reached` if they had run.
    """

    progress: Progress
    crashes: dict[str, list[bytes]] = field(default_factory=dict)
    problem: str = ""
    reached: Lines = field(default_factory=dict)
    watched: Lines = field(default_factory=dict)


@dataclass(frozen=True)
class Observation:
    """The coverage of some inputs together. Those that `crashed` or `hung` add nothing else.

    `lines` says how often each line with code on it ran. `output` is a digest of what was printed.
    """

    lines: dict[Place, dict[int, int]]
    crashed: frozenset[int] = frozenset()
    hung: frozenset[int] = frozenset()
    output: str = ""
    leaked: int = 0


class Engine(Protocol):
    """A fuzzer. It may also be a `Sequencer`, a `Shrinker` or a `Stabiliser`."""

    def fuzz(self, workspace: Workspace, fuzz_round: FuzzRound) -> FuzzResult:
        """Fuzz until the time is up, going on past crashes."""

    def screen(
        self, workspace: Workspace, harness: str, inputs: Sequence[bytes]
    ) -> list[str | None]:
        """The signature of each input's crash, or None: quicker than `run_pov`, but no proof.

        It may give up after half a minute and a second for each input.
        """

    def observe(
        self, workspace: Workspace, harness: str, inputs: Sequence[bytes]
    ) -> Observation | None:
        """Run inputs on a coverage build. None if its tools are missing or it does not run."""


@runtime_checkable
class Sequencer(Protocol):
    """An engine that runs many inputs in one process, so that one can leave state for the next."""

    def run_sequence(
        self, workspace: Workspace, harness: str, inputs: Sequence[bytes]
    ) -> tuple[int, Crash] | None:
        """The first crash, and the position of the input that met it."""

    def symbolise(self, workspace: Workspace, crash: Crash) -> Crash:
        """A report from fuzzing this workspace's build, with its functions and lines."""


@runtime_checkable
class Shrinker(Protocol):
    """An engine whose harness is too slow to start for a batch of candidates at a time."""

    def shrink(self, workspace: Workspace, harness: str, data: bytes, seconds: float) -> bytes:
        """A shorter input with the same crash, or else the input."""


@runtime_checkable
class Stabiliser(Protocol):
    """An engine whose sanitizer may miss the smallest input on another machine."""

    def stabilise(self, workspace: Workspace, harness: str, data: bytes, crash: Crash) -> bytes:
        """An input with the same crash that is harder to miss, or else the input."""
