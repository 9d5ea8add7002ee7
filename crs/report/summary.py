"""A run in a few lines of GitHub's Markdown, for a job summary or a comment."""

import re
from collections.abc import Iterator

from crs.report.disclosure import is_public, is_public_gap
from crs.report.plots import duration
from crs.report.run_view import FindingView, RunView
from crs.report.wording import counted, tally, visible

# GitHub drops a summary of over 1 MiB.
_MOST_ROWS = 100
_MOST_DETAILS = 10
_TEXT_CHARACTERS = 200
_PATCH_CHARACTERS = 10_000


def as_summary(view: RunView, *, public: bool = False) -> str:
    """A `public` one describes only the bugs that came after the base, and counts the others."""
    return "\n\n".join(_paragraphs(view, public)) + "\n"


def _paragraphs(view: RunView, public: bool) -> Iterator[str]:
    report = view.report
    listed = [s for s in view.overview if not public or is_public(s.reported, report)]
    executions = sum(stats.executions for stats in report.fuzzing)
    yield f"## crs: {tally(report)}"
    yield (
        f"{_code(report.cp_name)} at {', '.join(_code(sha[:10]) for sha in report.heads.values())}"
        f": {counted(executions, 'execution')} in {duration(report.seconds)}. "
        f"The run's status is **{report.status}**."
    )
    if gaps := [gap for gap in report.gaps if not public or is_public_gap(gap)]:
        yield "\n".join(f"- {_code(gap)}" for gap in gaps[:_MOST_ROWS])
    if listed:
        head = ["| Finding | State | Bug | Where | Commit | Patch |", "|---" * 6 + "|"]
        yield "\n".join([*head, *map(_row, listed[:_MOST_ROWS])])
    if len(listed) > _MOST_ROWS:
        yield f"And {len(listed) - _MOST_ROWS:,} more."
    if withheld := len(view.overview) - len(listed):
        yield (
            f"Not shown: {counted(withheld, 'finding')}. This summary is public, so it describes "
            "only open bugs that a commit after the base brought in."
        )
    undated = sum(finding.fails_gate and not finding.commit for finding in report.findings)
    if public and report.based and undated:
        yield (
            f"No commit was named for {counted(undated, 'finding')}, which may be older than the "
            "base. Give the run more time, or run `crs run . --base BASE` on your own machine."
        )
    for shown in [s for s in listed if s.reported.fails_gate][:_MOST_DETAILS]:
        yield from _details(shown)


def _row(shown: FindingView) -> str:
    reported = shown.reported
    commit = shown.no_commit
    if reported.commit:
        commit = _code(f"{reported.commit[:10]} {shown.subject}")
    state = shown.standing
    if reported.dismissed is not None:
        state += f" {_code(reported.dismissed)}"
    cells = (
        _code(reported.id),
        f"**{state}**" if reported.fails_gate else state,
        _code(reported.title),
        _code(shown.place),
        commit,
        shown.patch_standing,
    )
    # A table is cut into cells before its code spans are read.
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _details(shown: FindingView) -> Iterator[str]:
    reported, patch = shown.reported, shown.finding.patch
    yield f"### {_code(reported.id)} {_code(reported.title)}"
    frames = (
        _line(f"{frame.function} {frame.path}:{frame.line}")
        for frame in shown.details.traces[0].frames
    )
    yield _block("\n".join([_line(shown.access or reported.kind), *frames]), "text")
    if shown.short_input is not None and shown.pov:
        yield "To reproduce it:"
        write = f"echo '{shown.short_input}' | {shown.pov.decode_command}"
        yield _block(f"{write}\n{shown.with_downloads.crash}", "sh")
    if patch and reported.patch_state == "verified" and len(patch.diff) <= _PATCH_CHARACTERS:
        yield f"A verified {reported.patch_kind}:"
        yield _block(patch.diff.replace("\r\n", "\n"), "diff")
    if shown.dismissal_entry:
        yield "If it is not to fail the gate, add this to `crs.toml`, with your reason:"
        yield _block(shown.dismissal_entry, "toml")


def _line(text: str) -> str:
    text = visible(" ".join(text.split()))
    return text if len(text) <= _TEXT_CHARACTERS else f"{text[:_TEXT_CHARACTERS]}…"


def _code(text: str) -> str:
    """A code span, which is the one place where GitHub makes no link, mention or emoji."""
    # A backslash before a bar would undo the bar's escape in a table, in some renderers.
    line = _line(text).replace("\\|", "\\ |")
    fence = _fence(line, 1)
    return f"{fence} {line} {fence}" if line else ""


def _block(text: str, language: str) -> str:
    fence = _fence(text, 3)
    return f"{fence}{language}\n" + visible(text).removesuffix("\n") + f"\n{fence}"


def _fence(text: str, shortest: int) -> str:
    """More backticks than the text has in a row."""
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
