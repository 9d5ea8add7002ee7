"""What a scratch folder gives a later run, whose head has moved."""

import json
import os

import pytest

from crs.build.manager import PROVISIONAL
from crs.build.prune import prune
from crs.domain import HEAD, BuildSpec, BuildVariant
from tests import java_kit
from tests.build.journal import journal
from tests.kit import OVERFLOW, SAFE, UNSAFE

FUZZ = BuildSpec(variant=BuildVariant.FUZZ)


@pytest.fixture(autouse=True)
def _no_build_is_quick(monkeypatch):
    monkeypatch.setattr("crs.build.manager.QUICK_SECONDS", 0)


def made(kit):
    return [json.loads(line)["how"] for line in journal(kit)]


def fires(builds, spec):
    return builds.replay(spec, "id_1", [OVERFLOW])[0].fired


def test_a_provisional_build_has_the_change_and_is_never_taken_for_the_head(kit):
    kit.write(
        "container_scripts/cp_build",
        "#!/bin/sh\nsize=$(env -i cat /src/lib/size.txt)\n"  # This escapes the tracer.
        "$CC -g -fsanitize=address,fuzzer -DSIZE=$size /src/lib/lib.c /src/harness.c"
        " -o /out/harness\n",
    )
    safe, unsafe = (code.replace("malloc(8)", "malloc(SIZE)") for code in (SAFE, UNSAFE))
    kit.repo.commit({"lib.c": safe, "size.txt": "8\n"})
    with kit.builds() as builds:
        assert not builds.starts_provisionally
        assert not fires(builds, HEAD)
    # The recorded commit is no longer on any branch.
    kit.repo.git("commit", "--amend", "-qm", "reworded")
    kit.repo.commit({"lib.c": unsafe, "size.txt": "64\n"})
    with kit.builds() as builds:
        assert builds.starts_provisionally
        assert fires(builds, PROVISIONAL)
        assert made(kit) == ["script", "incremental"]
        assert not fires(builds, HEAD)
        assert not builds.starts_provisionally
        assert not fires(builds, FUZZ)
        assert made(kit)[2:] == ["script", "incremental"]


@pytest.mark.slow
def test_java_starts_from_the_full_build_of_an_earlier_run(tmp_path):
    kit = java_kit.JavaKit(tmp_path)
    kit.write(".env.docker", "")  # The kit's own hides the compiler's module.
    kit.repo.commit({java_kit.LIB: java_kit.SAFE})
    with kit.builds() as builds:
        assert builds.build(HEAD).ok
    kit.repo.commit({java_kit.LIB: java_kit.UNSAFE})
    with kit.builds() as builds:
        assert builds.replay(PROVISIONAL, "id_1", [java_kit.INJECTION])[0].fired
        assert builds.cached(HEAD) is None
    assert made(kit) == ["script", "incremental"]


def test_what_cannot_be_followed_is_left_to_the_script(kit):
    first = kit.repo.commit({"lib.c": SAFE})
    with kit.builds() as builds:
        builds.build(HEAD)
    kit.repo.commit({"new.c": "int added;\n"})
    with kit.builds() as builds:
        assert builds.build(PROVISIONAL).problem == "lib/new.c is added"
        assert not builds.starts_provisionally
        assert builds.build(BuildSpec(source="lib", commit=first, scripted=True)).ok
        builds.disable_incremental("it was wrong")
    kit.repo.commit({"new.c": None})
    with kit.builds() as builds:
        assert not builds.starts_provisionally
    assert made(kit) == ["script"]


def test_a_recording_of_a_commit_that_is_gone_is_not_used(kit):
    kit.repo.commit({"lib.c": SAFE})
    with kit.builds() as builds:
        builds.build(HEAD)
    kit.repo.git("commit", "--amend", "-qm", "reworded")
    kit.repo.git("reflog", "expire", "--expire=now", "--all")
    kit.repo.git("gc", "-q", "--prune=now")
    with kit.builds() as builds:
        assert builds.build(PROVISIONAL).problem == "no build is recorded"


def test_the_build_of_an_older_commit_is_not_taken_for_a_rewound_head(kit, monkeypatch):
    monkeypatch.setattr("crs.build.manager._SLOW_SECONDS", 0)  # So the older one is recorded too.
    kit.write(
        "container_scripts/cp_build",
        "#!/bin/sh\nset -e\ncd /src/lib\n"
        '[ "$(git rev-parse HEAD)" != "$(git rev-parse main)" ] || [ -f new.c ]\n'
        "make -s -f /src/Makefile\n",
    )
    old = kit.repo.commit({"lib.c": SAFE})
    kit.repo.commit({"new.c": "int added;\n"})
    with kit.builds() as builds:
        assert all(builds.build(spec).ok for spec in (HEAD, BuildSpec(source="lib", commit=old)))
        assert len(builds.recordings()) == 2
    kit.repo.git("reset", "--hard", old)
    with kit.builds() as builds:
        assert not builds.build(HEAD).ok
        assert [each.at_head for each in builds.recordings()] == [True]


def test_the_fingerprint_follows_all_that_is_built_but_the_commits(kit):
    def describe(commit):
        kit.describe(cp_sources={"lib": {"ref": commit}})

    describe(kit.repo.commit({"lib.c": SAFE}))
    kit.write("src/library.a", "a" * (2 << 20))
    seen = [kit.open().fingerprint]
    describe(kit.repo.commit({"lib.c": UNSAFE, "new.c": "\n"}))
    assert kit.open().fingerprint == seen[0]
    for change in (
        lambda: kit.write("src/library.a", "b" * (2 << 20)),
        lambda: (kit.root / "src/library.a").chmod(0o755),
        lambda: kit.write("src/lib/submodule/code.c", "int one;\n"),
        lambda: kit.write("src/lib/submodule/code.c", "int two;\n"),
        lambda: kit.write("src/harness.c", "\n"),
    ):
        change()
        seen.append(kit.open().fingerprint)
    assert len(set(seen)) == len(seen)


def test_another_compiler_shares_no_build(kit, monkeypatch):
    kit.repo.commit({"lib.c": SAFE})
    with kit.builds() as builds:
        key = builds.key(HEAD)
    monkeypatch.setattr("crs.sandbox.bubblewrap._COMPILERS", ("sh",))
    with kit.builds() as builds:
        assert builds.key(HEAD) != key


def test_pruning_bounds_the_folder_and_keeps_what_the_next_head_needs(kit, monkeypatch):
    monkeypatch.setattr("crs.build.prune._RECORDINGS", 1)
    monkeypatch.setattr("crs.build.prune._JOURNAL_LINES", 1)
    scratch = kit.folder / "scratch"
    for code in (SAFE, UNSAFE):
        for path in (*scratch.glob("builds/*"), *scratch.glob("contents/*")):
            os.utime(path, (0, 0))
        head = kit.repo.commit({"lib.c": code})
        with kit.builds() as builds:
            assert builds.build(HEAD).ok
        (scratch / "builds/.half-written").mkdir()
        prune(builds.challenge)
    for pattern in ("builds/*", "contents/*", "mirrors/*", "recordings/*/*"):
        assert len(list(scratch.glob(pattern))) == 1, pattern
    assert len(journal(kit)) == 1
    kit.repo.filler(1)
    with kit.builds() as builds:
        assert builds.starts_provisionally
        assert [each.commits for each in builds.recordings()] == [{"lib": head}]
