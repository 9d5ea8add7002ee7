"""A run's results, made ready for GitHub: the summary, the SARIF file and the artifact."""

import json
import os
import shutil
from pathlib import Path

from action.job import Job, set_output
from crs.report.disclosure import is_public
from crs.report.report_json import Report
from crs.report.run_view import RunView
from crs.report.sarif import as_sarif
from crs.report.summary import as_summary

_PRIVATE_FILES = ("findings", "combined", "report.html", "report.json", "run.log")


def publish(job: Job, view: RunView) -> None:
    with Path(os.environ["GITHUB_STEP_SUMMARY"]).open("a", encoding="utf-8") as file:
        file.write(as_summary(view, public=job.public))
    report = view.report
    if job.upload_sarif and (sarif := _write_sarif(job, view)):
        set_output("sarif", sarif)
    public = [f"findings/{each.id}" for each in report.findings if is_public(each, report)]
    artifact = job.folder / "artifact"
    for name in public if job.public else _PRIVATE_FILES:
        if (path := job.out / name).exists():
            artifact.mkdir(exist_ok=True)
            (shutil.copytree if path.is_dir() else shutil.copyfile)(path, artifact / name)
    if artifact.exists():
        set_output("artifact", artifact)


def has_secrets(report: Report) -> bool:
    """Whether the run's log may describe a bug that is not to be shown in public."""
    hidden = [each for each in report.findings if not is_public(each, report)]
    return bool(hidden or report.fixed or report.other_crashes)


def _write_sarif(job: Job, view: RunView) -> Path | None:
    # A branch's alerts are for those who can write to it. A pull request's annotations are not.
    public = job.public and "pull_request" in job.event
    log = json.loads(as_sarif(view, public=public))
    # An incomplete run with nothing to show is no reason to close every alert.
    if view.report.status != "finished" and not log["runs"][0]["results"]:
        return None
    # An upload closes the alerts of its category that it lacks, so each job needs its own.
    log["runs"][0]["automationDetails"]["id"] = f"crs/{job.name}/"
    # Code scanning drops all the results of a run that says otherwise.
    log["runs"][0]["invocations"][0]["executionSuccessful"] = True
    (path := job.folder / "upload.sarif").write_text(json.dumps(log))
    return path
