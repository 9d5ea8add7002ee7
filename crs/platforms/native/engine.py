"""The engine for C and C++: libFuzzer with a custom mutator.

Its fork mode is not used: the mutator's checkpoints go on after a crash in milliseconds, keep the
report beside its input, and let each core be given up on its own. Reports are left unsymbolised,
which makes a crash about twenty times cheaper.
"""

import hashlib
import math
import re
from collections import deque
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from crs.build.replay.options import run_options
from crs.build.workspace.workspace import Workspace
from crs.crash.parse import parse
from crs.crash.signature import signature
from crs.domain import MAX_POV_BYTES, Crash, Strategy
from crs.errors import with_detail
from crs.platforms.engine import FuzzResult, FuzzRound, Observation
from crs.platforms.mutator_plan import make_plan
from crs.platforms.native import coverage, sequence
from crs.platforms.native.fuzzer_log import ENDED, FuzzerLog
from crs.platforms.native.options import environment, own_tuning
from crs.process import Completed
from crs.sandbox.protocol import EXCHANGE
from crs.store import safe_fs
from crs.store.files import Blobs

_SCRIPT = Path(__file__).with_suffix(".sh")
# libFuzzer does not look at the clock until it has run the whole corpus.
_LOAD_SECONDS = 600
_IN_TURN = (Strategy.EDITS, Strategy.LONG_EDITS, Strategy.COMPARES, Strategy.HUGE_EDITS)
_LONGEST = dict(zip(_IN_TURN, (4096, 16384, 4096, 131072), strict=True))
# How many crashes a round looks past for leaks, hangs and large allocations, at a restart each.
_STRICT_STARTS = 2
_STRICT_STARTS_IN_A_CHECK = 16


class LibFuzzer:
    """An `Engine` and `Sequencer` that runs libFuzzer through `engine.sh`."""

    symbolise = staticmethod(sequence.symbolise)

    def fuzz(self, workspace: Workspace, fuzz_round: FuzzRound) -> FuzzResult:
        binary = prepared_binary(workspace, fuzz_round.harness)
        # A shared corpus is kept between rounds, so that only what is new has to be copied.
        name = f"fuzz-{fuzz_round.harness}" if fuzz_round.corpus else "probe"
        folder = workspace.exchange_folder(name, keep=fuzz_round.corpus is not None)
        safe_fs.replace_file(folder / "run", _SCRIPT.read_bytes())
        safe_fs.replace_file(folder / "dictionary", _dictionary(fuzz_round.dictionary))
        edges = partial(coverage.list_edges, workspace, binary)
        plan = make_plan(workspace, fuzz_round.steering, edges)
        safe_fs.replace_file(folder / "plan", plan.text)
        safe_fs.remove(folder / "reached")
        for subfolder in ("new", "found"):
            workspace.exchange_folder(f"{name}/{subfolder}")
        _write(workspace.exchange_folder(f"{name}/offered"), fuzz_round.offered)
        given = _fill(workspace.exchange_folder(f"{name}/corpus", keep=True), fuzz_round)

        log = FuzzerLog(fuzz_round, folder, workspace.exchange.resolve())
        seconds = math.ceil(fuzz_round.seconds)
        argv = ["bash", f"{EXCHANGE}/{name}/run", "fuzz", binary, str(seconds)]
        argv += _flags(workspace, fuzz_round, f"{EXCHANGE}/{name}/dictionary")
        halt = not fuzz_round.mutate or fuzz_round.number % 3 != 2
        env = environment(workspace, fuzz_round.harness, halt=halt, quick=fuzz_round.mutate)
        env |= {
            "CRS_COUNTS": f"{EXCHANGE}/{name}/counts",
            "CRS_PLAN": f"{EXCHANGE}/{name}/plan",
            "CRS_PLAIN": "1" if fuzz_round.strategy is Strategy.PLAIN else "",
            "CRS_PRUNE": "1" if fuzz_round.prune else "",
            "CRS_REACHED": f"{EXCHANGE}/{name}/reached",
            "CRS_STRICT_STARTS": str(_strict_starts(workspace, fuzz_round)),
            "CRS_WITHOUT": ",".join(workspace.config.settings.search_without),
        }
        done = workspace.custom(
            argv, seconds + _LOAD_SECONDS, env=env, stop=fuzz_round.stop, on_line=log.read
        )

        workspace.exchange_folder(name, keep=True)
        if fuzz_round.corpus:
            corpus = workspace.exchange_folder(f"{name}/corpus", keep=True)
            _publish(corpus, fuzz_round.corpus, given, pruned=fuzz_round.prune and done.ok)
        for subfolder in ("found", "new"):
            workspace.exchange_folder(f"{name}/{subfolder}", keep=True)
        log.sweep(killed=done.ending != "exited")
        listing = safe_fs.read_file(folder / "reached", 1 << 20) or b""
        ran = {int(edge) for edge in re.findall(rb"(?m)^(\d{1,9})\n", listing)}
        return FuzzResult(
            log.progress,
            log.crashes,
            _problem(fuzz_round, done, log),
            reached=plan.lines_of(ran),
            watched=plan.watched if (folder / "reached").exists() else {},
        )

    def screen(
        self, workspace: Workspace, harness: str, inputs: Sequence[bytes]
    ) -> list[str | None]:
        binary = prepared_binary(workspace, harness)
        folder = workspace.exchange_folder("screen")
        (folder / "run").write_bytes(_SCRIPT.read_bytes())
        for number, data in enumerate(inputs):
            (folder / f"{number}.in").write_bytes(data)
        signatures: dict[str, str] = {}
        lines: deque[str] = deque(maxlen=2000)

        def read(line: str) -> None:
            if not line.startswith(ENDED):
                lines.append(line)
                return
            if crash := parse("\n".join(lines)):
                signatures[line.removeprefix(ENDED)] = signature(crash)
            lines.clear()

        argv = ["bash", f"{EXCHANGE}/screen/run", "screen", binary]
        env = environment(workspace, harness, halt=False)
        workspace.custom(argv, 30 + len(inputs), env=env, on_line=read)
        return [signatures.get(f"{number}.in") for number in range(len(inputs))]

    def run_sequence(
        self, workspace: Workspace, harness: str, inputs: Sequence[bytes]
    ) -> tuple[int, Crash] | None:
        binary = prepared_binary(workspace, harness)
        env = run_options(workspace, harness).env
        return sequence.run(workspace, binary, inputs, env)

    def observe(
        self, workspace: Workspace, harness: str, inputs: Sequence[bytes]
    ) -> Observation | None:
        binary = prepared_binary(workspace, harness)
        env = environment(workspace, harness, halt=True)
        return coverage.observe(workspace, binary, inputs, env)


