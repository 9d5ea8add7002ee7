from concurrent.futures import ThreadPoolExecutor
from unittest import mock

from crs.build.project_tests import Suite
from crs.build.replay.run import could_not_run, interpret, replay_many
from crs.code.diff import write_diff
from crs.code.text import split_lines
from crs.domain import HEAD, BuildSpec, Outcome, Patch
from crs.findings.bisect_oracle import commit_and_parent
from tests.build.journal import journal
from tests.kit import INCLUDES, OVERFLOW, SAFE, SANITIZERS, UNSAFE, Kit, snapshot


def at(commit):
    return BuildSpec(source="lib", commit=commit)


def outcomes(builds, spec, *inputs):
    return [replay.outcome for replay in builds.replay(spec, "id_1", inputs)]


def test_three_outcomes_and_the_challenge_is_left_alone(kit):
    safe = kit.repo.commit({"lib.c": SAFE})
    broken = kit.repo.commit({"lib.c": "not C"})
    kit.repo.commit({"lib.c": UNSAFE})
    before = snapshot(kit.root)
    with kit.builds() as builds:
        fired, clean = builds.replay(HEAD, "id_1", [OVERFLOW, b"Ca"])
        assert (fired.sanitizers, fired.crash.kind) == (("id_1",), "heap-buffer-overflow")
        assert clean.clean
        assert outcomes(builds, at(broken), OVERFLOW) == [Outcome.COULD_NOT_RUN]
        assert outcomes(builds, at(safe), OVERFLOW) == [Outcome.CLEAN]
        assert outcomes(builds, HEAD, OVERFLOW) == [Outcome.FIRED]
    assert snapshot(kit.root) == before
    assert not (kit.folder / "scratch/workspaces").exists()


def test_replay_cached_runs_only_what_has_no_verdict_on_that_build(kit):
    guilty = kit.plant()
    with (
        kit.builds() as builds,
        mock.patch("crs.build.manager.replay_many", wraps=replay_many) as ran,
    ):
        builds.replay(HEAD, "id_1", [OVERFLOW])
        replays = builds.replay_cached(HEAD, "id_1", [b"Ca", OVERFLOW, b"Ca"])
        assert [replay.fired for replay in replays] == [False, True, False]
        assert builds.replay_cached(
            commit_and_parent(builds, "lib", guilty)[1], "id_1", [OVERFLOW]
        )[0].clean
        builds.replay(HEAD, "id_1", [OVERFLOW])
        batches = [call.args[2] for call in ran.call_args_list]
        assert batches == [[OVERFLOW], [b"Ca"], [OVERFLOW], [OVERFLOW]]

        ran.side_effect = [[could_not_run("it timed out")], mock.DEFAULT]
        assert not builds.replay_cached(HEAD, "id_1", [b"Cb"])[0].clean
        assert builds.replay_cached(HEAD, "id_1", [b"Cb"])[0].clean


def test_each_spec_is_built_once_across_threads_and_restarts(kit):
    guilty = kit.plant()
    with kit.builds() as builds:
        made = list(ThreadPoolExecutor(4).map(builds.build, [HEAD, at(guilty)] * 3))
        assert all(build.ok for build in made)
        assert len(journal(kit)) == 2
    with kit.builds() as builds:
        assert outcomes(builds, at(guilty), OVERFLOW) == [Outcome.FIRED]
        assert len(journal(kit)) == 2
    kit.write("src/harness.c", "int LLVMFuzzerTestOneInput(void *d, long n) { return 0; }\n")
    with kit.builds() as builds:
        assert outcomes(builds, at(guilty), OVERFLOW) == [Outcome.CLEAN]


def test_builds_are_incremental_and_use_the_compiler_cache(kit):
    kit.write("container_scripts/cp_build", "#!/bin/sh\nmake -f /src/Makefile >/out/log\n")
    first = kit.repo.commit({"lib.c": SAFE, "other.c": "int other;\n"})
    second = kit.repo.commit({"lib.c": UNSAFE})
    kit.repo.filler(1)
    with kit.builds() as builds:
        builds.build(at(second).replace(scripted=True))
        with builds.built(at(first).replace(scripted=True)) as workspace:
            log = (workspace.root / "out/log").read_text()
        assert "lib.c" in log
        assert "other.c" not in log
        assert any(path.name.endswith("R") for path in builds.config.ccache.rglob("*"))


