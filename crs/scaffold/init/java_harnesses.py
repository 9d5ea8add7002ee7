"""A Java harness, with the files that it needs beside the library."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from crs.code.file_roles import suggests_scaffolding
from crs.code.text import decode, without_comments
from crs.platforms.jvm.language import JAVA
from crs.scaffold.init.harness_files import holds_library
from crs.scaffold.init.harnesses import HarnessSource, definition
from crs.scaffold.init.ossfuzz_folder import OssFuzzFolder
from crs.scaffold.init.repository import Repository

_OTHER_SOURCE_SET = re.compile(r"(^|/)src/\w*([tT]est|[fF]uzz)\w*/java/")


@dataclass(frozen=True)
class JavaHarness:
    """`line` is for `cp_build`, and `files` are its copies. `code` is the file that people read."""

    line: HarnessSource
    code: str
    files: Mapping[str, bytes] = field(default_factory=dict)
    seeds: Sequence[bytes] = ()

    @property
    def name(self) -> str:
        return self.line.name


def folder_harnesses(project: OssFuzzFolder) -> list[HarnessSource]:
    return [
        HarnessSource(PurePosixPath(path).stem, path)
        for path, data in project.files.items()
        if JAVA.claims(path) and definition(without_comments(decode(data)), JAVA.entry)
    ]


class HelperFiles:
    """The files that may be a harness or its helper: those of the tests, and those `given`."""

    def __init__(self, repository: Repository, given: Mapping[str, bytes]) -> None:
        self._repository = repository
        paths = [
            path
            for path in repository.sizes
            if JAVA.claims(path) and "src/main/" not in path
            if suggests_scaffolding(path) or _OTHER_SOURCE_SET.search(path)
        ]
        self._files = repository.read(paths) | {p: d for p, d in given.items() if JAVA.claims(p)}

    def complete(self, harness: HarnessSource) -> JavaHarness:
        in_library = "src/main/" in harness.path and not harness.files
        if in_library and holds_library(self._repository, harness.path):
            return JavaHarness(replace(harness, shared=True), harness.path)
        files = self.needed_by(harness.path)
        return JavaHarness(replace(harness, args=tuple(files)[1:]), harness.path, files)

    def needed_by(self, start: str) -> dict[str, bytes]:
        """That file first, then the classes and the resources that it names, and so on."""
        files = (
            self._files if start in self._files else self._files | self._repository.read([start])
        )
        reached = [start]
        resources: list[str] = []
        for path in reached:
            code = without_comments(decode(files[path]))
            reached += [other for other in self._classes(path, code) if other not in reached]
            resources += self._resources(path, code)
        return {path: files[path] for path in reached} | self._repository.read(resources)

    def _classes(self, path: str, code: str) -> Iterator[str]:
        """Those that the code names, in its own package or by an import."""
        words = set(re.findall(r"\w+", code))
        imports = [
            name.replace(".", "/") for name in re.findall(r"import (?:static )?([\w.]+)", code)
        ]
        for other in map(PurePosixPath, self._files):
            endings = (str(other.with_suffix("")), f"{other.parent}/")
            if other.stem in words and (
                other.parent == PurePosixPath(path).parent
                or any(
                    place.endswith((name, name.rpartition("/")[0]))
                    for name in imports
                    for place in endings
                )
            ):
                yield str(other)

    def _resources(self, path: str, code: str) -> Iterator[str]:
        """Those of its source set whose name is one of the code's strings."""
        root, found, inner = f"/{path}".partition("/java/")
        for name in re.findall(r'"/?([^"\\\n]+)"', code) if found else ():
            for folder in (".", PurePosixPath(inner).parent):
                resource = str(PurePosixPath(root[1:], "resources", folder, name))
                if resource in self._repository.sizes and not JAVA.claims(resource):
                    yield resource
