"""Builds harnesses and fuzzes each briefly, to see what it covers and how it fails.

Linking costs more than a short run, so a batch of them shares one program. See probe.c.
"""

import re
import struct
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from crs.code.harness_entry import LIBFUZZER_ENTRY
from crs.code.symbols import plain_name
from crs.code.text import decode, encode
from crs.crash.parse import parse
from crs.domain import Crash
from crs.scaffold.generate.clang import Clang
from crs.scaffold.generate.harness import Harness
from crs.scaffold.generate.inputs import TEMPORARY
from crs.scaffold.generate.project import SHARED, DoesNotLink, Project
from crs.scaffold.generate.samples import LONGEST, samples
from crs.store import safe_fs

CANDIDATE = "crs_candidate_"
"""How a harness's function and its file are called in a batch, before its number."""

_PROBE = Path(__file__).with_name("probe.c").read_bytes()
_STATE, _EDGE = struct.Struct("64s64x"), struct.Struct("qII")
_LARGEST_FILE = 256 << 20
_STARTS = 3
_HANG_SECONDS = 10
_INCLUDE = re.compile(r"(?m)^#(?:include .*|define \w+$)")
_NOT_THE_LIBRARY = re.compile(r"_ZZ?N?K?(St|S[absiod]|9__gnu_cxx)|__|[a-z]san\.|sancov\.|_GLOBAL_")
# With fixed addresses too, the same build gives the same run.
_SCRIPT = """
export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0:malloc_context_size=12
mkdir -p "$2" && cd /tmp || exit
if setarch -R true 2>/dev/null; then exec setarch -R "$@"; else exec "$@"; fi
"""
_FLAGS = (
    *("-verbosity=0", "-print_funcs=0", "-close_fd_mask=3", "-reload=0"),
    *("-detect_leaks=0", f"-max_len={LONGEST}", f"-timeout={_HANG_SECONDS}", "-rss_limit_mb=2560"),
)

Edge = tuple[str, int]
"""A function's symbol and an offset, which mean the same in every batch."""


@dataclass(frozen=True)
class Effort:
    """A trial ends after so many runs, or so much processor time if that comes first."""

    runs: int
    seconds: float


@dataclass
class Observation:
    """What a harness did. Only runs that came to an end count towards `edges` and `returned`."""

    build_error: str = ""
    effect: str = ""
    edges: frozenset[Edge] = frozenset()
    returned: frozenset[str] = frozenset()
    branches: Sequence[tuple[int, int]] = ()
    """For each edge of the harness itself, its runs and how many of them leaked."""
    crashes: list[Crash] = field(default_factory=list)
    corpus: str = ""


@dataclass(frozen=True)
class _Program:
    path: str
    offsets: list[int]
    symbols: list[list[tuple[str, str]]]
    """At each offset from the entry point, the mangled and the readable names."""