def test_a_header_that_make_does_not_track_is_not_left_stale(kit):
    code = '#include "size.h"\n' + SAFE.replace("malloc(8)", "malloc(SIZE)")
    roomy = kit.repo.commit({"lib.c": code, "size.h": "#define SIZE 8\n"})
    kit.repo.commit({"size.h": "#define SIZE 4\n"})
    with kit.builds() as builds:
        assert outcomes(builds, HEAD, b"C1234567") == [Outcome.FIRED]
        assert outcomes(builds, at(roomy), b"C1234567") == [Outcome.CLEAN]


def test_a_shared_library_outside_out_is_restored_with_its_build(kit):
    kit.write(
        "container_scripts/cp_build",
        "#!/bin/sh\nF='-g -fsanitize=address'\n$CC $F -shared -fPIC /src/lib/lib.c -o /work/l.so\n"
        "$CC $F,fuzzer /src/harness.c /work/l.so -o /out/harness\n",
    )
    safe = kit.repo.commit({"lib.c": SAFE})
    kit.repo.commit({"lib.c": UNSAFE})
    with kit.builds() as builds:
        found = [outcomes(builds, spec, OVERFLOW)[0] for spec in (HEAD, at(safe), HEAD)]
    assert found == [Outcome.FIRED, Outcome.CLEAN, Outcome.FIRED]


def test_a_patch_is_taken_off_again_and_one_that_does_not_apply_is_no_build(kit):
    guilty = kit.plant()
    diff = kit.repo.git("diff", guilty, f"{guilty}~") + "\n"
    patched = BuildSpec(patches=(Patch(source="lib", diff=diff),))
    with kit.builds() as builds:
        assert outcomes(builds, patched, OVERFLOW) == [Outcome.CLEAN]
        assert outcomes(builds, HEAD, OVERFLOW) == [Outcome.FIRED]
        assert Suite(builds).judge(patched).ok
        assert "does not apply" in builds.build(BuildSpec(patches=patched.patches * 2)).problem


def test_what_an_old_revision_left_behind_does_not_fail_a_patch(kit):
    rules = (kit.root / "src/Makefile").read_text().replace("-g ", "-MMD -g ")
    kit.write("src/Makefile", rules + "-include /work/lib/lib.d\n")
    old = kit.repo.commit({"lib.c": '#include "old.h"\n' + SAFE, "old.h": "\n"})
    kit.repo.commit({"lib.c": UNSAFE, "old.h": None})
    diff = write_diff("lib.c", split_lines(UNSAFE), split_lines(SAFE))
    with kit.builds() as builds:
        assert builds.build(at(old)).ok
        assert builds.build(BuildSpec(patches=(Patch(source="lib", diff=diff),))).ok


def test_a_library_that_the_challenge_ships_stays_in_the_workspace(kit):
    guilty = kit.plant()
    kit.write("src/vendor.so", "prebuilt")
    with kit.builds() as builds:
        assert [builds.build(spec).products for spec in (HEAD, at(guilty))] == [(), ()]


def test_a_hang_is_never_read_as_clean(kit):
    kit.repo.commit({"lib.c": INCLUDES + "int handle(const char *d, size_t n) { for (;;); }"})
    with kit.builds(pov_timeout=1) as builds:
        assert outcomes(builds, HEAD, b"a") == [Outcome.COULD_NOT_RUN]
        assert outcomes(builds, HEAD, b"a", b"b") == [Outcome.COULD_NOT_RUN] * 2


def test_undefined_behaviour_counts_only_where_it_is_listed(tmp_path):
    code = "int handle(const char *d, long n) { int big = 2147483647; return big + (int)n; }"
    kit = Kit(tmp_path, sanitize="address,undefined")
    kit.repo.commit({"lib.c": code})
    with kit.builds() as builds:
        assert outcomes(builds, HEAD, b"a") == [Outcome.CLEAN]
    kit.describe(sanitizers={"id_4": "runtime error: signed integer overflow"})
    with kit.builds() as builds:
        assert builds.replay(HEAD, "id_1", [b"a"])[0].sanitizers == ("id_4",)


def test_a_harness_that_could_not_start_is_not_clean():
    output = "error while loading shared libraries\nlibfuzzer exit=127\n"
    assert interpret(output, "", SANITIZERS).outcome is Outcome.COULD_NOT_RUN
