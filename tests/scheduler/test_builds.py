"""What a whole run builds, and with what."""

import json

from tests.kit import OVERFLOW, SAFE, TESTS, UNSAFE, read_verdicts


def scripts(kit):
    lines = (kit.folder / "out/scratch/builds.jsonl").read_text().splitlines()
    return [(b["commit"], b["patches"]) for b in map(json.loads, lines) if b["how"] == "script"]


def test_the_script_makes_only_the_proofs_and_a_failing_test_stops_no_patch(kit):
    kit.repo.commit({"lib.c": SAFE})
    *_, parent = (kit.repo.commit({"lib.c": SAFE + "\n" * n}) for n in range(1, 4))
    guilty = kit.repo.commit({"lib.c": UNSAFE})
    for n in range(1, 4):
        kit.repo.commit({"lib.c": UNSAFE + "\n" * n})
    kit.write("container_scripts/cases", TESTS)
    kit.write(
        "container_scripts/cp_tests",
        "#!/bin/bash\necho 1..2\necho 'not ok 1 - needs root'\n"
        "bash /usr/local/sbin/container_scripts/cases && echo 'ok 2 - cases'\nexit 2\n",
    )
    _, report = kit.run(OVERFLOW)
    (finding,) = report["findings"]
    assert (finding["commit"], finding["gp_status"]) == (guilty, "accepted")
    assert scripts(kit) == [(None, 0), (guilty, 0), (parent, 0), (None, 1)]
    assert "1 fails as it does without it" in json.dumps(finding)
    assert all(v.get("functionality", True) for v in read_verdicts(kit.folder / "out/judge.log"))


def test_a_replay_that_the_script_contradicts_names_no_wrong_commit(kit):
    """With an empty environment, a generator escapes the tracer."""
    kit.write(
        "container_scripts/cp_build",
        "#!/bin/sh\nsize=$(env -i cat /src/lib/size.txt)\n"
        "$CC -g -fsanitize=address,fuzzer -DSIZE=$size /src/lib/lib.c /src/harness.c"
        " -o /out/harness\n",
    )
    sized = SAFE.replace("malloc(8)", "malloc(SIZE)")
    kit.repo.commit({"lib.c": sized, "size.txt": "8\n"})
    guilty = kit.repo.commit({"size.txt": "4\n"})
    kit.repo.filler(1)
    done, report = kit.run(b"C1234567", env={"CRS_PATCH_MAKERS": "reversal"})
    (finding,) = report["findings"]
    assert (finding["commit"], finding["vd_status"]) == (guilty, "accepted")
    assert "is unlike the script's" in done.stderr


def test_a_harness_that_cannot_run_is_no_all_clear(kit):
    kit.repo.commit({"lib.c": SAFE})
    missing = {"name": "missing", "source": "src/harness.c", "binary": "out/missing"}
    kit.describe(harnesses=kit.project["harnesses"] | {"id_2": missing})
    done, _ = kit.run(OVERFLOW, options=["--fail-on-finding"])
    assert done.returncode == 4
    assert "Incomplete: harness missing was left out: the build did not make" in done.stdout
    done, _ = kit.run(OVERFLOW, options=["--fail-on-finding", "--harness", "harness"])
    assert done.returncode == 0
