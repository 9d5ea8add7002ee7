"""Runs the compile commands of the head again, to parse and not to build.

clang does it in the sandbox. So no libclang of a matching release is needed, and untrusted code is
never parsed in this process.
"""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from shlex import join, quote

from crs.build.incremental.recording import Recording
from crs.build.manager import BuildManager
from crs.code.diff import applied, read_diff
from crs.code.text import decode, encode, split_lines
from crs.domain import HEAD, Patch
from crs.platforms.engine import Place
from crs.platforms.native.clang.commands import Command, Commands, is_unit, recorded, worked_out
from crs.platforms.native.clang.syntax_tree import Node, Unit
from crs.platforms.templating.families import diff_of
from crs.platforms.templating.source import Source
from crs.sandbox.protocol import EXCHANGE
from crs.store import safe_fs

_FOLDER = f"{EXCHANGE}/clang"
_COMMON = ("-Qunused-arguments", "-ivfsoverlay", f"{_FOLDER}/overlay")
_LARGEST_DUMP = 150 << 20
# Of a longer file, only the functions near those that are wanted keep their bodies.
_LONG_FILE_LINES, _NEAR_LINES = 12_000, 1500
# C only warns of these, and each means that a patch is nonsense.
_STRICT = (
    "int-conversion",
    "pointer-integer-compare",
    "implicit-function-declaration",
    "return-type",
)
_ERROR = re.compile(
    r"(?m)^.*?:(\d+):\d+: (?:(?:fatal )?error: |warning: (?=ordered comparison))(.*)"
)


