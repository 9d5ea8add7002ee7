"""A run's output folder, read back for scoring."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from crs.domain import Run
from crs.errors import BadInput
from crs.report.run_reader import open_store
from crs.scoring.judge_log import read_judge_log
from crs.scoring.run_score import judge_submissions
from crs.scoring.scorecard import JudgedSubmission
from crs.store.records import Store


@contextmanager
def stored_run(out: Path) -> Iterator[tuple[Store, Run]]:
    """It may still be running."""
    with (
        tempfile.TemporaryDirectory(prefix="crs-score-") as temporary,
        closing(open_store(out, Path(temporary))) as store,
    ):
        with store.read() as records:
            run = records.run.get()
        if run is None:
            raise BadInput(f"{out} holds no run; give the folder that `crs run --out` wrote")
        yield store, run


def submissions_of_run(out: Path) -> list[JudgedSubmission]:
    with stored_run(out) as (store, run), store.read() as records:
        ledger, findings = records.submissions.where(), records.findings.where()
    log = out / "judge.log"
    logged = read_judge_log(log) if log.is_file() else []
    # The server's ids are what tell that a run and its judge's log hold the same submission.
    uuids = {entry.id: entry.uuid for entry in ledger}
    return [
        judged.replace(
            id=uuids[judged.id] or f"{out.resolve()}:{judged.id}",
            challenge=run.cp_name,
        )
        for judged in judge_submissions(ledger, findings, logged)
    ]
