"""libFuzzer.

Its fork mode is not used: the mutator's checkpoints go on after a crash in milliseconds, keep the
report beside its input, and let each core be given up on its own. Reports are left unsymbolised,
which makes a crash about twenty times cheaper.
"""

import hashlib
import math
import re
import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from pathlib import Path

from crs.build.workspace import Workspace
from crs.crash.parse import parse
from crs.crash.signature import signature
from crs.engine import coverage, sequence, steering
from crs.engine.options import input_limits
from crs.engine.protocol import Aim, Campaign, Harvest, Observation, Progress
from crs.model import MAX_POV_BYTES, Crash, Target
from crs.sandbox.protocol import EXCHANGE
from crs.store import trees
from crs.store.files import Blobs

_SCRIPT = Path(__file__).with_suffix(".sh")
_ENDED = "crs: ended "
_KEPT_PER_SIGNATURE = 3
_READ_PER_SIGNATURE = 100
_EDGE_TABLES_KEPT = 8
# A small quarantine makes checkpoints cheap, and short stacks make allocation so.
_QUICK = ":quarantine_size_mb=8:malloc_context_size=3:print_legend=0"
# libFuzzer does not look at the clock until it has run the whole corpus.
_LOAD_SECONDS = 600
_LONGEST = (4096, 16384, 4096, 131072)
_STATUS = re.compile(r"#(\d+)\t\w+\s+(?:cov: (\d+))?|stat::number_of_executed_units: (\d+)")
_ARTIFACT = re.compile(r"Test unit written to \S*/((?:crash|timeout|oom|leak)-[0-9a-f]{40})$")


class LibFuzzer:
    def __init__(self) -> None:
        self._edges: dict[tuple[Path, str, Target], steering.Edges] = {}

    def fuzz(self, workspace: Workspace, campaign: Campaign) -> Harvest:
        _prepare(workspace, campaign.harness)
        # A shared corpus is kept between stretches, so that only what is new has to be copied.
        name = f"fuzz-{campaign.harness}" if campaign.corpus else "probe"
        tray = workspace.tray(name, keep=campaign.corpus is not None)
        trees.replace_file(tray / "run", _SCRIPT.read_bytes())
        trees.replace_file(tray / "dictionary", _dictionary(campaign.dictionary))
        plan = self._plan(workspace, campaign)
        trees.replace_file(tray / "plan", plan.text)
        trees.remove(tray / "reached")
        for folder in ("new", "found"):
            workspace.tray(f"{name}/{folder}")
        _write(workspace.tray(f"{name}/offered"), campaign.offered)
        given = _fill(workspace.tray(f"{name}/corpus", keep=True), campaign)

        def first_of_its_kind(key: str, artifact: str, crash: Crash | None) -> None:
            # The script may be moving it from the one folder to the other.
            for folder in ("new", "found"):
                data = trees.read_file(tray / folder / artifact, MAX_POV_BYTES, within=exchange)
                if data is not None and campaign.on_crash:
                    campaign.on_crash(key, data, crash)
                    return

        exchange = workspace.exchange.resolve()
        reader = _Reader(campaign.on_progress, first_of_its_kind)
        seconds = math.ceil(campaign.seconds)
        argv = ["bash", f"{EXCHANGE}/{name}/run", "fuzz", _binary(workspace, campaign.harness)]
        argv += [str(seconds), *_flags(campaign, f"{EXCHANGE}/{name}/dictionary")]
        argv += input_limits(workspace, campaign.harness)
        env = _environment(workspace, halt=not campaign.mutate or campaign.round % 3 != 2)
        env |= {
            "CRS_PLAN": f"{EXCHANGE}/{name}/plan",
            "CRS_PLAIN": "1" if campaign.plain else "",
            "CRS_PRUNE": "1" if campaign.prune else "",
            "CRS_REACHED": f"{EXCHANGE}/{name}/reached",
            "CRS_WITHOUT": ",".join(workspace.shop.settings.search_without),
        }
        if campaign.mutate:
            env["ASAN_OPTIONS"] += _QUICK
        done = workspace.custom(
            argv, seconds + _LOAD_SECONDS, env=env, stop=campaign.stop, on_line=reader.read
        )

        workspace.tray(name, keep=True)
        if campaign.corpus:
            corpus = workspace.tray(f"{name}/corpus", keep=True)
            _publish(corpus, campaign.corpus, given, pruned=campaign.prune and done.ok)
        folders = [workspace.tray(f"{name}/{folder}", keep=True) for folder in ("found", "new")]
        crashes = {key: _smallest(names, folders) for key, names in reader.artifacts.items()}
        problem = ""
        if done.ending != "stopped" and not (done.ok and reader.progress.executions):
            problem = f"the fuzzer {done.how}:\n{done.tail(8)}"
        elif not campaign.mutate and not reader.finished:
            problem = "the inputs could not all be run in the time allowed"
        reached = re.findall(rb"\d+", trees.read_file(tray / "reached", 1 << 20) or b"")
        return Harvest(
            reader.progress,
            {key: inputs for key, inputs in crashes.items() if inputs},
            problem,
            reached=plan.lines_of(set(map(int, reached))),
            watched=plan.watched if (tray / "reached").exists() else {},
        )

    def _plan(self, workspace: Workspace, campaign: Campaign) -> steering.Plan:
        edges: steering.Edges | None = {}
        steers = "steering" not in workspace.shop.settings.search_without
        if steers and any(aim.lines for aim in campaign.aims):
            key = (workspace.challenge.scratch, campaign.harness, workspace.target)
            if (edges := self._edges.get(key)) is None:
                edges = steering.list_edges(workspace, _binary(workspace, campaign.harness))
                self._edges = dict([*self._edges.items(), (key, edges)][-_EDGE_TABLES_KEPT:])
        aims = campaign.aims or [Aim(words=campaign.dictionary)]
        return steering.make_plan(workspace, aims, edges or {})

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

    def run_sequence(
        self, workspace: Workspace, harness: str, inputs: Sequence[bytes]
    ) -> tuple[int, Crash] | None:
        _prepare(workspace, harness)
        return sequence.run(workspace, _binary(workspace, harness), inputs)

    def symbolise(self, workspace: Workspace, crash: Crash) -> Crash:
        return sequence.symbolise(workspace, crash)

    def observe(
        self, workspace: Workspace, harness: str, inputs: Sequence[bytes]
    ) -> Observation | None:
        _prepare(workspace, harness)
        env = _environment(workspace, halt=True)
        return coverage.observe(workspace, _binary(workspace, harness), inputs, env)


