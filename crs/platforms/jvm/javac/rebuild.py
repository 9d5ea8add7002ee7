"""An incremental Java build: choose the files, compile them, and edit the artifacts."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from crs.build.incremental.changes import FileChange, NeedsFullBuild
from crs.build.workspace.workspace import Workspace
from crs.code.file_roles import is_test
from crs.platforms.jvm.javac import guards
from crs.platforms.jvm.javac.artifacts import Artifacts
from crs.platforms.jvm.javac.base_cache import BaseCache
from crs.platforms.jvm.javac.compiler import Classes, CompileError, Compiler
from crs.platforms.jvm.javac.dependents import ApiChange, Dependents, api_changes, mentions
from crs.platforms.jvm.javac.libraries import Libraries
from crs.platforms.jvm.javac.modules import Modules
from crs.platforms.jvm.javac.resources import Resources, check_is_no_build_file, is_resource
from crs.platforms.jvm.javac.sources import DESCRIPTORS, JavaFile, JavaSources, code_of
from crs.platforms.jvm.javac.units import JavaUnit, check_encoding, check_placeholders, shipped_unit
from crs.process import Completed


def recompile(workspace: Workspace, changes: Sequence[FileChange], folder: Path) -> Completed:
    """Turns the base's artifacts, which the workspace holds, into those of its sources.

    `folder` caches what is learned about the base build. The artifacts are left as they were
    after a compile error, and when `NeedsFullBuild` is raised.
    """
    start = time.monotonic()
    for change in changes:
        check_is_no_build_file(change)
    try:
        _Rebuild(workspace, changes, BaseCache(folder)).run()
    except CompileError as error:
        return Completed(1, "exited", b"", str(error).encode(), time.monotonic() - start)
    return Completed(0, "exited", b"", b"", time.monotonic() - start)


class _Rebuild:
    def __init__(
        self, workspace: Workspace, changes: Sequence[FileChange], cache: BaseCache
    ) -> None:
        self._changes = [change for change in changes if change.old != change.new]
        libraries = Libraries(workspace.challenge.root, cache)
        self._artifacts = artifacts = Artifacts(workspace, libraries, cache)
        self._sources = sources = JavaSources(workspace, changes, artifacts, libraries, cache)
        self._modules = Modules(workspace, sources, cache)
        self._resources = Resources(workspace, sources, artifacts, self._modules)
        self._compiler = Compiler(workspace, sources, artifacts, libraries, cache)
        self._units: dict[str, JavaUnit] = {}

    def run(self) -> None:
        for change in self._changes:
            if change.path.endswith(".java") and not is_resource(change.path):
                self._take(change)
            else:
                self._resources.apply(change)
        for unit in self._units.values():
            check_placeholders(unit.source.path, unit.old, unit.new)
            check_encoding(unit)
            guards.check_annotations(unit, api_changed=False)
        if self._units:
            self._install(self._compile())
        self._artifacts.save()

    def _take(self, change: FileChange) -> None:
        source = JavaFile.of(change.inside, change.old or change.new or b"")
        if source.stem in DESCRIPTORS:
            old, new = code_of(change.old), code_of(change.new)
            bare = source.stem == "package-info" and "@" not in old + new
            if not (bare or old.split() == new.split() or self._is_unused(change)):
                raise NeedsFullBuild(f"{change.path} differs")
        elif change.old is not None and self._sources.locations(source):
            self._add(source)
        elif change.old is None and (model := self._model_for(source)):
            self._sources.check_is_sole_origin(source)
            # The model is compiled too, to show that its flags are right.
            unit = replace(self._add(model), source=source, old=None, new=change.new, base={})
            self._units[source.path] = unit
        else:
            self._check_build_ignores(change, source)

    def _add(self, source: JavaFile) -> JavaUnit:
        if source.path not in self._units:
            guards.check_not_relocated(source, self._sources, self._artifacts)
            self._units[source.path] = shipped_unit(source, self._sources, self._artifacts)
        return self._units[source.path]

    def _model_for(self, source: JavaFile) -> JavaFile | None:
        """A file whose classes went where a new file's will, if all those near it agree."""
        root = source.root
        near = [s for s in self._sources.all if s.path.startswith(root) and s.root == root]
        near = [each for each in near if each.stem not in DESCRIPTORS]
        near = [each for each in near if each.package == source.package] or near
        places = {tuple(self._sources.locations(each)) for each in near}
        if not any(places):
            return None
        if len(places) > 1:
            raise NeedsFullBuild(f"nothing shows whether and where {source.path} is shipped")
        return min(
            near, key=lambda s: (s.path not in self._units, len(self._sources.old(s.path) or b""))
        )

    def _is_unused(self, change: FileChange) -> bool:
        return is_test(change.path) or self._modules.is_unused(change.inside)

    def _check_build_ignores(self, change: FileChange, source: JavaFile) -> None:
        """Code that is not shipped may still run in the build, or lend a constant."""
        if not self._is_unused(change) or self._modules.is_named(source.stem):
            raise NeedsFullBuild(f"{change.path} is not shipped, and the build may use it")
        guards.check_not_relocated(source, self._sources, self._artifacts)
        package = source.package.replace("/", ".")
        for other in self._sources.shipped:
            data = self._sources.new(other.path)
            sees = mentions(data, [source.stem]) and (not package or mentions(data, [package]))
            if sees and mentions(code_of(data).encode(), [source.stem]):
                raise NeedsFullBuild(f"{change.path} is not shipped, but {other.path} names it")

    def _compile(self) -> Classes:
        """Each round takes in the files that the last one's changes can reach."""
        dependents = Dependents(self._sources, self._artifacts)
        followed: set[ApiChange] = set()
        made: Classes = {}
        units = list(self._units.values())
        while True:
            made |= self._compiler.compile(units)
            changes = {path: set(api_changes(self._units[path], made[path])) for path in made}
            for path, own in changes.items():
                guards.check_annotations(self._units[path], api_changed=bool(own))
            fresh = set().union(*changes.values()) - followed
            followed |= fresh
            for change in sorted(fresh, key=lambda change: change.name):
                for source in dependents.of(change):
                    self._add(source)
            if fresh and len(units) < len(made):
                units = list(self._units.values())  # Those left out saw the base's version.
            elif len(made) < len(self._units):
                # To the newcomers, a file with the base's API is as good as its old classes.
                units = [u for path, u in self._units.items() if changes.get(path, True)]
            else:
                return made

    def _install(self, made: Classes) -> None:
        units = self._units.values()
        replaced = {name for unit in units for name in unit.base}
        # Removals come first, since a class may have moved from one file to another.
        for unit in units:
            guards.check_visible(unit, made[unit.source.path], self._sources, self._artifacts)
            for name in unit.base.keys() - made[unit.source.path].keys():
                self._put(unit, name, None)
        for unit in units:
            for name, data in made[unit.source.path].items():
                if name not in replaced and self._artifacts.locations(name):
                    raise NeedsFullBuild(f"the artifacts already have a class {name}")
                if data != unit.base.get(name):
                    self._put(unit, name, data)

    def _put(self, unit: JavaUnit, name: str, data: bytes | None) -> None:
        for location in unit.locations:
            self._artifacts.edit(location.container, f"{location.prefix}{name}.class", data)
