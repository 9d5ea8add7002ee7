"""The engine hands over every crash, however the harness ends or hides it."""

import subprocess

import pytest

from crs.build.workspace import sandbox_tools
from crs.domain import HEAD, BuildSpec, BuildVariant, Strategy
from crs.platforms.engine import FuzzRound
from crs.platforms.native.engine import LibFuzzer
from crs.platforms.native.toolchain import NativeToolchain
from crs.store.files import Blobs
from tests.kit import HARNESS, INCLUDES, Kit
from tests.platforms.until import crashed, found, until

FUZZ = BuildSpec(variant=BuildVariant.FUZZ)
# One build serves every test: the letters of /out/mode say how it behaves.
MOODY = (
    INCLUDES
    + """
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
void __sanitizer_set_report_path(const char *path);

static char mode[8];
static void leave(int signal) { _exit(0); }

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    FILE *file = fopen("/out/mode", "r");

    if (file)
        fgets(mode, sizeof mode, file);
    if (strchr(mode, 'c'))
        close(2);
    if (strchr(mode, 'n'))
        freopen("/dev/null", "w", stderr);
    return 0;
}

int handle(const unsigned char *data, size_t size)
{
    if (strchr(mode, 'p'))
        __sanitizer_set_report_path("/tmp/elsewhere");
    if (!size && strchr(mode, 'e'))
        return data[-1];
    if (!size && strchr(mode, 'x'))
        exit(1);
    if (!size && strchr(mode, '_'))
        _exit(0);
    if (size == 1 && *data == '\\n' && strchr(mode, 'l'))
        abort();
    if (size == 4096 && *data == 'T' && strchr(mode, 't'))
        abort();
    if (size > 60 && strchr(mode, 'h') && (data[20] * 7 + data[40]) % 251 == 0)
        abort();
    if (size == 200 && strchr(mode, 'f')) {
        unsigned sums[2] = {0};

        /* Any change to the second half of one seed crashes. */
        for (size_t i = 0; i < size; i++)
            sums[i / 100] = sums[i / 100] * 33 + (data[i] ^ 'f') * 2654435761u;
        if (!sums[0] && sums[1])
            abort();
    }
    if (size && *data == 'B' && !strpbrk(mode, "fh"))
        return data[size];
    if (!size || !strchr(mode, 's'))
        return 0;
    if (*data == '0' || *data == '1')
        _exit(*data - '0');
    if (*data == 'K')
        raise(SIGKILL);
    if (*data == 'H')
        signal(SIGABRT, leave), abort();
    return 0;
}
"""
)


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    kit = Kit(tmp_path_factory.mktemp("moody"))
    kit.repo.commit({"lib.c": MOODY})
    with kit.builds() as builds:
        yield builds


def fuzz(builds, mode, done=None, spec=FUZZ, **fields):
    """Also checks that each kind of crash was told at once."""
    heard = {}
    fuzz_round = FuzzRound(
        "id_1", 60, on_crash=lambda key, data, _: heard.update({key: data}), **fields
    )
    with builds.built(spec) as workspace:
        (workspace.root / "out/mode").write_text(mode)
        result = LibFuzzer().fuzz(workspace, until(done, fuzz_round) if done else fuzz_round)
    assert heard.keys() == result.crashes.keys()
    return result


def inputs(result):
    return {data for group in result.crashes.values() for data in group}


@pytest.mark.parametrize("mode", ["e", "x", "_", "_c"])
def test_a_check_reports_the_empty_input_and_goes_on_past_it(builds, mode):
    result = fuzz(builds, mode, seeds=[b"a", b"Bug"], mutate=False)
    assert (inputs(result), result.progress.crashes, result.problem) == ({b"", b"Bug"}, 2, "")


def test_a_search_starts_though_both_inputs_that_libfuzzer_starts_with_crash(builds):
    result = fuzz(builds, "xl", found(b"B", b"\n"))
    assert {b"", b"\n"} < inputs(result)
    assert any(data.startswith(b"B") for data in inputs(result))
    assert result.problem == ""


