"""Tells a harness that crashes in its set-up from one that shows a bug on every input.

A crash that no input changes is put down to the environment, unless an older commit runs the same
inputs cleanly there. Even then it is the environment's, if the head alone looks for a system file
that the local sandbox lacks and the image may have.
"""

from collections.abc import Iterable
from itertools import chain, islice
from weakref import WeakKeyDictionary

import structlog

from crs.build.checks.inputs_from_constants import inputs_from_constants
from crs.build.manager import BuildManager
from crs.crash.lsan import LEAK
from crs.crash.signature import own_frames, signature
from crs.domain import HEAD, BuildSpec, Crash
from crs.vcs.history import History

log = structlog.get_logger()

PROBES = (b"\n", b"0", bytes(64), b"word 12\n" * 40, bytes(range(255, 0, -1)) * 8)
MOST_SEEDS = 32
SETUP_CRASH = "it crashes in its set-up"
"""How each fault's text begins, also in the stored notes of inputs."""

_BATCH = 8
_OLDER_BUILDS = 4
_SYSTEM = ("/etc/", "/usr/", "/var/", "/opt/", "/run/", "/lib/", "/srv/", "/home/", "/root/")

_verdicts: WeakKeyDictionary[BuildManager, dict[str, str]] = WeakKeyDictionary()


def setup_fault(builds: BuildManager, harness: str, inputs: Iterable[bytes] = ()) -> str:
    """What is wrong, if the harness crashes in its set-up. Otherwise it is empty.

    One of `inputs` that runs clean or crashes otherwise clears the harness for good. They are read
    only if it is in doubt.
    """
    known = _verdicts.setdefault(builds, {})
    if harness not in known:
        known.setdefault(harness, _examine(builds, harness, inputs))
    elif known[harness] and _any_gets_past(builds, harness, inputs):
        known[harness] = ""
    return known[harness]


def probe_crash(builds: BuildManager, harness: str) -> Crash | None:
    """The crash that a single newline gives, as every input does under a fault."""
    (first,) = builds.replay_cached(HEAD, harness, PROBES[:1])
    return None if first.clean else first.crash


def _any_gets_past(builds: BuildManager, harness: str, inputs: Iterable[bytes]) -> bool:
    usual = _shape(probe_crash(builds, harness))
    # A harness may return on an empty input before it sets anything up.
    waiting = filter(None, inputs)
    while batch := list(islice(waiting, _BATCH)):
        for replay in builds.replay_cached(HEAD, harness, batch):
            if replay.clean or (replay.fired and _shape(replay.crash) != usual):
                return True
    return False


def _examine(builds: BuildManager, harness: str, inputs: Iterable[bytes]) -> str:
    crash = probe_crash(builds, harness)
    # A leak shows only once the input has run, so it hides nothing from the search.
    if not crash or crash.kind in ("timeout", LEAK):
        return ""
    if any(_shape(r.crash) != _shape(crash) for r in builds.replay_cached(HEAD, harness, PROBES)):
        return ""
    # The probes are all garbage, so they all meet a bug in the handling of invalid input.
    guesses = inputs_from_constants(builds.challenge, crash)
    if _any_gets_past(builds, harness, chain(guesses, inputs)):
        return ""
    log.info("a harness crashes on every input, so older commits are tried", harness=harness)
    older = (
        _clean_commit(builds, harness, history) for history in builds.challenge.sources.values()
    )
    clean = next(filter(None, older), None)
    missing = _missing_files(builds, HEAD, harness)
    if clean:
        harmless = _missing_files(builds, clean, harness) if missing else []
        if not (missing := [path for path in missing if path not in harmless]):
            return ""
    why = f"it did not find {', '.join(missing[-3:])}" if missing else "no older commit runs clean"
    return (
        f"{SETUP_CRASH}, whatever the input ({_describe(crash)}), and {why}. "
        f"That is put down to the {builds.config.sandbox.name} sandbox, so the harness is not "
        "searched. `crs replay` shows the report: supply what is lacking, or fix the crash"
    )


def _shape(crash: Crash | None) -> object:
    """An overflow whose numbers follow the input's size is not in the set-up."""
    return crash and (signature(crash), crash.region, crash.offset, crash.size)


def _describe(crash: Crash) -> str:
    for frame in own_frames(crash.stack):
        if frame.function:
            place = f" at {frame.file}:{frame.line}" if frame.line else ""
            return f"{crash.title} in {frame.function}{place}"
    return crash.title


def _clean_commit(builds: BuildManager, harness: str, history: History) -> BuildSpec | None:
    """The initial commit is tried first. Past those that cannot run the harness, it bisects."""
    commits = history.chain(history.head)
    low, high, at = 0, len(commits) - 1, 0
    for _ in range(_OLDER_BUILDS):
        if low >= high:
            break
        spec = BuildSpec(source=history.name, commit=commits[at])
        replays = builds.replay_cached(spec, harness, PROBES)
        if any(replay.clean for replay in replays):
            return spec
        low, high = (low, at) if any(replay.crash for replay in replays) else (at + 1, high)
        at = (low + high) // 2
    return None


def _missing_files(builds: BuildManager, spec: BuildSpec, harness: str) -> list[str]:
    """The system's files that a harness looks for in vain, in order."""
    config = builds.config
    if config.sandbox.name != "local":
        return []
    with builds.built(spec) as tree:
        paths = config.toolchain.missing_files(
            tree, harness, PROBES[0], config.settings.pov_timeout
        )
    return [path for path in dict.fromkeys(paths) if path.startswith(_SYSTEM)]
