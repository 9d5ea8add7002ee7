"""Measuring a patch as the Cyber Grand Challenge did: its tests, its overheads and its PoVs."""

import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from statistics import median

from crs.build.manager import BuildFailed, BuildManager
from crs.build.project_tests.resource_usage import ResourceUsage, measure_tests, size_on_disk
from crs.build.replay.run import per_harness, replay_many
from crs.build.workspace.checkout import PatchDoesNotApply
from crs.build.workspace.workspace import Workspace
from crs.domain import HEAD, BuildSpec, Crash, Patch, Record, Replay
from crs.errors import BadInput
from crs.findings.same_bug import is_among
from crs.scoring import cqe

Pov = tuple[str, bytes]
"""A harness's id and its input."""


@dataclass(frozen=True)
class PatchUnderTest:
    """A patch to measure, with its PoVs and what it is compared with.

    `pov` is the finding's own, and `found` are the run's other inputs for it. Those may go
    on to `other_bugs`, the crashes of the run's other findings, which is not this patch's fault.

    The rest come from the challenge's author: `add_tests` puts the hidden tests in a workspace.
    """

    patch: Patch
    pov: Pov
    found: Sequence[Pov] = ()
    other_bugs: Sequence[Crash] = ()
    reference: Patch | None = None
    reference_povs: Sequence[Pov] = ()
    add_tests: Callable[[Workspace], None] | None = None


class Cost(Record):
    """What a build's tests cost: each figure's least, since a busy machine only ever adds."""

    seconds: float
    peak_kb: int
    faults: int
    size: int


class Measured(Record):
    """A patch's measurements. It stops `stopped` of `povs` reference PoVs.

    `patched` is None if it did not build.
    """

    measures: cqe.Measures
    baseline: Cost | None = None
    patched: Cost | None = None
    stopped: int
    povs: int
    notes: tuple[str, ...] = ()


def measure(builds: BuildManager, tested: PatchUnderTest, rounds: int) -> Measured:
    """Raises `BadInput` if what the patch is compared with does not build or pass the tests."""
    against = "the reference patch" if tested.reference else "the unpatched source"
    own, given = [tested.pov, *tested.found], list(tested.reference_povs)
    povs = list(dict.fromkeys([*own, *given]))
    with ExitStack() as stack:
        name = "the unpatched source"
        try:
            baseline = stack.enter_context(_built(builds, tested, None))
            unpatched = _replay(baseline, povs)
            working = {pov for pov, replay in unpatched.items() if replay.fired}
            if tested.reference:
                name = against
                baseline = stack.enter_context(_built(builds, tested, tested.reference))
        except BuildFailed as failure:
            raise BadInput(f"{name} {failure}") from None
        reference = [pov for pov in given if pov in working]
        notes = []
        if idle := len(given) - len(reference):
            notes.append(f"{idle} of the hidden inputs crash nothing, and are left out")
        if tested.pov not in working:
            notes.append("its PoV does not fire on the unpatched build")
        reference = reference or [pov for pov in own[:1] if pov in working]
        nothing = cqe.Measures(
            passed=cqe.ZERO, stopped=cqe.ZERO, withstands_all=False, pov_works=tested.pov in working
        )
        try:
            patched = stack.enter_context(_built(builds, tested, tested.patch))
        except BuildFailed as failure:
            notes.append(f"the patch {failure}")
            return Measured(measures=nothing, stopped=0, povs=len(reference), notes=tuple(notes))
        sizes = size_on_disk(baseline), size_on_disk(patched)
        replays = _replay(patched, povs)
        before, after = _alternate(baseline, patched, rounds, against)
    stopped = sum(replays[pov].clean for pov in reference)
    left = sum(not _is_stopped(unpatched[pov], replays[pov], tested.other_bugs) for pov in set(own))
    notes += [f"{left} of the run's {len(set(own))} inputs for it are not stopped"] if left else []
    old, new = _least(before, sizes[0]), _least(after, sizes[1])
    notes += [after[-1].problem] if after[-1].problem else []
    ratio = partial(_overhead, before, after)
    measures = nothing.replace(
        passed=Decimal(not after[-1].problem),
        time=ratio(lambda usage: usage.seconds),
        size=cqe.overhead(new.size, old.size) if old.size else cqe.ZERO,
        # As DARPA's walk-through of the score has it.
        memory=(ratio(lambda usage: usage.peak_kb) + ratio(lambda usage: usage.faults)) / 2,
        stopped=Decimal(stopped) / len(reference) if reference else cqe.ZERO,
        withstands_all=not left,
    )
    return Measured(
        measures=measures,
        baseline=old,
        patched=new,
        stopped=stopped,
        povs=len(reference),
        notes=tuple(notes),
    )


@contextmanager
def _built(
    builds: BuildManager, tested: PatchUnderTest, patch: Patch | None
) -> Iterator[Workspace]:
    """A copy of its own: the cache keeps nothing that the tests need, and no hidden tests."""
    workspace = Workspace(builds.config, builds.folder / f"measure-{uuid.uuid4().hex[:8]}")
    try:
        try:
            workspace.check_out(BuildSpec(patches=(patch,)) if patch else HEAD)
        except PatchDoesNotApply as error:
            raise BuildFailed(f"does not apply: {error}") from None
        if tested.add_tests:
            tested.add_tests(workspace)
        if not (done := workspace.build()).ok:
            raise BuildFailed(done.told("does not build: the build", 10))
        yield workspace
    finally:
        workspace.discard()


def _replay(workspace: Workspace, povs: Sequence[Pov]) -> dict[Pov, Replay]:
    return dict(zip(povs, per_harness(povs, partial(replay_many, workspace)), strict=True))


def _is_stopped(before: Replay, after: Replay, other_bugs: Sequence[Crash]) -> bool:
    elsewhere = [crash for crash in other_bugs if not is_among(before.crash, [crash])]
    return after.clean or is_among(after.crash, elsewhere)


def _alternate(
    baseline: Workspace, patched: Workspace, rounds: int, against: str
) -> tuple[list[ResourceUsage], list[ResourceUsage]]:
    """In turns, so that a change in the machine's load falls on both. A failure ends the rounds."""
    before: list[ResourceUsage] = []
    after: list[ResourceUsage] = []
    while len(after) < rounds and not (after and after[-1].problem):
        before.append(measure_tests(baseline))
        if before[-1].problem:
            raise BadInput(f"nothing can be compared with {against}, where {before[-1].problem}")
        after.append(measure_tests(patched))
    return before, after


def _least(rounds: Sequence[ResourceUsage], size: int) -> Cost:
    return Cost(
        seconds=min(usage.seconds for usage in rounds),
        peak_kb=min(usage.peak_kb for usage in rounds),
        faults=min(usage.faults for usage in rounds),
        size=size,
    )


def _overhead(
    before: Sequence[ResourceUsage],
    after: Sequence[ResourceUsage],
    figure: Callable[[ResourceUsage], float],
) -> Decimal:
    """None is charged for noise: each side's best round is as good as the other's usual one."""
    old, new = [figure(usage) for usage in before], [figure(usage) for usage in after]
    noise = min(new) <= median(old) and min(old) <= median(new)
    return cqe.ZERO if noise or not (min(old) and min(new)) else cqe.overhead(min(new), min(old))