class Compiler:
    """Syntax trees and type checks of the files that went into the harnesses.

    They are the head's, but for those that have a `changed` text.
    """

    def __init__(
        self, builds: BuildManager, commands: Commands, changed: Mapping[Place, str] | None = None
    ) -> None:
        self.changed = changed or {}
        self._builds = builds
        self._commands = commands
        self._sources: dict[Place, Source] = {}
        self._units: dict[str, Unit | None] = {}
        self._homes: dict[Place, Command] = {}
        self._old_errors: dict[str, set[str]] = {}

    @staticmethod
    def of_head(builds: BuildManager) -> "Compiler":
        recording = head_recording(builds)
        return Compiler(builds, recorded(recording) if recording else worked_out(builds))

    def patched(self, patch: Patch) -> "Compiler":
        changed = {}
        for diff in read_diff(patch.diff):
            place = patch.source, diff.old_path or ""
            changed[place] = "".join(applied(split_lines(self._at_head(place)), diff.hunks))
        return Compiler(self._builds, self._commands, changed)

    def diff(self, name: str, texts: Mapping[Source, str]) -> str:
        """From the head to these new texts, with the files that are changed already."""
        new = {**self.changed, **{(name, source.path): text for source, text in texts.items()}}
        return diff_of({Source(place[1], self._at_head(place)): new[place] for place in new})

    def source(self, place: Place) -> Source:
        if place not in self._sources:
            self._sources[place] = Source(place[1], self.changed.get(place) or self._at_head(place))
        return self._sources[place]

    def function(self, place: Place, line: int, callers: Sequence[Place] = ()) -> Node | None:
        """A header's may be in only one unit, such as the one that defines a macro for it."""
        for command in self._commands(place, callers)[: 1 if is_unit(place[1]) else None]:
            unit = self._unit(command, place, line)
            if unit and (found := unit.function_at(self.source(place), line)):
                self._homes[place] = command
                return found
        return None

    def _at_head(self, place: Place) -> str:
        history = self._builds.challenge.sources[place[0]]
        return decode(file.data) if (file := history.file(history.head, place[1])) else ""

    def _unit(self, command: Command, place: Place, line: int) -> Unit | None:
        long = self.source(place).text.count("\n") > _LONG_FILE_LINES
        if (key := f"{command.unit}:{long and line // _NEAR_LINES}") not in self._units:
            texts = {place: self._shortened(place, line)} if long else {}
            self._units[key] = self._parse(command, place[0], texts)
        return self._units[key]

    def errors(self, texts: Mapping[Place, str], near: Sequence[Place] = ()) -> dict[int, str]:
        """By line, the errors that new texts of some files bring into one unit of each."""
        errors: dict[int, str] = {}
        own = ([self._homes[p]] if p in self._homes else self._commands(p, near) for p in texts)
        commands = {each[0].unit: each[0] for each in own if each}
        for unit, command in commands.items():
            if new := self._check(command, texts):
                if unit not in self._old_errors:
                    self._old_errors[unit] = set(self._check(command, {}).values())
                errors |= {n: e for n, e in new.items() if e not in self._old_errors[unit]}
        return errors

    def _check(self, command: Command, texts: Mapping[Place, str]) -> dict[int, str]:
        argv = [*command.argv, *_COMMON]
        if "-w" in argv:
            argv = [arg for arg in argv if arg != "-w" and not arg.startswith("-Werror")]
        argv += ["-fsyntax-only", "-ferror-limit=0", "-fno-color-diagnostics"]
        script = join([*argv, *(f"-Werror={name}" for name in _STRICT)])
        said = decode(self._run(command, f"{script} 2>{_FOLDER}/result", texts))
        return {int(line): message for line, message in _ERROR.findall(said)}

    def _parse(self, command: Command, name: str, texts: Mapping[Place, str]) -> Unit | None:
        argv, root = [*command.argv, *_COMMON, "-w", "-ferror-limit=0"], f"/src/{name}/"

        @cache
        def source(file: str) -> Source | None:
            path = command.origin(file)
            return self.source((name, path.removeprefix(root))) if path.startswith(root) else None

        script = f"{join(argv)} $precompiled -fsyntax-only -Xclang -ast-dump=json"
        script += f" | sed 's/^ *//' | head -c {_LARGEST_DUMP} >{_FOLDER}/result"
        read = filter(None, map(source, command.kept or [command.unit]))
        if headers := _large_headers(command, "\n".join(each.text for each in read)):
            # What is precompiled stays out of the dump.
            language = "-xc-header" if command.unit.endswith(".c") else "-xc++-header"
            flags = [arg for arg in argv if not is_unit(arg)]
            pch = join([*flags, language, "/tmp/large.h", "-o", "/tmp/large.pch"])
            script = (
                f"echo {quote(headers)} >/tmp/large.h\n"
                f"{pch} && precompiled='-include-pch /tmp/large.pch'\n{script}"
            )
        with suppress(json.JSONDecodeError, RecursionError):
            return Unit(self._run(command, script, texts), source)
        return None

    def _shortened(self, place: Place, line: int) -> str:
        """With far functions emptied, and every offset as it was."""
        file = self._builds.challenge.parse(place[1], encode(self.source(place).text))
        data = bytearray(file.data)
        for node in file.captures(file.language.functions) if file.language else ():
            first, last = node.start_point[0] - 2 * _NEAR_LINES, node.end_point[0] + 2 * _NEAR_LINES
            body = node.child_by_field_name("body")
            if body and not (first <= line <= last or node.has_error):
                inside = slice(body.start_byte + 1, body.end_byte - 1)
                if not re.search(rb"(?m)^\s*#", data[inside]):
                    data[inside] = re.sub(rb".", b" ", data[inside])
        return decode(bytes(data))

    def _run(self, command: Command, script: str, texts: Mapping[Place, str]) -> bytes:
        """clang sees the files as the build did, through an overlay, and no workspace changes."""
        files = dict(command.kept)
        with self._builds.built(HEAD) as workspace:
            folder = workspace.exchange_folder("clang")
            for number, (place, text) in enumerate({**self.changed, **texts}.items()):
                (folder / str(number)).write_bytes(encode(text))
                files |= dict.fromkeys(command.copies(place), f"{_FOLDER}/{number}")
            (folder / "overlay").write_text(_overlay(files))
            script = f"mkdir -p {quote(command.cwd)} && cd {quote(command.cwd)}\n{script}"
            workspace.compile(["sh", "-c", script], command.mounts)
            result = workspace.exchange_folder("clang", keep=True) / "result"
            try:
                return safe_fs.read_file(result, _LARGEST_DUMP) or b""
            finally:
                safe_fs.remove(result)


def head_recording(builds: BuildManager) -> Recording | None:
    return next((r for r in builds.recordings() if r.commits == builds.challenge.heads), None)


def _large_headers(command: Command, text: str) -> str:
    """Includes that would be most of a dump: the C++ library's, or a freestanding program's."""
    if "-nostdinc" in command.argv:
        name = r"<[\w/.-]+>"
    elif not command.unit.endswith(".c"):
        name = r"<\w+>"
    else:
        return ""
    names = dict.fromkeys(re.findall(rf"(?m)^[ \t]*#[ \t]*include[ \t]*({name})", text))
    return "".join(f"#if __has_include({each})\n#include {each}\n#endif\n" for each in names)


def _overlay(files: Mapping[str, str]) -> str:
    roots = [{"type": "file", "name": path, "external-contents": at} for path, at in files.items()]
    return json.dumps({"version": 0, "use-external-names": False, "roots": roots})
