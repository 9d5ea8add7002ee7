from crs.domain import Commit, CommitAssessment, Risk
from crs.platforms.engine import FuzzResult, Progress, TargetLines
from crs.platforms.mutator_plan import MutatorPlan
from crs.report.suspect_coverage import SuspectCoverage, list_suspects, without_function_headings

PLACE = ("lib", "a.c")


def test_a_commit_is_never_reached_only_if_its_lines_were_watched():
    lines = {"whole": [1, 2], "part": [3, 4], "none": [5], "unseen": [6]}
    targets = {sha: TargetLines(lines={PLACE: own}) for sha, own in lines.items()}
    watched = {PLACE: range(1, 6)}
    coverage = SuspectCoverage()
    for reached in ([1], [2, 3], []):
        coverage = coverage.with_round(
            targets, FuzzResult(Progress(), reached={PLACE: reached}, watched=watched)
        )
    risks = (Risk(reason="copies", weight=1, path="a.c", line=1),)
    commits = [Commit(source="lib", sha=sha, subject="", risks=risks) for sha in lines]
    commits += [Commit(source="lib", sha=sha, subject="") for sha in ("plain", "doubted")]
    suspects = list_suspects(commits, {"doubted": CommitAssessment(suspicion=0.8)}, coverage, [])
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
    plan = MutatorPlan(lines={1: [(PLACE, 10), (PLACE, 11)], 2: [(PLACE, 11)]}, listed=[1])
    assert plan.watched == {PLACE: {10}}
