"""Checking a database that may be a stranger's, before a run acts on its records."""

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import product
from pathlib import Path

from crs.errors import BadInput

# These columns become parts of the names of files. The check comes before the migrations, one of
# which renames `exchanges` to `llm_calls`.
_NAMES = (("findings", "id"), *product(("exchanges", "llm_calls"), ("job", "conversation")))
# These fields become arguments of git.
_COMMITS = ("commit", "sha", "suspects", "heads")


def vet(path: Path) -> None:
    """Refuse records that would lead out of the folder."""
    try:
        with closing(sqlite3.connect(path, timeout=60)) as connection:
            connection.text_factory = lambda data: data.decode(errors="replace")
            problem = next(_problems(connection), None)
    except sqlite3.Error as error:
        raise BadInput(f"cannot open {path}: {error}") from None
    if problem:
        raise BadInput(f"{path} is not as a run writes it: {problem}; choose another --out")


def _problems(connection: sqlite3.Connection) -> Iterator[str]:
    parts = dict(connection.execute("SELECT lower(name), lower(type) FROM sqlite_master"))
    if parts and "alembic_version" not in parts:
        yield "its tables are another program's"
    # Either could change a record after it has been checked.
    yield from (f"it has a {kind}" for kind in parts.values() if kind in ("trigger", "view"))
    for table, column in (each for each in _NAMES if each[0] in parts):
        for (name,) in connection.execute(f"SELECT DISTINCT {column} FROM {table}"):
            yield from _not_a_name(name)
    for table in parts.keys() & {"facts", "inputs", "findings", "submissions", "verdicts"}:
        for (body,) in connection.execute(f"SELECT body FROM {table}"):
            found: list[str] = []
            try:
                record = json.loads(body, object_hook=partial(_check, found))
            except (ValueError, TypeError, RecursionError):
                continue  # The store will name a record that it cannot read.
            yield from found
            if table == "findings" and isinstance(record, dict):
                yield from _not_a_name(record.get("id"))


def _not_a_name(name: object) -> Iterator[str]:
    if not (isinstance(name, str) and re.fullmatch(r"\w[\w.:-]*", name)):
        yield f"{name!r:.80} is no name for a file"


def _check(found: list[str], part: dict[str, object]) -> dict[str, object]:
    if "pov" in part and "id" in part:  # A finding, wherever it is kept.
        found += _not_a_name(part["id"])
    source = part.get("source")
    if (
        "diff" in part
        and isinstance(source, str)
        and (source[:1] == "/" or ".." in source.split("/"))
    ):
        found.append(f"{source!r:.80} is no source")
    for field in _COMMITS:
        # A `commit` that is an object is for the page. Its message is prose, and may start with -.
        value = part.get(field)
        values = list(value.values()) if field == "heads" and isinstance(value, dict) else value
        for commit in values if isinstance(values, list) else [values]:
            if isinstance(commit, str) and commit.startswith("-"):
                found.append(f"{commit!r:.80} is no commit")
    return part
