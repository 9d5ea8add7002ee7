"""Telling a leak that a patch brought from one that the project has anyway.

A crash ends the process before the check for leaks, so its PoV cannot show which it is.
"""

from collections.abc import Sequence

from crs.build.checks.setup_crash import PROBES
from crs.build.manager import BuildManager
from crs.crash.lsan import LEAK
from crs.domain import HEAD, Crash, Replay
from crs.findings.same_bug import is_among

_BATCH = 8
_MOST_INPUTS = 32


def only_leaks_elsewhere(replay: Replay, own: Sequence[Crash]) -> bool:
    """Whether the input ran to its end, with a leak that is none of a bug's own crashes."""
    crash = replay.crash
    return bool(replay.fired and crash and crash.kind == LEAK and not is_among(crash, own))


def runs_through(replay: Replay, own: Crash) -> bool:
    """Whether an input is rid of its bug, in a project that may leak on every input."""
    return replay.clean or only_leaks_elsewhere(replay, [own])


def leaks_unpatched(builds: BuildManager, harness: str, leak: Crash, near: Sequence[bytes]) -> bool:
    """Whether the head has this leak, on any input at all or on one of those `near`."""
    inputs = [PROBES[0], *near[: _MOST_INPUTS - 1]]
    batches = (inputs[at : at + _BATCH] for at in range(0, len(inputs), _BATCH))
    replays = (replay for batch in batches for replay in builds.replay_cached(HEAD, harness, batch))
    return is_among(leak, (replay.crash for replay in replays if replay.crash))
