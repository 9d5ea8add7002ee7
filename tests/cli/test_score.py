"""`crs score`, as its users call it."""

import json

import pytest

from crs.cli.score_teams import load_teams
from crs.errors import BadInput
from crs.scoring.cqe import COLUMNS
from tests.kit import crs
from tests.report.runs import stored_run

TABLE = f"""\
{",".join(COLUMNS.values())}
Slow,S_1,p.ar,1.85,0.923845426,1,0.923845426,0.03,-0.02,0.12,2,1,1,1
Fast,S_1,q.ar,4,1,1,1,0,0,0,2,1,1,2
"""
TEAMS = [{"name": "Fast", "total": 4}, {"name": "Slow", "total": 1.85}]


def write_log(path, commit, at):
    line = {"event": "vd", "id": path.name, "kind": "vd", "status": "accepted", "commit": commit}
    path.write_text(json.dumps(line | {"received_at": at, "started_at": 1, "sanitizer": "id_1"}))
    return path


def test_the_exit_codes_and_json_of_a_table(tmp_path):
    def score(text):
        (tmp_path / "f.csv").write_text(text)
        return crs("score", "cqe", tmp_path / "f.csv", "--json")

    done = score(TABLE)
    assert done.returncode == 0
    assert json.loads(done.stdout) == {"rows": 2, "mismatches": [], "teams": TEAMS}

    done = score(TABLE.replace("1.85", "5"))
    cells = [{"column": "CB_Score", "stated": 5, "recomputed": 1.85}]
    wrong = [{"row": 2, "team": "Slow", "cset": "S_1", "cells": cells}]
    assert done.returncode == 1
    assert json.loads(done.stdout) == {"rows": 2, "mismatches": wrong, "teams": TEAMS}

    done = score(TABLE.replace("1.85", "lots"))
    assert (done.returncode, done.stdout) == (2, "")
    assert "row 2, column CB_Score (D): 'lots' is not a number" in done.stderr


def test_teams_are_ranked_and_assumptions_marked(tmp_path):
    late, early = write_log(tmp_path / "1", "a" * 40, 90), write_log(tmp_path / "2", "b" * 40, 30)
    shown = " ".join(crs("score", "asc", f"x={late}", f"y={early}", "--mu", 3).stdout.split())
    assert "discovery aaaaaaaaaa id_1 +0.4829 a discovery, a new class" in shown
    assert "1 y 0.4829 less time 2 x 0.4829" in shown
    assert "delta 10 (assumed), mu 3, classes 7 (assumed)" in shown


def test_a_teams_sources_follow_one_another_and_count_once(tmp_path):
    one, two = write_log(tmp_path / "1", "a" * 40, 91), write_log(tmp_path / "2", "b" * 40, 31)
    submissions = load_teams([f"x={one}", f"x={two}", f"x={one}"], ["B" * 7])["x"]
    assert [(a.seconds, a.real_world) for a in submissions] == [(90, False), (120, True)]


def test_what_cannot_be_scored(tmp_path):
    (tmp_path / "notes").write_text("hello\n")
    for source, real_world, message in (
        (tmp_path, [], "holds no run"),
        (tmp_path / "notes", [], "holds no verdicts"),
        (tmp_path / "missing", [], "cannot read"),
        ("team=", [], "must be a path, or TEAM=PATH"),
        (write_log(tmp_path / "log", "a" * 40, 1), ["1234567"], "names no submitted commit"),
    ):
        with pytest.raises(BadInput, match=message):
            load_teams([str(source)], real_world)


def test_the_page_scores_with_the_constants_that_are_set(kit):
    page = kit.folder / "page.html"
    with stored_run(kit) as run:
        run.publish()
        crs("report", run.out, "--html", page, env={"CRS_SCORE_ALPHA": "3"})
    assumed = page.read_text().partition("these are assumed:")[2].partition("</p>")[0]
    assert ("alpha" in assumed, "beta" in assumed) == (False, True)
