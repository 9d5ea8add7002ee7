"""libFuzzer.

Its fork mode is not used: a plain restart after each crash keeps the report beside its input,
and lets each core be given up on its own. Reports are left unsymbolised, which makes a crash
about twenty times cheaper.
"""

import hashlib
import math
import re
import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from pathlib import Path

from crs.challenge import trees
from crs.challenge.sandbox import EXCHANGE
from crs.challenge.workspace import Workspace
from crs.crash.parse import parse
from crs.crash.signature import signature
from crs.engine import coverage
from crs.engine.protocol import Campaign, Harvest, Observation, Progress
from crs.model import MAX_POV_BYTES
from crs.store.files import Blobs

_SCRIPT = Path(__file__).with_suffix(".sh")
_ENDED = "crs: ended "
_KEPT_PER_SIGNATURE = 3
# libFuzzer does not look at the clock until it has run the whole corpus.
_LOAD_SECONDS = 600
_STATUS = re.compile(r"#(\d+)\t\w+\s+(?:cov: (\d+))?|stat::number_of_executed_units: (\d+)")
_ARTIFACT = re.compile(r"Test unit written to \S*/((?:crash|timeout|oom|leak)-[0-9a-f]{40})$")


class LibFuzzer:
    def fuzz(self, workspace: Workspace, campaign: Campaign) -> Harvest:
        _prepare(workspace, campaign.harness)
        # A shared corpus is kept between stretches, so that only what is new has to be copied.
        name = f"fuzz-{campaign.harness}" if campaign.corpus else "probe"
        tray = workspace.tray(name, keep=campaign.corpus is not None)
        trees.replace_file(tray / "run", _SCRIPT.read_bytes())
        trees.replace_file(tray / "dictionary", _dictionary(campaign.dictionary))
        for folder in ("new", "found"):
            workspace.tray(f"{name}/{folder}")
        _fill(workspace.tray(f"{name}/corpus", keep=True), campaign)

        reader = _Reader(campaign.on_progress)
        seconds = math.ceil(campaign.seconds)
        argv = ["bash", f"{EXCHANGE}/{name}/run", "fuzz", _binary(workspace, campaign.harness)]
        argv += [str(seconds), *_flags(campaign, f"{EXCHANGE}/{name}/dictionary")]
        env = _environment(workspace, halt=not campaign.mutate or campaign.round % 3 != 2)
        done = workspace.custom(
            argv, seconds + _LOAD_SECONDS, env=env, stop=campaign.stop, on_line=reader.read
        )

        workspace.tray(name, keep=True)
        if campaign.corpus:
            _publish(workspace.tray(f"{name}/corpus", keep=True), campaign.corpus)
        folders = [workspace.tray(f"{name}/{folder}", keep=True) for folder in ("found", "new")]
        crashes = {key: _smallest(names, folders) for key, names in reader.artifacts.items()}
        problem = ""
        if done.ending != "stopped" and not (done.ok and reader.progress.executions):
            problem = f"the fuzzer {done.how}:\n{done.tail(8)}"
        elif not campaign.mutate and not reader.finished:
            problem = "the inputs could not all be run in the time allowed"
        return Harvest(reader.progress, {k: v for k, v in crashes.items() if v}, problem)

    def screen(
        self, workspace: Workspace, harness: str, inputs: Sequence[bytes]
    ) -> list[str | None]:
        _prepare(workspace, harness)
        tray = workspace.tray("screen")
        (tray / "run").write_bytes(_SCRIPT.read_bytes())
        for number, data in enumerate(inputs):
            (tray / f"{number}.in").write_bytes(data)
        signatures: dict[str, str] = {}
        lines: deque[str] = deque(maxlen=2000)

        def read(line: str) -> None:
            if not line.startswith(_ENDED):
                lines.append(line)
                return
            if crash := parse("\n".join(lines)):
                signatures[line.removeprefix(_ENDED)] = signature(crash)
            lines.clear()

        argv = ["bash", f"{EXCHANGE}/screen/run", "screen", _binary(workspace, harness)]
        env = _environment(workspace, halt=False)
        workspace.custom(argv, 30 + len(inputs), env=env, on_line=read)
        return [signatures.get(f"{number}.in") for number in range(len(inputs))]

    def observe(
        self, workspace: Workspace, harness: str, inputs: Sequence[bytes]
    ) -> Observation | None:
        _prepare(workspace, harness)
        env = _environment(workspace, halt=True)
        return coverage.observe(workspace, _binary(workspace, harness), inputs, env)


