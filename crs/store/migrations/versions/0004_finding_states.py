"""A finding's five flags become one state, and each check of its patch gets a result.

The crashes that were dropped for not replaying go back to intake, which now follows them up.
"""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_CHECKS = {
    "meets the server's": "rules",
    "applies and builds": "build",
    "runs clean": "inputs",
    "withstands variants": "variants",
    "shows no new crash": "corpus",
    "withstands": "fuzzing",
    "runs the same lines": "behaviour",
}


def upgrade() -> None:
    findings = sa.table("findings", sa.column("id"), sa.column("body"))
    connection = op.get_bind()
    for key, body in connection.execute(sa.select(findings)).all():
        body = json.dumps(_converted(json.loads(body)))
        connection.execute(findings.update().where(findings.c.id == key).values(body=body))
    inputs = sa.table("inputs", sa.column("id"), sa.column("body"), sa.column("state"))
    dropped = sa.select(inputs.c.id, inputs.c.body).where(inputs.c.state == "discarded")
    for key, body in connection.execute(dropped).all():
        if (item := json.loads(body)).get("origin") != "given":
            body = json.dumps(item | {"state": "new", "note": "", "attempts": 0})
            update = inputs.update().where(inputs.c.id == key)
            connection.execute(update.values(body=body, state="new"))


def _converted(finding: dict[str, Any]) -> dict[str, Any]:
    minimised, reliable, proved, due = map(
        finding.pop, ("minimised", "reliable", "proved", "repair_due")
    )
    asked, blame = finding.pop("model_asked", False), finding["blame"]
    if not minimised:
        finding["state"] = "new"
    elif blame["reason"] == "pending":
        finding["state"] = "blame due"
    elif blame["source"] is None and not due and not finding["repair"]:
        finding["state"] = "unsteady"
        finding["reproduction"] = {"how": "no verdict" if reliable else "sometimes"}
    elif due:
        finding["state"] = "repatch due" if asked else "patch due"
    else:
        finding["state"] = "model asked" if asked else "patch searched"
    finding["proof"] = "passed" if proved else "failed" if blame["commit"] else "not run"
    if repair := finding["repair"]:
        repair["checks"] = [*map(_check, repair["checks"])]
    return finding


def _check(statement: str) -> dict[str, str]:
    name = next((name for start, name in _CHECKS.items() if statement.startswith(start)), "tests")
    if statement.endswith(("(0)", "(0 inputs)")):
        return {"name": name, "statement": f"it was tried on no {name}", "result": "not run"}
    return {"name": name, "statement": statement, "result": "passed"}