def _strict_starts(workspace: Workspace, fuzz_round: FuzzRound) -> int:
    """Every other round of a search is left to the checkpoints, which are quicker."""
    options = run_options(workspace, fuzz_round.harness)
    if not (options.leaks or options.hangs):
        return 0
    if not fuzz_round.mutate:
        return _STRICT_STARTS_IN_A_CHECK
    return 0 if fuzz_round.corpus and fuzz_round.number % 2 else _STRICT_STARTS


def _problem(fuzz_round: FuzzRound, done: Completed, log: FuzzerLog) -> str:
    if done.ending != "stopped" and not (done.ok and log.progress.executions):
        what = f"the fuzzer {done.how}"
    elif log.vanished:
        what = f"the fuzzer ended before its time, with code {log.vanished}, and saved no input"
    elif not fuzz_round.mutate and not log.finished:
        return "the inputs could not all be run in the time allowed"
    else:
        return ""
    return with_detail(what, "\n".join(log.last_words))


def prepared_binary(workspace: Workspace, harness: str) -> str:
    """A harness's path in the sandbox, once `run_pov` has created any files that it needs."""
    marker = workspace.root / "out" / f".crs-prepared-{harness}"
    if not marker.exists():
        workspace.run_pov(b"\n", harness)
        safe_fs.replace_file(marker, b"")
    entry = workspace.challenge.project.harnesses[harness]
    return f"/{entry.binary}" if entry.has_binary else f"/out/{entry.name}"


def _flags(workspace: Workspace, fuzz_round: FuzzRound, dictionary: str) -> list[str]:
    flags = ["-close_fd_mask=3", "-print_final_stats=1", "-print_funcs=0", "-report_slow_units=600"]
    if not fuzz_round.mutate:
        return [*flags, "-runs=0"]
    if fuzz_round.dictionary:
        flags.append(f"-dict={dictionary}")
    strategy = fuzz_round.strategy or _IN_TURN[fuzz_round.number % len(_IN_TURN)]
    if strategy is Strategy.PLAIN:
        # libFuzzer's own default, which it gives up on seeing a custom mutator.
        return [*flags, "-reload=0", "-len_control=100", *own_tuning(workspace, fuzz_round.harness)]
    flags += ["-reload=0", "-len_control=0", f"-max_len={_LONGEST[strategy]}"]
    flags.append("-entropic_scale_per_exec_time=1")
    if strategy is Strategy.COMPARES:
        flags.append("-use_value_profile=1")
    return flags


def _dictionary(words: Sequence[bytes]) -> bytes:
    return b"".join(b'"%s"\n' % b"".join(b"\\x%02x" % byte for byte in word) for word in words)


def _write(folder: Path, inputs: Sequence[bytes]) -> None:
    # libFuzzer names inputs by SHA-1, and the script relies on that to drop one that crashes.
    for data in inputs:
        safe_fs.replace_file(folder / hashlib.sha1(data).hexdigest(), data)


def _fill(folder: Path, fuzz_round: FuzzRound) -> set[str]:
    """Make the folder hold the corpus, and return the names that it has."""
    names = fuzz_round.corpus.names() if fuzz_round.corpus else set()
    present = {path.name for path in folder.iterdir()}
    for name in present - names:
        safe_fs.remove(folder / name)
    for name, data in fuzz_round.corpus.read(names - present) if fuzz_round.corpus else ():
        safe_fs.replace_file(folder / name, data)
    _write(folder, fuzz_round.seeds)
    return names


def _publish(folder: Path, corpus: Blobs, given: set[str], *, pruned: bool) -> None:
    names = {path.name for path in folder.iterdir()}
    for name in names - given:
        if data := safe_fs.read_file(folder / name, MAX_POV_BYTES):
            corpus.put(data)
    if pruned and names:
        corpus.drop(given - names)
