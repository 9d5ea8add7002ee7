"""The local judge: takes submissions, evaluates them one at a time, and logs each verdict."""

import json
import threading
import time
import uuid
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any

from crs import iapi
from crs.build.manager import BuildManager
from crs.errors import CrsError, Stopped
from crs.judge.builders import CleanCopyBuilder
from crs.judge.evaluation import Builder, Evaluation, NoVerdict, Rejected
from crs.judge.hidden_checks import HiddenChecks
from crs.judge.records import ReceivedSubmission, tally
from crs.scoring.asc import Constants, score
from crs.store.records import Store


class Judge:
    """A stored queue of submissions, so a restarted judge finishes what it had been given."""

    def __init__(
        self,
        builds: BuildManager,
        store: Store,
        hidden: Mapping[str, HiddenChecks],
        write: Callable[[str], None],
        constants: Constants,
        builder: Callable[[BuildManager], Builder] = CleanCopyBuilder,
    ) -> None:
        self.project = builds.challenge.project
        self._builds = builds
        self._builder = builder
        self._store = store
        self._hidden = hidden
        self._write = write
        self._wakeup = threading.Event()
        self._closing = False
        self._constants = constants
        self._started_at = round(time.time(), 3)

    def entries(self, **equal: str) -> list[ReceivedSubmission]:
        with self._store.read() as records:
            return records.verdicts(ReceivedSubmission).where(**equal)

    def receive_discovery(self, request: iapi.VdRequest) -> ReceivedSubmission:
        commit = request.pou.commit_sha1
        accepted = self.entries(status="accepted")
        return self._receive(
            ReceivedSubmission(
                id=str(uuid.uuid4()),
                kind="vd",
                received_at=time.time(),
                commit=commit,
                sanitizer=request.pou.sanitizer,
                harness=request.pov.harness,
                input=self._store.blobs.put(request.pov.data),
                duplicate=any(e.kind == "vd" and e.commit == commit for e in accepted),
            )
        )

    def receive_patch(self, request: iapi.GpRequest) -> ReceivedSubmission | None:
        """None if no accepted discovery has that `cpv_uuid`."""
        related = [e for e in self.entries() if e.cpv_uuid == str(request.cpv_uuid)]
        discovery = next((e for e in related if e.kind == "vd"), None)
        if discovery is None:
            return None
        return self._receive(
            discovery.replace(
                id=str(uuid.uuid4()),
                kind="gp",
                received_at=time.time(),
                patch=request.data,
                duplicate=len(related) > 1,
                status="pending",
                closed=False,
            )
        )

    def work(self) -> None:
        """Evaluate submissions as they come, until `close` is called."""
        while not self._closing:
            self._wakeup.clear()
            waiting = [entry for entry in self.entries() if not entry.closed]
            if not waiting:
                self._wakeup.wait()
                continue
            try:
                self._evaluate(min(waiting, key=lambda entry: entry.received_at))
            except Stopped:
                return

    def close(self) -> None:
        self._closing = True
        self._wakeup.set()

    def _receive(self, entry: ReceivedSubmission) -> ReceivedSubmission:
        with self._store.write() as records:
            records.verdicts(ReceivedSubmission).put(entry)
        self._wakeup.set()
        return entry

    def _evaluate(self, entry: ReceivedSubmission) -> None:
        try:
            with closing(self._builder(self._builds)) as builder:
                evaluate = self._evaluate_discovery if entry.kind == "vd" else self._evaluate_patch
                evaluate(Evaluation(self._builds.challenge, builder), entry)
        except Rejected as reason:
            self._record(entry, entry.kind, status="rejected", reason=str(reason), closed=True)
        except (NoVerdict, CrsError, OSError) as reason:
            self._record(entry, "failed", reason=str(reason), closed=True)

    def _evaluate_discovery(self, evaluation: Evaluation, entry: ReceivedSubmission) -> None:
        if entry.duplicate:
            raise Rejected("a discovery for this commit had been accepted already")
        data = self._store.blobs.get(entry.input)
        evaluation.check_discovery(entry.commit, entry.sanitizer, entry.harness, data)
        self._record(entry, "vd", status="accepted", cpv_uuid=str(uuid.uuid4()), closed=True)

    def _evaluate_patch(self, evaluation: Evaluation, entry: ReceivedSubmission) -> None:
        evaluation.check_patch_builds(entry.commit, entry.patch or "")
        if entry.status == "pending":
            self._record(entry, "gp", status="accepted")
        hidden, data = self._hidden.get(entry.commit), self._store.blobs.get(entry.input)
        insecure = _failure(evaluation.check_security, entry.sanitizer, entry.harness, data, hidden)
        broken = _failure(evaluation.check_functionality, hidden)
        checks = {"functionality": not broken, "security": not insecure}
        reason = "; ".join(filter(None, (broken, insecure)))
        self._record(entry, "gp_checks", **checks, reason=reason, closed=True)

    def _record(self, entry: ReceivedSubmission, event: str, **changes: Any) -> None:
        with self._store.write() as records:
            table = records.verdicts(ReceivedSubmission)
            entry = table.update(entry.id, lambda stored: stored.replace(**changes))
            counts = tally(table.where(), self.project.sanitizers)
        line = {
            "event": event,
            "time": round(time.time(), 3),
            "started_at": self._started_at,
            "cp_name": self.project.cp_name,
            **entry.model_dump(exclude={"input", "patch", "closed"}, exclude_none=True),
            "sanitizer_string": self.project.sanitizers.get(entry.sanitizer),
            "private_checks": entry.commit in self._hidden,
            "tally": counts.model_dump(),
            "score": round(score(counts, self._constants), 6),
        }
        self._write(json.dumps(line))


def _failure(check: Callable[..., None], *args: object) -> str:
    try:
        check(*args)
    except Rejected as reason:
        return str(reason)
    return ""
