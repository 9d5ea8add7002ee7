"""Whether a revision has the bug that an input shows at the head."""

from collections.abc import Sequence
from enum import Enum

from crs.build.manager import BuildManager
from crs.build.replay.run import per_harness
from crs.challenge.challenge import Challenge
from crs.domain import BuildSpec, Outcome, Replay, Reproducer
from crs.findings.same_bug import same_in_history


class BugStatus(Enum):
    """Whether a revision has a bug. It is unknown if the input cannot be run there."""

    PRESENT = "present"
    ABSENT = "absent"
    UNKNOWN = "unknown"


def replay_all(
    builds: BuildManager, spec: BuildSpec, reproducers: Sequence[Reproducer]
) -> list[Replay]:
    inputs = [(reproducer.harness, reproducer.data) for reproducer in reproducers]
    return per_harness(inputs, lambda harness, batch: builds.replay_cached(spec, harness, batch))


def bug_status(
    builds: BuildManager,
    spec: BuildSpec,
    reproducers: Sequence[Reproducer],
    *,
    by_object: bool = False,
) -> list[BugStatus]:
    replays = zip(replay_all(builds, spec, reproducers), reproducers, strict=True)
    return [
        status_in_replay(builds.challenge, spec, r, reproducer, by_object=by_object)
        for r, reproducer in replays
    ]


def status_in_replay(
    challenge: Challenge,
    spec: BuildSpec,
    replay: Replay,
    reproducer: Reproducer,
    *,
    by_object: bool,
) -> BugStatus:
    """An input that hits some other bug on this build counts as absent.

    With `by_object`, a crash elsewhere counts if it is on the same memory.
    """
    if replay.outcome is Outcome.COULD_NOT_RUN:
        return BugStatus.UNKNOWN
    if replay.crash is None:
        same = reproducer.sanitizer in replay.sanitizers
    else:
        same = same_in_history(challenge, replay.crash, spec, reproducer.crash, by_object=by_object)
    return BugStatus.PRESENT if same else BugStatus.ABSENT


def commit_and_parent(
    builds: BuildManager, source: str, commit: str
) -> tuple[BuildSpec, BuildSpec]:
    """The build specs of a commit and of its first parent."""
    parent = builds.challenge.sources[source].parents[commit][0]
    return BuildSpec(source=source, commit=commit), BuildSpec(source=source, commit=parent)


def introduced_by(
    builds: BuildManager, source: str, commit: str, reproducers: Sequence[Reproducer]
) -> list[bool]:
    """For each input, whether its bug is in a commit and not in that commit's first parent."""
    guilty, parent = commit_and_parent(builds, source, commit)
    after = bug_status(builds, guilty, reproducers, by_object=True)
    before = bug_status(builds, parent, reproducers)
    return [
        a is BugStatus.PRESENT and b is not BugStatus.PRESENT
        for a, b in zip(after, before, strict=True)
    ]
