"""Writes `report.json` and the files that it points to, and `triage.json`."""

import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from crs.cancellation import Cancellation
from crs.challenge.challenge import Challenge
from crs.domain import CheckOutcome, Combination, Commit, CommitRanking, Finding, Patch, Run
from crs.report.mbox import as_mbox
from crs.report.page_recorder import PageRecorder
from crs.report.regression_input import regression_input
from crs.report.report_json import Report, ReportedCombination, build_report
from crs.report.transcripts import Transcripts
from crs.scoring.asc import ASSUMED, Constants
from crs.store.files import write_atomically
from crs.store.records import Store
from crs.store.result_files import ResultFiles

_CheckedFinding = tuple[Finding, tuple[CheckOutcome, ...]]
_FINDING_FILES = (
    "pov.bin",
    "report.txt",
    "patch.diff",
    "patch.mbox",
    "sequence/[0-9][0-9][0-9][0-9].bin",
)


class ReportWriter:
    """Keeps the output folder current. Given the `challenge`, it writes the page and SARIF too."""

    def __init__(
        self,
        store: Store,
        out: Path,
        challenge: Challenge | None = None,
        constants: Constants = ASSUMED,
    ) -> None:
        self._store = store
        self._out = out
        self._challenge = challenge
        self._written: dict[str, _CheckedFinding] = {}
        self._combined: ReportedCombination | None = None
        self._transcripts = Transcripts(store, out / "model")
        self._page = PageRecorder(store, out, challenge, constants) if challenge else None

    def write(self, run: Run) -> Report:
        """Files come before the report that names them, and go after it has dropped them."""
        with self._store.read() as records:
            report = build_report(records, run, self._out)
            live = records.findings.where()
            findings = {f.id: f for f in (*records.open_findings(), *records.fixed_findings())}
            combination = records.combination.get_or_empty()
        now = {
            reported.id: (findings[reported.id], reported.patch_results)
            for reported in (*report.findings, *report.fixed)
        }
        changed = {key for key in now if self._written.get(key) != now[key]}
        files = {key: self._write_finding(*now[key]) for key in changed}
        if report.combined and (changed or report.combined != self._combined):
            self._write_combined(report.combined, combination, now)
        elif not report.combined:
            # One of the combined patches has been defeated or replaced since.
            for source in {patch.source for patch in combination.kept.values()}:
                for ending in ("diff", "mbox"):
                    remove_result(self._out / f"combined/{source}.{ending}")
        self._combined = report.combined
        self._transcripts.write(everything=run.status != "running")
        if self._page:
            self._page.update(run, report, live)
        write_atomically(self._out / "report.json", report.as_json().encode())
        for folder in self._out.glob("findings/" + "[0-9a-f]" * 8):
            if folder.name in changed or folder.name not in findings:
                _remove_stale(folder, files.get(folder.name, ()))
        self._written = now
        return report

    def _write_finding(self, finding: Finding, checks: Sequence[CheckOutcome]) -> list[Path]:
        blobs, folder = self._store.blobs, self._out / "findings" / finding.id
        files = {
            "pov.bin": blobs.get(finding.pov.blob),
            "report.txt": f"{finding.crash.text}\n".encode(),
        }
        if finding.patch:
            files["patch.diff"] = finding.patch.diff.encode()
            files["patch.mbox"] = self._mail(finding, checks, finding.patch)
        sequence = finding.reproduction.sequence if finding.reproduction else ()
        files |= {f"sequence/{at:04}.bin": blobs.get(blob) for at, blob in enumerate(sequence, 1)}
        for name, data in files.items():
            write_atomically(folder / name, data)
        return [folder / name for name in files]

    def _mail(self, finding: Finding, checks: Sequence[CheckOutcome], patch: Patch) -> bytes:
        data = self._store.blobs.get(finding.pov.blob)
        # The last input of a sequence does not crash by itself.
        alone = not (finding.reproduction and finding.reproduction.sequence)
        added = None
        if self._challenge and alone:
            # The last report is written after the run is cancelled, and still needs git.
            with Cancellation().active():
                added = regression_input(self._challenge, patch.source, finding.pov.harness, data)
        return as_mbox(finding, checks, patch, added)

    def _write_combined(
        self,
        combined: ReportedCombination,
        combination: Combination,
        findings: dict[str, _CheckedFinding],
    ) -> None:
        """git applies the parts of one file in turn, which is how they were verified."""
        for source, name in combined.patches.items():
            own = {key: patch for key, patch in combination.kept.items() if patch.source == source}
            write_atomically(self._out / name, "".join(p.diff for p in own.values()).encode())
            mails = b"".join(self._mail(*findings[key], patch) for key, patch in own.items())
            write_atomically((self._out / name).with_suffix(".mbox"), mails)


def _remove_stale(folder: Path, kept: Collection[Path]) -> None:
    """Remove what a finding no longer has. What a user has put beside it stays."""
    ours = {file for pattern in _FINDING_FILES for file in folder.glob(pattern)}
    for file in ours.difference(kept):
        remove_result(file)
    for each in (folder / "sequence", folder):
        with suppress(OSError):
            each.rmdir()


def remove_result(file: Path) -> None:
    """Unless a user has edited it."""
    if file.is_file() and ((results := ResultFiles.holding(file)) is None or results.is_free(file)):
        file.unlink()


def write_triage(ranking: CommitRanking, out: Path) -> None:
    commits = [
        commit.model_dump(exclude={"constants", *_unscored(commit)}, by_alias=True)
        for commit in ranking.commits
    ]
    lines = ",\n".join(f"  {json.dumps(commit)}" for commit in commits)
    write_atomically(out / "triage.json", f'{{"commits": [\n{lines}\n]}}\n'.encode())


def _unscored(commit: Commit) -> tuple[str, ...]:
    """The keys of which a ranking that an older release stored knows nothing."""
    return ("features", "facts", "risky", "new") if commit.risky is None else ()
