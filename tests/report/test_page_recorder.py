import sqlalchemy as sa

from crs.cancellation import Cancellation
from crs.report import page
from crs.report.coverage_timeline import TIMELINE
from crs.report.writer import ReportWriter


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


def test_the_last_report_of_a_cancelled_run_has_the_commit(run):
    run.find()
    with Cancellation().active() as cancellation:
        cancellation.set()
        run.publish("interrupted")
    assert "What it changed" in (run.out / "report.html").read_text()


def test_a_page_that_fails_does_not_end_the_run(run, monkeypatch):
    monkeypatch.setattr(page, "render", lambda _: 1 / 0)
    run.publish("finished")
    assert '"finished"' in (run.out / "report.json").read_text()
