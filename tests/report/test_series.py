"""What a run records for the page, and how it is cut up."""

from itertools import pairwise

import sqlalchemy as sa

from crs.model import Commit, CommitAssessment, Risk
from crs.platforms.engine import FuzzResult, Progress, TargetLines
from crs.platforms.mutator_plan import Plan
from crs.report import page
from crs.report.code_display import diff_rows, highlight
from crs.report.coverage_timeline import MOST_SAMPLES, TIMELINE, CoverageTimeline
from crs.report.plots import step_plot
from crs.report.suspect_coverage import SuspectCoverage, list_suspects, without_function_headings
from crs.report.writer import ReportWriter

PLACE = ("lib", "a.c")


def test_a_day_of_growth_takes_bounded_space_and_is_sampled_throughout():
    timeline, writes = CoverageTimeline(), 0
    for second in range(1, 86_400):
        noted = timeline.with_sample(second, 3 * second)
        timeline, writes = noted, writes + (noted is not timeline)
    times = [seconds for seconds, _ in timeline.samples]
    assert MOST_SAMPLES // 2 <= len(times) <= MOST_SAMPLES
    assert times[0] == 1
    assert max(b - a for a, b in pairwise([*times, 86_400])) < 86_400 / 60
    assert writes < 2000


def test_an_update_with_nothing_new_writes_nothing_for_the_page(run):
    run.find()
    run.publish(seconds=5)
    statements = []
    sa.event.listen(run.store.engine, "before_cursor_execute", lambda *a: statements.append(a[2]))
    run.writer.write(run.run.replace(seconds=9))
    assert {statement.split()[0] for statement in statements} == {"BEGIN", "SELECT"}
    assert not (run.out / "report.html").exists()


def test_a_resumed_run_adds_to_its_series(run):
    run.publish(seconds=5, coverage=10)
    run.writer = ReportWriter(run.store, run.out, run.challenge)
    run.publish(seconds=9, coverage=20)
    with run.store.read() as records:
        assert records.slot(TIMELINE).require().samples == ((5, 10), (9, 20))


def test_a_page_that_fails_does_not_end_the_run(run, monkeypatch):
    monkeypatch.setattr(page, "render", lambda _: 1 / 0)
    run.publish("finished")
    assert '"finished"' in (run.out / "report.json").read_text()


def test_a_commit_is_never_reached_only_if_its_lines_were_watched():
    lines = {"whole": [1, 2], "part": [3, 4], "none": [5], "unseen": [6]}
    targets = {sha: TargetLines(lines={PLACE: own}) for sha, own in lines.items()}
    watched = {PLACE: range(1, 6)}
    visits = SuspectCoverage()
    for reached in ([1], [2, 3], []):
        visits = visits.adding(
            targets, FuzzResult(Progress(), reached={PLACE: reached}, watched=watched)
        )
    risks = (Risk(reason="copies", weight=1, path="a.c", line=1),)
    commits = [Commit(source="lib", sha=sha, subject="", risks=risks) for sha in lines]
    commits += [Commit(source="lib", sha=sha, subject="") for sha in ("plain", "doubted")]
    suspects = list_suspects(commits, {"doubted": CommitAssessment(suspicion=0.8)}, visits, [])
    assert [(suspect.sha, suspect.state, suspect.missed) for suspect in suspects] == [
        ("none", "never reached", ("a.c:5",)),
        ("unseen", "unknown", ()),
        ("doubted", "unknown", ()),
        ("part", "partly reached", ("a.c:4",)),
        ("whole", "reached", ()),
    ]


def test_a_heading_does_not_count_with_the_function_above(kit):
    kit.repo.commit(
        {"a.c": "int f()\n{\n  return 1;\n}\nint g(int a,\n  int b)\n{\n  return a;\n}\n"}
    )
    targets = without_function_headings(
        kit.open(), {"new": TargetLines(lines={PLACE: [3, 5, 6, 7, 8]})}
    )
    assert targets["new"].lines == {PLACE: [3, 7, 8]}


def test_a_line_with_an_edge_that_the_mutator_does_not_follow_is_not_watched():
    plan = Plan(lines={1: [(PLACE, 10), (PLACE, 11)], 2: [(PLACE, 11)]}, listed=[1])
    assert plan.watched == {PLACE: {10}}


def test_removed_lines_that_look_like_headers_stay_lines():
    diff = "--- a/x\n+++ b/x\n@@ -7,2 +7 @@\n--- a\n-b\n+++ c\n--- a/y\n+++ /dev/null\n"
    assert [(row.kind, row.text, row.old, row.new) for row in diff_rows(diff)] == [
        ("file", "x", "", ""),
        ("hunk", "@@ -7,2 +7 @@", "", ""),
        ("del", "--- a", 7, ""),
        ("del", "-b", 8, ""),
        ("add", "+++ c", "", 7),
        ("file", "y", "", ""),
    ]


def test_highlighting_keeps_every_line_of_an_excerpt():
    lines = (" * if so */", "", '\treturn "x"; /* open', "")
    for path in ("a.c", "A.java", "a.S"):
        rows = highlight(path, lines)
        assert tuple("".join(text for _, text in row) for row in rows) == lines
    assert highlight("a.c", lines)[0] == [("c", " * if so */")]


def test_a_plot_has_round_ticks():
    plot = step_plot([(3600, 1200), (7200, 4700)], until=14_400)
    assert [text for _, text in plot.y_ticks] == ["0", "2,000", "4,000", "6,000"]
    assert [text for _, text in plot.x_ticks] == ["0 s", "1 h", "2 h", "3 h", "4 h"]
    assert plot.points[0] == (25, 80)
