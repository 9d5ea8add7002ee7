"""The version of the stored workflows, and what becomes of those of other releases.

An older release's are deleted. Nothing is lost, since the scheduler starts whatever the records
still call for, and nothing is sent twice, since it is the ledger that records a submission.
"""

import sqlalchemy as sa
from dbos import DBOS

from crs.scheduler.stages import Stage
from crs.store.format_version import newer_release

VERSION = "2"
"""DBOS runs only workflows of this version. It changes with any stage, step, queue or subject,
unless a stage is only added: an older release refuses one that it does not know.
"""
_OLD_VERSIONS = ["1"]
_OLD_QUEUES = ["author"]
_BATCH = 500


def refuse_newer_workflows(engine: sa.Engine) -> None:
    """In SQL, since DBOS writes to a database as soon as it opens it."""
    schema = "dbos" if engine.dialect.name == "postgresql" else None
    columns = sa.column("application_version", sa.Text), sa.column("name", sa.Text)
    query = sa.table("workflow_status", *columns, schema=schema).select().distinct()
    with engine.connect() as connection:
        stored = sa.inspect(connection).has_table("workflow_status", schema)
        for version, name in connection.execute(query).all() if stored else ():
            if version not in _OLD_VERSIONS and (version != VERSION or name not in list(Stage)):
                raise newer_release("the stored run", f"the stage {name!r} of version {version}")


def migrate_workflows() -> None:
    """It reads none of their arguments or results, which are pickles."""
    while old := DBOS.list_workflows(
        app_version=_OLD_VERSIONS, limit=_BATCH, load_input=False, load_output=False
    ):
        DBOS.delete_workflows([status.workflow_id for status in old])
    for queue in _OLD_QUEUES:
        DBOS.delete_queue(queue)
