"""What a run records for its page as it goes, and the files that it makes of that.

The conductor calls this every second, so a call with nothing new touches neither disk nor database.
"""

import time
from collections.abc import Iterable
from pathlib import Path

import structlog

from crs.challenge.challenge import Challenge
from crs.errors import Stopped
from crs.model import Finding, Run
from crs.report.coverage_timeline import TIMELINE, CoverageTimeline
from crs.report.finding_details import (
    CHALLENGE_INFO,
    FINDING_DETAILS,
    ChallengeInfo,
    collect_details,
    details_digest,
)
from crs.report.report_json import Report
from crs.store.files import write_atomically
from crs.store.records import Store

log = structlog.get_logger()

# While a run goes on, the files are there only in case it is killed.
_SOONEST_SECONDS = 60
_LATEST_SECONDS = 600


class PageRecorder:
    def __init__(self, store: Store, out: Path, challenge: Challenge) -> None:
        self._store = store
        self._out = out
        self._challenge = challenge
        self._timeline: CoverageTimeline | None = None
        self._shown: dict[str, Finding] = {}
        self._in_files: object = None
        self._written_at = time.monotonic()

    def note(self, run: Run, report: Report, findings: Iterable[Finding]) -> None:
        try:
            self._note_coverage(report)
            for finding in findings:
                if self._shown.get(finding.id) != finding:
                    self._shown[finding.id] = finding
                    self._note_exhibit(finding)
        except Stopped:
            pass  # git no longer runs, and `crs report` makes up for that.
        except Exception as error:  # noqa: BLE001 - the page must never cost a run its work
            log.warning(f"could not record for the page: {error}")
        wait = _LATEST_SECONDS if report.findings == self._in_files else _SOONEST_SECONDS
        if run.status != "running" or time.monotonic() - self._written_at > wait:
            self._in_files, self._written_at = report.findings, time.monotonic()
            try:
                self._write(run)
            except Exception as error:  # noqa: BLE001 - likewise
                log.warning(f"could not write report.html and report.sarif: {error}")

    def _note_coverage(self, report: Report) -> None:
        if self._timeline is None:
            with self._store.write() as records:
                records.slot(CHALLENGE_INFO).put(ChallengeInfo.of(self._challenge, self._out))
                self._timeline = records.slot(TIMELINE).get_or_empty()
        coverage = sum(stats.coverage for stats in report.fuzzing)
        if (timeline := self._timeline.with_sample(report.seconds, coverage)) is not self._timeline:
            with self._store.write() as records:
                records.slot(TIMELINE).put(timeline)
            self._timeline = timeline

    def _note_exhibit(self, finding: Finding) -> None:
        key = FINDING_DETAILS.of(finding.id)
        with self._store.read() as records:
            stored = records.slot(key).get()
        if not stored or stored.digest != details_digest(finding):
            exhibit = collect_details(finding, self._challenge)
            with self._store.write() as records:
                records.slot(key).put(exhibit)

    def _write(self, run: Run) -> None:
        # Of a cluster's many workers, only the conductor ever needs these.
        from crs.report.page import render
        from crs.report.run_view import read_view
        from crs.report.sarif import as_sarif

        view = read_view(
            self._store, run, self._out, lambda finding: collect_details(finding, None)
        )
        write_atomically(self._out / "report.sarif", as_sarif(view).encode())
        write_atomically(self._out / "report.html", render(view).encode())
