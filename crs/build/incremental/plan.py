"""Which steps of a recording a change affects, or why it needs a full build."""

import posixpath
from collections.abc import Mapping, Sequence

from crs.build.incremental import programs
from crs.build.incremental.changes import Difference, NeedsFullBuild
from crs.build.incremental.recording import Recording, Step

_GENERATE_NOTHING = (*programs.UNITS, ".h", ".hh", ".hpp", ".md", ".rst")


def affected(recording: Recording, changes: Mapping[str, Difference]) -> list[Step]:
    """The steps to run again for some files of the repositories. Raises `NeedsFullBuild`."""
    build_files = set(recording.build_files)
    for path in changes:
        if path in build_files:
            raise NeedsFullBuild(f"the build file {_short(path)} differs")
    _check_unread(recording, [p for p, how in changes.items() if how == "changed"])
    if any(how != "changed" for how in changes.values()):
        _check_listings(recording, changes)
    return _downstream(recording, {recording.sources[p] for p in changes if p in recording.sources})


def instrumented(recording: Recording) -> list[Step]:
    """The steps that another variant's flags affect. Raises `NeedsFullBuild`."""
    steps = _downstream(recording, set(), sanitized=True)
    if not any(step.units and takes_flags(step) for step in steps):
        raise NeedsFullBuild("clang was not seen to compile with a sanitizer")
    return steps


def takes_flags(step: Step) -> bool:
    clang = programs.is_wrapper(step.argv) or "clang" in posixpath.basename(step.program)
    return clang and programs.sanitizes(step.argv)


def _downstream(recording: Recording, stale: set[int], *, sanitized: bool = False) -> list[Step]:
    steps = []
    for step in recording.steps:
        if (sanitized and takes_flags(step)) or not stale.isdisjoint(step.inputs.values()):
            stale.update(step.outputs.values())
            steps.append(step)
    return steps


def _check_unread(recording: Recording, paths: Sequence[str]) -> None:
    """A file that no command read may matter all the same."""
    unread = [path for path in paths if path not in recording.sources]
    tracked = set(recording.tracked) if unread else set()
    stems = {posixpath.splitext(path)[0] for path in recording.sources} if unread else set()
    for path in unread:
        stem, ending = posixpath.splitext(path)
        if path not in tracked:
            raise NeedsFullBuild(f"{_short(path)} is in no source's history")
        # `make` leaves a committed parser alone until its grammar is the newer.
        if (stem in stems or f"{stem}.tab" in stems) and ending not in _GENERATE_NOTHING:
            raise NeedsFullBuild(f"a source may be generated from {_short(path)}")


def _check_listings(recording: Recording, changes: Mapping[str, Difference]) -> None:
    """A wildcard may pick files, and no command shows that one did.

    So a file may come or go only if nothing but an `#include` leads to files of its kind there.
    """
    named = {
        step.inputs[path]
        for step in recording.steps
        for path in (step.units if programs.compiles(step.argv) else step.inputs)
    }
    named.update(version for path, version in recording.final.items() if path.startswith("/out/"))
    picked = {path for path, version in recording.sources.items() if version in named}
    patterns = set(map(_folder_and_suffix, (*picked, *recording.build_files)))
    harmless = {posixpath.dirname(path) for path in recording.other_units}
    harmless -= {posixpath.dirname(path) for path in picked}
    names = set(recording.names)
    for path, how in changes.items():
        if how == "removed" and path in picked:
            raise NeedsFullBuild(f"{_short(path)} is removed")
        if how == "added":
            unit = path.endswith(programs.UNITS) and posixpath.dirname(path) not in harmless
            if unit or _folder_and_suffix(path) in patterns or posixpath.basename(path) in names:
                raise NeedsFullBuild(f"{_short(path)} is added")


def _folder_and_suffix(path: str) -> tuple[str, str]:
    return posixpath.dirname(path), posixpath.splitext(path)[1]


def _short(path: str) -> str:
    return path.removeprefix("/src/")
