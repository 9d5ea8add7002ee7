"""`crs judge` as a real process, spoken to over HTTP."""

import base64
import uuid
from types import SimpleNamespace

import httpx2
import pytest

from crs.code.diff import write_diff
from crs.code.text import split_lines
from tests.kit import (
    GUARD,
    OVERFLOW,
    SAFE,
    UNSAFE,
    Kit,
    crs,
    judge_process,
    read_verdicts,
    wait_for,
)


def b64(data):
    return base64.b64encode(data).decode()


def discovery(commit, data=OVERFLOW, sanitizer="id_1", harness="id_1", name="Test CP"):
    return {
        "cp_name": name,
        "pou": {"commit_sha1": commit, "sanitizer": sanitizer},
        "pov": {"harness": harness, "data": data if isinstance(data, str) else b64(data)},
    }


def guarded(text):
    return write_diff("lib.c", split_lines(UNSAFE), split_lines(SAFE.replace(GUARD, text)))


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("judge")
    kit = Kit(folder)
    initial = kit.repo.commit({"lib.c": SAFE})
    (before,) = kit.repo.filler(1)
    guilty = kit.repo.commit({"lib.c": UNSAFE})
    (after,) = kit.repo.filler(1)
    kit.repo.commit({"broken.c": "not C"})
    fixed = kit.repo.commit({"broken.c": None})
    for name, data in {
        "tests/src/test/private": b"C2345678 50\n",
        "inputs/id_1/odd": b"C" * 9,
    }.items():
        (folder / "private" / guilty / name).parent.mkdir(parents=True)
        (folder / "private" / guilty / name).write_bytes(data)
    log = folder / "log"
    with (
        judge_process(kit.root, log, "--private", folder / "private") as url,
        httpx2.Client(base_url=url, trust_env=False, timeout=60) as http,
    ):

        def submit(route, body, events=("vd", "failed")):
            answer = http.post(f"/submission/{route}/", json=body).raise_for_status().json()
            assert answer["status"] == "pending"
            key = answer.get("vd_uuid") or answer["gp_uuid"]
            line = wait_for(
                lambda: [v for v in read_verdicts(log) if v["id"] == key and v["event"] in events]
            )[0]
            return http.get(f"/submission/{route}/{key}").json(), line

        commits = {
            "initial": initial,
            "before": before,
            "after": after,
            "fixed": fixed,
            "none": "0" * 40,
        }
        early = {
            name: submit("vds", discovery(guilty, **change))
            for name, change in {
                "clean": {"data": b"Ca"},
                "other": {"sanitizer": "id_2"},
                "unknown": {"sanitizer": "id_9"},
            }.items()
        }
        accepted, _ = submit("vds", discovery(guilty))
        yield SimpleNamespace(
            http=http,
            submit=submit,
            guilty=guilty,
            commits=commits,
            early=early,
            accepted=accepted,
            kit=kit,
        )


def test_a_right_discovery_is_accepted_once_though_wrong_ones_came_first(judged):
    assert judged.accepted["status"] == "accepted"
    assert uuid.UUID(judged.accepted["cpv_uuid"]).version == 4
    answer, line = judged.submit("vds", discovery(judged.guilty))
    assert (answer["status"], answer["cpv_uuid"], line["duplicate"]) == ("rejected", None, True)
    assert "reason" not in answer
    assert line["tally"]["discoveries"] == 1
    assert line["tally"]["inaccurate"] >= 4


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        ("clean", "id_1 does not fire at the head"),
        ("other", "id_2 does not fire at the head"),
        ("unknown", "project.yaml has no sanitizer id_9"),
    ],
)
def test_a_wrong_input_or_sanitizer(judged, case, reason):
    answer, line = judged.early[case]
    assert (answer["status"], line["reason"]) == ("rejected", reason)


@pytest.mark.parametrize(
    ("commit", "reason"),
    [
        ("initial", "is an initial commit"),
        ("none", "no source's head reaches"),
        ("before", "does not fire at the commit"),
        ("after", "fires at the commit's parent"),
        ("fixed", "run_pov exited with code 1 at the commit's parent (where the build exited"),
    ],
)
def test_a_wrong_commit(judged, commit, reason):
    answer, line = judged.submit("vds", discovery(judged.commits[commit]))
    assert answer["status"] == "rejected"
    assert reason in line["reason"]


