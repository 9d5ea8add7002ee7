"""Records what the page needs as a run goes on, and writes `report.html` and `report.sarif`."""

import time
from collections.abc import Iterable
from pathlib import Path

import structlog

from crs.cancellation import Cancellation
from crs.challenge.challenge import Challenge
from crs.domain import Finding, Run
from crs.errors import Replaced
from crs.report.coverage_timeline import TIMELINE, CoverageTimeline
from crs.report.finding_details import (
    CHALLENGE_INFO,
    FINDING_DETAILS,
    ChallengeInfo,
    collect_details,
    stored_details,
)
from crs.report.report_json import Report
from crs.scoring.asc import Constants
from crs.store.files import write_atomically
from crs.store.records import Store

log = structlog.get_logger()

# While a run goes on, the files are there only in case it is killed.
_SOONEST_SECONDS = 60
_LATEST_SECONDS = 600


class PageRecorder:
    """Called every second, so an update with nothing new touches neither disk nor database."""

    def __init__(self, store: Store, out: Path, challenge: Challenge, constants: Constants) -> None:
        self._constants = constants
        self._store = store
        self._out = out
        self._challenge = challenge
        self._timeline: CoverageTimeline | None = None
        self._recorded: dict[str, Finding] = {}
        self._written_findings: object = None
        self._written_at = time.monotonic()

    def update(self, run: Run, report: Report, findings: Iterable[Finding]) -> None:
        try:
            # The last report is written after the run is cancelled, and still needs git.
            with Cancellation().active():
                self._record_coverage(report)
                for finding in findings:
                    if self._recorded.get(finding.id) != finding:
                        self._recorded[finding.id] = finding
                        self._record_details(finding)
        except Replaced:
            pass  # The worker that took over records it.
        except Exception as error:  # noqa: BLE001 - the page must never cost a run its work
            log.warning("could not record for the page", detail=str(error))
        wait = _LATEST_SECONDS if report.findings == self._written_findings else _SOONEST_SECONDS
        if run.status != "running" or time.monotonic() - self._written_at > wait:
            self._written_findings, self._written_at = report.findings, time.monotonic()
            try:
                write_page(self._store, run, self._out, self._constants)
            except Exception as error:  # noqa: BLE001 - likewise
                log.warning("could not write report.html and report.sarif", detail=str(error))

    def _record_coverage(self, report: Report) -> None:
        if self._timeline is None:
            info = ChallengeInfo.of(self._challenge, self._out)
            with self._store.write() as records:
                records.slot(CHALLENGE_INFO).put(info)
                self._timeline = records.slot(TIMELINE).get_or_empty()
        coverage = sum(stats.coverage for stats in report.fuzzing)
        if (timeline := self._timeline.with_sample(report.seconds, coverage)) is not self._timeline:
            with self._store.write() as records:
                records.slot(TIMELINE).put(timeline)
            self._timeline = timeline

    def _record_details(self, finding: Finding) -> None:
        with self._store.read() as records:
            if stored_details(records, finding):
                return
        details = collect_details(finding, self._challenge)
        with self._store.write() as records:
            records.slot(FINDING_DETAILS.of(finding.id)).put(details)


def write_page(store: Store, run: Run, out: Path, constants: Constants) -> None:
    # Of a cluster's many workers, only the one that schedules ever needs these.
    from crs.report.page import render
    from crs.report.run_view import read_view
    from crs.report.sarif import as_sarif

    view = read_view(store, run, out, constants)
    write_atomically(out / "report.sarif", as_sarif(view).encode())
    write_atomically(out / "report.html", render(view).encode())
