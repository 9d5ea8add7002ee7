"""Two replicas of each role find three bugs, while things go wrong around them."""

import os
import random
import shutil
import signal
import subprocess
import threading
import time
from collections import Counter
from contextlib import ExitStack, suppress

import pytest

from crs.domain import Role
from tests.kit import INCLUDES, judge_process, read_verdicts, wait_for
from tests.scheduler.cluster.local_cluster import (
    ROOT,
    Cluster,
    Proxy,
    open_folder,
    running_postgres,
)

COPY = """
static int copy_%s(const unsigned char *data, size_t size)
{
    char *volatile buffer;

    if (size > %d)
        return -1;
    buffer = malloc(%d);
    memcpy(buffer, data, size);
    free(buffer);
    return data[1];
}
"""
SIZES = {"A": 8, "B": 9, "C": 10}
CODE = (
    INCLUDES
    + "".join(COPY % (name, size, size) for name, size in SIZES.items())
    + "int handle(const unsigned char *data, size_t size)\n{\n"
    + "".join(
        f"    if (size > 1 && *data == '{n}')\n        return copy_{n}(data, size);\n"
        for n in SIZES
    )
    + "    return 0;\n}\n"
)
AT_POST = ("502 after storing", "pending for ever")
FULL = "fill the scratch volume" if ROOT else "kill"
KINDS = [
    "kill",
    "kill",
    "kill",
    "pause",
    "pause",
    "restart PostgreSQL",
    FULL,
    "iAPI down",
    "iAPI slow",
]


class Storm:
    """Causes the faults, and restarts what dies, as the orchestrator would."""

    def __init__(self, cluster, database, proxy, seed):
        self.cluster, self.database, self.proxy = cluster, database, proxy
        self.random = random.Random(seed)
        self.calm = threading.Event()
        self.database_lock = threading.Lock()
        self.supervisor = threading.Thread(target=self.supervise)

    def supervise(self):
        while not self.calm.wait(1):
            for worker in self.cluster.workers:
                if worker.process.poll() is not None:
                    worker.start()
            with self.database_lock:
                if self.database.process.poll() is not None:
                    self.database.start()

    def cause(self, fault):
        kind, _, role = fault.partition(":")
        # Not `pov`, which has no work to lose.
        role = role or self.random.choice(["triage", "fuzz", "patch", "patch", "submit"])
        replicas = [worker for worker in self.cluster.workers if worker.role == role]
        self.random.shuffle(replicas)
        victim = max(
            replicas,
            key=lambda w: bool(w.lines()) and w.lines()[-1]["event"] not in ("starting", "joined"),
        )
        print(
            f"  {time.strftime('%X')} {kind}", role if kind in ("kill", "pause") else "", flush=True
        )
        if kind == "kill":
            victim.process.kill()
        elif kind == "pause":
            victim.process.send_signal(signal.SIGSTOP)
            wake = threading.Timer(
                self.random.choice([3, 12]), victim.process.send_signal, [signal.SIGCONT]
            )
            wake.start()
        elif kind == "restart PostgreSQL":
            with self.database_lock:
                self.database.stop()
                time.sleep(2)
        elif kind == "iAPI down":
            self.proxy.down_until = time.monotonic() + 8
        elif kind == "iAPI slow":
            self.proxy.slow_until = time.monotonic() + 12
        else:
            self.fill(self.cluster.folder / "scratch/ballast")

    def fill(self, path):
        with path.open("wb", buffering=0) as file:
            for _ in range(12):
                with suppress(OSError):
                    while file.write(bytes(1 << 20)):
                        pass
                time.sleep(0.25)
        path.unlink()


