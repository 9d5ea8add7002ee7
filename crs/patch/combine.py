"""One patch for all findings."""

from collections.abc import Mapping, Sequence

from crs.build.manager import BuildFailed, Lab
from crs.build.suite import Suite, Unusable
from crs.errors import headline
from crs.findings.bisect_oracle import replay_all
from crs.findings.leaks import only_leaks_elsewhere
from crs.model import Combination, Patch, Target, Witness
from crs.patch.stacking import stacked

Fixes = Mapping[str, tuple[Patch, Witness]]


def combine(lab: Lab, fixes: Fixes) -> Combination:
    """Each was verified alone. If they fail together, they are taken one by one, in order."""
    patches = {key: patch for key, (patch, _) in fixes.items()}
    left_out: dict[str, str] = {}
    kept = list(fixes)
    if _problem(lab, fixes, kept):
        kept = []
        for key in fixes:
            if problem := _problem(lab, fixes, [*kept, key]):
                left_out[key] = problem
            else:
                kept.append(key)
    stack = dict(zip(kept, stacked(lab.challenge, [patches[key] for key in kept]), strict=True))
    return Combination(patches=patches, left_out=left_out, stacked=stack)


def _problem(lab: Lab, fixes: Fixes, keys: Sequence[str]) -> str:
    target = Target(patches=tuple(stacked(lab.challenge, [fixes[key][0] for key in keys])))
    witnesses = [fixes[key][1] for key in keys]
    own = [witness.crash for witness in witnesses]
    for each in (target, target.but(scripted=True)):
        if not (build := lab.build(each)).ok:
            return build.problem
        replays = replay_all(lab, each, witnesses)
        if not all(r.clean or only_leaks_elsewhere(r, own) for r in replays):
            return "a PoV does not run clean"
    try:
        return Suite(lab, lab.pacing.idling).judge(target).reason.partition(":\n")[0]
    except (Unusable, BuildFailed) as failure:
        return headline(failure)
