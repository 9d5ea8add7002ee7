"""What to build, and where."""

from enum import StrEnum

from crs.domain.record import Record


class Patch(Record):
    """A unified diff against the head of one source.

    `why` gives the cause and the fix in words, and `doubt` what its generator knows it to give up.
    `chance` is the most that its chance of being right can then be.
    """

    source: str
    diff: str
    why: str = ""
    doubt: str = ""
    chance: float = 1


class SandboxChoice(StrEnum):
    """Where the user wants a challenge's code to run."""

    AUTO = "auto"
    IMAGE = "image"
    DOCKER = "docker"
    LOCAL = "local"


class BuildVariant(StrEnum):
    """The challenge's own build, or one instrumented for fuzzing or for coverage."""

    STOCK = "stock"
    FUZZ = "fuzz"
    COVERAGE = "coverage"


class BuildSpec(Record):
    """What to build: every source at its head, except `source` at `commit`, then the patches.

    A proof needs it `scripted`: made by the challenge's own script, and not by a replay.
    A `provisional` head is made from the build of an earlier head, and is only ever fuzzed.
    """

    source: str | None = None
    commit: str | None = None
    patches: tuple[Patch, ...] = ()
    variant: BuildVariant = BuildVariant.STOCK
    scripted: bool = False
    provisional: bool = False


HEAD = BuildSpec()
