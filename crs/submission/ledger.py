"""What has been submitted. The server keeps no list and takes no idempotency key, so this is the
only guard against sending anything twice: a line's key is its commit or its `cpv_uuid`, and a POST
is made only by whoever has moved that line from `ready` to `sending`.
"""

import time
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any
from uuid import UUID

import structlog
from sqlalchemy.exc import SQLAlchemyError
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from crs import cancellation, iapi
from crs.code import patch_format
from crs.findings.same_commit import leader
from crs.findings.states import has_valid_patch
from crs.model import Finding, InputState, Submission, SubmissionState
from crs.scoring.asc import Constants
from crs.scoring.expected_gain import patch_gain
from crs.scoring.settings import load_constants
from crs.store.records import Records, Store
from crs.submission.client import IapiClient, Malformed, MaybeDelivered, NotDelivered

log = structlog.get_logger()

OPEN = (SubmissionState.READY, SubmissionState.SENDING, SubmissionState.PENDING)
_KEPT_BACK = "not sent, as the iAPI takes no patch of a C++ file"


def _due(
    records: Records,
    entered: Sequence[Submission],
    constants: Constants,
    *,
    closing: bool,
    held: Collection[str],
) -> list[Submission]:
    """The lines that the findings have earned and the ledger lacks.

    Unless the run is `closing`, a patch waits for inputs that may yet defeat it, and for as long as
    its finding is `held`. One that is expected to lower the score is never due.
    """
    ledger = {line.id: line for line in entered}
    lines = []
    findings = records.findings.where()
    for finding in findings:
        if not (finding.proved and finding.blame.commit) or finding.duplicate_of:
            continue
        if leader(finding, findings, entered).id != finding.id:
            continue
        vd = ledger.get(f"vd:{finding.blame.commit}")
        if vd is None:
            lines.append(
                Submission(
                    kind="vd",
                    subject=finding.blame.commit,
                    finding=finding.id,
                    pov=finding.pov,
                    sanitizer=finding.sanitizer,
                )
            )
        elif vd.cpv_uuid and finding.patch:
            # With no time left for a patch of the whole commit, that of its first bug must do.
            if not (finding.patch_searched or (closing and finding.patch.diff in finding.partial)):
                continue
            if finding.repair and finding.repair.removes_feature:
                continue
            own = [line for line in entered if line.subject == vd.cpv_uuid]
            sent = [
                line for line in own if not (_withdrawn(line, finding) or _outdated(line, finding))
            ]
            # A second patch is always charged for, so it goes only if the first is known to fail.
            if finding.patch.diff in finding.defeated or has_valid_patch(finding, sent):
                continue
            placed = records.inputs.count(finding=finding.id, state=InputState.SAME_STACK)
            waits = placed or finding.id in held
            if (closing or not waits) and patch_gain(finding, findings, entered, constants) > 0:
                lines.append(
                    Submission(
                        kind="gp",
                        subject=vd.cpv_uuid,
                        finding=finding.id,
                        patch=finding.patch,
                        attempt=len(sent) + 1,
                    )
                )
    return lines


def _withdrawn(line: Submission, finding: Finding | None) -> bool:
    """Whether its patch was defeated before the server had it. The next patch takes its line."""
    unsent = line.state in (SubmissionState.READY, SubmissionState.REFUSED)
    return bool(unsent and finding and line.patch and line.patch.diff in finding.defeated)


def _outdated(line: Submission, finding: Finding) -> bool:
    """Whether its patch was kept back, and the finding now has another, which takes its line."""
    kept_back = line.state is SubmissionState.REFUSED and line.note == _KEPT_BACK
    return kept_back and line.patch != finding.patch


def _would_be_rejected(records: Records, line: Submission) -> bool:
    """The competition's server takes no C++, and only the embedded judge is known to be another."""
    if not line.patch or not patch_format.has_other_endings(line.patch.diff):
        return False
    run = records.run.get()
    return not (run and run.embedded_judge)


