"""Which parts of a project have no bearing on the artifacts, as far as its build files tell."""

import re
from functools import cached_property
from pathlib import PurePosixPath

from crs.build.workspace.workspace import Workspace
from crs.platforms.jvm.javac.base_cache import BaseCache
from crs.platforms.jvm.javac.sources import JavaSources, text_of
from crs.store import safe_fs

_SCRIPT_LIMIT = 1 << 20
_OTHER_BUILD_FILES = ("build.xml", "build.gradle", "build.gradle.kts", "Makefile", "build.sh")
_NOT_A_USE = re.compile(r"<!--.*?-->|<(modules|dependencyManagement|exclu\w+)>.*?</\1>", re.DOTALL)
_PARENT = re.compile(r"<parent>.*?</parent>", re.DOTALL)
_PLUGINS = re.compile(r"<(plugins|extensions|resources)>.*?</\1>", re.DOTALL)
_PROCESSORS = "/META-INF/services/javax.annotation.processing.Processor"
_ARTIFACT = re.compile(r"<artifactId>\s*(.*?)\s*</artifactId>")


class Modules:
    """Tells which modules, the folders with a `pom.xml`, the build uses."""

    def __init__(self, workspace: Workspace, sources: JavaSources, cache: BaseCache) -> None:
        self._cache = cache
        self._workspace = workspace
        self._sources = sources

    def is_unused(self, path: str) -> bool:
        """Whether a file lies in a module that is not shipped, nor used to build one that is."""
        module = self._module(PurePosixPath(path).parent)
        return module is not None and module not in self._in_use

    def is_named(self, word: str) -> bool:
        """Whether the scripts, or the build files of what is shipped, have a word."""
        return _has(self._scripts + "".join(map(self._pom, self._in_use)), word)

    @cached_property
    def _scripts(self) -> str:
        folder = self._workspace.challenge.root / "container_scripts"
        files = [safe_fs.read_file(path, _SCRIPT_LIMIT) for path in safe_fs.walk(folder)]
        for name in self._workspace.challenge.sources:
            files += [self._sources.new(f"/src/{name}/{file}") for file in _OTHER_BUILD_FILES]
        return "\n".join(text_of(data) for data in files if data)

    @cached_property
    def _in_use(self) -> set[PurePosixPath]:
        return set(map(PurePosixPath, self._cache.cached(self._list_in_use, "modules")))

    def _list_in_use(self) -> list[str]:
        """The shipped modules, their parents, and the tools of their build with all those need.

        A plain dependency is no tool, unless it has a processor or some class was generated.
        """
        paths = [
            PurePosixPath("/src", name, path)
            for name, history in self._workspace.challenge.sources.items()
            for path in history.paths
            if f"/{path}".endswith(("/pom.xml", _PROCESSORS))
        ]
        every = {path.parent for path in paths if self._pom(path.parent)}
        roots = map(PurePosixPath, {source.root for source in self._sources.shipped})
        used = {folder for root in roots for folder in (root, *root.parents) if self._pom(folder)}
        text = "".join(map(self._pom, used))
        if not self._sources.generated:
            text = "".join(found[0] for found in _PLUGINS.finditer(text))
        tools = {self._module(path.parent) for path in paths if path.name != "pom.xml"}
        words = set(re.findall(r"[\w.]+", text + self._scripts))
        started = (s for s in self._sources.all if s.package and s.name.replace("/", ".") in words)
        tools.update(self._module(PurePosixPath(source.root)) for source in started)
        while found := {m for m in every - used if m in tools or self._is_in(m, text)}:
            used |= found
            text = "".join(map(self._pom, found))
        return sorted(map(str, used))

    def _is_in(self, module: PurePosixPath, poms: str) -> bool:
        """A script that only lists a module does not use it, but one that reaches into it may."""
        artifact = _ARTIFACT.findall(_PARENT.sub("", self._pom(module)))[:1]
        tops = (f"/src/{name}/" for name in self._workspace.challenge.sources)
        folder = min((str(module).removeprefix(top) for top in tops), key=len)
        path = rf"(?<![\w$.-]){re.escape(folder)}/|(cd |/){re.escape(folder)}(?![\w.-])"
        text = self._scripts + poms
        return (
            any(name in _ARTIFACT.findall(poms) for name in artifact)
            or (folder in text and bool(re.search(path, text)))
            or _has(poms, f"../{module.name}")
        )

    def _module(self, folder: PurePosixPath) -> PurePosixPath | None:
        return next((each for each in (folder, *folder.parents) if self._pom(each)), None)

    def _pom(self, folder: PurePosixPath) -> str:
        return _NOT_A_USE.sub("", text_of(self._sources.new(str(folder / "pom.xml")) or b""))


def _has(text: str, word: str) -> bool:
    return word in text and bool(re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text))
