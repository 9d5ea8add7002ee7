"""Dismissing a stored run's finding, or undoing that, and rewriting the run's reports."""

import tempfile
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from crs.domain import Dismissal, DismissedFindings, Run
from crs.errors import BadInput
from crs.report.dismissal import describe, same_site
from crs.report.finding_details import collect_details, stored_details
from crs.report.page_recorder import write_page
from crs.report.report_json import build_report
from crs.report.run_reader import open_store
from crs.scaffold import project_file
from crs.scaffold.init.repository import Repository
from crs.scoring.asc import Constants
from crs.store.files import write_atomically
from crs.store.output_folder import claim
from crs.store.records import Records


def change_dismissal(
    out: Path, key: str, reason: str | None, repository: Path | None, constants: Constants
) -> Path:
    """With no `reason` it is undone. Returns the file that holds the run's dismissals."""
    with (
        tempfile.TemporaryDirectory(prefix="crs-dismiss-") as temporary,
        closing(open_store(out, Path(temporary))) as store,
        claim(out, None, ("report.json", "report.html", "report.sarif"), caches=False) as folder,
    ):
        with store.read() as records:
            if not (run := records.run.get()):
                raise BadInput(f"the run in {out} has not begun")
            own = _describe(records, run, key, reason or "-")
            others = {each.id for each in records.open_findings()} - {key}
            covering = dict(records.dismissed.get_or_empty().by_id)
        home = _home(run, out, repository, Path(temporary))
        if reason:
            project_file.dismiss(home, own)
            covering[key] = own
        else:
            _undo(home, own, others, covering.pop(key, None), run)
        with store.write() as records:
            records.dismissed.put(DismissedFindings(by_id=covering))
            report = build_report(records, run, folder.root)
        write_page(store, run, folder.root, constants)
        write_atomically(folder.root / "report.json", report.as_json().encode())
    return home / project_file.NAME


def _describe(records: Records, run: Run, key: str, reason: str) -> Dismissal:
    findings = {each.id: each for each in (*records.open_findings(), *records.fixed_findings())}
    if not (finding := findings.get(key)):
        known = f"it has {', '.join(findings)}" if findings else "it has none"
        raise BadInput(f"the run has no finding {key!r}; {known}")
    details = stored_details(records, finding) or collect_details(finding, None)
    return describe(finding, details, run.head_of(finding.blame.source), reason)


def _home(run: Run, out: Path, given: Path | None, scratch: Path) -> Path:
    """An output folder may come from anyone, so its word on where to write is checked."""
    if not (given or run.repository):
        return out
    path = given or Path(run.repository)
    if not (given or path.is_dir()):
        raise BadInput(f"the run was of {path}, which is not here; name a clone of it: --repo DIR")
    repository = Repository(path, scratch)
    if not any(map(repository.has, (*run.roots, *run.heads.values()))):
        raise BadInput(
            f"{path} has no commit of the run's; name a clone of its project: --repo DIR"
        )
    return path


def _undo(
    home: Path, own: Dismissal, others: Collection[str], covering: Dismissal | None, run: Run
) -> None:
    """A colleague's dismissal has the id that the bug had in their folder."""

    def is_meant(each: Dismissal) -> bool:
        alike = covering and (each.id == covering.id or same_site(each, own))
        return each.id == own.id or bool(alike and each.id not in others)

    if project_file.undismiss(home, is_meant):
        return
    if not covering:
        raise BadInput(f"{own.id} is not dismissed")
    if covering.id in others:
        raise BadInput(f"{own.id} is covered by the dismissal of {covering.id}; undo that")
    if not run.repository:
        raise BadInput(f"{own.id} is dismissed in the repository; name a clone of it: --repo DIR")