class _Reader:
    """Follows the output of one libFuzzer process after another."""

    def __init__(
        self,
        on_progress: Callable[[Progress], None] | None,
        on_new: Callable[[str, str, Crash | None], None],
    ) -> None:
        self._on_new = on_new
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
            # A checkpoint counts on from where it was made.
            self._current = max(self._current, int(status[1] or status[3]))
            self._coverage = max(self._coverage, int(status[2] or 0))
            if "\tINITED" in line:
                self._load = time.monotonic() - self._began
            if self._on_progress:
                self._on_progress(self.progress)
        elif artifact := _ARTIFACT.search(line):
            crash = parse("\n".join(self._lines))
            key = signature(crash) if crash else "unread"
            if key not in self.artifacts:
                self._on_new(key, artifact[1], crash)
            if len(self.artifacts[key]) < _READ_PER_SIGNATURE:
                self.artifacts[key].add(artifact[1])
            self._lines.clear()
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
    if campaign.plain:
        # libFuzzer's own default, which it gives up on seeing a custom mutator.
        return [*flags, "-reload=0", "-len_control=100"]
    if campaign.dictionary:
        flags.append(f"-dict={dictionary}")
    longest = _LONGEST[campaign.round % len(_LONGEST)]
    flags += [
        "-reload=0",
        "-len_control=0",
        f"-max_len={longest}",
        "-entropic_scale_per_exec_time=1",
    ]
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


def _write(folder: Path, inputs: Sequence[bytes]) -> None:
    # libFuzzer names inputs by SHA-1, and the script relies on that to drop one that crashes.
    for data in inputs:
        trees.replace_file(folder / hashlib.sha1(data).hexdigest(), data)


def _fill(folder: Path, campaign: Campaign) -> set[str]:
    """Make the folder hold the corpus, and return the names that it has."""
    names = campaign.corpus.names() if campaign.corpus else set()
    present = {path.name for path in folder.iterdir()}
    for name in present - names:
        trees.remove(folder / name)
    for name, data in campaign.corpus.read(names - present) if campaign.corpus else ():
        trees.replace_file(folder / name, data)
    _write(folder, campaign.seeds)
    return names


def _publish(folder: Path, corpus: Blobs, given: set[str], *, pruned: bool) -> None:
    names = {path.name for path in folder.iterdir()}
    for name in names - given:
        if data := trees.read_file(folder / name, MAX_POV_BYTES):
            corpus.put(data)
    if pruned and names:
        corpus.drop(given - names)


def _smallest(names: set[str], folders: list[Path]) -> list[bytes]:
    files = (
        trees.read_file(folder / name, MAX_POV_BYTES)
        for name in sorted(names)
        for folder in folders
    )
    return sorted((data for data in files if data is not None), key=len)[:_KEPT_PER_SIGNATURE]
