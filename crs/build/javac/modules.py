"""Which parts of a project have no bearing on the products, as far as its build files tell."""

import re
from functools import cached_property
from pathlib import PurePosixPath

from crs.build.javac.sources import Sources, text_of
from crs.build.workspace import Workspace
from crs.store import trees

_SCRIPT_LIMIT = 1 << 20
_OTHER_BUILD_FILES = ("build.xml", "build.gradle", "build.gradle.kts", "Makefile", "build.sh")
_NOT_A_USE = re.compile(r"<!--.*?-->|<(modules|dependencyManagement)>.*?</\1>", re.DOTALL)
_PARENT = re.compile(r"<parent>.*?</parent>", re.DOTALL)
_ARTIFACT = re.compile(r"<artifactId>\s*(.*?)\s*</artifactId>")


class Modules:
    """A module is a folder with a `pom.xml`."""

    def __init__(self, workspace: Workspace, sources: Sources) -> None:
        self._workspace = workspace
        self._sources = sources

    def is_idle(self, path: str) -> bool:
        """Whether a file lies in a module that is not shipped, nor used to build one that is."""
        module = self._module(PurePosixPath(path).parent)
        return module is not None and module not in self._in_use

    def is_named(self, word: str) -> bool:
        """Whether the scripts, or the build files of what is shipped, have a word."""
        return _has(self._scripts + "".join(map(self._pom, self._in_use)), word)

    @cached_property
    def _scripts(self) -> str:
        folder = self._workspace.challenge.root / "container_scripts"
        files = [trees.read_file(path, _SCRIPT_LIMIT) for path in trees.walk(folder)]
        for name in self._workspace.challenge.sources:
            files += [self._sources.new(f"/src/{name}/{file}") for file in _OTHER_BUILD_FILES]
        return "\n".join(text_of(data) for data in files if data)

    @cached_property
    def _in_use(self) -> set[PurePosixPath]:
        """The shipped modules, their parents, and whichever those name, as a plugin for one."""
        every = {self._module(PurePosixPath(root)) for root in {s.root for s in self._sources.all}}
        for name, history in self._workspace.challenge.sources.items():
            poms = (PurePosixPath("/src", name, p) for p in history.paths if p.endswith("pom.xml"))
            every.update(self._module(pom.parent) for pom in poms)
        roots = {PurePosixPath(source.root) for source in self._sources.shipped}
        found = {folder for root in roots for folder in (root, *root.parents) if self._pom(folder)}
        used: set[PurePosixPath] = set()
        while True:
            used |= found
            text = self._scripts + "".join(map(self._pom, used))
            found = {m for m in every - used if m and any(_has(text, n) for n in self._names(m))}
            if not found:
                return used

    def _names(self, module: PurePosixPath) -> list[str]:
        artifact = _ARTIFACT.findall(_PARENT.sub("", self._pom(module)))[:1]
        return [*artifact, f"/{module.name}"]

    def _module(self, folder: PurePosixPath) -> PurePosixPath | None:
        return next((each for each in (folder, *folder.parents) if self._pom(each)), None)

    def _pom(self, folder: PurePosixPath) -> str:
        return _NOT_A_USE.sub("", text_of(self._sources.new(str(folder / "pom.xml")) or b""))


def _has(text: str, word: str) -> bool:
    start = "" if word[:1] == "/" else r"(?<![\w-])"
    return word in text and bool(re.search(rf"{start}{re.escape(word)}(?![\w-])", text))
