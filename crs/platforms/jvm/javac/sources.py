"""The base revision's Java files, and the classes in the artifacts that each one made."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from crs.build.incremental.changes import FileChange, NeedsFullBuild
from crs.build.workspace.workspace import Workspace
from crs.code.text import without_comments
from crs.platforms.jvm.javac.artifacts import Artifacts, ClassRoot
from crs.platforms.jvm.javac.base_cache import BaseCache
from crs.platforms.jvm.javac.libraries import Libraries
from crs.store import safe_fs

DESCRIPTORS = ("module-info", "package-info")
_SIZE_LIMIT = 16 << 20
_PACKAGE = re.compile(r"\bpackage\s+([\w.]+)\s*;")
_TYPE = re.compile(r"\b(?:class|interface|enum|record)\s+([\w$]+)")
_RELEASE = re.compile(r"(?:java|jdk|versions/)-?(\d+)/$")


def text_of(data: bytes) -> str:
    """A guess at the encoding, which the comparison with the base's classes puts to the test."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")


def code_of(data: bytes | None) -> str:
    return without_comments(text_of(data or b""))


class JavaFile(NamedTuple):
    """A Java file. `path` is the sandbox's, and `package` has slashes."""

    path: str
    package: str

    @classmethod
    def of(cls, path: str, data: bytes) -> "JavaFile":
        found = _PACKAGE.search(code_of(data))
        return cls(path, found[1].replace(".", "/") if found else "")

    @property
    def stem(self) -> str:
        return self.path.rpartition("/")[2].removesuffix(".java")

    @property
    def name(self) -> str:
        """That of the class which it is named after."""
        return f"{self.package}/{self.stem}".lstrip("/")

    @property
    def root(self) -> str:
        """The folder at which its package starts, such as a module's `src/main/java/`."""
        return self.path.rpartition("/")[0].removesuffix(f"/{self.package}") + "/"


class JavaSources:
    """Reads the Java files at both revisions, and maps them to their classes and back."""

    def __init__(
        self,
        workspace: Workspace,
        changes: Sequence[FileChange],
        artifacts: Artifacts,
        libraries: Libraries,
        cache: BaseCache,
    ) -> None:
        self._workspace = workspace
        self._changes = {change.inside: change for change in changes}
        self._artifacts = artifacts
        self._libraries = libraries
        self._cache = cache
        self._read: dict[str, bytes | None] = {}
        self.all = [JavaFile(*fields) for fields in cache.cached(self._scan, "sources")]
        self._by_name: dict[str, list[JavaFile]] = defaultdict(list)
        for source in self.all:
            self._by_name[source.name].append(source)

    def old(self, path: str) -> bytes | None:
        return self._changes[path].old if path in self._changes else self.new(path)

    def new(self, path: str) -> bytes | None:
        if path in self._changes:
            return self._changes[path].new
        if path not in self._read:
            root = self._workspace.root
            self._read[path] = safe_fs.read_file(root / path[1:], _SIZE_LIMIT, root.resolve())
        return self._read[path]

    @cached_property
    def shipped(self) -> list[JavaFile]:
        """Those that have a class in the artifacts."""
        return [each for each in self.all if each.stem not in DESCRIPTORS and self.locations(each)]

    def locations(self, source: JavaFile) -> list[ClassRoot]:
        """Where its classes lie."""
        locations = self._artifacts.locations(source.name)
        if not locations:
            locations = [
                at for name in self._secondary(source) for at in self._artifacts.locations(name)
            ]
        version = self._version(source)
        return list(
            dict.fromkeys(location for location in locations if location.version == version)
        )

    def classes(self, source: JavaFile, location: ClassRoot) -> list[str]:
        """Its classes in one location, with the inner ones and those not named after it."""
        outer = [source.name, *self._secondary(source)]
        starts = tuple(f"{name}$" for name in outer)
        return [
            name
            for name, locations in self._artifacts.package(source.package).items()
            if (name in outer or name.startswith(starts))
            and location in locations
            and self._artifacts.parsed(location, name).source_file in (None, f"{source.stem}.java")
        ]

    def origin(self, location: ClassRoot, name: str) -> JavaFile | None:
        """The file that a class was compiled from, if the challenge has it."""
        found = self._by_name.get(name.partition("$")[0])
        if not found and (file := self._artifacts.parsed(location, name).source_file):
            stem = name[: name.rfind("/") + 1] + file.removesuffix(".java")
            found = self._by_name.get(stem)
        return next((each for each in found or () if self._version(each) == location.version), None)

    def is_added_package(self, root: str, package: str) -> bool:
        return any(path.rpartition("/")[0] == root + package for path in self._changes)

    def check_is_sole_origin(self, source: JavaFile) -> None:
        for other in self._by_name.get(source.name, ()):
            if other.path != source.path and self._version(other) == self._version(source):
                raise NeedsFullBuild(f"both {source.path} and {other.path} define {source.name}")

    @cached_property
    def generated(self) -> list[str]:
        """The artifacts' classes that come from neither a file nor a library of the challenge."""
        return self._cache.cached(self._list_generated, "generated")

    def _list_generated(self) -> list[str]:
        own = {source.package for source in self.all}
        return [
            name
            for location, name in self._artifacts.built
            if not name.endswith(DESCRIPTORS)
            and "$" not in name
            and name not in self._by_name
            and ((p := name.rpartition("/")[0]) in own or p not in self._libraries.packages)
            and not self.origin(location, name)
        ]

    def _version(self, source: JavaFile) -> str | None:
        found = _RELEASE.search(source.root)
        versions = {location.version for location in self._artifacts.locations(source.name)}
        return found[1] if found and found[1] in versions else None

    def _secondary(self, source: JavaFile) -> list[str]:
        if not (package := self._artifacts.package(source.package)):
            return []
        words = dict.fromkeys(_TYPE.findall(text_of(self.old(source.path) or b"")))
        names = (f"{source.package}/{word}".lstrip("/") for word in words if word != source.stem)
        return [
            name
            for name in names
            if name in package
            and self._artifacts.parsed(package[name][0], name).source_file == f"{source.stem}.java"
        ]

    def _scan(self) -> list[JavaFile]:
        root, project = self._workspace.root, self._workspace.challenge.project
        paths = {
            f"/{p.relative_to(root)}" for p in safe_fs.walk(root / "src") if p.suffix == ".java"
        }
        paths.update(self._changes, (f"/{each.source}" for each in project.harnesses.values()))
        files = ((path, self.old(path)) for path in sorted(paths) if path.endswith(".java"))
        return [JavaFile.of(path, data) for path, data in files if data is not None]
