"""Deduplication: opening findings, assigning inputs to them, and merging two that are one bug.

Assigning is generous, since one bug shows in many ways and each finding costs a blame. It is also
provisional: a review splits off what turns out to be another bug.
"""

import hashlib
from collections.abc import Iterable, Sequence

import structlog

from crs.crash.signature import own_frames
from crs.domain import (
    Blame,
    Crash,
    Finding,
    FindingState,
    FindingStatus,
    Input,
    InputState,
    Reproduction,
)
from crs.findings import carry_over, states
from crs.findings.same_bug import Similarity, similarity
from crs.store.records import Records

log = structlog.get_logger()


def closest(findings: Iterable[Finding], crash: Crash, least: Similarity) -> Finding | None:
    """The finding most like a crash, and of equals the first found."""
    in_order = sorted(findings, key=lambda finding: finding.found_at)
    best = max(in_order, key=lambda finding: similarity(finding.crash, crash), default=None)
    return best if best and similarity(best.crash, crash) >= least else None


def place(records: Records, item: Input, now: float) -> None:
    """An input that fires on the stock build. `now` is in seconds of the run."""
    assert item.crash
    findings = records.findings.where()
    # An unsteady finding has no commit and no patch by which a review could tell two bugs apart.
    steady = (finding for finding in findings if finding.state is not FindingState.UNSTEADY)
    finding = closest(findings, item.crash, Similarity.SAME_STACK)
    if finding := finding or closest(steady, item.crash, Similarity.RELATED):
        records.inputs.put(item.replace(state=InputState.SAME_STACK, finding=finding.id))
    else:
        open_finding(records, [item], now)


def match_unsteady(findings: Sequence[Finding], harness: str, crash: Crash) -> Finding | None:
    """The crash cannot be dated, so a steady finding accounts for it only with the same stack."""
    unsteady = (f for f in findings if f.reproduction and f.pov.harness == harness)
    same_stack = closest(findings, crash, Similarity.SAME_STACK)
    return same_stack or closest(unsteady, crash, Similarity.SAME_LINE)


def place_unsteady(
    records: Records, item: Input, reproduction: Reproduction, note: str, now: float
) -> None:
    """An input whose crash the server's replay would not show."""
    assert item.crash
    if not (finding := match_unsteady(records.findings.where(), item.pov.harness, item.crash)):
        finding = open_finding(records, [item], now)
        records.findings.put(states.unsteady(finding, reproduction, note))
    records.inputs.put(item.replace(state=InputState.UNSTEADY, finding=finding.id, note=""))


def open_finding(records: Records, inputs: Sequence[Input], now: float) -> Finding:
    """A new finding, whose PoV is the first input."""
    first = inputs[0]
    assert first.crash
    key = first.id
    taken = {*records.carried.get_or_empty().by_id, *(f.id for f in records.findings.where())}
    while (key := hashlib.sha256(key.encode()).hexdigest()[:8]) in taken:
        pass
    finding = Finding(
        id=key,
        pov=first.pov,
        crash=first.crash,
        sanitizer=first.sanitizer,
        found_at=now,
        origin=first.origin,
    )
    if carried := carry_over.found_again(records, first.crash):
        finding = carry_over.take_back(records, carried, finding)
        key = finding.id
    records.findings.put(finding)
    for item in inputs:
        state = InputState.SAME_BUG if item is first else InputState.SAME_STACK
        records.inputs.put(item.replace(state=state, finding=key, blamed=False))
    frames = own_frames(first.crash.stack)[:1]
    where = "".join(f" in {name}" for frame in frames if (name := frame.function or frame.file))
    log.info("found a crash", finding=key, detail=first.crash.kind + where)
    return finding


def split_off(records: Records, inputs: Sequence[Input], source: str, now: float) -> None:
    """Inputs that were shown not to be the bug of `source`, and so never go back to it."""
    records.findings.put(open_finding(records, inputs, now).replace(distinct_from=(source,)))


def release_duplicates(records: Records, key: str) -> None:
    """For a finding that has lost its patch, and so cures no other."""
    for other in records.findings.where():
        if other.duplicate_of == key:
            records.findings.put(other.replace(duplicate_of=None))


def admit(records: Records, item: Input) -> None:
    """Store an input that is shown to be its finding's bug."""
    records.inputs.put(_in_known_bucket(records, item))


def _in_known_bucket(records: Records, item: Input) -> Input:
    """If the fuzzer had an input first, it stays in that bucket."""
    known = records.inputs.get(item.id)
    return item.replace(bucket=known.bucket, behind=known.behind) if known else item


def set_apart(records: Records, item: Input, other: Finding, now: float) -> None:
    """An input that still crashed under a patch that cured `other`, and crashes elsewhere."""
    assert item.crash
    rest = (finding for finding in records.findings.where() if finding.id != other.id)
    if finding := closest(rest, item.crash, Similarity.SAME_LINE):
        records.inputs.add(item.replace(state=InputState.SAME_STACK, finding=finding.id))
    else:
        # The crash that lay behind the other one is now its own.
        finding = open_finding(records, [_in_known_bucket(records, item).replace(behind=None)], now)
    records.findings.put(finding.replace(distinct_from=(*finding.distinct_from, other.id)))


def same_origin(one: Blame, other: Blame) -> bool:
    if one.commit or other.commit:
        return one.commit == other.commit
    blamed = one.source is not None and other.source is not None
    return blamed and (one.reason, one.suspects) == (other.reason, other.suspects)


def merge(records: Records, key: str, into: str, *, blamed: bool) -> bool:
    """Whether it was done. `blamed` says that blame has shown the two to have one origin.

    The inputs go over unconfirmed, so that the other's patch is tried on them.
    """
    finding, other = records.findings[key], records.findings.get(into)
    submitted = any(line.finding == key for line in records.submissions.where())
    if not other or submitted or into in finding.distinct_from or key in other.distinct_from:
        return False
    if finding.status is not FindingStatus.NEW:
        return False  # Users know it by its id.
    for item in records.inputs.where(finding=key):
        if item.state is InputState.SAME_BUG:
            item = item.replace(state=InputState.SAME_STACK, blamed=blamed)
        records.inputs.put(item.replace(finding=into))
    records.findings.delete(key)
    log.info("is the same bug as another", finding=key, detail=into)
    return True


def reopen_blame(records: Records, finding: Finding) -> None:
    """Its inputs were held to be one bug by a history that has changed, so they are reviewed."""
    for item in records.inputs.where(finding=finding.id):
        doubted = item.state is InputState.SAME_BUG and item.pov != finding.pov
        state = InputState.SAME_STACK if doubted else item.state
        records.inputs.put(item.replace(state=state, blamed=False))
    if states.allows(finding, states.Event.BLAME_REOPENED):
        records.findings.put(states.after(finding, states.Event.BLAME_REOPENED))
