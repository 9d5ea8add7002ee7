"""The checks listed for a discovery and a patch, with what later inputs and the judge showed."""

from collections.abc import Mapping, Sequence
from typing import Literal

from crs.domain import CheckOutcome, CheckResult, Finding, FindingState, Submission, SubmissionState
from crs.scoring.scorecard import JudgedSubmission

PatchState = Literal["verified", "defeated", "failed the judge", "removes a feature"]

_PROOF = "fires at the head and at its commit every time, and never at the parent"


def discovery_checks(finding: Finding, vd: Submission | None) -> list[CheckOutcome]:
    return [_replay(finding), _proof(finding), _server_verdict(vd, "discovery")]


def patch_checks(
    finding: Finding, submissions: Sequence[Submission], verdicts: Mapping[str, JudgedSubmission]
) -> list[CheckOutcome]:
    """`verdicts` are the embedded judge's, by the ids that it gave."""
    if not (finding.repair and (patch := finding.patch)):
        return []
    checks = list(finding.repair.checks)
    if patch.diff in finding.defeated:
        checks.append(CheckOutcome.failed("later inputs", "a later input defeats it"))
    if patch.diff in finding.partial:
        checks.append(CheckOutcome.failed("siblings", "another bug of its commit still fires"))
    sent = next((each for each in reversed(submissions) if each.patch == patch), None)
    checks.append(_server_verdict(sent, "patch"))
    if sent and sent.state is SubmissionState.ACCEPTED:
        checks.append(_judge_checks(verdicts.get(sent.uuid or "")))
    return checks


def patch_state(finding: Finding, checks: Sequence[CheckOutcome]) -> PatchState | None:
    if not (finding.repair and finding.patch):
        return None
    failed = {check.name for check in checks if check.result is CheckResult.FAILED}
    if "later inputs" in failed:
        return "defeated"
    if failed & {"server", "judge"}:
        return "failed the judge"
    return "removes a feature" if finding.repair.removes_feature else "verified"


def _replay(finding: Finding) -> CheckOutcome:
    if finding.state is FindingState.UNSTEADY:
        return CheckOutcome.failed("replay", finding.blame.note)
    if finding.state is FindingState.NEW:
        return CheckOutcome.not_run("replay", "its input has not been repeated yet")
    if finding.crash.kind == "timeout":
        return CheckOutcome(name="replay", statement="its input ran past the limit at the head")
    return CheckOutcome(name="replay", statement="its input fires every time at the head")


def _proof(finding: Finding) -> CheckOutcome:
    match finding.proof:
        case CheckResult.PASSED:
            return CheckOutcome(name="proof", statement=f"its input {_PROOF}")
        case CheckResult.FAILED:
            return CheckOutcome.failed("proof", f"no input with a listed sanitizer {_PROOF}")
    return CheckOutcome.not_run("proof", "there is no commit to prove it against")


def _server_verdict(sent: Submission | None, what: str) -> CheckOutcome:
    name = "server"
    if sent is None or sent.state is SubmissionState.READY:
        return CheckOutcome.not_run(name, f"the {what} has not been submitted")
    why = f": {sent.note}" if sent.note else ""
    match sent.state:
        case SubmissionState.ACCEPTED:
            return CheckOutcome(name=name, statement="is accepted by the server")
        case SubmissionState.REJECTED:
            return CheckOutcome.failed(name, f"the server rejected the {what}{why}")
        case SubmissionState.REFUSED:
            return CheckOutcome.not_run(name, f"the server never judged the {what}{why}")
    return CheckOutcome.not_run(name, f"the server has given no verdict on the {what}{why}")


def _judge_checks(judged: JudgedSubmission | None) -> CheckOutcome:
    """To be accepted, a patch has only to apply and build."""
    if judged and judged.verdict == "right":
        return CheckOutcome(name="judge", statement="passes the judge's own checks")
    if judged and judged.verdict == "wrong":
        return CheckOutcome.failed("judge", judged.reason or "it fails the judge's own checks")
    return CheckOutcome.not_run("judge", "the server's own checks of it are not known")
