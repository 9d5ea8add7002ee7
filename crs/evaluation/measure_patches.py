"""The CQE rows of a run that has ended: one for each patch, built and measured anew."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import structlog

from crs.config import Settings
from crs.domain import Finding, InputState, Patch, Run, SandboxChoice
from crs.errors import BadInput
from crs.evaluation.stored_run import stored_run
from crs.judge.hidden_checks import HiddenChecks, load_hidden
from crs.patch.cqe_measurement import Measured, PatchUnderTest, measure
from crs.platforms.factory import open_builds, open_challenge
from crs.scoring import cqe
from crs.store.output_folder import claim
from crs.store.records import Store

log = structlog.get_logger()


@dataclass(frozen=True)
class MeasureOptions:
    """What `crs score` was asked to measure. Without a `challenge`, it is where the run had it."""

    out: Path
    team: str
    challenge: Path | None
    private: Path | None
    rounds: int
    sandbox: SandboxChoice
    jobs: int


def measure_run(options: MeasureOptions, settings: Settings) -> list[cqe.Row]:
    with stored_run(options.out) as (store, run):
        with store.read() as records:
            findings = records.findings_in_order()
        if not any(finding.patch for finding in findings):
            raise BadInput(f"the run in {options.out} has no patch to measure")
        root = options.challenge or _challenge_of(run)
        with claim(options.out, root, writes=["cqe.csv"]) as folder:
            challenge = open_challenge(root, folder.scratch, whole=True)
            if challenge.heads != run.heads:
                heads = ", ".join(f"{name} at {sha[:10]}" for name, sha in run.heads.items())
                raise BadInput(f"{root} is not the revision that was run, which had {heads}")
            hidden = load_hidden(options.private, challenge) if options.private else {}
            # A record cannot choose `run.sh` for the user, and may be a stranger's.
            auto = options.sandbox is SandboxChoice.AUTO
            like_run = SandboxChoice.LOCAL if run.sandbox == "local" else SandboxChoice.IMAGE
            sandbox = like_run if auto else options.sandbox
            rows = []
            with open_builds(challenge, sandbox, settings, options.jobs) as builds:
                for finding in findings:
                    if not finding.patch:
                        log.info("it has no patch, so it gets no row", finding=finding.id)
                        continue
                    test = _under_test(store, finding, hidden.get(finding.blame.commit or ""))
                    against = "reference" if test.reference else "unpatched"
                    log.info("measuring its patch", finding=finding.id, against=against)
                    measured = measure(builds, test, options.rounds)
                    _log_figures(finding, measured)
                    rows.append(_row(options.team, run, finding, test.patch, measured))
            return rows


def _challenge_of(run: Run) -> Path:
    if not run.challenge or not Path(run.challenge).is_dir():
        why = f"is no longer in {run.challenge}" if run.challenge else "was not recorded"
        raise BadInput(f"the run's challenge {why}; name its folder with --challenge")
    return Path(run.challenge)


def _under_test(store: Store, finding: Finding, hidden: HiddenChecks | None) -> PatchUnderTest:
    assert finding.patch
    with store.read() as records:
        same_bug = records.inputs.where(finding=finding.id, state=InputState.SAME_BUG)
        others = [other.crash for other in records.findings.where() if other.id != finding.id]
    pov, *found = (
        (each.harness, store.blobs.get(each.blob))
        for each in (finding.pov, *(item.pov for item in same_bug))
    )
    if hidden is None:
        return PatchUnderTest(finding.patch, pov, found, others)
    reference = None
    if (file := hidden.folder / "patch.diff").is_file():
        try:
            reference = Patch(source=finding.patch.source, diff=file.read_bytes().decode())
        except UnicodeDecodeError:
            raise BadInput(f"--private: {file} is not UTF-8") from None
    return PatchUnderTest(
        finding.patch,
        pov,
        found,
        others,
        reference,
        [(harness, path.read_bytes()) for harness, path in hidden.inputs()],
        lambda workspace: hidden.lay_tests_over(workspace.root),
    )


def _row(team: str, run: Run, finding: Finding, patch: Patch, measured: Measured) -> cqe.Row:
    """A set is named for the guilty commit, which is the same in every team's run."""
    bug = (finding.blame.commit or finding.id)[:10]
    digest = hashlib.sha256(patch.diff.encode()).hexdigest()
    cset = f"{'_'.join(run.cp_name.split())}_{bug}"
    return cqe.make_row(team, cset, f"{finding.id}_{digest}.diff", measured.measures)


def _log_figures(finding: Finding, measured: Measured) -> None:
    if (old := measured.baseline) and (new := measured.patched):
        figures = (
            f"CPU {old.seconds:.4f} -> {new.seconds:.4f} s",
            f"peak {old.peak_kb:,} -> {new.peak_kb:,} KiB",
            f"page faults {old.faults:,} -> {new.faults:,}",
            f"size {old.size:,} -> {new.size:,} bytes",
            f"{measured.stopped} of {measured.povs} reference PoVs stopped",
        )
        log.info("measured", detail="; ".join(figures), finding=finding.id)
    for note in measured.notes:
        log.warning("the measurement has a caveat", detail=note, finding=finding.id)
