"""The entry to blame: a bug's commit, by whichever of its inputs has crashed for longest.

One input's blame may be a harmless commit that opened its route. Minimising, too, can move an input
onto such a route.
"""

from collections.abc import Sequence
from functools import partial

from crs.blame.preexisting_bug.fuzz_parent import FuzzingResources, other_route
from crs.blame.proof import REPEATS, with_note
from crs.blame.single_input import blame_input, older_reproducer
from crs.blame.stable_pov import stabilise
from crs.blame.suspect_commits import suspects
from crs.build.manager import BuildManager
from crs.build.replay.run import reproducer_of
from crs.domain import HEAD, Blame, BuildSpec, CommitRanking, Reproducer
from crs.findings.bisect_oracle import BugStatus, bug_status, commit_and_parent, replay_all
from crs.findings.same_bug import access_of

_MOST_ROUTES = 4


def blame_bug(
    builds: BuildManager,
    ranking: CommitRanking,
    fuzzing: FuzzingResources,
    reproducer: Reproducer,
    others: Sequence[Reproducer] = (),
    known: Sequence[str] = (),
    *,
    scripted: bool = False,
) -> tuple[Blame, Reproducer]:
    """`others` are the bug's other inputs, and `known` the commits of other findings."""
    untried, routes = list(others), 0
    blame = partial(blame_input, builds, ranking, known=known, scripted=scripted)
    found = blame(reproducer)

    def unknown_because(why: str) -> Blame:
        older = (commit.sha for commit in suspects(builds.challenge, ranking, reproducer.crash))
        ranked = tuple(dict.fromkeys([str(found.commit), *older]))
        note = f"the input crashes from {str(found.commit)[:10]} on, but {why}"
        return found.replace(commit=None, reason="unknown", suspects=ranked, note=note)

    while found.source and found.commit:
        _, parent = commit_and_parent(builds, found.source, found.commit)
        if older := older_reproducer(builds, found, untried):
            untried.remove(older)
        else:
            route = other_route(
                builds, fuzzing, found.source, found.commit, reproducer, scripted=scripted
            )
            if route.unexplored:
                why = (
                    "that commit only adds a way to older code, and no input was found that takes "
                    f"the way which its parent has at {route.unexplored}"
                )
                return unknown_because(why), reproducer
            if route.older is None:
                break
            older = _at_head(builds, route.older)
            datable = older or bug_status(builds, parent, [route.older]) == [BugStatus.PRESENT]
            if (routes := routes + 1) > _MOST_ROUTES or not datable:
                return unknown_because("another input makes the same access before it"), reproducer
            if older is None:
                earlier = blame(route.older, until=parent)
                note = f"{found.commit[:10]} changed the way to it, so no one input shows it "
                note += "both before that commit and at the head"
                return with_note(earlier, note), reproducer
        earlier = blame(older)
        if pov := _minimised_at_origin(builds, fuzzing, older, earlier):
            found, reproducer = earlier, pov
    return found, reproducer


def _at_head(builds: BuildManager, older: Reproducer) -> Reproducer | None:
    """An input from a parent with its own crash at the head, if its route is still open there."""
    (replay,) = replay_all(builds, HEAD, [older])
    wanted = access_of(builds.challenge, HEAD, older.crash)
    same = replay.crash and access_of(builds.challenge, HEAD, replay.crash) == wanted
    return reproducer_of(older.harness, older.data, replay) if same else None


def _minimised_at_origin(
    builds: BuildManager, fuzzing: FuzzingResources, reproducer: Reproducer, found: Blame
) -> Reproducer | None:
    """The input shrunk where the bug began, so that it cannot come to need anything newer."""
    if found.source and found.reason != "unknown":
        commit = found.commit or builds.challenge.sources[found.source].initial
        first = BuildSpec(source=found.source, commit=commit)
        return stabilise(builds, fuzzing.engine, reproducer, first)
    replays = builds.replay(HEAD, reproducer.harness, [reproducer.data] * REPEATS)
    return reproducer if all(replay.fired for replay in replays) else None
