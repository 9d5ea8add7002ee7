"""The base build's jars and class folders: where each class lies, and edits to them."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from crs.build.incremental.changes import NeedsFullBuild
from crs.build.workspace.workspace import Workspace
from crs.platforms.jvm.javac import jars
from crs.platforms.jvm.javac.base_cache import BaseCache
from crs.platforms.jvm.javac.classfile import ClassFile, parse
from crs.platforms.jvm.javac.jars import Jar
from crs.platforms.jvm.javac.libraries import Libraries
from crs.sandbox.protocol import EXCHANGE
from crs.store import safe_fs

_NESTING_LIMIT = 3
_VERSIONED = re.compile(r"(?:^|/)META-INF/versions/(\d+)/$")


class Container(NamedTuple):
    """An archive, or the loose files, whose entries are paths in the workspace.

    `copies` are the files that have the archive's bytes. `nested` is the way from one of them to
    a jar inside it. `roots` has, for each folder of classes, the part that precedes the package.
    """

    copies: Sequence[str]
    nested: Sequence[str]
    prebuilt: bool
    entries: Sequence[str]
    roots: dict[str, str]


class ClassRoot(NamedTuple):
    """A root of packages, such as a jar's top or its `WEB-INF/classes/`."""

    container: int
    prefix: str

    @property
    def version(self) -> str | None:
        """The Java release, for such a part of a multi-release jar."""
        return found[1] if (found := _VERSIONED.search(self.prefix)) else None


class _Index:
    def __init__(self, containers: list[Container]) -> None:
        self.containers = containers
        self.packages: dict[str, dict[str, list[ClassRoot]]] = defaultdict(dict)
        self.files: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for number, container in enumerate(containers):
            locations = {
                folder: ClassRoot(number, root) for folder, root in container.roots.items()
            }
            for entry in container.entries:
                folder, _, base = entry.rpartition("/")
                if base.endswith(".class") and (location := locations.get(folder)):
                    name = entry[len(location.prefix) : -len(".class")]
                    self.packages[name.rpartition("/")[0]].setdefault(name, []).append(location)
                elif not container.prebuilt:
                    self.files[base].append((number, entry))


@lru_cache(maxsize=2)
def _indexes(key: Path) -> list[_Index]:
    """A place for a base build's index, which takes longer to load than a file to compile."""
    return []


