"""A file to recompile: its two texts, where its classes go, and the flags that its module had."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from crs.build.incremental.changes import NeedsFullBuild
from crs.platforms.jvm.javac.artifacts import Artifacts, ClassRoot
from crs.platforms.jvm.javac.classfile import ClassFile
from crs.platforms.jvm.javac.sources import JavaFile, JavaSources, code_of

_SAMPLE = 40
_PLACEHOLDER = re.compile(rb"\$\{[\w.-]+\}|@[\w.-]+@")


class JavacFlags(NamedTuple):
    """javac's flags for a module. `level` is the Java release, and `debug` follows `-g:`."""

    level: int
    debug: str
    parameters: bool

    def options(self, *, strict: bool) -> list[str]:
        """With `strict`, code can use only that release's library, and not this JDK's."""
        level = str(self.level)
        options = ["--release", level] if strict else ["-source", level, "-target", level]
        options += ["-parameters"] if self.parameters else []
        options += [f"-g:{self.debug}", "-implicit:none"]
        return [*options, "-proc:none", "-nowarn", "-Xlint:-options"]


@dataclass(frozen=True)
class JavaUnit:
    """A file to recompile. Each of its `locations` has `base`, the script's classes of `old`."""

    source: JavaFile
    old: bytes | None
    new: bytes | None
    locations: list[ClassRoot]
    base: dict[str, bytes]
    flags: JavacFlags


def shipped_unit(source: JavaFile, sources: JavaSources, artifacts: Artifacts) -> JavaUnit:
    """For a file that has classes in the artifacts."""
    sources.check_is_sole_origin(source)
    locations = sources.locations(source)
    if any(map(artifacts.is_prebuilt, locations)):
        raise NeedsFullBuild(f"{source.name} lies in a jar that came with the challenge")
    base, *others = (
        {name: artifacts.bytecode(location, name) for name in sources.classes(source, location)}
        for location in locations
    )
    if not base or any(other != base for other in others):
        raise NeedsFullBuild(f"the artifacts have differing copies of {source.name}")
    old, new = sources.old(source.path), sources.new(source.path)
    flags = _flags(source, sources, artifacts)
    return JavaUnit(source, old, new, locations, base, flags)


def check_placeholders(path: str, old: bytes | None, new: bytes | None) -> None:
    """That the base's text came through unfiltered says nothing of a placeholder that it lacks."""
    if set(_PLACEHOLDER.findall(new or b"")) - set(_PLACEHOLDER.findall(old or b"")):
        raise NeedsFullBuild(f"{path} gains a placeholder, which the build may fill in")


def check_encoding(unit: JavaUnit) -> None:
    """Only the base's own code, beyond ASCII, shows which encoding the script reads."""
    if unit.new is None or unit.new.isascii() or code_of(unit.new).isascii():
        return
    if code_of(unit.old).isascii() or _is_utf8(unit.old or b"") != _is_utf8(unit.new):
        raise NeedsFullBuild(f"nothing shows in which encoding {unit.source.path} is read")


def _is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data


def _flags(source: JavaFile, sources: JavaSources, artifacts: Artifacts) -> JavacFlags:
    """An interface shows little of the flags, so the files beside it are asked too."""

    def classes(each: JavaFile) -> Iterator[ClassFile]:
        for location in sources.locations(each)[:1]:
            yield from (
                artifacts.parsed(location, name) for name in sources.classes(each, location)
            )

    root = source.root
    beside = (each for each in sources.all if each.path.startswith(root) and each.root == root)
    own = next(classes(source))
    debug: set[str] = set()
    parameters = None
    for sample in islice(chain.from_iterable(map(classes, chain([source], beside))), _SAMPLE):
        debug |= sample.debug
        parameters = sample.names_parameters if parameters is None else parameters
        if parameters is not None and "LocalVariableTable" in debug:
            break
    kinds = {
        "source": own.source_file,
        "lines": "LineNumberTable" in debug,
        "vars": "LocalVariableTable" in debug,
    }
    shown = ",".join(kind for kind, present in kinds.items() if present)
    return JavacFlags(own.level, shown or "none", bool(parameters))
