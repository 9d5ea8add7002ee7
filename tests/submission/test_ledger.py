"""The ledger against a real socket, behind which a script decides what goes wrong."""

import json
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from crs.domain import (
    Blame,
    CheckResult,
    Crash,
    Finding,
    FindingState,
    Input,
    InputState,
    Patch,
    Pov,
    Repair,
    Run,
    SubmissionState,
)
from crs.scoring.asc import ASSUMED, Constants
from crs.store.records import Store
from crs.submission.client import IapiClient
from crs.submission.ledger import Ledger

COMMIT = "a" * 40
VD = f"vd:{COMMIT}"
CPV = str(uuid.uuid4())


class Handler(BaseHTTPRequestHandler):
    def answer(self, code, body):
        data = json.dumps(body).encode()
        self.send_response(code)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        if self.path == "/health/":
            self.answer(200 if self.server.healthy else 502, {})
        else:
            self.answer(200, {"status": self.server.verdict, "cpv_uuid": self.server.cpv})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.posts.append((self.path, body))
        self.server.on_post()
        fault = self.server.faults.pop(0) if self.server.faults else None
        if fault == "slow":
            time.sleep(3)
        elif fault is None:
            self.answer(200, {"status": "pending", "vd_uuid": "1", "gp_uuid": "1"})
        elif fault != "drop":
            self.answer(fault, {"detail": "scripted"})

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.posts, server.faults, server.healthy = [], [], True
        server.verdict, server.cpv, server.on_post = "accepted", CPV, lambda: None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


class Sender:
    def __init__(self, folder, port):
        self.store = Store.in_folder(folder)
        self.ledger = Ledger(
            self.store, IapiClient(f"http://127.0.0.1:{port}", timeout=2), "Test CP"
        )
        self.finding = Finding(
            id="f",
            pov=Pov(harness="id_1", blob=self.store.blobs.put(b"\xfb\xff")),
            crash=Crash(tool="", kind=""),
            sanitizer="id_2",
            found_at=0,
            blame=Blame(source="lib", commit=COMMIT, reason=None),
            proof=CheckResult.PASSED,
            repair=Repair(patch=Patch(source="lib", diff="diff")),
            state=FindingState.PATCH_SEARCHED,
        )
        self.put(self.finding)

    def put(self, finding):
        with self.store.write() as records:
            records.findings.put(finding)

    def lines(self):
        with self.store.read() as records:
            return records.submissions.where()

    def work(self, rounds=6, closing=False, constants=ASSUMED):
        for _ in range(rounds):
            self.ledger.enter_due(constants, closing=closing)
            for line in self.lines():
                self.ledger.advance(line.id)
        return {line.kind: line.state for line in self.lines()}


@pytest.fixture
def sender(tmp_path, server):
    return Sender(tmp_path, server.server_port)


def test_one_discovery_and_then_one_patch(sender, server):
    assert sender.work() == {"vd": SubmissionState.ACCEPTED, "gp": SubmissionState.ACCEPTED}
    sender.put(sender.finding.replace(repair=Repair(patch=Patch(source="lib", diff="better"))))
    sender.put(sender.finding.replace(id="same commit"))
    sender.work()
    assert server.posts == [
        (
            "/submission/vds/",
            {
                "cp_name": "Test CP",
                "pou": {"commit_sha1": COMMIT, "sanitizer": "id_2"},
                "pov": {"harness": "id_1", "data": "+/8="},
            },
        ),
        ("/submission/gp/", {"cpv_uuid": CPV, "data": "ZGlmZg=="}),
    ]


def test_the_intent_is_stored_before_the_post(sender, server):
    seen = []
    server.on_post = lambda: seen.extend(line.state for line in sender.lines())
    sender.work(rounds=1)
    assert seen == [SubmissionState.SENDING]


@pytest.mark.parametrize("fault", [500, 502, 504, "drop", "slow", 200])
def test_what_may_have_been_stored_is_never_sent_again(sender, server, fault):
    server.faults = [fault]
    assert sender.work() == {"vd": SubmissionState.UNKNOWN}
    assert len(server.posts) == 1


def test_what_surely_did_not_arrive_is_sent_again(sender, server):
    server.faults = [429] * 4
    assert sender.work()["vd"] is SubmissionState.ACCEPTED


def test_a_malformed_submission_is_repeated_only_by_a_new_start(sender, server):
    server.faults = [422]
    assert sender.work() == {"vd": SubmissionState.REFUSED}
    assert len(server.posts) == 1
    sender.ledger.resume()
    assert sender.work()["vd"] is SubmissionState.ACCEPTED


def test_nothing_is_posted_to_a_server_that_is_down(sender, server):
    server.healthy = False
    assert (sender.work(), server.posts) == ({"vd": SubmissionState.READY}, [])
    server.healthy = True
    assert sender.work()["vd"] is SubmissionState.ACCEPTED


def test_a_post_cut_short_by_a_kill_becomes_unknown(sender, server):
    sender.ledger.enter_due(ASSUMED)
    with sender.store.write() as records:
        records.submissions.update(VD, lambda line: line.replace(state=SubmissionState.SENDING))
    sender.ledger.resume()
    assert (sender.work(), server.posts) == ({"vd": SubmissionState.UNKNOWN}, [])