def weather(kit, faults, seed, seconds):
    kit.repo.commit({"lib.c": CODE, **{f"examples/{n}": n * size for n, size in SIZES.items()}})
    planted = {
        kit.repo.commit({"lib.c": (f"> {size})", f"> {size}00)")}) for size in SIZES.values()
    }
    with ExitStack() as stack:
        folder = stack.enter_context(open_folder())
        stack.callback(lambda: [shutil.copy(log, kit.folder) for log in folder.glob("*.log")])
        (folder / "scratch").mkdir()
        if ROOT and FULL in faults:
            subprocess.run(
                ["mount", "-t", "tmpfs", "-o", "size=1g", "scratch", folder / "scratch"], check=True
            )
            stack.callback(subprocess.run, ["umount", "-l", folder / "scratch"], check=True)
        shutil.copytree(kit.root, folder / "cp_root/cp")
        database = stack.enter_context(running_postgres(folder / "scratch/postgres"))
        proxy = stack.enter_context(
            Proxy(stack.enter_context(judge_process(kit.root, folder / "verdicts")))
        )
        settings = {"CRS_TIME": str(seconds), "CRS_STOP_AFTER": "3", "CRS_MINIMISE_TIME": "1"}
        cluster = stack.enter_context(Cluster(folder, database.url, proxy.url, **settings))
        storm = Storm(cluster, database, proxy, seed)
        at_post = [fault for fault in faults if fault in AT_POST]
        proxy.armed = [None] * storm.random.randrange(3) + at_post
        for role in [*Role] * 2:
            cluster.add(role.value)
        storm.supervisor.start()
        stack.callback(lambda: (storm.calm.set(), storm.supervisor.join()))

        wait_for(lambda: cluster.report()["findings"], seconds)
        known, during = set(), 0
        timed = sorted((f for f in faults if f not in AT_POST), key=lambda f: "iAPI" in f)
        for number, fault in enumerate(timed):
            # The later half, with the iAPI's own faults, strikes while submissions are going out.
            if number == (len(timed) + 1) // 2:
                wait_for(lambda: proxy.posts, seconds)
            during += cluster.report()["status"] == "running"
            storm.cause(fault)
            time.sleep(storm.random.uniform(1, 5))
            known |= {finding["commit"] for finding in cluster.report()["findings"]} - {None}
        wait_for(lambda: cluster.report()["status"] == "finished", seconds + 30)

        report, verdicts = cluster.report(), read_verdicts(folder / "verdicts")
        ends = [(finding["vd_status"], finding["gp_status"]) for finding in report["findings"]]
        taken = sum(len(worker.said("taking over")) for worker in cluster.workers)
        print(f"  ended at {report['seconds']} s of {seconds}; {taken} taken over; {ends}")
        assert report["seconds"] <= seconds + 10
        assert sorted(f["commit"] for f in report["findings"] if f["patch"]) == sorted(planted)
        assert len(report["findings"]) == len(planted)
        assert known <= planted
        assert max(Counter(subject for subject, _ in proxy.posts).values()) == 1
        assert not any(v["duplicate"] or v["status"] == "rejected" for v in verdicts)
        # Every fault struck a run that was still going.
        assert [fault for _, fault in proxy.posts if fault] == at_post
        assert during == len(faults) - len(at_post)
        for vd, gp in ends:
            assert vd in ("unknown", "pending") or (vd == "accepted" and gp is not None)
        assert sum("pending" in end for end in ends) == at_post.count("pending for ever")
        assert sum("unknown" in end for end in ends) >= at_post.count("502 after storing")


@pytest.mark.slow
def test_a_few_faults(kit):
    faults = ["kill:patch", "pause:triage", "restart PostgreSQL", "502 after storing"]
    weather(kit, faults, seed=0, seconds=420)


@pytest.mark.faults
@pytest.mark.parametrize("seed", range(1, 6))
def test_ten_faults(kit, seed):
    seed += int(os.environ.get("FAULT_SEED", 0))
    faults = random.Random(seed).sample(KINDS, len(KINDS))
    print(f"\nseed {seed}, with one POST that meets: {AT_POST[seed % 2 == 0]}")
    weather(kit, [*faults, AT_POST[seed % 2 == 0]], seed, seconds=200 if seed % 2 == 0 else 400)
