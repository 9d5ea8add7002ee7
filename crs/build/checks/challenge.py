"""`crs check`: whether a challenge builds, its harnesses run, and its tests are usable."""

from collections.abc import Iterable, Iterator, Sequence

from crs.build.checks.sanitized import check_sanitized
from crs.build.checks.setup_crash import MOST_SEEDS, PROBES, setup_fault
from crs.build.manager import BuildManager
from crs.build.project_tests import Suite
from crs.challenge.project import Harness
from crs.challenge.unversioned_code import frozen_changes
from crs.domain import HEAD
from crs.sandbox.host_checks import Check


def check_challenge(builds: BuildManager, seeds: Sequence[bytes] = ()) -> Iterator[Check]:
    challenge, project = builds.challenge, builds.challenge.project
    counts = f"harnesses: {len(project.harnesses)}, sanitizers: {len(project.sanitizers)}"
    yield Check(
        name="description", ok=True, detail=f"{project.cp_name} ({project.language}); {counts}"
    )
    for name, history in challenge.sources.items():
        later = sum(bool(parents) for parents in history.parents.values())
        detail = f"at {history.head[:10]}; commits after the initial one: {later}"
        yield Check(name=f"history of {name}", ok=True, detail=detail)
    for warning in challenge.warnings():
        yield Check(name="history", ok=False, required=False, detail=warning)

    build = builds.build(HEAD)
    yield Check(name="build", ok=build.ok, detail=build.problem or f"took {build.seconds:.1f} s")
    if not build.ok:
        return
    for key, harness in project.harnesses.items():
        yield check_harness(builds, key, harness, seeds[:MOST_SEEDS])
    baseline = Suite(builds).baseline()
    yield Check(
        name="tests",
        ok=baseline.usable,
        detail=baseline.summary,
        remedy="No patch can be verified until they end in time, and pass or name those that fail.",
    )


def check_harness(
    builds: BuildManager, key: str, harness: Harness, inputs: Iterable[bytes] = ()
) -> Check:
    """A failure is `required` if the harness is of no use. `inputs` may show that it is of some."""
    check = Check(name=f"harness {harness.name}", ok=False, detail="")
    with builds.built(HEAD) as workspace:
        if harness.has_binary and not (workspace.root / harness.binary).is_file():
            return check.replace(detail=f"the build did not make {harness.binary}")
    if not (sanitized := check_sanitized(builds, key, check.name)).ok and sanitized.required:
        return sanitized
    if frozen := next(frozen_changes(builds.challenge), None):
        advice = (
            "so a new bug there would pass for an old one. Make the challenge anew with `crs init`"
        )
        return check.replace(detail=f"{frozen}, {advice}")
    (replay,) = builds.replay_cached(HEAD, key, PROBES[:1])
    if fault := setup_fault(builds, key, inputs):
        return check.replace(detail=fault)
    if replay.fired:
        return check.replace(required=False, detail="it crashes on a single newline")
    if not replay.clean:
        return check.replace(detail=replay.reason)
    if not (builds.challenge.root / harness.source).is_file():
        return check.replace(required=False, detail=f"its source {harness.source} does not exist")
    if not sanitized.ok:
        return sanitized
    return check.replace(
        ok=True, detail="; ".join(filter(None, ["runs an input", sanitized.detail]))
    )
