"""Signs that the script would do more with a changed file than compile it."""

import re
from collections.abc import Iterable

from crs.build.incremental.changes import NeedsFullBuild
from crs.platforms.jvm.javac.artifacts import Artifacts
from crs.platforms.jvm.javac.classfile import ClassFile, parse
from crs.platforms.jvm.javac.sources import JavaFile, JavaSources, code_of
from crs.platforms.jvm.javac.units import JavaUnit

_JDK_PACKAGES = ("javax/", "org/w3c/", "org/xml/")
_LITERAL = re.compile(r'""".*?"""|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\'', re.DOTALL)
_ANNOTATION = re.compile(r"@\s*(?:\w+\.)*(\w+)")
_DECLARATION = re.compile(r"(?:[^(){;]|\((?:[^()]|\([^()]*\))*\))*")
# The language's own annotations, and those that only checkers read.
_INERT = re.compile(
    r"""interface | Override | Deprecated | SafeVarargs | FunctionalInterface | Suppress\w*Warnings
      | Nullable | Nonnull | NotNull | CheckForNull | CheckReturnValue | CanIgnoreReturnValue
      | GuardedBy | ThreadSafe | NotThreadSafe | VisibleForTesting""",
    re.VERBOSE,
)


def check_annotations(unit: JavaUnit, *, api_changed: bool) -> None:
    """A processor can write other files from an annotated class, and leave the class as it is."""
    if unit.old == unit.new:
        return
    old, new = _annotated(unit.old), _annotated(unit.new)
    if old != new or (new and api_changed):
        raise NeedsFullBuild(f"an annotation processor may read what changed in {unit.source.path}")


def check_not_relocated(source: JavaFile, sources: JavaSources, artifacts: Artifacts) -> None:
    """Shading leaves a copy of a class under another package, with no source there."""
    locations = [at for at in artifacts.locations(source.name) if not artifacts.is_prebuilt(at)]
    for location, name in artifacts.built_named(source.stem):
        if name == source.name or sources.origin(location, name):
            continue
        own = (artifacts.parsed(at, source.name) for at in locations)
        other = artifacts.parsed(location, name)
        if not locations or any(_outline(each) == _outline(other) for each in own):
            raise NeedsFullBuild(f"{name} may be a relocated copy of {source.name}")


def check_visible(
    unit: JavaUnit, made: dict[str, bytes], sources: JavaSources, artifacts: Artifacts
) -> None:
    """Our class path has every module and library, and the script's only those of one module.

    So a package that a file starts to use must be one that its module already did.
    """
    if unit.old == unit.new:
        return
    root, own = unit.source.root, {unit.source.package}
    altered = [name for name in made if made[name] != unit.base.get(name)]
    added = _packages(made[name] for name in altered) - own
    added -= _packages(unit.base[name] for name in altered if name in unit.base)
    for package in sorted(each for each in added if not each.startswith("java/")):
        paths = [source.path for source in sources.all if source.path.startswith(root)]
        dotted = re.compile(re.escape(package.replace("/", ".").encode()) + rb"(;|\.[A-Z*])")
        in_jdk = package.startswith(_JDK_PACKAGES) and not artifacts.package(package)
        is_new = sources.is_added_package(root, package)
        if in_jdk or is_new or package in _packages(unit.base.values()):
            continue
        if not any(dotted.search(sources.old(path) or b"") for path in paths):
            raise NeedsFullBuild(
                f"nothing shows that the module of {unit.source.path} sees {package}"
            )


def _packages(classes: Iterable[bytes]) -> set[str]:
    names = (name for data in classes for name in parse(data).references)
    return {name.rpartition("/")[0] for name in names if "/" in name}


def _outline(parsed: ClassFile) -> list[str]:
    return [member.name for member in parsed.members]


def _annotated(data: bytes | None) -> list[str]:
    """Each annotation that a processor may act on, with the declaration that follows it."""
    if not data or b"@" not in data:
        return []
    code = code_of(data)
    masked = _LITERAL.sub(lambda literal: "_" * len(literal[0]), code)
    starts = (m.start() for m in _ANNOTATION.finditer(masked) if not _INERT.fullmatch(m[1]))
    spans = (found.span() for start in starts if (found := _DECLARATION.match(masked, start)))
    return [" ".join(code[start:end].split()) for start, end in spans]