class Artifacts:
    """The base build's artifacts. Edits are gathered, and nothing is written before `save`."""

    def __init__(self, workspace: Workspace, libraries: Libraries, cache: BaseCache) -> None:
        self._workspace = workspace
        self._libraries = libraries
        self._jars: dict[tuple[str, ...], Jar] = {}
        self._parsed: dict[tuple[ClassRoot, str], ClassFile] = {}
        self._edits: dict[int, dict[str, bytes | None]] = defaultdict(dict)
        if not (loaded := _indexes(cache.path("products"))):
            listed = cache.cached(lambda: list(self._scan()), "products")
            loaded.append(_Index([Container(*fields) for fields in listed]))
        self._index = loaded[0]
        self._containers = self._index.containers

    def package(self, name: str) -> dict[str, list[ClassRoot]]:
        return self._index.packages.get(name, {})

    def locations(self, name: str) -> list[ClassRoot]:
        return self.package(name.rpartition("/")[0]).get(name, [])

    def is_prebuilt(self, location: ClassRoot) -> bool:
        """Whether it is a copy of a jar that came with the challenge."""
        return self._containers[location.container].prebuilt

    @cached_property
    def built(self) -> list[tuple[ClassRoot, str]]:
        """The classes outside prebuilt jars, each once for each Java release."""
        found = {
            (name, location.version): (location, name)
            for package in self._index.packages.values()
            for name, locations in package.items()
            for location in locations
            if not self.is_prebuilt(location)
        }
        return list(found.values())

    def built_named(self, simple: str) -> Iterator[tuple[ClassRoot, str]]:
        """The classes of that name in any package, outside prebuilt jars."""
        for package, classes in self._index.packages.items():
            name = f"{package}/{simple}".lstrip("/")
            yield from ((at, name) for at in classes.get(name, ()) if not self.is_prebuilt(at))

    def files_named(self, base: str) -> list[tuple[int, str]]:
        """The container and entry of each such file, outside prebuilt jars."""
        return self._index.files.get(base, [])

    def read(self, container: int, entry: str) -> bytes:
        copies, nested, *_ = self._containers[container]
        return self._jar(copies[0], *nested).read(entry) if copies else self._file(entry)

    def bytecode(self, location: ClassRoot, name: str) -> bytes:
        return self.read(location.container, f"{location.prefix}{name}.class")

    def parsed(self, location: ClassRoot, name: str) -> ClassFile:
        if (location, name) not in self._parsed:
            self._parsed[location, name] = parse(self.bytecode(location, name))
        return self._parsed[location, name]

    def class_path(self, first: Sequence[ClassRoot], exchange: Path) -> list[str]:
        """Every location, as the sandbox sees it. What javac cannot open goes to `exchange`."""
        every = [
            ClassRoot(number, prefix)
            for number, container in enumerate(self._containers)
            for prefix in sorted(set(container.roots.values()))
        ]
        paths = []
        for location in dict.fromkeys([*first, *sorted(every, key=self.is_prebuilt)]):
            copies, nested, _, entries, _ = self._containers[location.container]
            if location.version:
                continue
            if not copies or (not nested and not location.prefix and copies[0].endswith(".jar")):
                paths.append(f"/{copies[0] if copies else location.prefix}")
                continue
            jar = self._jar(copies[0], *nested)
            data, skip = jar.data, len(location.prefix)
            if skip:
                inner = (
                    e for e in entries if e.startswith(location.prefix) and e.endswith(".class")
                )
                data = jars.pack({entry[skip:]: jar.read(entry) for entry in inner})
            safe_fs.replace_file(exchange / f"{len(paths)}.jar", data)
            paths.append(f"{EXCHANGE}/{exchange.name}/{len(paths)}.jar")
        return paths

    def edit(self, container: int, entry: str, data: bytes | None) -> None:
        self._edits[container][entry] = data

    def save(self) -> None:
        files: dict[str, bytes | None] = {}
        # A jar is listed after the one that it lies in, so inner ones are finished first.
        for number in reversed(range(len(self._containers))):
            copies, nested, *_ = self._containers[number]
            if not (edits := self._edits.get(number)):
                continue
            if not copies:
                files |= edits
                continue
            data = self._jar(copies[0], *nested).edited(edits)
            if nested:
                chains = [(each.copies, list(each.nested)) for each in self._containers]
                self.edit(chains.index((copies, list(nested[:-1]))), nested[-1], data)
            else:
                files |= dict.fromkeys(copies, data)
        for name, content in files.items():
            path = safe_fs.inside(self._workspace.root, name)
            mode = path.lstat().st_mode & 0o777 if path.exists() else 0o644
            safe_fs.remove(path)
            if content is not None:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
                path.chmod(mode)

    def _file(self, name: str) -> bytes:
        root = self._workspace.root
        data = safe_fs.read_file(root / name, jars.SIZE_LIMIT, root.resolve())
        if data is None:
            raise NeedsFullBuild(f"{name} is missing, too large, or not a plain file")
        return data

    def _jar(self, *chain: str) -> Jar:
        if chain not in self._jars:
            data = self._jar(*chain[:-1]).read(chain[-1]) if chain[1:] else self._file(chain[0])
            self._jars[chain] = Jar("!".join(chain), data)
        return self._jars[chain]

    def _paths(self) -> list[str]:
        root, listed = self._workspace.root, self._workspace.challenge.project.artifacts
        paths = [*safe_fs.walk(root / "out", [root / "out" / "output"])]
        paths += [root / name for name in listed if (root / name).is_file()]
        # A link's target is listed itself, if it is an artifact at all.
        plain = (path for path in paths if not path.is_symlink())
        return list(dict.fromkeys(str(path.relative_to(root)) for path in plain))

    def _scan(self) -> Iterator[Container]:
        alike: dict[bytes, list[str]] = defaultdict(list)
        loose = []
        for path in self._paths():
            if path.endswith(jars.SUFFIXES):
                alike[hashlib.sha1(self._file(path)).digest()].append(path)
            else:
                loose.append(path)
        yield Container([], [], False, loose, self._roots(loose, None))
        for copies in alike.values():
            yield from self._scan_jar(copies, [], self._file(copies[0]))

    def _scan_jar(self, copies: list[str], chain: list[str], data: bytes) -> Iterator[Container]:
        if b"PK\5\6" not in data[-(1 << 16) - 22 :]:
            return  # Only its name is that of an archive.
        jar = Jar("!".join([copies[0], *chain]), data)
        if self._libraries.has_copy_of(data):
            folders = {e.rpartition("/")[0] for e in jar.entries if e.endswith(".class")}
            yield Container(copies, chain, True, jar.entries, dict.fromkeys(folders, ""))
            return
        yield Container(copies, chain, False, jar.entries, self._roots(jar.entries, jar))
        for entry in jar.entries:
            if entry.endswith(jars.SUFFIXES):
                if len(chain) == _NESTING_LIMIT:
                    raise NeedsFullBuild(f"{copies[0]} has archives nested too deeply")
                yield from self._scan_jar(copies, [*chain, entry], jar.read(entry))

    def _roots(self, entries: Sequence[str], jar: Jar | None) -> dict[str, str]:
        """One class of each folder is read for its package."""
        roots = {}
        for entry in entries:
            folder, _, base = entry.rpartition("/")
            if base.endswith(".class") and folder not in roots:
                data = jar.read(entry) if jar else self._file(entry)
                with suppress(NeedsFullBuild):  # A sample of test data, say.
                    own = f"{ClassFile(data).name}.class"
                    if f"/{entry}".endswith(f"/{own}"):
                        roots[folder] = entry.removesuffix(own)
        return roots
