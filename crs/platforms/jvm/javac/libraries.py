"""The jars that come with a challenge, such as those of its Maven repository."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from crs.platforms.jvm.javac import jars
from crs.platforms.jvm.javac.base_cache import BaseCache
from crs.store import safe_fs


class Libraries:
    """Finds jars under `root`, the challenge as given, where no build has installed any."""

    def __init__(self, root: Path, cache: BaseCache) -> None:
        self._root = root
        self._cache = cache

    def has_copy_of(self, data: bytes) -> bool:
        alike = self._by_size.get(len(data), ())
        return any(safe_fs.read_file(path, len(data)) == data for path in alike)

    @cached_property
    def packages(self) -> dict[str, list[str]]:
        """The jars that have each package, newest version first. Test data is left out."""
        return self._cache.cached(self._list_packages, "packages")

    def providing(self, names: Iterable[str]) -> list[str]:
        """A jar for each class, static member or `package/*`, by its path in the sandbox."""
        found = []
        for name in names:
            package = name
            while package and package not in self.packages:
                package = package.rpartition("/")[0]
            inner = name.removeprefix(f"{package}/").partition("/")[0]
            for jar in self.packages[package] if package else ():
                if inner == "*" or f"{package}/{inner}.class" in _entries(self._root / jar):
                    found.append(f"/{jar}")
                    break
        return list(dict.fromkeys(found))

    @cached_property
    def _by_size(self) -> dict[int, list[Path]]:
        found = defaultdict(list)
        # Gradle's own jars are on no project's class path.
        for path in safe_fs.walk(self._root / "src", skip=[self._root / "src/gradle_home/gradle"]):
            if path.name.endswith(jars.SUFFIXES) and path.is_file() and not path.is_symlink():
                found[path.stat().st_size].append(path)
        return found

    def _list_packages(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        paths = [path for alike in self._by_size.values() for path in alike]
        paths = [path for path in paths if "/src/test/" not in str(path.relative_to(self._root))]
        for path in sorted(paths, key=_version, reverse=True):
            for package in {e.rpartition("/")[0] for e in _entries(path) if e.endswith(".class")}:
                found[package].append(str(path.relative_to(self._root)))
        return found


def _version(jar: Path) -> list[int]:
    return [int(number) for number in re.findall(r"[0-9]+", jar.name)]


def _entries(jar: Path) -> list[str]:
    with suppress(zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        return zipfile.ZipFile(jar).namelist()
    return []