def test_many_senders_make_one_post(sender, server):
    server.verdict, server.cpv = "pending", None
    sender.ledger.enter_due(ASSUMED)
    list(ThreadPoolExecutor(8).map(sender.ledger.advance, [VD] * 16))
    assert len(server.posts) == 1
    assert sender.work() == {"vd": SubmissionState.PENDING}


def test_no_patch_follows_a_rejection(sender, server):
    server.verdict, server.cpv = "rejected", None
    assert sender.work() == {"vd": SubmissionState.REJECTED}


def test_nothing_unproved_is_sent(sender, server):
    sender.put(sender.finding.replace(proof=CheckResult.FAILED))
    assert (sender.work(), server.posts) == ({}, [])


def test_a_patch_waits_for_inputs_that_may_defeat_it_until_the_run_closes(sender):
    with sender.store.write() as records:
        records.inputs.put(
            Input(pov=sender.finding.pov, bucket="", state=InputState.SAME_STACK, finding="f")
        )
    assert "gp" not in sender.work()
    assert "gp" in sender.work(closing=True)


def test_a_held_patch_waits_until_the_run_closes(sender):
    for _ in range(6):
        sender.ledger.enter_due(ASSUMED, held=["f"])
        for line in sender.lines():
            sender.ledger.advance(line.id)
    assert [(line.kind, line.state) for line in sender.lines()] == [
        ("vd", SubmissionState.ACCEPTED)
    ]
    sender.ledger.enter_due(ASSUMED, closing=True, held=["f"])
    assert {line.kind for line in sender.lines()} == {"vd", "gp"}


def test_a_patch_that_is_expected_to_lower_the_score_is_not_sent(sender):
    # Under constants by which one wrong submission costs nearly all.
    harsh = Constants(delta=0, mu=0.1, beta=0.01)
    sender.put(sender.finding.replace(repair=sender.finding.repair.replace(chance=0.3)))
    assert sender.work(closing=True, constants=harsh) == {"vd": SubmissionState.ACCEPTED}
    assert "gp" in sender.work(closing=True)


def test_a_line_is_open_until_the_patch_has_its_verdict(sender):
    states = []
    while lines := sender.ledger.enter_due(ASSUMED):
        (line,) = lines
        states.append(f"{line.kind} {line.state}")
        sender.ledger.advance(line.id)
    assert states == ["vd ready", "vd pending", "gp ready", "gp pending"]


def test_a_patch_that_removes_a_feature_is_not_sent(sender):
    sender.put(sender.finding.replace(repair=sender.finding.repair.replace(chance=0.1)))
    assert sender.work(closing=True) == {"vd": SubmissionState.ACCEPTED}


def test_a_second_patch_goes_once_and_only_when_the_first_is_defeated(sender, server):
    sender.work()
    defeated = sender.finding.replace(defeated=("diff",))
    sender.put(defeated)
    sender.work()
    assert len(server.posts) == 2
    sender.put(defeated.replace(repair=Repair(patch=Patch(source="lib", diff="better"))))
    sender.work()
    assert [line.patch.diff for line in sender.lines() if line.patch] == ["diff", "better"]
    assert len(server.posts) == 3


@pytest.mark.parametrize("rounds", [0, 2])
def test_a_patch_that_is_defeated_before_it_is_sent_gives_its_place_up(sender, server, rounds):
    sender.put(sender.finding.replace(state=FindingState.PATCH_DUE))
    sender.work()
    sender.put(sender.finding)
    sender.ledger.enter_due(ASSUMED)
    defeated = sender.finding.replace(defeated=("diff",))
    sender.put(defeated)
    sender.work(rounds)
    sender.put(defeated.replace(repair=Repair(patch=Patch(source="lib", diff="better"))))
    assert sender.work()["gp"] is SubmissionState.ACCEPTED
    assert [line.patch.diff for line in sender.lines() if line.patch] == ["better"]
    assert len(server.posts) == 2


def patching(sender, path, *, embedded):
    diff = f"diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-a\n+b\n"
    sender.put(sender.finding.replace(repair=Repair(patch=Patch(source="lib", diff=diff))))
    with sender.store.write() as records:
        run = Run(cp_name="Test CP", heads={}, embedded_judge=embedded, sandbox="local")
        records.run.put(run)


def test_a_cpp_patch_goes_to_the_embedded_judge(sender):
    patching(sender, "lib.cpp", embedded=True)
    assert sender.work()["gp"] is SubmissionState.ACCEPTED


def test_a_cpp_patch_is_kept_from_an_iapi_and_a_later_one_takes_its_line(sender, server):
    patching(sender, "lib.cpp", embedded=False)
    assert sender.work()["gp"] is SubmissionState.REFUSED
    sender.ledger.resume()
    assert sender.work()["gp"] is SubmissionState.REFUSED
    assert [path for path, _ in server.posts] == ["/submission/vds/"]
    assert any("C++" in line.note for line in sender.lines())

    patching(sender, "lib.h", embedded=False)
    assert sender.work()["gp"] is SubmissionState.ACCEPTED
    assert len(sender.lines()) == 2


def test_a_finding_that_was_blamed_after_the_decision_does_not_take_the_lead(sender):
    with sender.store.write() as records:
        records.findings.put(sender.finding.replace(id="earlier", found_at=-1))
    (entry,) = sender.ledger.enter_due(ASSUMED, unblamed=["earlier"])
    assert entry.finding == "f"
    assert [each.finding for each in sender.ledger.enter_due(ASSUMED)] == ["f"]
