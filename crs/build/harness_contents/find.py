"""Finds what went into each harness, from the recording or else from the build's objects."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from crs.build.harness_contents.elf import ARCHIVE, ELF, THIN_ARCHIVE, Symbols, read_symbols
from crs.build.incremental.recording import Recording, Step
from crs.challenge.challenge import Challenge
from crs.challenge.harness_contents import HarnessContents, TranslationUnit
from crs.code.file_roles import is_test, lies_with
from crs.code.harness_entry import LIBFUZZER_ENTRY
from crs.domain import BuildVariant
from crs.store import safe_fs

_C_UNITS = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C")
_LARGEST = 1 << 30
_RUNTIMES = ("__asan_", "__hwasan_", "__msan_", "__tsan_", "__ubsan_")
# Each unit that is compiled for one of these calls its runtime, even an empty one.
_ALWAYS_CALLED = re.compile(rb"__(a|hwa|m|t)san_init\0")
_LLVM_BITCODE = b"BC\xc0\xde"


@dataclass(frozen=True)
class _Part:
    """One compile behind a harness. `files` are those of the sources that it read.

    It `counts` as the project's code if it is a source's unit, or includes one whole.
    """

    unit: TranslationUnit
    files: tuple[str, ...]
    linked: bool
    in_library: bool
    is_harness: bool
    counts: bool


def find_contents(challenge: Challenge, root: Path, recording: Recording | None) -> HarnessContents:
    """`root` is the workspace in which the script has built the head."""
    finder = _FromRecording(challenge, recording) if recording else _FromObjects(challenge, root)
    parts = {key: finder.parts(each.binary) for key, each in challenge.project.harnesses.items()}
    every = [part for found in parts.values() for part in found]

    def is_ours(part: _Part) -> bool:
        """`crs init` also answers for the harness, and for what is generated with its headers."""
        return part.counts or (
            challenge.project.made_by_init and bool(part.is_harness or part.files)
        )

    units = {
        key: tuple(dict.fromkeys(part.unit for part in found if part.linked and is_ours(part)))
        for key, found in parts.items()
    }
    used = None
    if recording:
        idle = {file for part in every for file in part.files}
        idle -= {file for part in every if part.linked or part.in_library for file in part.files}
        read = (*recording.sources, *recording.build_files)
        used = frozenset(path.removeprefix("/src/") for path in read) - idle
    return HarnessContents(units=units, project=frozenset(_project(challenge, every)), used=used)


def _project(challenge: Challenge, parts: Sequence[_Part]) -> Iterator[str]:
    """All that is linked, but for the harnesses and the loose helpers beside them."""
    harnesses = {part.unit.path for part in parts if part.is_harness}
    harnesses |= {h.source.removeprefix("src/") for h in challenge.project.harnesses.values()}

    def helps(path: str) -> bool:
        if challenge.project.made_by_init:
            return False  # `crs init` has copied the helpers out of the source.
        places = (challenge.split(each) or ("", each) for each in harnesses)
        source, inner = challenge.split(path) or ("", path)
        return any(source == other and lies_with(inner, harness) for other, harness in places)

    library = [
        part
        for part in parts
        if part.in_library or (part.linked and not part.is_harness and not helps(part.unit.path))
    ]
    yield from (file for part in library for file in part.files)
    # A library may be all headers, or be included whole.
    for file in (file for part in parts if part.is_harness for file in part.files):
        _, inner = challenge.split(file) or ("", file)
        among_tests = is_test(inner) and any(p.files for p in library)
        if file not in harnesses and not helps(file) and not among_tests:
            yield file


class _FromRecording:
    def __init__(self, challenge: Challenge, recording: Recording) -> None:
        self._recording = recording
        self._producers = {v: step for step in recording.steps for v in step.outputs.values()}
        self._paths = {v: path.removeprefix("/src/") for path, v in recording.sources.items()}
        self._named = _units_by_name(challenge)
        self._symbols = cache(lambda version: read_symbols(self._data(version)))
        self._magic = cache(self._read_magic)

    def parts(self, binary: str) -> list[_Part]:
        if (top := self._recording.final.get(f"/{binary}")) is None:
            return []
        reached, in_library = {top: None}, set[int]()
        waiting = [top]
        while waiting:
            inputs = self._code_behind(version := waiting.pop())
            if self._magic(version) == ARCHIVE or (version != top and self._images([version])):
                in_library.update(inputs)
            waiting += (each for each in inputs if each not in reached)
            reached.update(dict.fromkeys(inputs))
        images, parts = self._images(reached), list[_Part]()
        plain_shows = bool(_ALWAYS_CALLED.search(self._data(top)))
        for version in reached:
            step = self._producers.get(version)
            if step and step.units:
                parts += self._compiled(step, version, images, version in in_library)
            elif not self._code_behind(version):
                parts += _by_symbols(self._symbols(version), images, self._named, plain_shows)
        return parts

    def _compiled(
        self, step: Step, version: int, images: Sequence[Symbols], in_library: bool
    ) -> Iterator[_Part]:
        objects = [each for each in self._symbols(version) if each.is_object]
        sanitized = _sanitizes(step.argv) or any(map(_calls_runtime, objects))
        linked = all(_went_into(each, images) for each in objects)
        versions = {step.inputs[path] for path in step.units}
        included = [self._paths[v] for v in {*step.inputs.values()} - versions if v in self._paths]
        # One command may make several objects.
        names = {name for each in objects for name in each.files}
        units = [path for path in step.units if path.rpartition("/")[2] in names] or step.units
        for path in (path for path in units if path.endswith(_C_UNITS)):
            own = self._paths.get(step.inputs[path])
            is_harness = any(
                name == LIBFUZZER_ENTRY for each in objects for name, _ in each.defined
            )
            is_harness |= not objects and LIBFUZZER_ENTRY.encode() in self._data(step.inputs[path])
            files = [own, *included] if own else included
            counts = own or any(file.endswith(_C_UNITS) for file in included)
            unit = TranslationUnit(path=own or path.removeprefix("/src/"), sanitized=sanitized)
            yield _Part(
                unit, tuple(files), linked, in_library and not is_harness, is_harness, bool(counts)
            )

    def _code_behind(self, version: int) -> list[int]:
        """Text is not followed, so a generator that the build runs is no part of a harness."""
        inputs = step.inputs.values() if (step := self._producers.get(version)) else ()
        code = (ELF, ARCHIVE, THIN_ARCHIVE, _LLVM_BITCODE)
        return [each for each in inputs if self._magic(each).startswith(code)]

    def _images(self, versions: Iterable[int]) -> list[Symbols]:
        loose = (version for version in versions if self._magic(version).startswith(ELF))
        return [each for version in loose for each in self._symbols(version) if not each.is_object]

    def _file(self, version: int) -> Path:
        return self._recording.folder / BuildVariant.STOCK / str(version)

    def _data(self, version: int) -> bytes:
        return safe_fs.read_file(self._file(version), _LARGEST) or b""

    def _read_magic(self, version: int) -> bytes:
        with self._file(version).open("rb") as file:
            return file.read(len(ARCHIVE))


class _FromObjects:
    def __init__(self, challenge: Challenge, root: Path) -> None:
        self._root = root.resolve()
        self._named = _units_by_name(challenge)
        self._objects = [
            each
            for folder in ("src", "work", "out")
            for path in safe_fs.walk(self._root / folder)
            if path.suffix in (".o", ".a")
            for each in read_symbols(self._data(path))
        ]

    def parts(self, binary: str) -> list[_Part]:
        data = self._data(self._root / binary)
        images = read_symbols(data)
        if not any(image.defined for image in images):
            return []  # The objects of the tests' build could not be told from the harness's.
        shows = bool(_ALWAYS_CALLED.search(data))
        return [p for p in _by_symbols(self._objects, images, self._named, shows) if p.linked]

    def _data(self, path: Path) -> bytes:
        return safe_fs.read_file(path, _LARGEST, self._root) or b""


def _by_symbols(
    found: Sequence[Symbols],
    images: Sequence[Symbols],
    named: dict[str, list[str]],
    plain_shows: bool,
) -> Iterator[_Part]:
    """For objects whose commands are unknown. Their symbols name the unit, but not its folder."""
    objects = [each for each in found if each.is_object and each.files]
    # A build for the tests leaves a plain copy, and a small function is the same in both.
    sanitized_objects = {
        (each.files[0], *sorted(each.strong)) for each in objects if _calls_runtime(each)
    }
    for each in objects:
        name, sanitized = each.files[0], _calls_runtime(each)
        if name in named and (
            sanitized or (plain_shows and (name, *sorted(each.strong)) not in sanitized_objects)
        ):
            paths = named[name] if len(named[name]) == 1 else []
            unit = TranslationUnit(path=next(iter(paths), name), sanitized=sanitized)
            is_harness = any(symbol == LIBFUZZER_ENTRY for symbol, _ in each.defined)
            linked = _went_into(each, images)
            yield _Part(unit, tuple(paths), linked, False, is_harness, counts=True)


def _units_by_name(challenge: Challenge) -> dict[str, list[str]]:
    named: dict[str, list[str]] = defaultdict(list)
    for source, history in challenge.sources.items():
        for name, paths in history.paths_by_name(history.tree(history.head)).items():
            if name.endswith(_C_UNITS):
                named[name] += (f"{source}/{path}" for path in paths)
    return dict(named)


def _went_into(unit: Symbols, images: Sequence[Symbols]) -> bool:
    """The linker takes only the members of an archive that it needs."""
    return any(
        not image.defined
        or (
            not (unit.strong or unit.defined).isdisjoint(image.defined)
            and (not image.files or not unit.files or unit.files[0] in image.files)
        )
        for image in images
    )


def _calls_runtime(unit: Symbols) -> bool:
    return any(name.startswith(_RUNTIMES) for name in unit.undefined)


def _sanitizes(argv: Sequence[str]) -> bool:
    checks: set[str] = set()
    for arg in argv:
        flag, _, names = arg.partition("=")
        if flag == "-fsanitize":
            checks.update(names.split(","))
        elif flag == "-fno-sanitize":
            checks = set() if "all" in names.split(",") else checks.difference(names.split(","))
    return bool(checks - {"fuzzer", "fuzzer-no-link", "leak"})
