"""The ledger: the stored record of what has been submitted.

The server keeps no list and takes no idempotency key, so this is the only guard against sending
anything twice. An entry's key is its commit or its `cpv_uuid`, and a POST is made only by whoever
has moved that entry from `ready` to `sending`.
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
from crs.code import server_patch_rules
from crs.domain import Finding, InputState, Submission
from crs.domain import SubmissionState as State
from crs.findings.same_commit import leader
from crs.findings.states import has_valid_patch
from crs.scoring.asc import Constants
from crs.scoring.expected_gain import patch_gain
from crs.scoring.scorecard import NOUNS
from crs.store.records import Records, Store
from crs.submission.client import IapiClient, Malformed, MaybeDelivered, NotDelivered

log = structlog.get_logger()

OPEN = (State.READY, State.SENDING, State.PENDING)
_WITHHELD = "not sent, as the iAPI takes no patch of a C++ file"


def _due(
    records: Records,
    entered: Sequence[Submission],
    constants: Constants,
    *,
    closing: bool,
    held: Collection[str],
    unblamed: Collection[str],
) -> list[Submission]:
    """The entries that the findings have earned and the ledger lacks.

    Unless the run is `closing`, a patch waits for inputs that may yet defeat it, and for as long as
    its finding is `held`. One that is expected to lower the score is never due.

    The findings that the scheduler saw `unblamed` wait for its next decision. Otherwise one could
    lead a commit here, while the scheduler has another patched as that commit's leader.
    """
    ledger = {entry.id: entry for entry in entered}
    entries = []
    findings = records.findings.where()
    seen = [finding for finding in findings if finding.id not in unblamed]
    for finding in seen:
        if not (finding.proved and finding.blame.commit) or finding.duplicate_of:
            continue
        if leader(finding, seen, entered).id != finding.id:
            continue
        discovery = ledger.get(f"vd:{finding.blame.commit}")
        if discovery is None:
            entries.append(
                Submission(
                    kind="vd",
                    subject=finding.blame.commit,
                    finding=finding.id,
                    pov=finding.pov,
                    sanitizer=finding.sanitizer,
                )
            )
        elif discovery.cpv_uuid and finding.patch:
            # With no time left for a patch of the whole commit, that of its first bug must do.
            if not (finding.patch_searched or (closing and finding.patch.diff in finding.partial)):
                continue
            if finding.repair and finding.repair.removes_feature:
                continue
            own = [entry for entry in entered if entry.subject == discovery.cpv_uuid]
            sent = [e for e in own if not (_withdrawn(e, finding) or _outdated(e, finding))]
            # A second patch is always charged for, so it goes only if the first is known to fail.
            if finding.patch.diff in finding.defeated or has_valid_patch(finding, sent):
                continue
            unchecked = records.inputs.count(finding=finding.id, state=InputState.SAME_STACK)
            waits = unchecked or finding.id in held
            if (closing or not waits) and patch_gain(finding, findings, entered, constants) > 0:
                entries.append(
                    Submission(
                        kind="gp",
                        subject=discovery.cpv_uuid,
                        finding=finding.id,
                        patch=finding.patch,
                        attempt=len(sent) + 1,
                    )
                )
    return entries


def _withdrawn(entry: Submission, finding: Finding | None) -> bool:
    """Whether its patch was defeated before the server had it. The next patch takes its entry."""
    defeated = finding and entry.patch and entry.patch.diff in finding.defeated
    return bool(defeated) and not entry.sent


def _outdated(entry: Submission, finding: Finding) -> bool:
    """Whether its patch was withheld, and the finding now has another, which takes its entry."""
    withheld = entry.state is State.REFUSED and entry.note == _WITHHELD
    return withheld and entry.patch != finding.patch


def _would_be_rejected(records: Records, entry: Submission) -> bool:
    """The competition's server takes no C++, and only the embedded judge is known to be another."""
    if not entry.patch or not server_patch_rules.has_other_endings(entry.patch.diff):
        return False
    run = records.run.get()
    return not (run and run.embedded_judge)


