import shutil
import signal
import time

import httpx2
import pytest
import sqlalchemy as sa

from crs.domain import FuzzStats, Pov, Role, Submission, SubmissionState, WorkerRecord
from crs.errors import Replaced
from crs.scheduler.cluster.membership import cores_owed
from crs.scheduler.cores import Cores
from crs.store.database import open_postgres, postgres_url
from crs.store.files import Blobs
from crs.store.records import Store
from crs.store.roster import Roster
from crs.submission.client import IapiClient
from crs.submission.ledger import Ledger
from tests.kit import SAFE, UNSAFE, judge_process, processes_naming, wait_for
from tests.scheduler.cluster.local_cluster import (
    Cluster,
    Postgres,
    Proxy,
    open_folder,
    running_postgres,
)


@pytest.fixture
def folder():
    with open_folder() as folder:
        yield folder


@pytest.fixture
def database(folder):
    with running_postgres(folder / "postgres") as database:
        yield database


def test_workers_wait_for_everything_and_then_do_the_job(kit, folder):
    kit.repo.commit({"lib.c": SAFE, "examples/seed": "C1234567"})
    guilty = kit.repo.commit({"lib.c": UNSAFE})
    database, proxy = Postgres(folder / "postgres"), Proxy(upstream=None)
    proxy.down_until = float("inf")
    with proxy, Cluster(folder, database.url, proxy.url, CRS_STOP_AFTER="1") as cluster:
        cluster.callback(database.stop)
        triage, *_, submit = map(cluster.add, ["triage", "fuzz", "patch", "submit"])
        wait_for(lambda: triage.said("waiting for the database"))
        health = f"http://127.0.0.1:{triage.lines()[0]['health_port']}/health/"
        assert httpx2.get(health, trust_env=False).json() == {"status": "ok", "state": "waiting"}

        (folder / "cp_root/lost+found").mkdir()
        database.start()
        wait_for(lambda: triage.said("has no folder with a project.yaml"))
        shutil.copytree(kit.root, folder / "cp_root/cp", ignore=shutil.ignore_patterns("objects"))
        wait_for(lambda: triage.said("is not a git repository"))
        shutil.copytree(kit.root, folder / "cp_root/cp", dirs_exist_ok=True)

        wait_for(lambda: submit.said("does not answer; submissions wait"), 300)
        with judge_process(folder / "cp_root", folder / "judge.log", "--wait") as proxy.upstream:
            proxy.down_until = 0
            wait_for(lambda: all(worker.said("the run is over") for worker in cluster.workers), 300)
        (finding,) = cluster.report()["findings"]
        assert (finding["commit"], finding["gp_status"]) == (guilty, "accepted")
        assert httpx2.get(health, trust_env=False).json()["state"] == "finished"
        for worker in cluster.workers:
            assert worker.process.poll() is None
            worker.process.terminate()
        assert [worker.process.wait() for worker in cluster.workers] == [0] * 4
        assert not any("secret-word" in str(worker.lines()) for worker in cluster.workers)


@pytest.mark.slow
def test_one_deadline_holds_across_a_clean_stop_and_a_restart(kit, folder, database):
    kit.repo.commit({"lib.c": SAFE})
    shutil.copytree(kit.root, folder / "cp_root/cp")
    with Cluster(folder, database.url, "", CRS_TIME="45") as cluster:
        triage, fuzz = cluster.add("triage"), cluster.add("fuzz")
        wait_for(lambda: any(s["executions"] for s in cluster.report().get("fuzzing", [])))
        for worker in (triage, fuzz):
            worker.process.send_signal(signal.SIGTERM)
        assert (triage.process.wait(), fuzz.process.wait()) == (0, 0)
        assert not processes_naming(folder / "tmp")
        cluster.add("triage", CRS_TIME="4h")
        wait_for(lambda: cluster.report()["status"] == "finished")


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("CRS_DATABASE_URL", "", "CRS_DATABASE_URL is not set"),
        ("CRS_DATABASE_URL", "sqlite:///runs.db", "must look like postgresql://"),
        ("CRS_DATABASE_URL", ("secret-word", "wrong"), "password authentication failed"),
        ("CRS_DATABASE_URL", ("/postgres", "/other"), 'database "other" does not exist'),
        ("AIXCC_CRS_SCRATCH_SPACE", "/proc/none", "cannot write to /proc/none"),
    ],
)
def test_a_wrong_setting_is_an_error_at_start(folder, database, name, value, message):
    value = database.url.replace(*value) if isinstance(value, tuple) else value
    with Cluster(folder, database.url, "") as cluster:
        worker = cluster.add("fuzz", **{name: value})
        assert worker.process.wait() == 2
        assert message in worker.lines()[-1]["detail"]


