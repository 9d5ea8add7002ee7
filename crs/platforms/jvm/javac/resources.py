"""Changed files that are not Java: each is copied, is ignored, or needs a full build."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from crs.build.incremental.changes import FileChange, NeedsFullBuild
from crs.build.workspace.workspace import Workspace
from crs.code.file_roles import is_test
from crs.platforms.jvm.javac.artifacts import Artifacts
from crs.platforms.jvm.javac.modules import Modules
from crs.platforms.jvm.javac.sources import JavaSources
from crs.platforms.jvm.javac.units import check_placeholders

_BUILD_FILE = re.compile(
    r"""(^|/) (pom\.xml | build\.xml | ivy\.xml | mvnw | gradlew | gradle\.properties | Makefile
               | BUILD | MANIFEST\.MF | lombok\.config | \.gitattributes) $
      | (^|/) (\.mvn | gradle | buildSrc) /
      | \. (gradle | kts | bnd | bazel | bzl | mk | jar | class) $""",
    re.VERBOSE,
)
_PROSE = re.compile(
    r"""\. (md | rst | adoc | apt) $
      | (^|/) (README | LICEN[CS]E | NOTICE | CHANGE(S|LOG) | RELEASE.NOTES | AUTHORS | NEWS)
              (\.txt | \.html)? $
      | (^|/) (\.gitignore | \.editorconfig | \.travis\.yml | package\.html | overview\.html) $
      | (^|/) (\.github | src/site | src/changes | doc-files) /""",
    re.VERBOSE,
)
_RESOURCE = re.compile(r"(?:^|/)src/[^/]+/resources/(.+)")


def is_resource(path: str) -> bool:
    return bool(_RESOURCE.search(path))


def check_is_no_build_file(change: FileChange) -> None:
    if _BUILD_FILE.search(change.path) and not (is_resource(change.path) and is_test(change.path)):
        raise NeedsFullBuild(f"the build file {change.path} differs")


@dataclass
class Resources:
    """Applies the change of a resource to each copy of it in the artifacts."""

    _workspace: Workspace
    _sources: JavaSources
    _artifacts: Artifacts
    _modules: Modules

    def apply(self, change: FileChange) -> None:
        path = PurePosixPath(change.path)
        if _PROSE.search(change.path) and not is_resource(change.path):
            return
        copies = self._copies(change.path) if change.old is not None else self._places(change)
        if not copies:
            unused = is_test(change.path) or self._modules.is_unused(change.inside)
            if not unused or self._modules.is_named(path.name):
                raise NeedsFullBuild(f"nothing shows what the script does with {path}")
            return
        if change.old is not None and any(self._artifacts.read(*c) != change.old for c in copies):
            raise NeedsFullBuild(f"{path} is not copied as it is")
        if self._has_namesake(change):
            raise NeedsFullBuild(f"another module has a file like {path}")
        if self._sources.generated:
            raise NeedsFullBuild(f"{self._sources.generated[0]} may be generated from {path}")
        check_placeholders(change.path, change.old, change.new)
        for container, entry in copies:
            self._artifacts.edit(container, entry, change.new)

    def _copies(self, path: str) -> list[tuple[int, str]]:
        """The artifacts' files that have this one's name and, as far as they go, its folders."""
        found = _RESOURCE.search(path)
        return [
            (container, entry)
            for container, entry in self._artifacts.files_named(PurePosixPath(path).name)
            if f"/{path}".endswith(f"/{entry}")
            or f"/{entry}".endswith(f"/{found[1] if found else path}")
        ]

    def _places(self, change: FileChange) -> list[tuple[int, str]]:
        """A new resource goes where one of its kind in the same folder went."""
        path = PurePosixPath(change.path)
        if self._copies(change.path):
            raise NeedsFullBuild(f"the artifacts already have a file like {path}")
        for other in self._paths(change) if is_resource(change.path) else ():
            if other.startswith(f"{path.parent}/") and other.endswith(path.suffix):
                name, copies = other.removeprefix(f"{path.parent}/"), self._copies(other)
                old = self._sources.old(f"/src/{change.source}/{other}")
                if copies and "/" not in name and self._artifacts.read(*copies[0]) == old:
                    return [(n, entry.removesuffix(name) + path.name) for n, entry in copies]
        return []

    def _has_namesake(self, change: FileChange) -> bool:
        """Of two files with one name and text, either may be the one that was copied."""
        name, copies = f"/{PurePosixPath(change.path).name}", set(self._copies(change.path))
        return any(
            self._sources.old(f"/src/{change.source}/{other}") == change.old
            for other in self._paths(change)
            if other.endswith(name) and other != change.path and copies & set(self._copies(other))
        )

    def _paths(self, change: FileChange) -> list[str]:
        return self._workspace.challenge.sources[change.source].paths
