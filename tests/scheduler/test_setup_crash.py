"""A harness that crashes whatever the input: the environment's fault, or a bug."""

import time
from contextlib import closing, contextmanager

import pytest

from crs.build.checks.challenge import check_harness
from crs.build.checks.setup_crash import setup_fault
from crs.domain import (
    Blame,
    Finding,
    FindingState,
    Input,
    InputState,
    Pov,
    Submission,
    SubmissionState,
)
from crs.scheduler.clock import Clock
from crs.scheduler.cores import Cores
from crs.scheduler.steps.intake import take_in
from crs.scheduler.steps.prepare import build_head
from crs.scheduler.steps.run_store import RunStore
from crs.scheduler.wiring import Wiring
from crs.store.output_folder import OutputFolder
from crs.store.records import Store
from tests.kit import INCLUDES, OVERFLOW, SAFE, UNSAFE, reproducer

HEADERS = INCLUDES + "#include <stdio.h>\n"
NEEDS_FILE = 'fgetc(fopen("/etc/absent.conf", "r"));'
OPTIONAL_FILE = 'fopen("/etc/optional.conf", "r");'
NULL = "*(volatile int *)0 = 1;"
# It takes only inputs that start with C, and no constant says so.
ON_INVALID = f"if (size < 1 || data[0] != 67) {NULL}"


def starting_with(statements, code=SAFE):
    return {"lib.c": HEADERS + code.replace("int first;", f"int first;\n    {statements}")}


@contextmanager
def wired(kit, builds):
    folder = OutputFolder(kit.folder / "out")
    with closing(RunStore.in_folder(folder.state)) as store:
        clock = Clock(3600, 0, time.monotonic())
        corpora = folder.corpora(["id_1"])
        yield Wiring(store, builds, Cores(1), clock, None, None, corpora, folder.root, None, None)


@pytest.mark.parametrize(
    ("history", "said"),
    [
        ((NULL, NULL + ";"), "SEGV in handle at /src/lib/lib.c:11), and no older commit runs"),
        (("", NEEDS_FILE), "it did not find /etc/absent.conf"),
        (("does not build", OPTIONAL_FILE, OPTIONAL_FILE + NULL), ""),
        (("return data[size];",), ""),
        ((f"if (size < 1 || data[0] != 'M') {NULL}",), ""),
    ],
    ids=["always", "a file of the image", "a later commit's bug", "past the end", "invalid input"],
)
def test_it_is_the_environments_fault_until_shown_otherwise(kit, history, said):
    for statements in history:
        kit.repo.commit(starting_with(statements))
    with kit.builds() as builds:
        check = check_harness(builds, "id_1", builds.challenge.project.harnesses["id_1"])
    assert (check.ok, check.required) == (False, bool(said))
    assert (said or "it crashes on a single newline") in check.detail


def test_one_input_that_gets_past_the_crash_clears_the_harness(kit):
    kit.repo.commit(starting_with(ON_INVALID))
    with kit.builds() as builds:
        assert setup_fault(builds, "id_1", [b"invalid"])
        assert not setup_fault(builds, "id_1", [b"Cok"])
        assert not setup_fault(builds, "id_1")


def test_a_pov_with_another_crash_is_a_finding(kit):
    kit.repo.commit(starting_with(ON_INVALID, UNSAFE))
    with kit.builds() as builds, wired(kit, builds) as parts:
        assert setup_fault(builds, "id_1")
        with parts.store.write() as records:
            records.inputs.put(
                Input(pov=parts.store.pov("id_1", OVERFLOW), bucket="", origin="given")
            )
        take_in(parts.store, builds, parts.clock, parts.search)
        with parts.store.read() as records:
            assert [f.crash.kind for f in records.findings.where()] == ["heap-buffer-overflow"]


