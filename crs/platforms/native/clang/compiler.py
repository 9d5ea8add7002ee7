"""Runs the recorded compile commands of the head again, to parse and not to build.

The project's own clang does it, in the sandbox. So it needs no libclang of a matching release, and
untrusted code is never parsed in this process.
"""

import json
import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from shlex import join, quote

from crs.build.incremental import plan, programs
from crs.build.incremental.recording import MOUNT, Recording, Step
from crs.build.manager import BuildManager
from crs.code.diff import applied, read_diff
from crs.code.text import decode, encode, split_lines
from crs.domain import HEAD, BuildVariant, Patch
from crs.platforms.engine import Place
from crs.platforms.native.clang.syntax_tree import Node, Unit
from crs.platforms.templating.families import diff_of
from crs.platforms.templating.source import Source
from crs.sandbox.protocol import EXCHANGE, Mount
from crs.store import safe_fs

_FOLDER = f"{EXCHANGE}/clang"
_LARGEST_DUMP = 150 << 20
# Of a longer file, only the functions near those that are wanted keep their bodies.
_LONG_FILE_LINES, _NEAR_LINES = 12_000, 1500
_OUTPUT_FLAGS = ("-o", "-MF", "-MT", "-MQ")
_NOT_FOR_PARSING = re.compile(r"-[cS]|-M.*|-o.+|-Wp,-M.*|[^-].*\.(o|a|so[.\d]*)")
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
        self, builds: BuildManager, recording: Recording, changed: Mapping[Place, str] | None = None
    ) -> None:
        self.changed = changed or {}
        self._builds = builds
        self._recording = recording
        self._paths = {version: path for path, version in recording.sources.items()}
        self._sources: dict[Place, Source] = {}
        self._units: dict[str, Unit | None] = {}
        self._old_errors: dict[str, set[str]] = {}

    @staticmethod
    def of_head(builds: BuildManager) -> "Compiler | None":
        """None if the build of the head is not recorded."""
        heads = builds.challenge.heads
        return next((Compiler(builds, r) for r in builds.recordings() if r.commits == heads), None)

    def patched(self, patch: Patch) -> "Compiler":
        changed = {}
        for diff in read_diff(patch.diff):
            place = patch.source, diff.old_path or ""
            changed[place] = "".join(applied(split_lines(self._at_head(place)), diff.hunks))
        return Compiler(self._builds, self._recording, changed)

    def diff(self, name: str, texts: Mapping[Source, str]) -> str:
        """From the head to these new texts, with the files that are changed already."""
        new = {**self.changed, **{(name, source.path): text for source, text in texts.items()}}
        return diff_of({Source(place[1], self._at_head(place)): new[place] for place in new})

    def source(self, place: Place) -> Source:
        if place not in self._sources:
            self._sources[place] = Source(place[1], self.changed.get(place) or self._at_head(place))
        return self._sources[place]

    def function(self, place: Place, line: int, callers: Sequence[Place] = ()) -> Node | None:
        """A header is parsed in the unit of one of its `callers`, if there is one."""
        unit = self._unit(place, line, callers)
        return unit.function_at(self.source(place), line) if unit else None

    def _at_head(self, place: Place) -> str:
        history = self._builds.challenge.sources[place[0]]
        return decode(file.data) if (file := history.file(history.head, place[1])) else ""

    def _unit(self, place: Place, line: int, callers: Sequence[Place]) -> Unit | None:
        if not (found := self._step(place, callers)):
            return None
        step, main = found
        long = self.source(place).text.count("\n") > _LONG_FILE_LINES
        if (key := f"{main}:{long and line // _NEAR_LINES}") not in self._units:
            texts = {place: self._shortened(place, line)} if long else {}
            self._units[key] = self._parse(step, main, place[0], texts)
        return self._units[key]

    def errors(self, texts: Mapping[Place, str], near: Sequence[Place] = ()) -> dict[int, str]:
        """By line, the errors that new texts of some files bring into one unit of each."""
        errors: dict[int, str] = {}
        steps = {found[1]: found[0] for place in texts if (found := self._step(place, near))}
        for main, step in steps.items():
            if new := self._check(step, main, texts):
                if main not in self._old_errors:
                    self._old_errors[main] = set(self._check(step, main, {}).values())
                errors |= {n: e for n, e in new.items() if e not in self._old_errors[main]}
        return errors

    def _step(self, place: Place, callers: Sequence[Place]) -> tuple[Step, str] | None:
        versions = [self._recording.sources.get(_path(each)) for each in (place, *callers)]
        steps = [step for step in self._recording.steps if plan.takes_flags(step)]
        found = [(s, u) for s in steps if versions[0] in s.inputs.values() for u in s.units]
        rank = {version: n for n, version in reversed(list(enumerate(versions)))}
        return min(found, key=lambda f: rank.get(f[0].inputs[f[1]], len(versions)), default=None)

    def _check(self, step: Step, main: str, texts: Mapping[Place, str]) -> dict[int, str]:
        argv = _command(step, main)
        if "-w" in argv:
            argv = [arg for arg in argv if arg != "-w" and not arg.startswith("-Werror")]
        argv += ["-fsyntax-only", "-ferror-limit=0", "-fno-color-diagnostics"]
        script = join([*argv, *(f"-Werror={name}" for name in _STRICT)])
        said = decode(self._run(step, f"{script} 2>{_FOLDER}/result", texts))
        return {int(line): message for line, message in _ERROR.findall(said)}

    def _parse(self, step: Step, main: str, name: str, texts: Mapping[Place, str]) -> Unit | None:
        argv = [*_command(step, main), "-w"]
        script = f"{join(argv)} $precompiled -fsyntax-only -Xclang -ast-dump=json"
        script += f" | sed 's/^ *//' | head -c {_LARGEST_DUMP} >{_FOLDER}/result"
        if headers := self._standard_headers(step, name):
            # What is precompiled stays out of the dump, and the C++ library would be most of it.
            flags = [arg for arg in argv if not _is_unit(arg)]
            pch = join([*flags, "-xc++-header", "/tmp/standard.h", "-o", "/tmp/standard.pch"])
            script = (
                f"echo {quote(headers)} >/tmp/standard.h\n"
                f"{pch} && precompiled='-include-pch /tmp/standard.pch'\n{script}"
            )

        @cache
        def source(file: str) -> Source | None:
            version = step.inputs.get(posixpath.normpath(posixpath.join(step.cwd, file)), -1)
            path, root = self._paths.get(version, ""), f"/src/{name}/"
            return self.source((name, path.removeprefix(root))) if path.startswith(root) else None

        with suppress(json.JSONDecodeError, RecursionError):
            return Unit(self._run(step, script, texts), source)
        return None

    def _standard_headers(self, step: Step, name: str) -> str:
        if all(unit.endswith(".c") for unit in step.units):
            return ""
        paths = (self._paths.get(version, "") for version in step.inputs.values())
        own = (path.removeprefix(f"/src/{name}/") for path in paths if path.startswith("/src/"))
        texts = "\n".join(self.source((name, path)).text for path in own if path[0] != "/")
        names = dict.fromkeys(re.findall(r"(?m)^[ \t]*#[ \t]*include[ \t]*(<\w+>)", texts))
        return "".join(f"#if __has_include({each})\n#include {each}\n#endif\n" for each in names)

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

    def _run(self, step: Step, script: str, texts: Mapping[Place, str]) -> bytes:
        """clang sees the files as the step did, through an overlay, and no workspace changes."""
        stock = f"{MOUNT}/{BuildVariant.STOCK}"
        contents = {version: f"{stock}/{version}" for version in step.inputs.values()}
        with self._builds.built(HEAD) as workspace:
            folder = workspace.exchange_folder("clang")
            for number, (place, text) in enumerate({**self.changed, **texts}.items()):
                (folder / str(number)).write_bytes(encode(text))
                contents[self._recording.sources.get(_path(place), -1)] = f"{_FOLDER}/{number}"
            files = ((path, contents[version]) for path, version in step.inputs.items())
            (folder / "overlay").write_text(_overlay(files))
            script = f"mkdir -p {quote(step.cwd)} && cd {quote(step.cwd)}\n{script}"
            workspace.compile(["sh", "-c", script], [Mount(self._recording.folder, MOUNT)])
            result = workspace.exchange_folder("clang", keep=True) / "result"
            try:
                return safe_fs.read_file(result, _LARGEST_DUMP) or b""
            finally:
                safe_fs.remove(result)


def _path(place: Place) -> str:
    return f"/src/{place[0]}/{place[1]}"


def _is_unit(arg: str) -> bool:
    return arg.endswith(programs.UNITS) and not arg.startswith("-")


def _command(step: Step, main: str) -> list[str]:
    """The step's command for one of its units, with no output."""
    program, *args = step.argv[1:] if programs.is_wrapper(step.argv) else step.argv
    kept = [
        arg
        for before, arg in zip([program, *args], args, strict=False)
        if arg not in _OUTPUT_FLAGS and before not in _OUTPUT_FLAGS
        if not _NOT_FOR_PARSING.fullmatch(arg)
        if not _is_unit(arg) or before == "-include" or main.endswith(f"/{posixpath.basename(arg)}")
    ]
    return [program, *kept, "-Qunused-arguments", "-ivfsoverlay", f"{_FOLDER}/overlay"]


def _overlay(files: Iterable[tuple[str, str]]) -> str:
    roots = [{"type": "file", "name": path, "external-contents": kept} for path, kept in files]
    return json.dumps({"version": 0, "use-external-names": False, "roots": roots})
