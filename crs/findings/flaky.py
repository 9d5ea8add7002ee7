"""Flaky crashes: ways to reproduce one that its input does not show when replayed alone."""

import random
import time
from collections.abc import Sequence
from dataclasses import dataclass

from crs.build.manager import BuildFailed, BuildManager
from crs.build.replay.run import NO_REPORT, reproducer_of
from crs.crash.lsan import LEAK
from crs.crash.sanitizer_strings import fired
from crs.domain import HEAD, BuildSpec, BuildVariant, Crash, Input, Outcome, Replay, Reproduction
from crs.errors import BadInput
from crs.findings.leaks import only_leaks_elsewhere
from crs.findings.minimise import shrink
from crs.platforms.engine import Engine, Sequencer

_REPLAYS = 32
_REPLAY_SECONDS = 10
_SEQUENCE_REPEATS = 3
# A sequence is shrunk as bytes, each of which picks an input.
_POOL = 256
_MIXES = 2
_SILENT = Crash(tool="Harness", kind="crash-without-report", text="It ended with no report.")
_LIMITS = {"timeout": "time", "out-of-memory": "memory"}
_NOT_FATAL = "UndefinedBehaviorSanitizer"


@dataclass(frozen=True)
class Reproduced:
    """A flaky crash, seen again. `inputs` is the sequence, if it needs one."""

    crash: Crash
    reproduction: Reproduction
    note: str
    inputs: Sequence[bytes] = ()


def reason_to_discard(builds: BuildManager, seen: Crash | None) -> str:
    """Why a crash that the fuzzer saw is none to the challenge, whose own replay runs clean."""
    if seen is None:
        return ""
    if seen.tool == "libFuzzer" and seen.kind in _LIMITS:
        return f"alone, it stays within the challenge's limit on {_LIMITS[seen.kind]}"
    listed = fired(seen.text, builds.challenge.project.sanitizers)
    if not listed and seen.tool in (_NOT_FATAL, *builds.config.toolchain.tolerated_tools):
        return "project.yaml lists no sanitizer string for it, and the challenge's replay passes it"
    return ""


def by_repeating(
    builds: BuildManager, harness: str, data: bytes, seen: Crash | None
) -> Reproduced | None:
    """In a new process each time."""
    replays: list[Replay] = []
    give_up = time.monotonic() + _REPLAY_SECONDS
    while len(replays) < _REPLAYS and time.monotonic() < give_up:
        replays += builds.replay(HEAD, harness, [data] * max(2, len(replays)))
    leaks_count = not seen or seen.kind == LEAK
    hits = [r for r in replays if r.fired and (leaks_count or not only_leaks_elsewhere(r, ()))]
    if not (hits and (reproducer := reproducer_of(harness, data, hits[0]))):
        return None
    rate = Reproduction(how="sometimes", fired=len(hits), runs=len(replays))
    note = f"no input of it fires every time: its PoV did in {rate.fired} of {rate.runs} replays"
    return Reproduced(reproducer.crash, rate, note)


def by_sequence(
    builds: BuildManager, engine: Engine, item: Input, inputs: Sequence[bytes], length: int
) -> Reproduced | None:
    """In one process: the first input alone, then over and over, then mixed with the others.

    The inputs that change a program's state add coverage, so the corpus has them.
    """
    if not isinstance(engine, Sequencer):
        return None
    pool, harness, seen = list(dict.fromkeys(inputs))[:_POOL], item.pov.harness, item.seen

    def run(order: bytes, spec: BuildSpec = HEAD) -> tuple[int, Crash] | None:
        with builds.built(spec) as workspace:
            found = engine.run_sequence(workspace, harness, [pool[index] for index in order])
        return found if found and (not seen or found[1].kind == seen.kind) else None

    # The corpus may hold inputs that run clean only with the patches of the build that made it.
    then = item.seen_on.replace(variant=BuildVariant.STOCK, provisional=False)
    then = then if builds.build(then).ok else HEAD
    chance = random.Random(0)
    orders = [bytes(1), bytes(length)]
    for _ in range(_MIXES if pool[1:] else 0):
        picks = (chance.randrange(len(pool)) * (chance.random() < 0.75) for _ in range(length))
        orders.append(bytes(picks))
    whole = next((order[: found[0] + 1] for order in orders if (found := run(order, then))), None)
    if whole is None:
        return None
    deadline = time.monotonic() + builds.settings.minimise_time

    def keeps(orders: Sequence[bytes]) -> list[bool]:
        return [time.monotonic() < deadline and bool(run(order, then)) for order in orders]

    for order in dict.fromkeys((shrink(whole, keeps, deadline), whole)):
        if hits := [found for _ in range(_SEQUENCE_REPEATS) if (found := run(order))]:
            rate = Reproduction(how="sequence", fired=len(hits), runs=_SEQUENCE_REPEATS)
            if len(order) == 1:
                note = "the harness hides the sanitizer's report, so the server would not see it"
                hidden = rate.replace(how="hidden report")
                return Reproduced(hits[0][1], hidden, note, [pool[order[0]]])
            note = (
                f"it needs {len(order):,} inputs in one process, and the server replays one; "
                f"they fired in {rate.fired} of {rate.runs} runs"
            )
            return Reproduced(hits[0][1], rate, note, [pool[index] for index in order])
    return None


def replay_sequence(
    builds: BuildManager, engine: Engine, spec: BuildSpec, harness: str, inputs: Sequence[bytes]
) -> Replay:
    if not isinstance(engine, Sequencer):
        raise BadInput("this challenge's harnesses take one input at a time; name one file")
    with builds.built(spec) as workspace:
        found = engine.run_sequence(workspace, harness, inputs)
    if found:
        return Replay(outcome=Outcome.FIRED, crash=found[1])
    # No report may also mean that the harness does not run at all.
    return builds.replay(spec, harness, inputs[-1:])[0]


def by_exit_code(builds: BuildManager, harness: str, data: bytes) -> Reproduced | None:
    """A harness that dies of an input, and lets no sanitizer say why."""
    replays = builds.replay(HEAD, harness, [data] * _SEQUENCE_REPEATS)
    if not (hits := [replay for replay in replays if replay.reason.startswith(NO_REPORT)]):
        return None
    rate = Reproduction(how="hidden report", fired=len(hits), runs=len(replays))
    note = "the input ends the harness with no report, so the server would not see it"
    return Reproduced(_SILENT.replace(text=hits[0].reason), rate, note)


def as_the_fuzzer_saw_it(builds: BuildManager, engine: Engine, item: Input) -> Crash | None:
    """Its report, with the names that fuzzing does without."""
    if not (item.seen and isinstance(engine, Sequencer)):
        return item.seen
    try:
        with builds.built(item.seen_on) as workspace:
            return engine.symbolise(workspace, item.seen)
    except BuildFailed:
        return item.seen
