"""The records that pass between stages, one module a subject. Import them from here.

Their fields are stored as JSON, so renaming one takes a migration in `crs/store/migrations/`.
"""

# ruff: noqa: F401
# mypy: implicit-reexport
from crs.domain.build import HEAD, BuildSpec, BuildVariant, Patch, SandboxChoice
from crs.domain.carried import CarriedFinding, CarriedFindings, Dismissal, DismissedFindings
from crs.domain.commit import (
    Commit,
    CommitAssessment,
    CommitAssessments,
    CommitFacts,
    CommitRanking,
    CorpusCoverage,
    RankingState,
    Risk,
)
from crs.domain.crash import Crash, Frame, Outcome, Pov, Replay, Reproducer
from crs.domain.finding import (
    FEATURE_REMOVED_CHANCE,
    REVIEW_CHECK,
    Blame,
    CheckOutcome,
    CheckResult,
    Combination,
    CommitReason,
    EarlierWork,
    Finding,
    FindingState,
    FindingStatus,
    Input,
    InputState,
    Objection,
    Origin,
    PatchKind,
    Repair,
    Reproduction,
    patches_to_combine,
)
from crs.domain.llm import BudgetLimit, FailedAttempt, LlmCall, LlmTaskResult, LlmTaskResults
from crs.domain.record import Record
from crs.domain.run import FuzzStats, Role, Run, RunStatus, Strategy, WorkerRecord
from crs.domain.submission import MAX_PATCH_CHARACTERS, MAX_POV_BYTES, Submission, SubmissionState
