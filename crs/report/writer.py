"""`report.json` and the files that it points to."""

import json
import shutil
from pathlib import Path

from crs.challenge.challenge import Challenge
from crs.model import Combination, Finding, Run, Triage
from crs.report.chronicle import Chronicle
from crs.report.mail import as_mail
from crs.report.snapshot import Combined, Report, take_snapshot
from crs.report.transcripts import Transcripts
from crs.store.files import write_atomically
from crs.store.records import Store


class ReportWriter:
    """With the `challenge`, it also writes the page and the SARIF file."""

    def __init__(self, store: Store, out: Path, challenge: Challenge | None = None) -> None:
        self._store = store
        self._out = out
        self._written: dict[str, Finding] = {}
        self._combined: Combined | None = None
        self._transcripts = Transcripts(store, out / "model")
        self._chronicle = Chronicle(store, out, challenge) if challenge else None

    def write(self, run: Run) -> Report:
        """Files come before the report that names them, and go after it has dropped them."""
        with self._store.read() as records:
            report = take_snapshot(records, run)
            findings = {finding.id: finding for finding in records.findings.where()}
            tried = records.facts(Combination).get("combination") or Combination()
        changed = [f for f in findings.values() if self._written.get(f.id) != f]
        for finding in changed:
            folder = self._out / "findings" / finding.id
            write_atomically(folder / "pov.bin", self._store.blobs.get(finding.pov.blob))
            write_atomically(folder / "report.txt", f"{finding.crash.text}\n".encode())
            if finding.patch:
                write_atomically(folder / "patch.diff", finding.patch.diff.encode())
                write_atomically(folder / "patch.mbox", as_mail(finding))
        if report.combined and (changed or report.combined != self._combined):
            self._write_combined(report.combined, tried, findings)
        self._combined = report.combined
        self._transcripts.write(everything=run.status != "running")
        if self._chronicle:
            self._chronicle.note(run, report, findings.values())
        text = report.model_dump_json(indent=2, by_alias=True)
        write_atomically(self._out / "report.json", f"{text}\n".encode())
        for folder in self._out.glob("findings/" + "[0-9a-f]" * 8):
            if folder.name not in findings:
                shutil.rmtree(folder)
            elif findings[folder.name] in changed and not findings[folder.name].patch:
                (folder / "patch.diff").unlink(missing_ok=True)
                (folder / "patch.mbox").unlink(missing_ok=True)
        self._written = findings
        return report

    def _write_combined(
        self, combined: Combined, tried: Combination, findings: dict[str, Finding]
    ) -> None:
        """git applies the parts of one file in turn, which is how they were verified."""
        for source, name in combined.patches.items():
            parts = [(findings[key], patch) for key, patch in tried.kept.items()]
            own = [(finding, patch) for finding, patch in parts if patch.source == source]
            write_atomically(self._out / name, "".join(patch.diff for _, patch in own).encode())
            mails = b"".join(as_mail(*part) for part in own)
            write_atomically((self._out / name).with_suffix(".mbox"), mails)


def write_triage(triage: Triage, out: Path) -> None:
    commits = [commit.model_dump(exclude={"constants"}) for commit in triage.commits]
    lines = ",\n".join(f"  {json.dumps(commit)}" for commit in commits)
    write_atomically(out / "triage.json", f'{{"commits": [\n{lines}\n]}}\n'.encode())
