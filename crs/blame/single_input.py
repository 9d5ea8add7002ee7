"""The search for the commit from which one input has crashed, across a challenge's sources."""

from collections.abc import Sequence

from crs.blame.build_oracle import BuildOracle
from crs.blame.commit_graph import origin
from crs.blame.suspect_commits import suspects
from crs.build.manager import BuildManager
from crs.challenge.unversioned_code import changed_harness_function
from crs.domain import HEAD, Blame, BuildSpec, CommitRanking, Reproducer
from crs.findings.bisect_oracle import BugStatus, bug_status, commit_and_parent, replay_all
from crs.vcs.history import History


def blame_input(
    builds: BuildManager,
    ranking: CommitRanking,
    reproducer: Reproducer,
    known: Sequence[str] = (),
    *,
    scripted: bool = False,
    until: BuildSpec = HEAD,
) -> Blame:
    """`known` are the commits of other findings: they are built already, so cost nothing to try.

    `until` is the latest revision at which the input crashes.
    """
    hints = [commit.sha for commit in suspects(builds.challenge, ranking, reproducer.crash)]
    hints = list(dict.fromkeys([*(sha for sha in hints[:4] if sha in known), *hints, *known]))
    hints += [commit.sha for commit in ranking.commits[:2] if not hints]
    tried: set[str] = set()

    def search(*, by_object: bool) -> Blame:
        """The crash may lie in one source and its cause in another, so each gets its turn."""
        challenge, results = builds.challenge, []
        on_stack = [place.source for place in challenge.locate(reproducer.crash.stack)]
        names = [until.source] if until.source else dict.fromkeys([*on_stack, *challenge.sources])
        for name in names:
            history = challenge.sources[name]
            oracle = BuildOracle(
                builds, history, reproducer, by_object=by_object, scripted=scripted
            )
            results.append(_blame_in(history, until.commit or history.head, oracle, hints))
            tried.update(oracle.replays)
            if results[-1].commit:
                return results[-1]
        return next((result for result in results if result.reason == "unknown"), results[0])

    found = search(by_object=False)
    if found.source and found.commit:
        _, parent = commit_and_parent(builds, found.source, found.commit)
        if reproducer.sanitizer in replay_all(builds, parent, [reproducer])[0].sanitizers:
            # The commit may only have put an earlier access in front of an older bug.
            found = search(by_object=True)
    # Every revision is built with the head's harness, so the base cannot clear that.
    if found.reason == "initial" and (
        new := changed_harness_function(builds.challenge, reproducer.crash)
    ):
        note = f"it crashes in {new}, which differs at the base"
        found = found.replace(reason="unknown", note=note)
    return found.replace(revisions_tried=len(tried))


def older_reproducer(
    builds: BuildManager, found: Blame, others: Sequence[Reproducer]
) -> Reproducer | None:
    """An input that shows its crash before the commit blamed.

    The first input then came by a route that the commit opened, or hit a second bug.
    """
    if not (found.source and found.commit and others):
        return None
    _, parent = commit_and_parent(builds, found.source, found.commit)
    before = zip(others, bug_status(builds, parent, others), strict=True)
    return next((other for other, status in before if status is BugStatus.PRESENT), None)


def _blame_in(history: History, tip: str, oracle: BuildOracle, hints: list[str]) -> Blame:
    first = origin(history, tip, oracle, hints)
    if first.unrun:
        between = [sha for sha in (*first.unrun, first.commit) if history.parents[sha]]
        return Blame(
            source=history.name,
            reason="unknown",
            suspects=tuple(dict.fromkeys([*(sha for sha in hints if sha in between), *between])),
            note=f"the bug is in {first.commit[:10]}, but the commits just before it do "
            "not build or cannot run the input, so the server could not confirm any of them",
        )
    parents, notes = history.parents[first.commit], []
    if parents and oracle.status(parents[0]) is BugStatus.UNKNOWN:
        notes.append(
            f"{first.commit[:10]} brought the code that crashes, and its parent cannot run the "
            "harness, so the server could not confirm it"
        )
    if unchecked := len(oracle.unchecked.difference(oracle.replays)):
        notes.append(
            f"of the later commits near the crash, {unchecked} cost too much to build, "
            "so a fix that was undone again may have been missed"
        )
    return Blame(
        source=history.name,
        commit=first.commit if parents else None,
        reason=None if parents else "initial",
        note="; ".join(notes),
    )
