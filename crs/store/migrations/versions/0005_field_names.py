"""Stored names become the usual ones of fuzzing: rounds, seeds, generators, LLM calls.

What older records lack is filled in too, so that no reader has to know of them.
"""

import hashlib
import json
from collections import namedtuple
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

Json = dict[str, Any]

_KEYS = {
    "allowance": "budget_limit",
    "closure": "outage",
    "errands": "llm_tasks",
    "exhibit": "finding_details",
    "opinions": "assessments",
    "reach": "corpus_coverage",
    "round": "deadline",
    "setup": "challenge_info",
    "triage": "commit_ranking",
    "visits": "suspect_coverage",
}
_INPUT_STATES = {"placed": "same stack", "member": "same bug"}
_FRAME_FIELDS = ("function", "file", "line", "module", "offset")


def upgrade() -> None:
    op.rename_table("exchanges", "llm_calls")
    for column in ("request", "conversation"):
        op.drop_index(f"ix_exchanges_{column}", "llm_calls")
        op.create_index(f"ix_llm_calls_{column}", "llm_calls", [column])

    for key, stats in _read("fuzz_stats"):
        _rename(stats, stretches="rounds", stretches_ended="rounds_ended", sown="seeded")
        _write("fuzz_stats", key, stats)
    for key, item in _read("inputs"):
        item["state"] = _INPUT_STATES.get(item["state"], item["state"])
        _rename(item.get("seen_on", {}), flavour="variant")
        _write("inputs", key, item, state=item["state"])
    findings, facts = dict(_read("findings")), dict(_read("facts"))
    for key, finding in findings.items():
        _rename(finding["repair"] or {}, maker="generator")
        if finding["blame"]["commit"] is None:
            finding["proof"] = "not run"
        _write("findings", key, finding)
    for key, submission in _read("submissions"):
        # The first runs did not record when they submitted, so it counts as their last moment.
        submission.setdefault("entered_at", facts.get("run", {}).get("seconds", 0))
        _write("submissions", key, submission)
    for key, fact in facts.items():
        name, colon, item_id = key.partition(":")
        if name == "triage":
            for commit in fact["commits"]:
                _rename(commit, opinion="assessment")
        elif name in ("opinions", "visits"):
            _rename(fact, of="by_commit")
        elif name == "exhibit":
            _convert_details(fact, findings.get(item_id))
        _write("facts", key, fact, id=_KEYS.get(name, name) + colon + item_id)


def _convert_details(details: Json, finding: Json | None) -> None:
    """The digest was of Python's `repr`, which changed when a frame gained the field `helper`."""
    _rename(details, basis="digest", culprit="commit")
    for trace in details["traces"]:
        _rename(trace, spots="frames")
    if finding is None:
        return
    stacks = [finding["crash"][name] for name in ("stack", "freed", "allocated")]
    commit = finding["blame"]["commit"]
    for fields in (_FRAME_FIELDS, (*_FRAME_FIELDS, "helper")):
        frame = namedtuple("Frame", fields)  # type: ignore[misc]
        old = [
            tuple(frame._make(each.get(name, False) for name in fields) for each in stack)
            for stack in stacks
        ]
        if details["digest"] == _digest(repr((*old, commit))):
            new = [[[each[name] for name in _FRAME_FIELDS] for each in stack] for stack in stacks]
            details["digest"] = _digest(json.dumps([new, commit]))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _rename(record: Json, **new_names: str) -> None:
    for old in new_names.keys() & record.keys():
        record[new_names[old]] = record.pop(old)


def _read(table: str) -> Iterator[tuple[str, Json]]:
    query = sa.select(sa.table(table, sa.column("id"), sa.column("body")))
    return ((key, json.loads(body)) for key, body in op.get_bind().execute(query).all())


def _write(table: str, key: str, record: Json, **columns: str) -> None:
    rows = sa.table(table, *map(sa.column, {"id", "body", *columns}))
    update = rows.update().where(rows.c.id == key).values(body=json.dumps(record), **columns)
    op.get_bind().execute(update)
