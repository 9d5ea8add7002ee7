"""libFuzzer.

Its fork mode is not used: the mutator's checkpoints go on after a crash in milliseconds, keep the
report beside its input, and let each core be given up on its own. Reports are left unsymbolised,
which makes a crash about twenty times cheaper.
"""

import hashlib
import math
import re
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from crs.build.run_options import run_options
from crs.build.workspace import Workspace
from crs.crash.parse import parse
from crs.crash.signature import signature
from crs.errors import with_detail
from crs.model import MAX_POV_BYTES, Crash, Target
from crs.platforms.engine import Aim, Campaign, Harvest, Observation
from crs.platforms.native import coverage, sequence, steering
from crs.platforms.native.fuzzer_log import ENDED, FuzzerLog
from crs.platforms.native.options import environment
from crs.process import Completed
from crs.sandbox.protocol import EXCHANGE
from crs.store import trees
from crs.store.files import Blobs

_SCRIPT = Path(__file__).with_suffix(".sh")
_EDGE_TABLES_KEPT = 8
# libFuzzer does not look at the clock until it has run the whole corpus.
_LOAD_SECONDS = 600
_LONGEST = (4096, 16384, 4096, 131072)
# How many crashes a round looks past for leaks, hangs and large allocations, at a restart each.
_STRICT_STARTS = 2
_STRICT_STARTS_IN_A_CHECK = 16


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

        log = FuzzerLog(campaign, tray, workspace.exchange.resolve())
        seconds = math.ceil(campaign.seconds)
        argv = ["bash", f"{EXCHANGE}/{name}/run", "fuzz", _binary(workspace, campaign.harness)]
        argv += [str(seconds), *_flags(campaign, f"{EXCHANGE}/{name}/dictionary")]
        halt = not campaign.mutate or campaign.round % 3 != 2
        env = environment(workspace, campaign.harness, halt=halt, quick=campaign.mutate)
        env |= {
            "CRS_PLAN": f"{EXCHANGE}/{name}/plan",
            "CRS_PLAIN": "1" if campaign.plain else "",
            "CRS_PRUNE": "1" if campaign.prune else "",
            "CRS_REACHED": f"{EXCHANGE}/{name}/reached",
            "CRS_STRICT_STARTS": str(_strict_starts(workspace, campaign)),
            "CRS_WITHOUT": ",".join(workspace.shop.settings.search_without),
        }
        done = workspace.custom(
            argv, seconds + _LOAD_SECONDS, env=env, stop=campaign.stop, on_line=log.read
        )

        workspace.tray(name, keep=True)
        if campaign.corpus:
            corpus = workspace.tray(f"{name}/corpus", keep=True)
            _publish(corpus, campaign.corpus, given, pruned=campaign.prune and done.ok)
        for folder in ("found", "new"):
            workspace.tray(f"{name}/{folder}", keep=True)
        log.sweep(killed=done.ending != "exited")
        reached = re.findall(rb"\d+", trees.read_file(tray / "reached", 1 << 20) or b"")
        return Harvest(
            log.progress,
            log.crashes,
            _problem(campaign, done, log),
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
            if not line.startswith(ENDED):
                lines.append(line)
                return
            if crash := parse("\n".join(lines)):
                signatures[line.removeprefix(ENDED)] = signature(crash)
            lines.clear()

        argv = ["bash", f"{EXCHANGE}/screen/run", "screen", _binary(workspace, harness)]
        env = environment(workspace, harness, halt=False)
        workspace.custom(argv, 30 + len(inputs), env=env, on_line=read)
        return [signatures.get(f"{number}.in") for number in range(len(inputs))]

    def run_sequence(
        self, workspace: Workspace, harness: str, inputs: Sequence[bytes]
    ) -> tuple[int, Crash] | None:
        _prepare(workspace, harness)
        env = run_options(workspace, harness).env
        return sequence.run(workspace, _binary(workspace, harness), inputs, env)

    def symbolise(self, workspace: Workspace, crash: Crash) -> Crash:
        return sequence.symbolise(workspace, crash)

    def observe(
        self, workspace: Workspace, harness: str, inputs: Sequence[bytes]
    ) -> Observation | None:
        _prepare(workspace, harness)
        env = environment(workspace, harness, halt=True)
        return coverage.observe(workspace, _binary(workspace, harness), inputs, env)


def _strict_starts(workspace: Workspace, campaign: Campaign) -> int:
    """Every other round of a search is left to the checkpoints, which are quicker."""
    options = run_options(workspace, campaign.harness)
    if not (options.leaks or options.hangs):
        return 0
    if not campaign.mutate:
        return _STRICT_STARTS_IN_A_CHECK
    return 0 if campaign.corpus and campaign.round % 2 else _STRICT_STARTS


def _problem(campaign: Campaign, done: Completed, log: FuzzerLog) -> str:
    if done.ending != "stopped" and not (done.ok and log.progress.executions):
        what = f"the fuzzer {done.how}"
    elif log.vanished:
        what = f"the fuzzer ended before its time, with code {log.vanished}, and saved no input"
    elif not campaign.mutate and not log.finished:
        return "the inputs could not all be run in the time allowed"
    else:
        return ""
    return with_detail(what, "\n".join(log.last_words))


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
    flags = ["-close_fd_mask=3", "-print_final_stats=1", "-print_funcs=0", "-report_slow_units=600"]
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
