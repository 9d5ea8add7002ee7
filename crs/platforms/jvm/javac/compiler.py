"""Compiles the changed files, once their base versions are shown to give the script's classes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from crs.build.incremental.changes import NeedsFullBuild
from crs.build.workspace.workspace import Workspace
from crs.code.file_roles import is_test
from crs.errors import with_detail
from crs.platforms.jvm.javac import batch
from crs.platforms.jvm.javac.artifacts import Artifacts
from crs.platforms.jvm.javac.base_cache import BaseCache
from crs.platforms.jvm.javac.batch import JavacJob, JavacResult
from crs.platforms.jvm.javac.libraries import Libraries
from crs.platforms.jvm.javac.sources import JavaSources, code_of, text_of
from crs.platforms.jvm.javac.units import JavacFlags, JavaUnit

Classes = dict[str, dict[str, bytes]]
"""For each file's path, its classes by name."""

_IMPORT = re.compile(r"\bimport\s+(?:static\s+)?([\w.]+\*?)\s*;")
_NOT_FOUND = re.compile(r"class file for ([\w.$]+) not found|package ([\w.]+) does not exist")
_UNKNOWN = re.compile(r"symbol: +(?:class|variable) (\w+)")
_ERROR = re.compile(r"(?m)^(/.*?):\d+: error: ")


class CompileError(Exception):
    """javac's message on code that the script would refuse too."""