class Ledger:
    def __init__(self, store: Store, client: IapiClient, cp_name: str, sender: str = "") -> None:
        self._store = store
        self._client = client
        self._cp_name = cp_name
        self._sender = sender

    def enter_due(
        self,
        constants: Constants | None = None,
        *,
        closing: bool = False,
        held: Collection[str] = (),
        seconds: float = 0,
    ) -> list[Submission]:
        """Returns the open lines, as they were when nothing more was due. So a VD that is accepted
        meanwhile still counts as open, and no run ends before the patch that it has earned.
        """
        due = partial(_due, constants=constants or load_constants(), closing=closing, held=held)
        with self._store.read() as records:
            earned = due(records, lines := records.submissions.where())
        if earned:
            with self._store.write() as records:
                for line in due(records, records.submissions.where()):
                    records.submissions.put(
                        line.replace(changed_at=time.time(), entered_at=seconds)
                    )
                lines = records.submissions.where()
        return [line for line in lines if line.state in OPEN]

    def resume(self) -> None:
        """For a start when no other process can be sending: its POSTs died with it.

        What was refused cost nothing, and the server's set-up may have been mended since.
        """
        with self._store.read() as records:
            lines = records.submissions.where()
        for line in lines:
            if line.state is SubmissionState.SENDING:
                self._move(
                    line, SubmissionState.UNKNOWN, note="the process ended while it was being sent"
                )
            elif line.state is SubmissionState.REFUSED:
                self._move(line, SubmissionState.READY)

    def advance(self, key: str) -> None:
        """Take one line a step further, without waiting for anything but one HTTP call."""
        with self._store.read() as records:
            line = records.submissions[key]
            orphaned = records.is_retired(line.sender)
            withdrawn = _withdrawn(line, records.findings.get(line.finding))
            futile = line.state is SubmissionState.READY and _would_be_rejected(records, line)
        if withdrawn:
            self._move(
                line, SubmissionState.REFUSED, note="an input defeated it before it was sent"
            )
        elif futile:
            self._move(line, SubmissionState.REFUSED, note=_KEPT_BACK)
        elif line.state is SubmissionState.READY:
            self._send(line)
        elif line.state is SubmissionState.PENDING and line.uuid:
            answer = self._client.status(line.kind, line.uuid)
            if answer and answer.status != "pending":
                self._move(line, SubmissionState(answer.status), cpv_uuid=answer.cpv_uuid)
        elif line.state is SubmissionState.SENDING and (
            orphaned or time.time() - line.changed_at > 10 * self._client.timeout
        ):
            self._move(line, SubmissionState.UNKNOWN, note="its sender never recorded an answer")

    def _send(self, line: Submission) -> None:
        body = self._body(line)
        # A proxy whose server is down answers a POST with 502, which would leave it unknown.
        if not self._client.healthy():
            if not line.note:
                log.warning(f"the iAPI at {self._client.url} does not answer; submissions wait")
                self._move(line, SubmissionState.READY, note="the iAPI did not answer")
            return
        if cancellation.current().is_set() or not self._move(
            line, SubmissionState.SENDING, sender=self._sender
        ):
            return
        line = line.replace(state=SubmissionState.SENDING)
        try:
            answer = self._client.post(line.kind, body)
        except NotDelivered as error:
            self._record(line, SubmissionState.READY, note=str(error))
        except Malformed as error:
            self._record(line, SubmissionState.REFUSED, note=str(error))
        except MaybeDelivered as error:
            self._record(line, SubmissionState.UNKNOWN, note=str(error))
        else:
            # Whatever it says: only a poll gives the `cpv_uuid`.
            self._record(
                line, SubmissionState.PENDING, uuid=answer.vd_uuid or answer.gp_uuid, note=""
            )

    @retry(
        retry=retry_if_exception_type(SQLAlchemyError),
        stop=stop_after_delay(600),
        wait=wait_fixed(0.5),
        reraise=True,
    )
    def _record(self, line: Submission, state: SubmissionState, **changes: Any) -> None:
        """An answer cannot be had again, so it outwaits the database and passes the fence."""
        self._move(line, state, fenced=False, **changes)

    def _body(self, line: Submission) -> iapi.VdRequest | iapi.GpRequest:
        if line.patch:
            data = iapi.encode(line.patch.diff.encode())
            return iapi.GpRequest.model_construct(cpv_uuid=UUID(line.subject), data=data)
        assert line.pov
        assert line.sanitizer
        return iapi.VdRequest(
            cp_name=self._cp_name,
            pou=iapi.ProofOfUnderstanding(commit_sha1=line.subject, sanitizer=line.sanitizer),
            pov=iapi.ProofOfVulnerability(
                harness=line.pov.harness, data=iapi.encode(self._store.blobs.get(line.pov.blob))
            ),
        )

    def _move(
        self, line: Submission, state: SubmissionState, *, fenced: bool = True, **changes: Any
    ) -> bool:
        """Change a line's state, unless someone else has changed it since it was read."""
        with self._store.write(fenced=fenced) as records:
            stored = records.submissions[line.id]
            late_answer = (
                stored.state is SubmissionState.UNKNOWN and state is SubmissionState.PENDING
            )
            if stored.patch != line.patch or (stored.state is not line.state and not late_answer):
                return False
            moved = stored.replace(state=state, changed_at=time.time(), **changes)
            records.submissions.put(moved)
        if state not in (SubmissionState.READY, SubmissionState.SENDING):
            word = "sent" if state is SubmissionState.PENDING else state.value
            why = f": {moved.note}" if moved.note else ""
            log.info(f"{line.kind.upper()} {word}{why}", finding=line.finding)
        return True
