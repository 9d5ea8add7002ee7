"""What a harness's files include, and the flags that the project compiled its own with."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import PurePosixPath

from crs.build.harness_contents.elf import read_symbols
from crs.code.file_roles import suggests_scaffolding
from crs.code.text import decode, without_comments
from crs.scaffold.init.harnesses import UNITS
from crs.scaffold.init.trial_workspace import TrialWorkspace
from crs.store import safe_fs

_TREE = "work/harness"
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
        root = safe_fs.inside(trial.root, _TREE)
        self._paths = {str(path.relative_to(root)) for path in safe_fs.walk(root)}
        self._by_name = defaultdict(list)
        for path in sorted(self._paths):
            self._by_name[path.rpartition("/")[2]].append(path)
        self._commands = [line.split("\t") for line in self._lines("commands")]
        self._used = {os.path.relpath(line, f"/{_TREE}") for line in self._lines("includes")}

    def _lines(self, record: str) -> list[str]:
        return list(filter(None, decode(self._trial.read(f"{_TREE}.{record}")).split("\n")))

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
                    units[os.path.relpath(PurePosixPath(folder, arg), f"/{_TREE}")] = flags
        return units

    @cached_property
    def in_libraries(self) -> set[str]:
        """The units that the build put into an archive or a shared library."""
        names = {
            name
            for path in self._paths
            if _LIBRARY.search(path)
            for symbols in read_symbols(self._trial.read(f"{_TREE}/{path}", _LARGEST))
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

    def follow(self, files: Sequence[str]) -> tuple[list[str], list[str]]:
        """The folders that these files need with -I, and every file that they reach.

        The project's headers are looked for first, as the system may have an older release's.
        """
        folders: list[str] = []
        reached = list(files)
        for path in reached:
            code = without_comments(decode(self._trial.read(f"{_TREE}/{path}", 8 << 20)))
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
        return next((path for path in paths if path in self._paths), None)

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
            return folder not in self._used, -len(shared), len(folder)

        return min(folders, key=distance, default=None)
