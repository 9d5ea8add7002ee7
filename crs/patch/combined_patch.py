"""Verifying the findings' patches together, as one patch for all."""

from collections.abc import Mapping, Sequence

from crs.build.manager import BuildFailed, BuildManager
from crs.build.project_tests import Suite, UnusableSuite
from crs.domain import BuildSpec, Combination, Patch, Reproducer
from crs.errors import headline
from crs.findings.bisect_oracle import replay_all
from crs.findings.leaks import only_leaks_elsewhere
from crs.patch.rebase import rebased

Fixes = Mapping[str, tuple[Patch, Reproducer]]


def combine(builds: BuildManager, fixes: Fixes) -> Combination:
    """Each was verified alone. If they fail together, they are taken one by one, in order."""
    patches = {key: patch for key, (patch, _) in fixes.items()}
    left_out: dict[str, str] = {}
    kept = list(fixes)
    if _problem(builds, fixes, kept):
        kept = []
        for key in fixes:
            if problem := _problem(builds, fixes, [*kept, key]):
                left_out[key] = problem
            else:
                kept.append(key)
    stack = dict(zip(kept, rebased(builds.challenge, [patches[key] for key in kept]), strict=True))
    return Combination(patches=patches, left_out=left_out, stacked=stack)


def _problem(builds: BuildManager, fixes: Fixes, keys: Sequence[str]) -> str:
    spec = BuildSpec(patches=tuple(rebased(builds.challenge, [fixes[key][0] for key in keys])))
    reproducers = [fixes[key][1] for key in keys]
    own = [reproducer.crash for reproducer in reproducers]
    for each in (spec, spec.replace(scripted=True)):
        if not (build := builds.build(each)).ok:
            return build.problem
        replays = replay_all(builds, each, reproducers)
        if not all(r.clean or only_leaks_elsewhere(r, own) for r in replays):
            return "a PoV does not run clean"
    try:
        return Suite(builds, builds.core_policy.idling).judge(spec).reason.partition(":\n")[0]
    except (UnusableSuite, BuildFailed) as failure:
        return headline(failure)
