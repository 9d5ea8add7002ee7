"""What to build, and where."""

from enum import StrEnum

from crs.domain.record import Record


class Patch(Record):
    """A unified diff against the head of one source. `why` gives the cause and the fix in words."""

    source: str
    diff: str
    why: str = ""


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
    """

    source: str | None = None
    commit: str | None = None
    patches: tuple[Patch, ...] = ()
    variant: BuildVariant = BuildVariant.STOCK
    scripted: bool = False


HEAD = BuildSpec()