def test_a_worker_that_loses_the_database_as_it_joins_says_so_and_can_be_restarted(
    kit, folder, database
):
    kit.repo.commit({"lib.c": SAFE})
    with Cluster(folder, database.url, "") as cluster:
        worker = cluster.add("fuzz")
        wait_for(lambda: worker.said("has no folder with a project.yaml"))
        database.stop()
        shutil.copytree(kit.root, folder / "cp_root/cp")
        assert worker.process.wait() == 1
        assert worker.lines()[-1]["detail"].startswith("the database failed: connection failed")

        database.start()
        worker.start()
        wait_for(lambda: worker.said("joined"))


def test_a_replaced_worker_can_neither_write_nor_submit(folder, database):
    engine = open_postgres(postgres_url(database.url), 4)
    store, paused = Store(engine, Blobs(folder / "blobs")), Roster(engine, "paused")
    pov = Pov(harness="id_1", blob=store.blobs.put(b"x"))
    line = Submission(kind="vd", subject="a" * 40, finding="f", pov=pov, sanitizer="id_1")
    paused.join(Role.SUBMIT, "node", 1)
    store.fence = "paused"
    with store.write() as records:
        records.submissions.put(line)
    assert Roster(engine, "other").retire_silent(600) == []
    time.sleep(0.1)
    assert Roster(engine, "other").retire_silent(0.05) == ["paused"]

    class Willing(IapiClient):
        def healthy(self):
            return True

        def post(self, *_):
            pytest.fail("it submitted")

    with pytest.raises(Replaced):
        Ledger(store, Willing(""), "cp", "paused").advance(line.id)
    with pytest.raises(Replaced):
        paused.beat(0)
    with store.read() as records:
        assert records.submissions[line.id].state is SubmissionState.READY
    engine.dispose()


def test_a_worker_paused_within_a_write_does_not_block_the_others(folder, database):
    store = Store(open_postgres(postgres_url(database.url), 4), Blobs(folder / "blobs"))
    stuck = store.write()
    stuck.__enter__().fuzz_stats.put(FuzzStats(harness="lost"))
    with store.write() as records:
        assert records.fuzz_stats.count() == 0
    with pytest.raises(sa.exc.DBAPIError):
        stuck.__exit__(None, None, None)
    store.close()


def test_fuzzers_give_up_the_cores_that_their_node_builds_with():
    def member(name, role, node, busy=0):
        return WorkerRecord(id=name, role=role, node=node, jobs=8, busy=busy)

    live = [member(name, Role.FUZZ, node) for name, node in (("a", "1"), ("b", "1"), ("c", "2"))]
    live.append(member("p", Role.PATCH, "1", busy=3))
    assert [cores_owed(live, name) for name in "abcp"] == [2, 1, 0, 0]
    cores = Cores(2)
    with cores.for_fuzzing() as first, cores.for_fuzzing() as second:
        cores.lend(1)
        assert (first.is_set(), second.is_set()) == (False, True)
    cores.lend(0)
    with cores.for_fuzzing(), cores.for_fuzzing() as again:
        assert not again.is_set()
