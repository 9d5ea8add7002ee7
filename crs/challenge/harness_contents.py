"""What the build of the head put into the harnesses. Paths start at `src/`."""

from crs.domain import Record


class TranslationUnit(Record):
    """A C or C++ translation unit of the project that went into a harness."""

    path: str
    sanitized: bool


class HarnessContents(Record):
    """The units in each harness, and the files that the harnesses depend on."""

    units: dict[str, tuple[TranslationUnit, ...]]
    """By the harness's id."""
    project: frozenset[str] = frozenset()
    """The files that are shown to be the project's code, whatever they are called."""
    used: frozenset[str] | None = None
    """Every file on which a harness may depend. None if the build could not be recorded."""