class _Reader:
    """Follows the output of one libFuzzer process after another."""

    def __init__(self, on_progress: Callable[[Progress], None] | None) -> None:
        self.artifacts: dict[str, set[str]] = defaultdict(set)
        self.finished = False
        self._on_progress = on_progress
        self._lines: deque[str] = deque(maxlen=2000)
        self._earlier = self._current = self._coverage = self._crashes = 0
        self._began, self._load = time.monotonic(), 0.0

    @property
    def progress(self) -> Progress:
        return Progress(self._earlier + self._current, self._coverage, self._crashes, self._load)

    def read(self, line: str) -> None:
        if status := _STATUS.match(line):
            self._current = int(status[1] or status[3])
            self._coverage = max(self._coverage, int(status[2] or 0))
            if "\tINITED" in line:
                self._load = time.monotonic() - self._began
            if self._on_progress:
                self._on_progress(self.progress)
        elif artifact := _ARTIFACT.search(line):
            crash = parse("\n".join(self._lines))
            self.artifacts[signature(crash) if crash else "unread"].add(artifact[1])
            self._crashes += 1
        elif line.startswith(_ENDED):
            self.finished = line == f"{_ENDED}0"
            self._earlier, self._current = self._earlier + self._current, 0
            self._lines.clear()
            self._began = time.monotonic()
        else:
            self._lines.append(line)


def _prepare(workspace: Workspace, harness: str) -> None:
    """A challenge's `run_pov` may create files that its harness needs."""
    marker = workspace.root / "out" / f".crs-prepared-{harness}"
    if not marker.exists():
        workspace.run_pov(b"\n", harness)
        trees.replace_file(marker, b"")


def _binary(workspace: Workspace, harness: str) -> str:
    entry = workspace.challenge.project.harnesses[harness]
    return f"/{entry.binary}" if entry.has_binary else f"/out/{entry.name}"


def _flags(campaign: Campaign, dictionary: str) -> list[str]:
    flags = ["-timeout=5", "-close_fd_mask=3", "-print_final_stats=1", "-print_funcs=0"]
    flags += ["-detect_leaks=0", "-report_slow_units=600"]
    if not campaign.mutate:
        return [*flags, "-runs=0"]
    if campaign.dictionary:
        flags.append(f"-dict={dictionary}")
    if campaign.round % 2:
        flags.append("-len_control=0")
    if campaign.round % 4 == 2:
        flags.append("-use_value_profile=1")
    return flags


def _environment(workspace: Workspace, *, halt: bool) -> dict[str, str]:
    """UBSan stops only where it can score, and not always: it may stand before another bug."""
    listed = " ".join(workspace.challenge.project.sanitizers.values())
    scores = bool(re.search("Undefined|UBSan|runtime error", listed))
    return {
        "ASAN_OPTIONS": "detect_leaks=0:symbolize=0",
        "CRS_SPOOL": "1" if workspace.shop.remote else "",
        "LLVM_PROFILE_FILE": "/dev/null",
        "MSAN_OPTIONS": "symbolize=0",
        "UBSAN_OPTIONS": f"symbolize=0:halt_on_error={int(halt and scores)}",
    }


def _dictionary(words: Sequence[bytes]) -> bytes:
    return b"".join(b'"%s"\n' % b"".join(b"\\x%02x" % byte for byte in word) for word in words)


def _fill(folder: Path, campaign: Campaign) -> None:
    # libFuzzer names inputs by SHA-1, and the script relies on that to drop one that crashes.
    for seed in campaign.seeds:
        trees.replace_file(folder / hashlib.sha1(seed).hexdigest(), seed)
    if campaign.corpus:
        for name in campaign.corpus.names() - {path.name for path in folder.iterdir()}:
            trees.replace_file(folder / name, campaign.corpus.get(name))


def _publish(folder: Path, corpus: Blobs) -> None:
    for name in {path.name for path in folder.iterdir()} - corpus.names():
        if data := trees.read_file(folder / name, MAX_POV_BYTES):
            corpus.put(data)


def _smallest(names: set[str], folders: list[Path]) -> list[bytes]:
    files = (
        trees.read_file(folder / name, MAX_POV_BYTES)
        for name in sorted(names)
        for folder in folders
    )
    return sorted((data for data in files if data is not None), key=len)[:_KEPT_PER_SIGNATURE]