@pytest.mark.parametrize("data", [b"0", b"1", b"Kill", b"Handled"])
def test_an_input_that_ends_the_process_with_no_artifact_is_recovered(builds, data):
    result = fuzz(builds, "s", seeds=[b"a", data, b"Bug that comes later"], mutate=False)
    assert result.crashes["silent"] == [data]
    assert (len(result.crashes), result.progress.crashes, result.problem) == (2, 2, "")


def test_a_checkpoint_recovers_such_inputs_and_blames_no_other(builds):
    result = fuzz(builds, "s", crashed(40), seeds=[b"a"])
    assert {data[:1] for data in result.crashes["silent"]} <= {b"0", b"1", b"K", b"H"}
    assert result.problem == ""


def test_a_checkpoint_does_not_retrace_libfuzzer_s_steps_to_the_same_crash(builds):
    result = fuzz(builds, "h", crashed(10), seeds=[b"a" * 64], strategy=Strategy.PLAIN)
    assert max(map(len, result.crashes.values())) == 3


def test_an_input_whose_mutants_crash_does_not_hold_up_the_others(builds):
    def done(progress, _):
        return progress.crashes >= 100 or progress.executions >= 50_000

    result = fuzz(builds, "f", done, seeds=[b"a", b"f" * 200], strategy=Strategy.PLAIN)
    assert 0 < result.progress.crashes < 100


def test_a_build_with_no_recovery_calls_such_an_end_a_problem(builds):
    result = fuzz(builds, "s", spec=HEAD, seeds=[b"a", b"0"], mutate=False)
    assert result.problem
    assert fuzz(builds, "s", spec=HEAD, seeds=[b"a"], mutate=False).problem == ""


@pytest.mark.parametrize(("mode", "read"), [("c", True), ("n", True), ("p", False)])
def test_a_hidden_report_loses_neither_the_input_nor_the_count(builds, mode, read):
    result = fuzz(builds, mode, seeds=[b"a", b"b", b"Bug"], mutate=False)
    assert (inputs(result), result.progress.crashes, result.problem) == ({b"Bug"}, 1, "")
    assert ("unread" not in result.crashes) == read
    assert result.progress.executions >= 4


def test_an_artifact_that_nothing_names_is_handed_over(builds):
    result = fuzz(builds, "n", spec=HEAD, seeds=[b"Bug"], mutate=False)
    assert (result.crashes, result.progress.crashes) == ({"unread": [b"Bug"]}, 1)


def test_offered_seeds_that_crash_in_the_merge_are_handed_over(builds, tmp_path):
    offered = [b"a", b"1", b"Bug", b"Kill", b"long and harmless"]
    result = fuzz(builds, "s", corpus=Blobs(tmp_path, "sha1"), offered=offered, mutate=False)
    assert result.crashes.pop("silent") == [b"1", b"Kill"]
    assert list(result.crashes.values()) == [[b"Bug"]]
    assert "unread" not in result.crashes


def test_a_seed_that_crashes_only_when_cut_short_does_not_stop_every_start(builds):
    result = fuzz(builds, "t", found(b"B"), seeds=[b"a", b"T" * 5000])
    assert b"T" * 4096 in inputs(result)
    assert any(data.startswith(b"B") for data in inputs(result))


@pytest.mark.parametrize(
    ("source", "link"),
    [
        (HARNESS + "int handle(const unsigned char *d, size_t n) { return 0; }", "$engine lib.a"),
        ("int main(void) { return 0; }", "unit.o $engine"),
    ],
    ids=["entry in an archive", "no entry"],
)
def test_other_programs_still_link_with_libfuzzer(tmp_path, source, link):
    (tmp_path / "unit.c").write_text(source)
    script = f"""
        export CRS_PATH=$PATH CRS_FLAGS=-g
        clang -c unit.c && ar rcs lib.a unit.o
        engine=$(find "$(clang -print-resource-dir)/" -name "libclang_rt.fuzzer-$HOSTTYPE.a")
        {sandbox_tools.assemble(tmp_path, NativeToolchain)}/bin/clang++ {link} -o program
        ./program -runs=0 && nm program"""
    env = {"PATH": "/usr/local/bin:/usr/bin:/bin", "CCACHE_DISABLE": "1"}
    said = subprocess.check_output(["bash", "-ec", script], cwd=tmp_path, env=env, text=True)
    assert "LLVMFuzzerCustomMutator" in said
