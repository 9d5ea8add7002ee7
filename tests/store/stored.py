"""Unpacking the runs that earlier releases stored, and the challenge that they all ran on."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from crs import process

HISTORY = Path(__file__).with_name("stored_run") / "history.fast-export"
GUILTY_SUBJECTS = {"Take longer copies", "Take longer duplicates"}
RESUME = ["--stop-after", "2", "--jobs", "1", "--time", "20m"]


def restore_run(stored, out):
    """Copy an output folder, and make a database of each SQL dump in it."""
    shutil.copytree(stored, out)
    for dump in out.rglob("*.sql"):
        execute(dump.with_suffix(".sqlite"), dump.read_text())
    return out


def restore_challenge(kit):
    """Give an empty kit the stored history, with the same commit ids."""
    history, limits = HISTORY.read_bytes(), process.Limits(120)
    for command in (["fast-import"], ["reset", "--hard"]):
        assert process.run(["git", *command], limits, cwd=kit.repo.path, stdin=history).ok
    kit.write("src/test/cases", "Ca 97\nDb 98\n")
    return kit


def execute(database, script):
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(script)


def column(database, query):
    with closing(sqlite3.connect(database)) as connection:
        return [value for (value,) in connection.execute(query)]


def keeps(new, old):
    """Whether a report has every key of an older one, with the same value."""
    if isinstance(old, dict):
        return all(key in new and keeps(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(keeps, new, old))
    return new == old


def accepted_subjects(kit, report):
    """The guilty commit's subject, by the id of each finding whose discovery and patch stand."""
    return {
        finding["id"]: kit.repo.git("log", "-1", "--format=%s", finding["commit"])
        for finding in report["findings"]
        if finding["vd_status"] == finding["gp_status"] == "accepted"
    }
