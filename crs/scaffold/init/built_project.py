"""What a harness's files include, and the flags that the project compiled its own with."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import PurePosixPath

from crs.build.harness_contents.elf import read_symbols
from crs.code.file_roles import suggests_scaffolding
from crs.code.text import decode, without_comments
from crs.scaffold.init.harnesses import UNITS
from crs.scaffold.init.trial_workspace import TrialWorkspace
from crs.store import safe_fs

TREE = "work/harness"

_INCLUDE = re.compile(r'(?m)^[ \t]*#[ \t]*include[ \t]*([<"])([^">\n]+)')
# A project's own copy of one of these is a stand-in for other systems.
_SYSTEM = re.compile(
    r"(std\w+|assert|ctype|dirent|dlfcn|endian|errno|fcntl|float|getopt|inttypes|limits|locale"
    r"|malloc|math|memory|netdb|poll|pthread|setjmp|signal|strings?|time|unistd|wchar|wctype"
    r"|windows|(sys|arpa|netinet)/\w+)\.h|[^.]+"
)
_LIBRARY = re.compile(r"\.(a|so(\.\d+)*)$")
_LARGEST = 1 << 30
_OF_NO_USE = re.compile(r"-D(PIC$|PACKAGE|\w+_EXPORTS$|_FORTIFY_SOURCE)")


class BuiltProject:
    """The copy in which the project was built, so with its generated headers."""

    def __init__(self, trial: TrialWorkspace) -> None:
        self._trial = trial
        root = safe_fs.inside(trial.root, TREE)
        self.paths = {str(path.relative_to(root)) for path in safe_fs.walk(root)}
        self._by_name = defaultdict(list)
        for path in sorted(self.paths):
            self._by_name[path.rpartition("/")[2]].append(path)
        self._commands = [line.split("\t") for line in self._lines("commands")]
        used = (os.path.relpath(line, f"/{TREE}") for line in self._lines("includes"))
        self.include_folders = list(dict.fromkeys(used))

    def read(self, path: str) -> bytes:
        return self._trial.read(f"{TREE}/{path}", 8 << 20)

    def _lines(self, record: str) -> list[str]:
        return list(filter(None, decode(self._trial.read(f"{TREE}.{record}")).split("\n")))

    @property
    def libraries(self) -> set[str]:
        """The names of those that the project's own programs were linked with."""
        args = {arg for command in self._commands for arg in command}
        found = (re.fullmatch(r"-l(.+)|/usr/.*/lib([^/]+)\.(?:so|a)", arg) for arg in args)
        return {match[1] or match[2] for match in found if match}

    @cached_property
    def units(self) -> dict[str, list[str]]:
        """Those that the build compiled, each with its macros and its standard."""
        units: dict[str, list[str]] = {}
        for folder, *args in self._commands:
            flags = [
                a for a in args if re.match(r"-D.|-std=\w+\+\+", a) and not _OF_NO_USE.match(a)
            ]
            for arg in args:
                if arg.endswith(UNITS):
                    units[os.path.relpath(PurePosixPath(folder, arg), f"/{TREE}")] = flags
        return units

    @cached_property
    def in_libraries(self) -> set[str]:
        """The units that the build put into an archive or a shared library."""
        names = {
            name
            for path in self.paths
            if _LIBRARY.search(path)
            for symbols in read_symbols(self._trial.read(f"{TREE}/{path}", _LARGEST))
            for name in symbols.files
        }
        return {path for path in self.units if path.rpartition("/")[2] in names}

    @cached_property
    def own_units(self) -> list[str]:
        """The project's own. A name counts against a unit only if it is in no library."""
        return [p for p in self.units if p in self.in_libraries or not suggests_scaffolding(p)]

    def defines(self, harness: str) -> list[str]:
        """Those that the project gives this harness, or else most of its own files."""
        if harness in self.units:
            return list(dict.fromkeys(self.units[harness]))
        own = [self.units[path] for path in self.own_units or self.units]
        counts = Counter(flag for flags in own for flag in dict.fromkeys(flags))
        return [flag for flag, count in counts.items() if 2 * count > len(own)]

    def follow(
        self, files: Sequence[str], uncommitted: Mapping[str, bytes] | None = None
    ) -> tuple[list[str], list[str]]:
        """The folders that these files need with -I, and every file that they reach.

        The project's headers are looked for first, as the system may have an older release's.
        """
        folders: list[str] = []
        texts = uncommitted or {}
        reached = list(dict.fromkeys([*files, *texts]))
        for path in reached:
            code = without_comments(decode(texts.get(path) or self.read(path)))
            for quote, name in _INCLUDE.findall(code):
                beside = [str(PurePosixPath(path).parent)] if quote == '"' else []
                found = self._first(name, [*beside, *folders])
                if not found and (folder := self._folder_with(name, path)):
                    folders.append(folder)
                    found = self._first(name, [folder])
                if found and found not in reached:
                    reached.append(found)
        return folders, reached

    def _first(self, name: str, folders: Sequence[str]) -> str | None:
        paths = (os.path.normpath(f"{folder}/{name}") for folder in folders)
        return next((path for path in paths if path in self.paths), None)

    def _folder_with(self, name: str, includer: str) -> str | None:
        if _SYSTEM.fullmatch(name):
            return None
        folders = [
            path.removesuffix(name).rstrip("/") or "."
            for path in self._by_name.get(name.rpartition("/")[2], ())
            if f"/{path}".endswith(f"/{name}")
        ]

        def distance(folder: str) -> tuple[bool, int, int]:
            shared = os.path.commonpath([folder, includer])
            return folder not in self.include_folders, -len(shared), len(folder)

        return min(folders, key=distance, default=None)