@dataclass
class Compiler:
    """Finds javac's flags and class path by trial, and compiles the changed files with them."""

    _workspace: Workspace
    _sources: JavaSources
    _artifacts: Artifacts
    _libraries: Libraries
    _cache: BaseCache
    _extra: list[str] = field(default_factory=list)
    """The jars and roots of sources that only the compiler needs, so the artifacts lack."""
    _lax: dict[str, bool] = field(default_factory=dict)
    """For each root of sources, whether it is compiled without `--release`."""
    _alone: set[str] = field(default_factory=set)
    """Files to prove on their own: what else is compiled can reorder a class's parts."""

    def compile(self, units: Sequence[JavaUnit]) -> Classes:
        """Raises `CompileError` or `NeedsFullBuild`."""
        unproven = [unit for unit in units if unit.old is not None and not self._is_proven(unit)]
        while True:
            checks = [[unit] for unit in unproven if unit.source.path in self._alone]
            checks += self._groups([u for u in unproven if u.source.path not in self._alone])
            groups = self._groups(units)
            jobs = [self._base_job(group) for group in checks]
            jobs += [self._changed_job(group, units) for group in groups]
            results = self._run(units, jobs)
            tried = self._extra
            unproven = [
                unit
                for group, job, result in zip(checks, jobs, results, strict=False)
                for unit in self._judge(group, job, result, tried)
            ]
            if not unproven:
                break
        made: Classes = {}
        for group, result in zip(groups, results[len(checks) :], strict=True):
            if result.errors is not None:
                raise self._explain(group, units, result.errors)
            made |= {unit.source.path: result.classes[unit.source.path] for unit in group}
        return made

    def _is_proven(self, unit: JavaUnit) -> bool:
        """A proof is cached as the libraries that it took, and a disproof as its reason."""
        verdict = self._cache.get("proof", unit.source.path)
        if isinstance(verdict, str):
            raise NeedsFullBuild(verdict)
        self._use(verdict or self._cache.get("libraries", unit.source.root) or ())
        return verdict is not None

    def _is_strict(self, unit: JavaUnit) -> bool:
        """`--release` is assumed until a module's classes show otherwise: it accepts less."""
        if (root := unit.source.root) not in self._lax:
            self._lax[root] = bool(self._cache.get("lax", root))
        return not self._lax[root]

    def _use(self, libraries: Sequence[str]) -> None:
        self._extra = list(dict.fromkeys([*self._extra, *libraries]))

    def _groups(self, units: Sequence[JavaUnit]) -> list[list[JavaUnit]]:
        groups: dict[tuple[JavacFlags, bool, str | None], list[JavaUnit]] = defaultdict(list)
        for unit in units:
            groups[unit.flags, self._is_strict(unit), unit.locations[0].version].append(unit)
        return sorted(groups.values(), key=lambda group: group[0].flags)

    def _base_job(self, group: list[JavaUnit]) -> JavacJob:
        options = group[0].flags.options(strict=self._is_strict(group[0]))
        return JavacJob(options, {u.source.path: text_of(u.old or b"") for u in group}, ())

    def _changed_job(
        self, group: list[JavaUnit], units: Sequence[JavaUnit], *, lax: bool = False
    ) -> JavacJob:
        """Other groups' files are compiled along, so that it sees them as they now are."""
        flags, names = group[0].flags, {unit.source.name for unit in group}
        others = [u for u in units if not u.locations[0].version and u.source.name not in names]
        seen = [*group, *(unit for unit in others if unit.flags.level <= flags.level)]
        return JavacJob(
            flags.options(strict=self._is_strict(group[0]) and not lax),
            # An empty text stands for a removed file, as javac wants at least one.
            {unit.source.path: text_of(unit.new or b"") for unit in seen},
            {name for unit in (*group, *others) for name in unit.base},
        )

    def _run(self, units: Sequence[JavaUnit], jobs: list[JavacJob]) -> list[JavacResult]:
        first = [location for unit in units for location in unit.locations[:1]]
        exchange = self._workspace.exchange_folder("javac-jars")
        class_path = self._artifacts.class_path(first, exchange)
        class_path += [each for each in self._extra if not each.endswith("/")]
        source_path = [each for each in self._extra if each.endswith("/")]
        return batch.run(self._workspace, self._cache, jobs, class_path, source_path)

    def _judge(
        self, group: list[JavaUnit], job: JavacJob, result: JavacResult, tried: list[str]
    ) -> list[JavaUnit]:
        """The files to try again, now that their failure has taught something."""
        strict, errors = "--release" in job.options, result.errors
        if errors is not None:
            found = self._providers(set(self._missing(group, errors)))
            if set(found) - set(tried):
                self._use(found)
            elif strict:
                blamed = [unit for unit in group if f"{unit.source.path}:" in errors]
                self._lax |= {unit.source.root: True for unit in blamed or group}
            else:
                raise NeedsFullBuild(
                    with_detail("the base does not compile without the script", errors[:600])
                )
            return group
        failed = [unit for unit in group if result.classes[unit.source.path] != unit.base]
        if failed and not strict and len(group) == 1:
            reason = f"javac alone does not make the script's classes of {failed[0].source.path}"
            self._cache.put(reason, "proof", failed[0].source.path)
            raise NeedsFullBuild(reason)
        for root in {unit.source.root for unit in group}:
            self._cache.put(tried, "libraries", root)
            if not strict and not failed:
                self._cache.put(True, "lax", root)
        for unit in group:
            if unit in failed and len(group) > 1:
                self._alone.add(unit.source.path)
            elif unit in failed:
                self._lax[unit.source.root] = True
            else:
                self._cache.put(tried, "proof", unit.source.path)
        return failed

    def _providers(self, names: set[str]) -> list[str]:
        """The project's own modules, or else libraries, that have some classes."""
        found = []
        for source in self._sources.all:
            own = {source.name, f"{source.package}/*"} & names
            if own and not is_test(source.root) and not self._sources.locations(source):
                found.append(source.root)
                names = names - own
        return [*found, *self._libraries.providing(sorted(names))]

    def _missing(self, units: list[JavaUnit], errors: str) -> Iterator[str]:
        """Classes that the files import, or those on the source path that javac refused."""
        paths = {*(unit.source.path for unit in units), *_ERROR.findall(errors)}
        known = (source.path for source in self._sources.all if source.path in paths)
        names = [n for path in known for n in _IMPORT.findall(code_of(self._sources.old(path)))]
        imported = {name.rpartition(".")[0] for name in names}
        for name, package in _NOT_FOUND.findall(errors):
            names += [name] if name else [] if package in imported else [f"{package}.*"]
        for name in (name.replace(".", "/") for name in names):
            outer = name.rpartition("/")[0]
            shipped = self._artifacts.locations(name) or self._artifacts.locations(outer)
            if not shipped and not name.startswith("java/"):
                yield name

    def _explain(self, group: list[JavaUnit], units: Sequence[JavaUnit], errors: str) -> Exception:
        """An error counts unless the script may have a class, or a flag, that we lack."""
        gone = {unit.source.stem for unit in units if unit.new is None}
        unknown = set(_UNKNOWN.findall(errors)) - gone
        seen = self._changed_job(group, units)
        unseen = {unit.source.stem for unit in units if unit.source.path not in seen.texts}
        unshipped = (s for s in self._sources.all if s.stem in unknown)
        if (
            not _ERROR.search(errors)
            or _NOT_FOUND.search(errors)
            or unknown & unseen
            or any(not self._sources.locations(source) for source in unshipped)
            or (unknown and any(self._lacks_import(unit, unknown) for unit in group))
        ):
            return NeedsFullBuild(
                with_detail("the script may have what javac misses", errors[:600])
            )
        if self._is_strict(group[0]):
            (lax,) = self._run(units, [self._changed_job(group, units, lax=True)])
            if lax.errors is None:
                return NeedsFullBuild(
                    "the change compiles only if the script does not use --release"
                )
        return CompileError(errors)

    def _lacks_import(self, unit: JavaUnit, unknown: set[str]) -> bool:
        """Whether an unknown class is imported from a package that a library adds to."""
        names = (name.replace(".", "/") for name in _IMPORT.findall(code_of(unit.new)))
        wanted = [n for n in names if n.rpartition("/")[2] in unknown and n[:5] != "java/"]
        return bool(self._libraries.providing(wanted))