class Ledger:
    """Enters the submissions that are due, sends each at most once, and polls for verdicts."""

    def __init__(self, store: Store, client: IapiClient, cp_name: str, sender: str = "") -> None:
        self._store = store
        self._client = client
        self._cp_name = cp_name
        self._sender = sender

    def enter_due(
        self,
        constants: Constants,
        *,
        closing: bool = False,
        held: Collection[str] = (),
        unblamed: Collection[str] = (),
        seconds: float = 0,
    ) -> list[Submission]:
        """Returns the open entries, as they were when nothing more was due. So a discovery that
        is accepted meanwhile is still open, and no run ends before the patch that it has earned.
        """
        due = partial(_due, constants=constants, closing=closing, held=held, unblamed=unblamed)
        with self._store.read() as records:
            earned = due(records, entries := records.submissions.where())
        if earned:
            with self._store.write() as records:
                for entry in due(records, records.submissions.where()):
                    records.submissions.put(
                        entry.replace(changed_at=time.time(), entered_at=seconds)
                    )
                entries = records.submissions.where()
        return [entry for entry in entries if entry.state in OPEN]

    def resume(self) -> None:
        """For a start when no other process can be sending: its POSTs died with it.

        What was refused cost nothing, and the server's set-up may have been fixed since.
        """
        with self._store.read() as records:
            entries = records.submissions.where()
        for entry in entries:
            if entry.state is State.SENDING:
                self._transition(
                    entry, State.UNKNOWN, note="the process ended while it was being sent"
                )
            elif entry.state is State.REFUSED:
                self._transition(entry, State.READY)

    def advance(self, key: str) -> None:
        """Take one entry a step further, without waiting for anything but one HTTP call."""
        with self._store.read() as records:
            entry = records.submissions[key]
            orphaned = records.is_retired(entry.sender)
            withdrawn = _withdrawn(entry, records.findings.get(entry.finding))
            futile = entry.state is State.READY and _would_be_rejected(records, entry)
        if withdrawn:
            self._transition(entry, State.REFUSED, note="an input defeated it before it was sent")
        elif futile:
            self._transition(entry, State.REFUSED, note=_WITHHELD)
        elif entry.state is State.READY:
            self._send(entry)
        elif entry.state is State.PENDING and entry.uuid:
            answer = self._client.status(entry.kind, entry.uuid)
            if answer and answer.status != "pending":
                self._transition(entry, State(answer.status), cpv_uuid=answer.cpv_uuid)
        elif entry.state is State.SENDING and (
            orphaned or time.time() - entry.changed_at > 10 * self._client.timeout
        ):
            self._transition(entry, State.UNKNOWN, note="its sender never recorded an answer")

    def _send(self, entry: Submission) -> None:
        body = self._body(entry)
        # A proxy whose server is down answers a POST with 502, which would leave it unknown.
        if not self._client.healthy():
            if not entry.note:
                log.warning("the iAPI does not answer; submissions wait", url=self._client.url)
                self._transition(entry, State.READY, note="the iAPI did not answer")
            return
        cancelled = cancellation.current().is_set()
        if cancelled or not self._transition(entry, State.SENDING, sender=self._sender):
            return
        entry = entry.replace(state=State.SENDING)
        try:
            answer = self._client.post(entry.kind, body)
        except NotDelivered as error:
            self._record(entry, State.READY, note=str(error))
        except Malformed as error:
            self._record(entry, State.REFUSED, note=str(error))
        except MaybeDelivered as error:
            self._record(entry, State.UNKNOWN, note=str(error))
        else:
            # Whatever it says: only a poll gives the `cpv_uuid`.
            self._record(entry, State.PENDING, uuid=answer.vd_uuid or answer.gp_uuid, note="")

    @retry(
        retry=retry_if_exception_type(SQLAlchemyError),
        stop=stop_after_delay(600),
        wait=wait_fixed(0.5),
        reraise=True,
    )
    def _record(self, entry: Submission, state: State, **changes: Any) -> None:
        """An answer cannot be had again, so it outwaits the database and passes the fence."""
        self._transition(entry, state, fenced=False, **changes)

    def _body(self, entry: Submission) -> iapi.VdRequest | iapi.GpRequest:
        """Validating `data` would decode it from base64, so those parts are only constructed."""
        if entry.patch:
            patch = entry.patch.diff
            return iapi.GpRequest.model_construct(cpv_uuid=UUID(entry.subject), data=patch)
        assert entry.pov
        assert entry.sanitizer
        data = self._store.blobs.get(entry.pov.blob)
        return iapi.VdRequest(
            cp_name=self._cp_name,
            pou=iapi.ProofOfUnderstanding(commit_sha1=entry.subject, sanitizer=entry.sanitizer),
            pov=iapi.ProofOfVulnerability.model_construct(harness=entry.pov.harness, data=data),
        )

    def _transition(
        self, entry: Submission, state: State, *, fenced: bool = True, **changes: Any
    ) -> bool:
        """Change an entry's state, unless someone else has changed it since it was read."""
        with self._store.write(fenced=fenced) as records:
            stored = records.submissions[entry.id]
            late_answer = stored.state is State.UNKNOWN and state is State.PENDING
            if stored.patch != entry.patch or (stored.state is not entry.state and not late_answer):
                return False
            moved = stored.replace(state=state, changed_at=time.time(), **changes)
            records.submissions.put(moved)
        if state not in (State.READY, State.SENDING):
            word = "sent" if state is State.PENDING else state.value
            event = f"{NOUNS[entry.kind]} {word}"
            log.info(event, finding=entry.finding, detail=moved.note)
        return True