class Trials:
    """`is_misuse` says when a harness has shown enough that it need not be started again."""

    def __init__(
        self, project: Project, clang: Clang, is_misuse: Callable[[Harness, Observation], bool]
    ) -> None:
        self.count = 0
        self._project = project
        self._clang = clang
        self._is_misuse = is_misuse
        (project.folder / "samples").mkdir()
        for number, data in enumerate(samples(project)):
            (project.folder / "samples" / f"{number:03}").write_bytes(data)

    def run(
        self, harnesses: Sequence[Harness], effort: Effort, corpora: Sequence[str] = ()
    ) -> list[Observation]:
        """`corpora` has, for each harness, that of an earlier trial to go on from."""
        found = [Observation() for _ in harnesses]
        for cpp in (False, True):
            batch = {n: harness for n, harness in enumerate(harnesses) if harness.cpp == cpp}
            for program, numbers in self._build(batch, found):
                for place, n in enumerate(numbers):
                    earlier = corpora[n] if corpora else ""
                    found[n] = self._fuzz(program, place, harnesses[n], effort, earlier)
        return found

    def compiles_alone(self, harness: Harness) -> bool:
        """In a batch, it may have relied on what another includes."""
        return not self._clang.errors(harness.path, harness.source)

    def _build(
        self, batch: dict[int, Harness], found: Sequence[Observation]
    ) -> Iterator[tuple[_Program, list[int]]]:
        """Those that do not build get their reason. Each program replaces the one before."""
        if not batch:
            return
        numbers = list(batch)
        path = f"fuzz/crs_batch{Path(batch[numbers[0]].path).suffix}"
        text = _joined(list(batch.values()))
        failed: dict[int, str] = {}
        if errors := self._clang.errors(path, text):
            reason = errors[0][1]
            for file, message in errors:
                if own := re.search(rf"{CANDIDATE}(\d+)$", file):
                    failed.setdefault(numbers[int(own[1])], message)
        else:
            files = {path: encode(text), "fuzz/crs_probe.c": _PROBE}
            try:
                # A function that is inlined into a harness could not be told from it.
                program = self._project.link("crs_batch", files, ["-fno-inline", "-ldl"])
            except DoesNotLink as problem:
                reason = str(problem)
                for n, harness in batch.items():
                    if missing := set(re.findall(r"\w+", harness.source)) & set(problem.missing):
                        failed[n] = f"nothing defines {min(missing)}"
            else:
                yield self._read_symbols(program), numbers
                return
        # Two headers may not stand each other.
        groups = defaultdict[tuple[str, ...], dict[int, Harness]](dict)
        for n in (n for n in numbers if n not in failed):
            groups[() if failed else _own_includes(batch[n])][n] = batch[n]
        if not failed and len(groups) == 1:
            failed, groups = dict.fromkeys(numbers, reason), defaultdict(dict)
        for n, message in failed.items():
            found[n].build_error = message
        for group in groups.values():
            yield from self._build(group, found)

    def _read_symbols(self, path: str) -> _Program:
        listing = (
            f'nm -p --defined-only "$1" >{SHARED}/raw; nm -pC --defined-only "$1" >{SHARED}/plain'
        )
        self._project.run(["sh", "-c", listing, "nm", path], 300)
        raw, plain = (decode(self._read(name)).splitlines() for name in ("raw", "plain"))
        named = defaultdict[int, list[tuple[str, str]]](list)
        origin = 0
        for one, other in zip(raw, plain, strict=False):
            if found := re.fullmatch(r"([0-9a-f]+) [tTwW] (.+)", one):
                named[int(found[1], 16)].append((found[2], other[found.start(2) :]))
                origin = int(found[1], 16) if found[2] == LIBFUZZER_ENTRY else origin
        addresses = sorted(named)
        return _Program(
            path, [a - origin for a in addresses], [sorted(named[a]) for a in addresses]
        )

    def _fuzz(
        self, program: _Program, place: int, harness: Harness, effort: Effort, earlier: str
    ) -> Observation:
        self.count += 1
        corpus, crashes = f"{SHARED}/corpus-{self.count}", list[Crash]()
        safe_fs.remove(self._project.folder / "state")
        variables = {
            "CANDIDATE": place,
            "SECONDS": effort.seconds,
            "STATE": f"{SHARED}/state",
            "TEMPORARY": TEMPORARY,
            "CRASHES": "/tmp/crashes-",
        }
        start = ["env", *(f"PROBE_{name}={value}" for name, value in variables.items())]
        start += ["sh", "-c", _SCRIPT, "probe", program.path, corpus, f"{SHARED}/samples"]
        start += [*filter(None, [earlier]), *_FLAGS, f"-artifact_prefix={variables['CRASHES']}"]
        for seed in range(1, _STARTS + 1):
            # The shortest go first at the last start: a bug may need nothing but a long input.
            order = f"-prefer_small={int(seed == _STARTS)}"
            argv = [*start, f"-runs={effort.runs}", f"-seed={seed}", order]
            done = self._project.run(argv, 60 * effort.seconds + 6 * _HANG_SECONDS)
            seen = self._observe(program, harness)
            crash = None if done.ok else parse(done.text)
            crashes += [crash] if crash else []
            seen.crashes, seen.corpus = crashes, corpus
            if not done.ok and not crash:
                seen.effect = seen.effect or "ends its process with no report"
            if not crash or crash.kind == "timeout" or self._is_misuse(harness, seen):
                break
        return seen

    def _observe(self, program: _Program, harness: Harness) -> Observation:
        state = self._read("state")
        if len(state) < _STATE.size or (len(state) - _STATE.size) % _EDGE.size:
            return Observation(effect="ends its process before the first input")
        edges, returned, branches = set[Edge](), set[str](), []
        for place, runs, leaks in _EDGE.iter_unpack(state[_STATE.size :]):
            if runs and (at := bisect_right(program.offsets, place) - 1) >= 0:
                symbol, readable = program.symbols[at][0]
                if CANDIDATE in symbol or plain_name(readable) in harness.helpers:
                    branches.append((runs, leaks))
                elif not _NOT_THE_LIBRARY.match(symbol):
                    edges.add((symbol, place - program.offsets[at]))
                    returned.update(name for _, name in program.symbols[at])
        effect = decode(_STATE.unpack_from(state)[0].rstrip(b"\0"))
        names = frozenset(map(plain_name, returned))
        return Observation("", effect, frozenset(edges), names, branches)

    def _read(self, name: str) -> bytes:
        return safe_fs.read_file(self._project.folder / name, _LARGEST_FILE) or b""


def _own_includes(harness: Harness) -> tuple[str, ...]:
    return tuple(line for line in _INCLUDE.findall(harness.source) if '"' in line)


def _joined(harnesses: Sequence[Harness]) -> str:
    """One unit, in which each has names of its own and keeps its line numbers."""
    # A header may have no guard.
    shared = len(harnesses) > 1
    parts = list(dict.fromkeys(i for h in harnesses if shared for i in _INCLUDE.findall(h.source)))
    parts.sort(key=lambda line: '"' in line)
    for n, harness in enumerate(harnesses):
        names = {name: f"{CANDIDATE}{n}_{name}" for name in harness.helpers if shared}
        names[LIBFUZZER_ENTRY] = f"{CANDIDATE}{n}"
        parts += [f"#define {name} {other}" for name, other in names.items()]
        source = _INCLUDE.sub("", harness.source) if shared else harness.source
        parts += [f'#line 1 "/{CANDIDATE}{n}"', source, '#line 1 "/batch"']
        parts += [f"#undef {name}" for name in names]
    listed = ", ".join(f"(void *){CANDIDATE}{n}" for n in range(len(harnesses)))
    return "\n".join([*parts, f"void *crs_candidates[] = {{{listed}}};\n"])
