"""The server's checks of a discovery, made here first."""

from collections.abc import Sequence

from crs.build.manager import BuildFailed, BuildManager
from crs.build.replay.run import replay_one
from crs.domain import HEAD, MAX_POV_BYTES, Blame, BuildSpec, Outcome, Replay, Reproducer
from crs.findings.bisect_oracle import BugStatus, bug_status, commit_and_parent
from crs.platforms.registry import platform_of

# The server runs the input once a revision, so one that is right only mostly would cost a point.
REPEATS = 3
_BY_CHANCE = (
    "the first PoV is no proof: it does not make the sanitizer sample the allocation every time, "
    "so the server's replay could miss it"
)


def holds_when_scripted(builds: BuildManager, found: Blame, reproducer: Reproducer) -> bool:
    """Whether the script's builds show what the incremental ones did, on which a blame rests."""
    specs: Sequence[BuildSpec] = ()
    if found.source and found.commit:
        specs = commit_and_parent(builds, found.source, found.commit)
    elif found.source and found.reason == "initial":
        history = builds.challenge.sources[found.source]
        specs = [BuildSpec(source=found.source, commit=history.initial)]
    for spec in specs:
        (incremental,) = bug_status(builds, spec, [reproducer])
        (scripted,) = bug_status(builds, spec.replace(scripted=True), [reproducer])
        if incremental is not scripted:
            if scripted is not BugStatus.UNKNOWN:
                why = f"an incremental build of {spec.commit} is unlike the script's"
                builds.disable_incremental(why)
            return False
    return True


def still_holding(builds: BuildManager, earlier: Blame, reproducer: Reproducer) -> Blame | None:
    """A blame from an earlier head, if the script's builds bear it out in today's history."""
    history = builds.challenge.sources.get(earlier.source or "")
    if not history or earlier.reason not in (None, "initial"):
        return None

    def status(spec: BuildSpec) -> BugStatus:
        return bug_status(builds, spec.replace(scripted=True), [reproducer])[0]

    if earlier.commit and history.parents.get(earlier.commit):
        after, before = map(status, commit_and_parent(builds, history.name, earlier.commit))
        return earlier if (after, before) == (BugStatus.PRESENT, BugStatus.ABSENT) else None
    if status(BuildSpec(source=history.name, commit=history.initial)) is BugStatus.PRESENT:
        return Blame(source=history.name, reason="initial", revisions_tried=1)
    return None


def prove(
    builds: BuildManager, source: str, commit: str, reproducers: Sequence[Reproducer]
) -> Reproducer | None:
    """The first input, with its sanitizer, that the server will accept for this commit."""
    proofs = (_attempt(builds, source, commit, reproducer)[0] for reproducer in reproducers)
    return next(filter(None, proofs), None)


def attempt_proof(
    builds: BuildManager, found: Blame, reproducer: Reproducer
) -> tuple[Reproducer | None, Blame]:
    """As `prove`, with the blame, which then notes a proof that would rest on a sample."""
    if not (found.source and found.commit):
        return None, found
    proved, note = _attempt(builds, found.source, found.commit, reproducer)
    return proved, with_note(found, note)


def with_note(found: Blame, note: str) -> Blame:
    return found.replace(note="; ".join(filter(None, (found.note, note))))


def _attempt(
    builds: BuildManager, source: str, commit: str, reproducer: Reproducer
) -> tuple[Reproducer | None, str]:
    """The input as the server will accept it, or else perhaps a note on why not."""
    if not reproducer.sanitizer or not 0 < len(reproducer.data) <= MAX_POV_BYTES:
        return None, ""
    guilty, parent = commit_and_parent(builds, source, commit)
    before = _replays(builds, parent, reproducer)
    after = before and _replays(builds, guilty, reproducer)
    now = after and _replays(builds, HEAD, reproducer)
    if not now:
        return None, ""
    always = set.intersection(*(set(replay.sanitizers) for replay in (*after, *now)))
    usable = always.difference(*(replay.sanitizers for replay in before))
    strings = builds.challenge.project.sanitizers
    reports = [replay.crash for replay in (*after, *now) if replay.crash]
    platform = platform_of(builds.challenge.project)
    sampled = {key for key in usable if platform.is_sampled(strings[key], reports)}
    for key in sorted(usable, key=lambda key: (key in sampled, key != reproducer.sanitizer, key)):
        if key not in sampled or all(
            _is_certain(builds, spec, reproducer, strings[key]) for spec in (HEAD, guilty)
        ):
            return reproducer.replace(sanitizer=key), ""
    return None, _BY_CHANCE if sampled else ""


def _replays(builds: BuildManager, spec: BuildSpec, reproducer: Reproducer) -> list[Replay]:
    """Empty if any could not run, which the server rejects."""
    # A hang takes its whole limit each time, and a proof meets it on two revisions as it is.
    repeats = range(1 if reproducer.crash.kind == "timeout" else REPEATS)
    try:
        with builds.built(spec.replace(scripted=True)) as workspace:
            replays = [replay_one(workspace, reproducer.harness, reproducer.data) for _ in repeats]
    except BuildFailed:
        return []
    return [] if any(replay.outcome is Outcome.COULD_NOT_RUN for replay in replays) else replays


def _is_certain(builds: BuildManager, spec: BuildSpec, reproducer: Reproducer, string: str) -> bool:
    with builds.built(spec.replace(scripted=True)) as workspace:
        platform = platform_of(builds.challenge.project)
        return platform.is_certain(workspace, reproducer.harness, reproducer.data, string)
