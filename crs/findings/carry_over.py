"""Findings from one head to the next: set aside, then still open, fixed or back again."""

from collections.abc import Mapping

from crs.challenge.challenge import Challenge
from crs.crash.signature import own_frames
from crs.domain import (
    Blame,
    CarriedFinding,
    CarriedFindings,
    CheckResult,
    Crash,
    EarlierWork,
    Finding,
    FindingState,
    FindingStatus,
    Input,
    InputState,
    Pov,
    Run,
)
from crs.store.records import Records

_INPUTS_KEPT = 6


def set_aside(records: Records, old: Run, harness_ids: Mapping[str, str]) -> CarriedFindings:
    """Every finding so far, due for a replay. `harness_ids` has the new id of each old one."""

    def moved(pov: Pov) -> Pov:
        return pov.replace(harness=harness_ids.get(pov.harness, pov.harness))

    earlier = records.carried.get_or_empty().by_id.values()
    found = [_carried(records, finding, old) for finding in records.findings_in_order()]
    return CarriedFindings(
        by_id={
            each.finding.id: each.replace(
                finding=each.finding.replace(
                    pov=moved(each.finding.pov), status=FindingStatus.STILL_OPEN
                ),
                inputs=tuple(item.replace(pov=moved(item.pov)) for item in each.inputs),
                was_fixed=each.fixed_in is not None,
                due=True,
                doubt="",
            )
            for each in (*earlier, *found)
        }
    )


def _carried(records: Records, finding: Finding, old: Run) -> CarriedFinding:
    first = Input(pov=finding.pov, bucket=finding.id, origin=finding.origin, crash=finding.crash)
    others = [
        first.replace(pov=item.pov, crash=item.crash)
        for item in records.inputs.where(finding=finding.id, state=InputState.SAME_BUG)
        if item.pov != finding.pov and item.crash
    ]
    # A run that ended before it had checked the earlier work must not lose it.
    before = finding.earlier or EarlierWork()
    patched = finding.undefeated_patch
    earlier = EarlierWork(
        blame=before.blame if finding.blame.reason == "pending" else finding.blame,
        repair=finding.repair if patched else before.repair,
        model_asked=finding.state is FindingState.MODEL_ASKED if patched else before.model_asked,
    )
    kept = Finding(
        **{name: getattr(finding, name) for name in ("id", "pov", "crash", "sanitizer", "origin")},
        found_at=0,
        state=finding.state,
        reproduction=finding.reproduction,
        blame=finding.blame,
        distinct_from=finding.distinct_from,
        first_seen=finding.first_seen or old.head_of(finding.blame.source),
        earlier=earlier,
    )
    initial = finding.blame.reason == "initial" and len(firsts := old.bases or old.roots) == 1
    return CarriedFinding(
        finding=kept,
        inputs=(first, *others)[:_INPUTS_KEPT],
        seen_at=old.heads,
        fingerprint=old.fingerprint,
        oldest=firsts[0] if initial else earlier.blame.commit or kept.first_seen,
    )


def dated(carried: CarriedFindings, challenge: Challenge) -> CarriedFindings:
    """With whether each is older than the base that the challenge has now."""
    based = [challenge.sources[name] for name in challenge.sources_with_base]
    return CarriedFindings(
        by_id={
            key: each.replace(
                predates_base=any(h.git.is_ancestor(each.oldest, h.initial) for h in based)
            )
            for key, each in carried.by_id.items()
        }
    )


def settle(records: Records, carried: CarriedFinding) -> None:
    """Store what a replay has shown of one that stays set aside."""
    others = records.carried.get_or_empty().by_id
    settled = {carried.finding.id: carried.replace(due=False)}
    records.carried.put(CarriedFindings(by_id=others | settled))


def take_back(records: Records, carried: CarriedFinding, finding: Finding) -> Finding:
    """The finding under the id of a carried one, which is then no longer set aside."""
    rest = dict(records.carried.get_or_empty().by_id)
    del rest[carried.finding.id]
    records.carried.put(CarriedFindings(by_id=rest))
    return finding.replace(
        id=carried.finding.id,
        first_seen=carried.finding.first_seen,
        status=FindingStatus.BACK_AGAIN if carried.was_fixed else FindingStatus.STILL_OPEN,
    )


def reopened(carried: CarriedFinding, shown: Input) -> Finding:
    """The finding as an input of it has shown it at this head, with all its proofs to make anew."""
    old = carried.finding
    finding = old.replace(pov=shown.pov, crash=shown.crash, sanitizer=shown.sanitizer)
    if old.state is FindingState.UNSTEADY:
        return finding
    minimised = old.state is not FindingState.NEW and shown.pov == old.pov
    return finding.replace(
        state=FindingState.BLAME_DUE if minimised else FindingState.NEW,
        blame=Blame(),
        proof=CheckResult.NOT_RUN,
        # What brought a bug back is not what first brought it in.
        earlier=None if carried.was_fixed else old.earlier,
    )


def found_again(records: Records, crash: Crash) -> CarriedFinding | None:
    """The carried finding that a new input shows, as after a fix that stops only the old inputs."""
    carried = records.carried.get_or_empty().by_id.values()
    return next((each for each in carried if _place(each.finding.crash) == _place(crash)), None)


def _place(crash: Crash) -> tuple[str, ...]:
    """Lines move between heads. The caller tells apart two bugs that meet in one helper."""
    return crash.kind, *(frame.function or frame.file for frame in own_frames(crash.stack)[:2])
