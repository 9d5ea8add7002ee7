"""The engine for Java. Each call runs all its inputs in one JVM, since starting one is the cost."""

import hashlib
import re
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from crs.build.workspace.workspace import Workspace
from crs.crash.parse import parse
from crs.crash.sanitizer_strings import fired
from crs.crash.signature import signature
from crs.domain import MAX_POV_BYTES, Crash, Strategy
from crs.platforms.engine import FuzzResult, FuzzRound, Observation, Progress, TargetLines
from crs.platforms.jvm import launcher
from crs.platforms.jvm.driver_plan import DriverPlan
from crs.platforms.jvm.javadoc import with_examples
from crs.platforms.jvm.reports import PARSERS, UNCAUGHT
from crs.process import Completed
from crs.store import safe_fs

_LOAD_SECONDS = 600
_RESTARTS = 8
_KEPT_PER_SIGNATURE = 3
_LISTING_LIMIT = 64 << 20
_FINISHED = "\ncrs: finished"
_FOUND = re.compile(r"crs: found ([0-9a-f]{40})")
_PROGRESS = re.compile(r"crs: progress (\d{1,18}) (\d{1,9}) (\d{1,18})")


class Jazzer:
    """An `Engine`, `Sequencer` and `Shrinker` that runs Jazzer on the classes in `driver/`."""

    def __init__(self) -> None:
        self._analysed: dict[tuple[Path, str], bytes] = {}

    def fuzz(self, workspace: Workspace, fuzz_round: FuzzRound) -> FuzzResult:
        targets, examples = with_examples(workspace, fuzz_round.steering)
        session = _DriverSession(workspace, fuzz_round.harness, targets=targets)
        corpus, key = fuzz_round.corpus, (workspace.challenge.scratch, fuzz_round.harness)
        given = dict(corpus.read(corpus.names())) if corpus else {}
        session.put("corpus", _by_hash([*given.values(), *fuzz_round.seeds]))
        offered = [*fuzz_round.offered, *examples] if fuzz_round.offered else []
        session.put("offered", _by_hash(offered))
        if corpus:
            safe_fs.replace_file(session.folder / "analysed", self._analysed.get(key, b""))
        log = _DriverLog(session, fuzz_round)
        mode = "fuzz" if fuzz_round.mutate else "replay"
        in_turn = Strategy.COMPARES if fuzz_round.number % 3 == 2 else Strategy.EDITS
        compares = fuzz_round.mutate and (fuzz_round.strategy or in_turn) is Strategy.COMPARES
        done = session.run(mode, fuzz_round.seconds, fuzz_round.stop, log.read, compares=compares)

        finished = _FINISHED in done.text
        if corpus:
            kept = {
                corpus.put(data)
                for name in session.names("kept") - given.keys()
                if (data := session.read(f"kept/{name}"))
            }
            if fuzz_round.prune and finished and session.names("kept"):
                corpus.drop(given.keys() - session.names("kept") - kept)
            self._analysed[key] = session.read("analysed", _LISTING_LIMIT) or b""
        # A harness that ends its JVM again and again has been fuzzed all the same.
        restarted = fuzz_round.mutate and session.names("skip") and log.progress.executions
        problem = ""
        if not (finished or restarted or done.ending == "stopped"):
            problem = done.told("the fuzzer", 8)
        crashes = {k: sorted(v, key=len)[:_KEPT_PER_SIGNATURE] for k, v in log.crashes.items()}
        reached, watched = (session.plan.target_lines(session.lines(), least) for least in (1, 0))
        return FuzzResult(log.progress, crashes, problem, reached, watched)

    def screen(
        self, workspace: Workspace, harness: str, inputs: Sequence[bytes]
    ) -> list[str | None]:
        session = _DriverSession(workspace, harness, inputs)
        session.run("screen", len(inputs))
        crashes = (session.crash(str(number)) for number in range(len(inputs)))
        return [signature(crash) if crash else None for crash in crashes]

    def run_sequence(
        self, workspace: Workspace, harness: str, inputs: Sequence[bytes]
    ) -> tuple[int, Crash] | None:
        session = _DriverSession(workspace, harness, inputs)
        session.run("screen", len(inputs))
        listed = workspace.challenge.project.sanitizers
        for number in sorted(int(name) for name in session.names("reports") if name.isdigit()):
            # A library turns inputs down with exceptions, and the sequence goes on.
            crash = session.crash(str(number))
            if crash and (crash.tool != UNCAUGHT or fired(crash.text, listed)):
                return number, crash
        return None

    def symbolise(self, workspace: Workspace, crash: Crash) -> Crash:
        """A JVM always names its frames."""
        return crash

    def observe(
        self, workspace: Workspace, harness: str, inputs: Sequence[bytes]
    ) -> Observation | None:
        session = _DriverSession(workspace, harness, inputs)
        if _FINISHED not in session.run("observe", len(inputs)).text:
            return None
        crashes = {n: crash for n in range(len(inputs)) if (crash := session.crash(str(n)))}
        hung = frozenset(number for number, crash in crashes.items() if crash.kind == "timeout")
        return Observation(
            lines=session.plan.counts(session.lines()),
            crashed=frozenset(crashes) - hung,
            hung=hung,
            output=(session.read("output") or b"").decode(errors="replace"),
        )

    def shrink(self, workspace: Workspace, harness: str, data: bytes, seconds: float) -> bytes:
        session = _DriverSession(workspace, harness, [data])
        session.run("shrink", seconds)
        return session.read("shrunk") or data


