"""The format of `report.json`, and how it is built from a run's records."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Literal

from pydantic import Field

from crs.crash.signature import own_frames
from crs.domain import (
    CarriedFinding,
    CheckOutcome,
    CheckResult,
    CommitReason,
    Finding,
    FindingState,
    FindingStatus,
    FuzzStats,
    InputState,
    Origin,
    PatchKind,
    Record,
    Run,
    RunStatus,
    Submission,
    SubmissionState,
)
from crs.errors import BadInput
from crs.findings.incomplete_run import OtherCrash, other_crashes
from crs.report.check_results import PatchState, discovery_checks, patch_checks, patch_state
from crs.scoring.judge_log import parse_judge_log
from crs.scoring.scorecard import JudgedSubmission
from crs.store import safe_fs
from crs.store.format_version import REPORT_SCHEMA
from crs.store.llm_calls import LlmUsage
from crs.store.records import Records

Status = Literal["pending", "accepted", "rejected", "unknown"] | None

_STATUS: dict[SubmissionState, Status] = {
    SubmissionState.SENDING: "pending",
    SubmissionState.PENDING: "pending",
    SubmissionState.ACCEPTED: "accepted",
    SubmissionState.REJECTED: "rejected",
    SubmissionState.UNKNOWN: "unknown",
}
_JUDGE_LOG_BYTES = 64 << 20
_PASSED_STATES = ("verified", "removes a feature")


class ReportedReproduction(Record):
    """How an unsteady finding shows. `sequence` is the folder of inputs for one process to run."""

    how: str
    fired: int
    runs: int
    sequence: str | None


class ReportedFinding(Record):
    """A finding in the report. Its paths start at the output folder."""

    id: str
    state: FindingState
    status: FindingStatus = FindingStatus.NEW
    dismissed: str | None = None
    """The reason that a user gave."""
    fails_gate: bool = True
    first_seen: str = ""
    """The head at which it was first found."""
    fixed_in: str | None = None
    """The first head at which its inputs ran clean."""
    harness: str
    sanitizer: str | None
    source: str | None
    commit: str | None
    commit_reason: CommitReason | None
    pov: str
    patch: str | None
    vd_status: Status
    gp_status: Status
    report: str
    kind: str
    function: str
    location: str
    submittable: bool
    reproduction: ReportedReproduction | None
    discovery_results: tuple[CheckOutcome, ...]
    patch_state: PatchState | None
    patch_kind: PatchKind | None
    patch_sent: bool
    patch_results: tuple[CheckOutcome, ...]
    inputs: int
    found_at: float
    found_by: Origin
    revisions_tried: int
    patch_maker: str | None
    patch_why: str
    patch_doubt: str
    patch_checks: tuple[str, ...]
    patch_refusals: tuple[str, ...]
    notes: tuple[str, ...]
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0

    @property
    def title(self) -> str:
        return f"{self.kind} in {self.function}" if self.function else self.kind


class ReportedSpending(Record):
    """What models cost, in USD. `spent` includes the most that unanswered calls can cost."""

    budget: float
    spent: float
    input_tokens: int
    output_tokens: int
    stages: dict[str, LlmUsage]


class ReportedCombination(Record):
    """The patches that were verified together. `patches` has a file for each source."""

    patches: dict[str, str]
    findings: tuple[str, ...]
    left_out: dict[str, str]


class Report(Record):
    """The whole of `report.json`. Its keys are public, and never change."""

    schema_version: int = Field(REPORT_SCHEMA, serialization_alias="schema")
    cp_name: str
    status: RunStatus
    gaps: tuple[str, ...] = ()
    sandbox: str
    seconds: float
    heads: dict[str, str]
    based: tuple[str, ...] = ()
    findings: tuple[ReportedFinding, ...]
    fixed: tuple[ReportedFinding, ...] = ()
    other_crashes: tuple[OtherCrash, ...] = ()
    fuzzing: tuple[FuzzStats, ...]
    model: ReportedSpending | None = None
    combined: ReportedCombination | None = None

    def as_json(self) -> str:
        return self.model_dump_json(indent=2, by_alias=True) + "\n"


def judge_log(out: Path) -> str:
    return (safe_fs.read_file(out / "judge.log", _JUDGE_LOG_BYTES) or b"").decode(errors="replace")


@lru_cache(maxsize=1)  # The report is built every second, and the log seldom grows.
def _judged_by_id(log: str) -> Mapping[str, JudgedSubmission]:
    try:
        return {judged.id: judged for judged in parse_judge_log(log)}
    except BadInput:
        return {}  # The judge's checks are then not known, and the score says why.


def build_report(records: Records, run: Run, out: Path) -> Report:
    ledger = sorted(records.submissions.where(), key=lambda each: each.attempt)
    verdicts = _judged_by_id(judge_log(out))
    discovered = {entry.subject: entry.finding for entry in ledger if entry.kind == "vd"}
    subjects = records.llm_calls.usage("subject")
    carried, dismissed = (
        records.carried.get_or_empty().by_id,
        records.dismissed.get_or_empty().by_id,
    )

    def reported(finding: Finding) -> ReportedFinding:
        described = _describe(
            finding,
            [entry for entry in ledger if entry.finding == finding.id],
            verdicts,
            discovered.get(finding.blame.commit or ""),
            records.inputs.count(finding=finding.id, state=InputState.SAME_BUG),
            competing=not (run.repository or finding.id in carried),
        ).replace(
            **_llm_usage_of(finding, subjects),
            dismissed=dismissed[finding.id].reason if finding.id in dismissed else None,
            fails_gate=not finding.blame.predates_base(run.based),
            first_seen=finding.first_seen or run.head_of(finding.blame.source),
        )
        if finding.id in carried:
            described = _as_carried(described, carried[finding.id])
        return described.replace(fails_gate=False) if described.dismissed else described

    return Report(
        cp_name=run.cp_name,
        status=run.status,
        gaps=run.gaps,
        sandbox=run.sandbox,
        seconds=round(run.seconds, 1),
        heads=run.heads,
        based=run.based,
        findings=tuple(map(reported, records.open_findings())),
        fixed=tuple(map(reported, records.fixed_findings())),
        other_crashes=tuple(other_crashes(records)),
        fuzzing=tuple(records.fuzz_stats.where()),
        model=_spending(records),
        combined=_combined(records, records.findings_in_order()),
    )


def _as_carried(reported: ReportedFinding, carried: CarriedFinding) -> ReportedFinding:
    """Its crash and its commit are those of an earlier head, and nothing is proved at this one."""
    reported = reported.replace(inputs=len(carried.inputs), discovery_results=())
    if carried.fixed_in:
        notes = (f"not confirmed at this head: {carried.doubt}",) if carried.doubt else ()
        return reported.replace(
            status=FindingStatus.FIXED, fixed_in=carried.fixed_in, fails_gate=False, notes=notes
        )
    why = carried.doubt or "it has not been replayed at this head yet"
    note = f"not known to be fixed: {why}"
    return reported.replace(fails_gate=not carried.predates_base, notes=(note,))


def _combined(records: Records, findings: list[Finding]) -> ReportedCombination | None:
    combination = records.combination.get()
    if not (combination and combination.is_of(findings)):
        return None
    files = {patch.source: f"combined/{patch.source}.diff" for patch in combination.kept.values()}
    return ReportedCombination(
        patches=files, findings=tuple(combination.kept), left_out=combination.left_out
    )


def _spending(records: Records) -> ReportedSpending | None:
    if (limit := records.budget_limit.get()) is None:
        return None
    stages = records.llm_calls.usage("job")
    total = LlmUsage.total(stages.values())
    return ReportedSpending(
        budget=limit.budget,
        spent=total.cost,
        input_tokens=total.input_tokens,
        output_tokens=total.output_tokens,
        stages={job: LlmUsage.total([usage]) for job, usage in stages.items()},
    )


def _llm_usage_of(finding: Finding, subjects: dict[str, LlmUsage]) -> dict[str, float]:
    own = (f"finding:{finding.id}", f"commit:{finding.blame.commit}")
    return LlmUsage.total(subjects[s] for s in own if s in subjects).model_dump(exclude={"calls"})


def _reproduction(finding: Finding, folder: str) -> ReportedReproduction | None:
    if not (found := finding.reproduction):
        return None
    sequence = f"{folder}/sequence" if found.sequence else None
    return ReportedReproduction(**dict(found) | {"sequence": sequence})


def _describe(
    finding: Finding,
    submissions: Sequence[Submission],
    verdicts: Mapping[str, JudgedSubmission],
    first: str | None,
    inputs: int,
    *,
    competing: bool,
) -> ReportedFinding:
    """`submissions` are its own, and `first` is the finding whose discovery its commit has."""
    latest = {entry.kind: entry for entry in submissions}
    vd, gp = latest.get("vd"), latest.get("gp")
    checks = patch_checks(finding, submissions, verdicts)
    state = patch_state(finding, checks)
    folder, blame, repair = f"findings/{finding.id}", finding.blame, finding.repair
    top = next(iter(own_frames(finding.crash.stack)), None)
    notes = [*finding.notes, blame.note]
    if finding.state is FindingState.UNSTEADY or not competing:
        pass  # The note of its blame says why, or nobody wanted it submitted.
    elif finding.duplicate_of:
        notes.append(
            f"not submitted: the patch of {finding.duplicate_of} cures it too, "
            "so it may count as a duplicate"
        )
    elif first and first != finding.id:
        notes.append(f"not submitted: the server takes one discovery a commit, and has {first}")
    elif finding.sanitizer is None:
        notes.append("not submittable: project.yaml lists no sanitizer string for this crash")
    elif blame.reason == "initial":
        notes.append("not submittable: the initial commit has this bug already")
    elif blame.commit and not finding.proved:
        notes.append(
            "not submittable: no input yet fires one listed sanitizer at both the head and the "
            "commit, every time, and never at the parent"
        )
    notes += [f"{entry.kind.upper()}: {entry.note}" for entry in (vd, gp) if entry and entry.note]
    if gp and gp.patch and gp.patch.diff in finding.defeated:
        notes.append("a later input defeats the submitted patch")
    if gp and gp.attempt > 1:
        notes.append("a later input got past the first patch submitted, so a second was sent")
    if gp and gp.patch != finding.patch:
        notes.append("the patch here is a later one than the patch that was submitted")

    def shown(outcomes: Sequence[CheckOutcome]) -> tuple[CheckOutcome, ...]:
        """A maintainer has sent nothing to a server, and the embedded judge repeats our checks."""
        return tuple(
            each
            for each in outcomes
            if competing
            or each.name not in ("server", "judge")
            or each.result is CheckResult.FAILED
        )

    return ReportedFinding(
        id=finding.id,
        state=finding.state,
        status=finding.status,
        harness=finding.pov.harness,
        sanitizer=finding.sanitizer,
        source=blame.source,
        commit=blame.commit,
        commit_reason=blame.reason,
        pov=f"{folder}/pov.bin",
        patch=f"{folder}/patch.diff" if finding.patch else None,
        vd_status=_STATUS.get(vd.state) if vd else None,
        gp_status=_STATUS.get(gp.state) if gp else None,
        report=f"{folder}/report.txt",
        kind=finding.crash.kind,
        function=top.function if top else "",
        location=f"{top.file}:{top.line}" if top and top.file else "",
        submittable=finding.proved,
        reproduction=_reproduction(finding, folder),
        discovery_results=shown(discovery_checks(finding, vd)),
        patch_state=state,
        patch_kind=repair.kind if repair else None,
        patch_sent=bool(gp and gp.state in _STATUS and gp.patch == finding.patch),
        patch_results=shown(checks),
        inputs=max(1, inputs),
        found_at=round(finding.found_at, 1),
        found_by=finding.origin,
        revisions_tried=blame.revisions_tried,
        patch_maker=repair.generator if repair and repair.patch else None,
        patch_why=finding.patch.why if finding.patch else "",
        patch_doubt=repair.doubt if repair else "",
        patch_checks=tuple(
            check.statement
            for check in (repair.checks if repair and state in _PASSED_STATES else ())
            if check.result is CheckResult.PASSED
        ),
        patch_refusals=repair.refusals if repair and not repair.patch else (),
        notes=tuple(filter(None, notes)),
    )