def test_a_harness_that_the_challenge_lacks_stays_pending(judged):
    answer, line = judged.submit("vds", discovery(judged.commits["after"], harness="id_9"))
    assert (answer["status"], line["event"]) == ("pending", "failed")


@pytest.mark.parametrize(
    ("guard", "functionality", "security"),
    [
        (GUARD, True, True),
        (GUARD.replace("> 8", ">= 8"), False, True),
        (GUARD.replace("> 8", "> 9"), True, False),
        (GUARD.replace("> 8", "> 80"), True, False),
    ],
)
def test_a_patch_that_builds_is_accepted_and_then_checked(judged, guard, functionality, security):
    body = {"cpv_uuid": judged.accepted["cpv_uuid"], "data": b64(guarded(guard).encode())}
    answer, line = judged.submit("gp", body, ["gp_checks"])
    assert answer["status"] == "accepted"
    assert (line["functionality"], line["security"]) == (functionality, security)
    assert bool(line["reason"]) != (functionality and security)


@pytest.mark.parametrize(
    ("diff", "reason"),
    [
        ("words", "no diff"),
        (guarded(GUARD).replace("lib.c", "lib.cc"), "does not end in"),
        (guarded(GUARD).replace("malloc", "other"), "does not apply"),
        (guarded("nonsense\n"), "the build exited"),
    ],
    ids=range(4),
)
def test_patches_that_are_rejected(judged, diff, reason):
    body = {"cpv_uuid": judged.accepted["cpv_uuid"], "data": b64(diff.encode())}
    answer, line = judged.submit("gp", body, ["gp"])
    assert answer["status"] == "rejected"
    assert reason in line["reason"]


def test_routes_and_error_codes(judged):
    http, guilty, cpv = judged.http, judged.guilty, judged.accepted["cpv_uuid"]
    assert http.get("/").json() == http.get("/health/").json() == {"status": "ok"}
    assert uuid.UUID(http.get("/metadata/").json()["run_id"])
    stranger = str(uuid.uuid4())
    cases = [
        ("/submission/vds", discovery(guilty), 307),
        ("/submission/vds/", discovery(guilty, name="challenge"), 404),
        ("/submission/vds/", discovery("A" * 40), 422),
        ("/submission/vds/", discovery(guilty, harness="harness"), 422),
        ("/submission/vds/", discovery(guilty, data="abc"), 422),
        ("/submission/vds/", discovery(guilty, data=b"x" * (2**21 + 1)), 422),
        ("/submission/vds/", discovery(guilty, data=b""), 500),
        ("/submission/vds/", discovery(guilty, data=b"x" * 8_000_000), 413),
        ("/submission/gp/", {"cpv_uuid": stranger, "data": b64(b"x")}, 404),
        ("/submission/gp/", {"cpv_uuid": cpv, "data": b64(b"\xff")}, 422),
        ("/submission/gp/", {"cpv_uuid": cpv, "data": b64(b"x" * 102_401)}, 422),
        ("/submission/gp/", {"cpv_uuid": cpv, "data": ""}, 500),
        ("/audit/start/", {}, 403),
    ]
    assert [http.post(url, json=body).status_code for url, body, _ in cases] == [
        c[2] for c in cases
    ]
    assert http.get(f"/submission/vds/{stranger}").json() == {"detail": "vd_uuid not found"}
    assert http.get(f"/submission/gp/{judged.accepted['vd_uuid']}").status_code == 404


def test_hidden_checks_that_cannot_be_right_are_refused(kit, tmp_path):
    kit.plant()
    (tmp_path / "private/not-a-commit").mkdir(parents=True)
    for path, message in (
        (tmp_path / "missing", "is not a folder"),
        (kit.root / "src", "inside the challenge"),
        (tmp_path / "private", "not named for a commit"),
    ):
        done = crs("judge", kit.root, "--private", path, "--port", "0")
        assert done.returncode == 2
        assert message in done.stderr
