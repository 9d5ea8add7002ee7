"""The step that replays the findings of earlier heads on the stock build of this one."""

from collections.abc import Sequence

import structlog

from crs.blame.proof import REPEATS
from crs.build.manager import BuildManager
from crs.build.replay.run import per_harness
from crs.crash.sanitizer_strings import fired
from crs.domain import (
    HEAD,
    BuildSpec,
    CarriedFinding,
    Crash,
    Input,
    InputState,
    Outcome,
    Replay,
    Reproduction,
)
from crs.errors import with_detail
from crs.findings import carry_over, flaky
from crs.findings.leaks import runs_through
from crs.findings.same_bug import is_among, same_in_history
from crs.report.finding_details import FINDING_DETAILS
from crs.scheduler.steps.run_store import RunStore
from crs.scheduler.steps.search_data import SearchData

log = structlog.get_logger()


def recheck(store: RunStore, builds: BuildManager, search: SearchData) -> None:
    with store.read() as records:
        due = records.carried.get_or_empty().due
    for carried in due:
        if carried.finding.pov.harness in builds.challenge.project.harnesses:
            _recheck(store, builds, search, carried)
        else:
            with store.write() as records:
                carry_over.settle(records, carried.replace(doubt="its harness is gone"))


def _recheck(
    store: RunStore, builds: BuildManager, search: SearchData, carried: CarriedFinding
) -> None:
    project, key = builds.challenge.project, carried.finding.id
    replays = _replays(store, builds, search, carried)
    shown: dict[str, Input] = {}
    elsewhere: list[Input] = []
    doubt = ""
    for item, replay in replays:
        assert item.crash
        if runs_through(replay, item.crash):
            continue
        if replay.crash and _is_same(builds, carried, item.crash, replay.crash):
            listed = replay.sanitizers or fired(replay.crash.text, project.sanitizers)
            now = item.replace(crash=replay.crash, sanitizer=next(iter(listed), None))
            shown.setdefault(item.id, now)
        elif replay.fired:
            elsewhere.append(Input(pov=item.pov, bucket=item.id, origin=item.origin))
            doubt = "an input of it now ends in another crash, which may be hiding this one"
        else:
            doubt = with_detail("it cannot be replayed", replay.reason)
    if not (shown or doubt or carried.was_fixed) and _is_out_of_sight(store, builds, carried):
        doubt = "with today's harness and flags, its input is clean on the old code too"
    with store.write() as records:
        if shown:
            finding = carry_over.reopened(carried, next(iter(shown.values())))
            records.findings.put(finding := carry_over.take_back(records, carried, finding))
            records.slot(FINDING_DETAILS.of(key)).delete()
            state = InputState.UNSTEADY if finding.reproduction else InputState.SAME_BUG
            for item in shown.values():
                records.inputs.put(item.replace(state=state, finding=key))
            log.info("replayed a known finding", detail=finding.status, finding=key)
        elif doubt or carried.was_fixed:
            carry_over.settle(records, carried.replace(doubt=doubt))
        else:
            head = records.run.require().head_of(carried.finding.blame.source)
            carry_over.settle(records, carried.replace(fixed_in=head))
            log.info("replayed a known finding", detail="fixed", finding=key)
        for item in elsewhere:
            records.inputs.add(item)
    if not (shown or doubt):
        # Their mutants are the likeliest to get past a fix that is not whole.
        for item in carried.inputs:
            if corpus := search.corpora.get(item.pov.harness):
                corpus.put(store.blobs.get(item.pov.blob))


def _is_out_of_sight(store: RunStore, builds: BuildManager, carried: CarriedFinding) -> bool:
    """A harness that reads its bytes in a new way, or a check that is off, has fixed nothing."""
    challenge, pov = builds.challenge, carried.finding.pov
    if carried.fingerprint == challenge.fingerprint or carried.finding.reproduction:
        return False
    then = _heads_seen_at(builds, carried)
    moved = [spec for spec in then if spec.commit != challenge.heads[spec.source or ""]]
    if not then or len(moved) > 1:
        return False  # That code cannot be built.
    data = store.blobs.get(pov.blob)
    return builds.replay(next(iter(moved), HEAD), pov.harness, [data])[0].clean


def _heads_seen_at(builds: BuildManager, carried: CarriedFinding) -> list[BuildSpec]:
    """Those that the sources still have, which after a forced push they may not."""
    sources = builds.challenge.sources
    return [
        BuildSpec(source=name, commit=commit)
        for name, commit in carried.seen_at.items()
        if name in sources and sources[name].git.resolve(commit)
    ]


def _replays(
    store: RunStore, builds: BuildManager, search: SearchData, carried: CarriedFinding
) -> list[tuple[Input, Replay]]:
    first, *others = carried.inputs
    if how := carried.finding.reproduction:
        return [(first, _replay_unsteady(store, builds, search, first, how))]

    def replay(items: Sequence[Input]) -> list[tuple[Input, Replay]]:
        usable = [item for item in items if item.pov.harness in builds.challenge.project.harnesses]
        inputs = [(item.pov.harness, store.blobs.get(item.pov.blob)) for item in usable]
        results = per_harness(inputs, lambda harness, data: builds.replay(HEAD, harness, data))
        return list(zip(usable, results, strict=True))

    once = replay([first, *others])
    # A bug is not called fixed on one run.
    is_gone = not carried.was_fixed and all(result.clean for _, result in once)
    return once + replay([first] * (REPEATS - 1) if is_gone else [])


def _replay_unsteady(
    store: RunStore, builds: BuildManager, search: SearchData, item: Input, how: Reproduction
) -> Replay:
    """In the way that showed it before."""
    harness, data = item.pov.harness, store.blobs.get(item.pov.blob)
    if how.sequence:
        inputs = [store.blobs.get(blob) for blob in how.sequence]
        return flaky.replay_sequence(builds, search.engine, HEAD, harness, inputs)
    if how.how == "fuzzer only":
        return Replay(outcome=Outcome.COULD_NOT_RUN, reason="only the fuzzer has ever shown it")
    (replay,) = builds.replay(HEAD, harness, [data])
    if how.how == "hidden report":
        again = flaky.by_exit_code(builds, harness, data)
    else:
        again = flaky.by_repeating(builds, harness, data, item.crash) if replay.clean else None
    return Replay(outcome=Outcome.FIRED, crash=again.crash) if again else replay


def _is_same(builds: BuildManager, carried: CarriedFinding, then: Crash, now: Crash) -> bool:
    """A function may have been renamed, which only the older head's code can tell."""
    return is_among(now, [then]) or any(
        same_in_history(builds.challenge, then, spec, now)
        for spec in _heads_seen_at(builds, carried)
    )