class _DriverSession:
    """The folder that the driver works in. The harness can write there too."""

    _NAME = "java"

    def __init__(
        self,
        workspace: Workspace,
        harness: str,
        inputs: Sequence[bytes] = (),
        targets: Sequence[TargetLines] = (),
    ) -> None:
        self.plan = DriverPlan(workspace, harness, targets)
        self.folder = workspace.exchange_folder(self._NAME)
        self._workspace = workspace
        self._exchange = workspace.exchange.resolve()
        self.put("kept", {})
        self.put("inputs", {str(number): data for number, data in enumerate(inputs)})

    def put(self, folder: str, files: dict[str, bytes]) -> None:
        (self.folder / folder).mkdir()
        for name, data in files.items():
            (self.folder / folder / name).write_bytes(data)

    def names(self, folder: str) -> set[str]:
        return {path.name for path in self.folder.glob(f"{folder}/*")}

    def read(self, name: str, limit: int = MAX_POV_BYTES) -> bytes | None:
        return safe_fs.read_file(self.folder / name, limit, within=self._exchange)

    def lines(self) -> bytes:
        return self.read("lines", _LISTING_LIMIT) or b""

    def crash(self, name: str) -> Crash | None:
        report = self.read(f"reports/{name}") or b""
        return parse(report.decode(errors="replace"), parsers=PARSERS)

    def run(
        self,
        mode: str,
        seconds: float,
        stop: threading.Event | None = None,
        on_line: Callable[[str], None] | None = None,
        *,
        compares: bool = False,
    ) -> Completed:
        """Starts again after an input that ended the JVM, which the driver then passes over."""
        workspace = self._workspace
        argv = launcher.command(workspace, self.plan, self._NAME, mode, compares=compares)
        env = {"POV_FILENAME": "/tmp/crs-input"}
        for _ in range(_RESTARTS):
            skipped = self.names("skip")
            plan = workspace.exchange_folder(self._NAME, keep=True) / "plan"
            safe_fs.replace_file(plan, self.plan.text(mode, seconds))
            limit = seconds + _LOAD_SECONDS
            done = workspace.custom(argv, limit, env=env, stop=stop, on_line=on_line)
            seconds -= done.seconds if mode == "fuzz" else 0
            if done.ending != "exited" or self.names("skip") == skipped or seconds <= 0:
                break
        return done


class _DriverLog:
    """Follows what the driver says, in one JVM after another."""

    def __init__(self, session: _DriverSession, fuzz_round: FuzzRound) -> None:
        self.progress = Progress()
        self.crashes: dict[str, list[bytes]] = defaultdict(list)
        self._session = session
        self._fuzz_round = fuzz_round
        self._earlier = Progress()
        self._began = 0.0

    def read(self, line: str) -> None:
        self._began = self._began or time.monotonic()
        if line == "crs: loaded":
            load = self.progress.load_seconds or time.monotonic() - self._began
            self._earlier = self.progress = replace(self.progress, load_seconds=load)
        elif numbers := _PROGRESS.fullmatch(line):
            executions, coverage, crashes = map(int, numbers.groups())
            before = self._earlier
            self.progress = Progress(
                before.executions + executions,
                max(before.coverage, coverage),
                before.crashes + crashes,
                before.load_seconds,
                self.progress.loaded_coverage or coverage,
            )
            self._fuzz_round.on_progress(self.progress)
        elif found := _FOUND.fullmatch(line):
            crash, data = self._session.crash(found[1]), self._session.read(f"found/{found[1]}")
            if crash and data is not None:
                inputs = self.crashes[key := signature(crash)]
                if not inputs:
                    self._fuzz_round.on_crash(key, data, crash)
                inputs.append(data)


def _by_hash(inputs: Iterable[bytes]) -> dict[str, bytes]:
    return {hashlib.sha1(data).hexdigest(): data for data in inputs}