def test_a_seed_keeps_the_harness_in_the_search(kit):
    kit.repo.commit(starting_with(ON_INVALID))
    kit.write("src/corpus/seed", "Cok")
    with kit.builds() as builds, wired(kit, builds) as parts:
        build_head(parts.store, builds, parts.search)
        with parts.store.read() as records:
            assert not records.fuzz_stats["id_1"].broken


def test_a_resume_in_a_broken_environment_loses_nothing(kit):
    kit.repo.commit(starting_with('if (getenv("BROKEN")) ' + NULL, UNSAFE))
    with kit.builds() as builds:
        real = reproducer(builds, OVERFLOW).crash
    kit.write(".env.docker", "BROKEN=1\n")
    with kit.builds() as builds, wired(kit, builds) as parts:
        stored = {"real": (OVERFLOW, real), "set-up": (b"a", reproducer(builds, b"a").crash)}
        with parts.store.write() as records:
            for key, (data, crash) in stored.items():
                pov = parts.store.pov("id_1", data)
                records.findings.put(
                    Finding(id=key, pov=pov, crash=crash, sanitizer="", found_at=0)
                )
                records.inputs.put(
                    Input(pov=pov, bucket=key, state=InputState.SAME_BUG, finding=key)
                )
        parts.reopen()
        take_in(parts.store, builds, parts.clock, parts.search)
        with parts.store.read() as records:
            assert [finding.id for finding in records.findings.where()] == ["real"]
            assert [i.bucket for i in records.inputs.where(state=InputState.DISCARDED)] == [
                "set-up"
            ]
        parts.reopen()
        with parts.store.read() as records:
            assert [i.bucket for i in records.inputs.where(state=InputState.NEW)] == ["set-up"]


def test_a_run_opens_no_finding_for_it_and_does_not_pass(kit):
    kit.repo.commit(starting_with(NEEDS_FILE))
    done, report = kit.run(b"a", options=["--jobs", "1"])
    assert (done.returncode, report["status"], report["findings"]) == (2, "failed", [])
    assert "crashes in its set-up" in done.stderr


def test_a_resume_withdraws_only_what_is_unsubmitted_and_no_longer_fires(kit):
    """The stored findings are those of a start at which the file was missing."""
    kit.repo.commit(starting_with('if (!getenv("READY")) ' + NEEDS_FILE, UNSAFE))
    with kit.builds() as builds:
        stale = reproducer(builds, b"a").crash
    kit.write(".env.docker", "READY=1\n")
    with kit.builds() as builds:
        real = reproducer(builds, OVERFLOW).crash
    stored = {
        "00000001": (b"a", stale, SubmissionState.READY),
        "00000002": (b"b", stale, SubmissionState.REJECTED),
        "00000003": (OVERFLOW, real, None),
        "00000004": (OVERFLOW + b"x", stale, None),
    }
    assert kit.run(b"clean", options=["--jobs", "1"])[0].returncode == 0
    settled = {"state": FindingState.PATCH_SEARCHED, "blame": Blame(reason="initial")}
    with closing(Store.in_folder(kit.folder / "out/state")) as store, store.write() as records:
        for key, (data, crash, state) in stored.items():
            pov = Pov(harness="id_1", blob=store.blobs.put(data))
            finding = Finding(id=key, pov=pov, crash=crash, sanitizer="id_3", found_at=0)
            records.findings.put(finding.replace(**settled))
            records.inputs.put(Input(pov=pov, bucket=key, state=InputState.SAME_BUG, finding=key))
            if state:
                line = Submission(kind="vd", subject=key * 5, finding=key, pov=pov, state=state)
                records.submissions.put(line)
    done, report = kit.run(b"clean", options=["--jobs", "1"])
    assert [f["id"] for f in report["findings"]] == ["00000002", "00000003"]
    assert done.stderr.count("withdrawn") == 2
    with closing(Store.in_folder(kit.folder / "out/state")) as store, store.read() as records:
        assert [line.finding for line in records.submissions.where()] == ["00000002"]
        assert records.inputs.count(finding="00000003") == 2
