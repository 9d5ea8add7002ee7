"""Why a run is incomplete: crashes with no finding, and harnesses that were hardly fuzzed."""

from collections import Counter
from collections.abc import Iterator

from crs.domain import FuzzStats, Input, InputState, Record, Run
from crs.errors import with_detail
from crs.findings.same_bug import Similarity, is_among, similarity
from crs.store.records import Records

_LEAST_EXECUTIONS = 100
# After each crash, a fuzzer that starts again runs an input or two that it has run before.
_EXECUTIONS_PER_CRASH = 3
_WITH_FINDING = (InputState.SAME_STACK, InputState.SAME_BUG, InputState.UNSTEADY)
_OPEN = {
    InputState.NEW: "it has not been replayed yet",
    InputState.UNREPRODUCED: "it does not replay alone, and has not been followed up yet",
    InputState.UNEXPLAINED: "no replay shows it, alone, repeated or in a sequence",
}


class OtherCrash(Record):
    """Crashes of one kind that are no finding. Unless `explained`, they may be a bug."""

    harness: str
    kind: str
    reason: str
    explained: bool
    inputs: int = 1


def finding_of_bucket(records: Records, bucket: str) -> str | None:
    """The fuzzer saw one stack for a whole bucket, so one input of it can speak for all."""
    groups = (records.inputs.where(bucket=bucket, state=state) for state in _WITH_FINDING)
    return next((item.finding for inputs in groups for item in inputs), None)


def other_crashes(records: Records) -> list[OtherCrash]:
    counts: Counter[OtherCrash] = Counter()
    for state in (*_OPEN, InputState.DISCARDED):
        buckets: dict[str, list[Input]] = {}
        for item in records.inputs.where(state=state):
            # A given input that runs clean has crashed nowhere.
            if item.origin != "given" or state is not InputState.DISCARDED:
                buckets.setdefault(item.bucket, []).append(item)
        for bucket, inputs in buckets.items():
            if not inputs[0].shares_stack:
                counts.update(_describe([item]) for item in inputs)
            elif not any(records.inputs.count(bucket=bucket, state=s) for s in _WITH_FINDING):
                counts[_describe(inputs)] += len(inputs)
    return [crash.replace(inputs=count) for crash, count in counts.items()]


def _describe(inputs: list[Input]) -> OtherCrash:
    first = inputs[0]
    seen = next((item.seen for item in inputs if item.seen), None)
    return OtherCrash(
        harness=first.pov.harness,
        kind=seen.kind if seen else "given input" if first.origin == "given" else "crash",
        reason=first.note or _OPEN[first.state] if first.state in _OPEN else first.note,
        explained=first.state not in _OPEN,
    )


def gaps(records: Records, run: Run, names: dict[str, str], *, searching: bool) -> list[str]:
    """Why the run is no all-clear. `names` has its harnesses by id."""
    found = [
        f"harness {name} {problem}"
        for key, name in names.items()
        if (problem := _unsearched(records.fuzz_stats.get(key), searching))
    ]
    for crash in other_crashes(records):
        if not crash.explained:
            name = names.get(crash.harness, crash.harness)
            found.append(with_detail(f"a {crash.kind} of harness {name} is open", crash.reason))
    if due := records.carried.get_or_empty().due:
        found.append(f"{len(due)} of the known findings had yet to be replayed at this head")
    return [*found, *_undated(records, run)]


def _unsearched(stats: FuzzStats | None, wanted: bool) -> str:
    if stats is None:
        return "never ran: the time was up before it was built"
    if stats.broken:
        return f"was left out: {stats.problem}"
    if wanted and stats.failures >= stats.GIVE_UP_AFTER - 1:
        return f"keeps failing: {stats.problem}"
    if wanted and stats.executions < _LEAST_EXECUTIONS:
        return f"ran only {stats.executions} inputs" if stats.executions else "ran no input"
    if wanted and stats.executions - stats.provisional_executions < _LEAST_EXECUTIONS:
        return "ran almost only on a provisional build: the script needs more time for the head"
    if wanted and stats.executions < _EXECUTIONS_PER_CRASH * stats.crashes:
        return f"hardly got past its crashes: {stats.crashes:,} in {stats.executions:,} inputs"
    return ""


def _undated(records: Records, run: Run) -> Iterator[str]:
    """An old or dismissed bug lets the gate pass, and a new one may be hiding among its inputs."""
    findings, dismissed = records.findings.where(), records.dismissed.get_or_empty().by_id
    known = [finding.crash for finding in findings]
    for finding in (f for f in findings if f.blame.predates_base(run.based) or f.id in dismissed):
        inputs = records.inputs.where(finding=finding.id)
        same_stack = [item for item in inputs if item.state is InputState.SAME_STACK]
        crashes = (item.crash for item in same_stack if item.crash)
        if any(similarity(crash, finding.crash) < Similarity.SAME_STACK for crash in crashes):
            yield f"crashes near finding {finding.id} are not yet shown to be as old as it"
        # An undefeated patch was verified on all the bug's inputs, with whatever lay behind.
        for item in same_stack if finding.patch_searched and finding.undefeated_patch else inputs:
            if item.behind and not is_among(item.behind, known):
                yield f"a {item.behind.kind} lies behind finding {finding.id}, and is not dated"
                break
