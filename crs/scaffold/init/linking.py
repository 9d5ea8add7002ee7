"""Works out each harness's line in `cp_build`, by adding what the build's errors ask for."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from crs.build.diagnosis.failed_build import explain
from crs.code.file_roles import suggests_scaffolding
from crs.code.harness_entry import LIBFUZZER_ENTRY
from crs.code.symbols import plain_name
from crs.scaffold.init.build_systems import BuildCommands
from crs.scaffold.init.built_project import BuiltProject
from crs.scaffold.init.harness_files import copies, fuzzer_only_files, holds_library
from crs.scaffold.init.harnesses import UNITS, HarnessSource, definition
from crs.scaffold.init.repository import Repository
from crs.scaffold.init.trial_workspace import TrialWorkspace
from crs.store import safe_fs

_ROUNDS = 20
_ALL_OBJECTS = "--all-objects"
_MOST_SYMBOLS = 300
_BEFORE_CPP17 = ("98", "03", "0x", "11", "1y", "14")
_MISSING_HEADER = re.compile(r"fatal error: '([^']+)' file not found")
_UNDEFINED = re.compile(r"undefined reference to [`'](.+)'|undefined symbol: (.+)")
# Only libraries with a development link can be named with -l.
_EXPORTS = (
    "nm -ACD --defined-only --without-symbol-versions /usr/lib/*-linux-*/lib*.so /usr/lib/lib*.so "
    '/usr/lib64/lib*.so /usr/local/lib/lib*.so 2>/dev/null | grep -wF "$@"'
)


class LinkFailed(Exception):
    """A harness does not build. The message ends with the one thing to supply."""

    def __init__(self, message: str, symbols: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.missing = [plain_name(symbol) for symbol in symbols]


class Linker:
    """Links harnesses to a project that `steps` have built. `given` are the user's flags."""

    def __init__(
        self,
        repository: Repository,
        trial: TrialWorkspace,
        steps: BuildCommands,
        given: Sequence[str],
    ) -> None:
        self._repository = repository
        self._trial = trial
        self._steps = replace(steps, compile=":")
        self._given = given
        self.tree = BuiltProject(trial)
        self._exporters: dict[str, set[str]] = {}
        self._kept: dict[str, set[str]] = {}

    def solve(self, harness: HarnessSource) -> HarnessSource:
        """Raises `LinkFailed`."""
        defines = self.tree.defines(harness.path)
        added: list[str] = []
        for _ in range(_ROUNDS):
            helpers = [arg for arg in (*added, *self._given) if arg.endswith(UNITS)]
            folders, _ = self.tree.follow([harness.path, *helpers], harness.files)
            if harness.files:
                own = list(harness.files)
                self._keep(harness, harness.files)
            else:
                own = fuzzer_only_files(self._repository, self.tree, harness.path, helpers)
                self._keep(harness, copies(self._repository, own, [] if own else [harness.path]))
            args = [*helpers, *(f"-I{folder}" for folder in folders), *defines, *harness.args]
            args += [arg for arg in added if arg not in helpers]
            args = [*dict.fromkeys(args), *(arg for arg in self._given if arg not in helpers)]
            line = replace(harness, args=tuple(args), shared=not own)
            self._trial.writer.write_build(self._steps, [line])
            if (done := self._trial.build()).ok:
                return line
            header = _MISSING_HEADER.search(done.text)
            symbols = list(dict.fromkeys(map("".join, _UNDEFINED.findall(done.text))))
            if header:
                more = _system_folder(header[1])
            elif symbols:
                more = self._providers(symbols, harness.path, added)
            else:
                more = _newer_standard(harness.path, args)
            if set(more) <= set(added):
                break
            added = list(dict.fromkeys([*added, *more]))
        if header:
            raise LinkFailed(
                f"it includes {header[1]}, which is not in the repository or on this machine. "
                "Install the package that has it, or give its folder: --cflags=-IFOLDER"
            )
        if symbols and LIBFUZZER_ENTRY not in symbols:
            raise LinkFailed(
                f"it needs {symbols[0]}, which nothing in the repository or on this machine "
                "defines. Install its library, or name it: --libs=-lNAME",
                symbols,
            )
        raise LinkFailed(
            f"{explain(done, 'its build')}\nGive the flags that it needs: --cflags=FLAGS"
        )

    def forget(self, harness: HarnessSource) -> None:
        """Take its files out of the challenge again."""
        self._keep(harness, {})

    def _keep(self, harness: HarnessSource, files: Mapping[str, bytes]) -> None:
        """In place of what an earlier round kept, when less of the library was known."""
        writer, before = self._trial.writer, self._kept.get(harness.path, set())
        self._kept[harness.path] = set(files)
        for path in before.difference(*self._kept.values()):
            safe_fs.remove(writer.root / "src" / "harnesses" / path)
        writer.write_harness_files(files)

    def _providers(self, symbols: Sequence[str], harness: str, added: Sequence[str]) -> list[str]:
        """The libraries that the project uses come first, then its files, then any library."""
        symbols = [symbol for symbol in symbols[:_MOST_SYMBOLS] if symbol != LIBFUZZER_ENTRY]
        if not symbols:
            return []
        names = {symbol: plain_name(symbol) or symbol for symbol in symbols}
        code = self._repository.code_naming(set(names.values()))
        units = [
            path
            for path, text in code.items()
            if path.endswith(UNITS) and path != harness
            if not definition(text, LIBFUZZER_ENTRY) or holds_library(self._repository, path)
        ]
        units.sort(
            key=lambda path: (
                bool(definition(code[path], "main")),
                path not in self.tree.in_libraries,
                -len(os.path.commonpath([path, harness])),
                suggests_scaffolding(path),
            )
        )
        files = {
            symbol: next((path for path in units if _defines(code[path], name)), None)
            for symbol, name in names.items()
        }
        used = self.tree.libraries
        self._look_up([s for s, path in files.items() if not (path and suggests_scaffolding(path))])
        found = []
        for symbol, path in files.items():
            libraries = self._exporters.get(symbol, set())
            if libraries & used or (libraries and not path):
                found.append(f"-l{min(libraries & used or libraries, key=lambda n: (len(n), n))}")
            elif _ALL_OBJECTS not in added and (not path or path in self.tree.in_libraries):
                # The library that has it was set aside for its folder's name.
                found.append(_ALL_OBJECTS)
            elif path:
                found.append(path)
        return found

    def _look_up(self, symbols: Sequence[str]) -> None:
        if new := [symbol for symbol in symbols if symbol not in self._exporters]:
            patterns = [arg for symbol in new for arg in ("-e", symbol)]
            listing = self._trial.run(["bash", "-c", _EXPORTS, "-", *patterns], 600).text
            exporters = defaultdict(set)
            for library, symbol in re.findall(r"/lib([^/:]+)\.so:\w+ \w (.+)", listing):
                exporters[symbol].add(library)
            self._exporters |= {symbol: exporters[symbol] for symbol in new}


def _system_folder(header: str) -> list[str]:
    """Some packages keep their headers one folder down. The sandbox's /usr is the host's."""
    folders = [*Path("/usr/include").glob("*/"), *Path("/usr/lib").glob("*-linux-*/*/include/")]
    return [f"-I{folder}" for folder in sorted(folders) if (folder / header).is_file()][:1]


def _newer_standard(harness: str, args: Sequence[str]) -> list[str]:
    """A harness may be written in a later C++ than the library is held to."""
    asked = [found[1] for arg in args if (found := re.fullmatch(r"-std=\w+\+\+(\w+)", arg))]
    is_old = not harness.endswith(".c") and asked and asked[-1] in _BEFORE_CPP17
    return ["-std=gnu++17"] if is_old else []


def _defines(code: str, name: str) -> bool:
    if function := definition(code, name):
        return not re.search(r"\bstatic\b[^;{}]*\Z", code[: function.start()][-200:])
    variable = rf"(?m)^(?!extern|static|typedef)\w[\w \t*:]*\b{re.escape(name)}(\[.*\])?\s*[=;]"
    return bool(re.search(variable, code))
