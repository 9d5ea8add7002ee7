"""What a run shows: live progress on a terminal, plain lines elsewhere, and the final table."""

import time
from collections import deque
from collections.abc import Sequence
from pathlib import Path

import structlog
from rich import box
from rich.console import Console, Group
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from crs.cli.logs import strip_escapes
from crs.domain import FindingStatus
from crs.errors import headline
from crs.report.report_json import Report, ReportedFinding
from crs.scheduler.run import RunProgress

log = structlog.get_logger()

_LINE_SECONDS = 15
_RATE_SAMPLES = 20
_COLOURS = {"accepted": "green", "rejected": "red", "unknown": "yellow"}


class ProgressDisplay:
    """A run's progress on standard error, with its log lines above."""

    def __init__(self, *, competing: bool = True) -> None:
        self._competing = competing
        self._console = Console(stderr=True, highlight=False)
        self._spinner = Spinner("dots", "starting")
        self._live = Live(self._spinner, console=self._console, transient=True)
        self._samples: deque[tuple[float, int]] = deque(maxlen=_RATE_SAMPLES)
        self._logged = time.monotonic()

    def __enter__(self) -> "ProgressDisplay":
        if self._console.is_terminal:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._console.is_terminal:
            self._live.stop()

    def line(self, text: str) -> None:
        self._console.print(Text(text), soft_wrap=True)

    def progress(self, progress: RunProgress) -> None:
        report, now = progress.report, time.monotonic()
        self._samples.append((now, sum(stats.executions for stats in report.fuzzing)))
        (since, before), (_, executions) = self._samples[0], self._samples[-1]
        minutes, seconds = divmod(max(0, round(progress.seconds_left)), 60)
        summary = " | ".join(
            (
                ", ".join(progress.activity) or "waiting",
                f"{(executions - before) / max(1, now - since):,.0f} exec/s",
                f"coverage {sum(stats.coverage for stats in report.fuzzing):,}",
                f"findings {len(report.findings)}",
                *([f"USD {report.model.spent:.2f}"] if report.model else []),
                f"{minutes}:{seconds:02} left",
            )
        )
        if self._console.is_terminal:
            self._spinner.update(text=Text(summary, "bold"))
            tables = [_table(report.findings, self._competing)] if report.findings else []
            self._live.update(Group(*tables, self._spinner))
        elif now - self._logged >= _LINE_SECONDS:
            self._logged = now
            log.info("progress", detail=summary)


def print_results(report: Report, out: Path, *, competing: bool = True) -> None:
    """Only someone who is `competing` cares what became of the submissions."""
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = 200

    def say(text: str) -> None:
        console.print(Text(strip_escapes(text)), soft_wrap=True)

    count = len(report.findings)
    executions = sum(stats.executions for stats in report.fuzzing)
    fuzzed = f" and {executions:,} executions" if executions else ""
    found = f"{count or 'no'} finding{'s' * (count != 1)}"
    say(f"\n{report.cp_name}: {found} in {report.seconds:.0f} s{fuzzed}")
    # One that was fixed long ago is no news.
    fixed = [finding for finding in report.fixed if finding.fixed_in in report.heads.values()]
    if report.findings or fixed:
        console.print(_table([*report.findings, *fixed], competing))
    for finding in report.findings:
        sequence = finding.reproduction.sequence if finding.reproduction else None
        files = (finding.pov, sequence, finding.report, finding.patch)
        say(f"{(out / finding.pov).parent}/: {', '.join(Path(f).name for f in files if f)}")
        if tokens := finding.input_tokens + finding.output_tokens:
            say(f"  models: {tokens:,} tokens, USD {finding.cost:.2f}")
        notes = [*finding.notes, *(f"no patch: {r}" for r in finding.patch_refusals[-1:])]
        notes += (
            [f"the patch is a mitigation: {finding.patch_doubt}"] if finding.patch_doubt else []
        )
        notes += [f"dismissed: {finding.dismissed}"] if finding.dismissed else []
        for note in notes:
            say(f"  {headline(note)}")
    for crash in report.other_crashes:
        if crash.explained:
            say(f"No finding: a {crash.kind} of {crash.harness}, as {headline(crash.reason)}")
    for gap in report.gaps:
        say(f"Incomplete: {headline(gap)}")
    if model := report.model:
        stages = ", ".join(f"{job} {usage.cost:.2f}" for job, usage in model.stages.items())
        say(
            f"Models: USD {model.spent:.2f} of {model.budget:.2f} ({stages}), "
            f"{model.input_tokens:,} tokens in and {model.output_tokens:,} out; "
            f"transcripts in {out / 'model'}/"
        )
    for name in report.combined.patches.values() if report.combined else ():
        say(f"All patches together: {out / name}")
    say(f"Report: {out / 'report.json'}")
    if (out / "report.html").exists():
        say(f"Page: {out / 'report.html'}")


def _table(findings: Sequence[ReportedFinding], competing: bool) -> Table:
    rows: list[dict[str, Text | str | None]] = [
        {
            "Finding": finding.id,
            "Status": "dismissed" if finding.dismissed and not finding.fixed_in else finding.status,
            "Bug": Text(strip_escapes(finding.title)),
            "Commit": finding.commit[:10] if finding.commit else finding.commit_reason,
            "Discovery": _status(finding.vd_status, "-"),
            "Patch": _patch_status(finding, competing),
        }
        for finding in findings
    ]
    all_new = all(row["Status"] == FindingStatus.NEW for row in rows)
    left_out = "Discovery" if not competing else "Status" if all_new else ""
    names = [name for name in rows[0] if name != left_out]
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for name in names:
        table.add_column(name, no_wrap=name != "Bug", overflow="fold")
    for row in rows:
        table.add_row(*(row[name] for name in names))
    return table


def _patch_status(finding: ReportedFinding, competing: bool) -> Text:
    if finding.patch_state in (None, "verified"):
        sent = finding.gp_status if finding.patch_sent and competing else None
        return _status(sent, finding.patch_state or "-")
    return Text(str(finding.patch_state), "red")


def _status(status: str | None, unsent: str) -> Text:
    return Text(status or unsent, _COLOURS.get(status or "", ""))
