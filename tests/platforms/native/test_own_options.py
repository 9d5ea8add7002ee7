"""What counts as a crash in a project of `crs init`, in a replay and in the search alike."""

from contextlib import contextmanager

import pytest

from crs.build.checks.setup_crash import setup_fault
from crs.build.replay.run import interpret
from crs.config import Settings
from crs.domain import HEAD, BuildSpec, BuildVariant, SandboxChoice
from crs.platforms.engine import FuzzRound
from crs.platforms.factory import open_builds, open_challenge
from crs.platforms.native.engine import LibFuzzer
from crs.store.files import Blobs
from tests.kit import HARNESS, INCLUDES, Repo
from tests.platforms.until import found, until
from tests.scaffold.projects import init

FUZZ = BuildSpec(variant=BuildVariant.FUZZ)
LIBRARY = (
    INCLUDES
    + """
#include <stdio.h>
#include <unistd.h>

char *volatile kept;
static int leaks_always;

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    leaks_always = !access("/out/leaky", F_OK);
    return !access("/out/quiet", F_OK) && close(2);
}

__attribute__((noinline)) static void keep(void) { char local[16]; kept = local; }
__attribute__((noinline)) static void lose(void) { kept = malloc(7); kept = 0; }

int handle(const unsigned char *data, size_t size)
{
    if (leaks_always)
        lose();
    if (size && *data == 'L')
        lose();
    if (size && *data == 'N')
        kept = malloc(9), kept = 0;
    if (size < 8 || memcmp(data + 1, "-------", 7) || size != 40)
        return 0;
    switch (*data) {
    case 'B': return data[size];
    case 'C': return close(2);
    case 'H': for (;;) sleep(1);
    case 'M': free(kept = malloc(size << 50)); break;
    case 'O': free(kept = malloc(size << 23)); break;
    case 'R': keep(); return *kept;
    case 'X': _exit(0);
    }
    return 0;
}
"""
)


def command(letter):
    return letter.encode().ljust(40, b"-")


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("own") / "lib")
    repo.commit({"lib.c": LIBRARY, "fuzz/f.c": HARNESS})
    root, _ = init(repo)
    challenge = open_challenge(root, root.parent / "scratch")
    with open_builds(challenge, SandboxChoice.LOCAL, Settings(pov_timeout=1), 1) as builds:
        yield builds


@contextmanager
def having(builds, **files):
    """Files in out/ of both builds."""
    paths = {}
    for spec in (HEAD, FUZZ):
        with builds.built(spec) as workspace:
            for name, text in files.items():
                paths[workspace.root / "out" / name.replace("options", "f.options")] = text
    for path, text in paths.items():
        path.write_text(text)
    yield
    for path in paths:
        path.unlink()


def listed(builds, *inputs):
    replays = builds.replay(HEAD, "id_1", inputs)
    assert all(replay.clean or replay.sanitizers for replay in replays), replays
    names = builds.challenge.project.sanitizers
    return [names[replay.sanitizers[0]] if replay.fired else "" for replay in replays]


def fuzz(builds, seconds=60, done=None, **fields):
    fuzz_round = FuzzRound("id_1", seconds, **fields)
    with builds.built(FUZZ) as workspace:
        result = LibFuzzer().fuzz(workspace, until(done, fuzz_round) if done else fuzz_round)
    assert result.problem == ""
    return {data for group in result.crashes.values() for data in group}


def test_the_search_and_a_replay_agree_on_the_defaults(builds):
    inputs = [command("R"), b"Leak", command("M"), command("O"), command("C")]
    use, leak = "AddressSanitizer: stack-use-after-return", "LeakSanitizer: detected memory leaks"
    assert listed(builds, *inputs) == [use, leak, "", "", ""]
    assert fuzz(builds, seeds=inputs, mutate=False) == set(inputs[:2])


@pytest.mark.parametrize(
    "leaks", ["detect_leaks = 0", "[asan]\r\n Detect_Leaks: '0' ; later", "[lsan]\ndetect_leaks=0"]
)
def test_they_agree_on_a_harness_s_own_options(builds, leaks):
    options = (
        f"\ufeff[ASan]\r\ndetect_stack_use_after_return = 0 # slow\r\n"
        f"[libfuzzer]\nmalloc_limit_mb = 100\n{leaks}\n"
    )
    inputs = [command("R"), b"Leak", command("O")]
    with having(builds, options=options):
        assert listed(builds, *inputs) == ["", "", "libFuzzer: out-of-memory"]
        assert fuzz(builds, seeds=inputs, mutate=False) == {command("O")}


def test_a_hang_fires_though_it_outlasts_the_limit_of_a_replay(builds):
    with having(builds, options="[libfuzzer]\ntimeout = 1\n"):
        assert listed(builds, command("H")) == ["libFuzzer: timeout"]
        assert fuzz(builds, seeds=[command("H"), b"a"], mutate=False) == {command("H")}


@pytest.mark.slow
def test_many_hangs_are_sorted_from_the_inputs_that_end(builds):
    inputs = [b"a", *[command("H")] * 5, b"b", command("B"), command("H"), b"c"]
    with builds.built(BuildSpec(variant=BuildVariant.COVERAGE)) as workspace:
        (workspace.root / "out/f.options").write_text("[libfuzzer]\ntimeout = 1\n")
        seen = LibFuzzer().observe(workspace, "id_1", inputs)
    assert (seen.hung, seen.crashed) == ({1, 2, 3, 4, 5, 8}, {7})
    assert max(seen.lines["lib", "lib.c"].values()) >= 3


@pytest.mark.parametrize("turn", [0, 1])
def test_every_round_reports_each_leak_that_joins_the_corpus(builds, tmp_path, turn):
    corpus, offered = Blobs(tmp_path, "sha1"), [b"Leak", b"Next leak"]
    # No input is long enough to hang, which would take five seconds.
    with having(builds, options="[libfuzzer]\nmax_len = 20\n"):
        inputs = fuzz(builds, 1, corpus=corpus, seeds=[b"a"], offered=offered, number=turn)
    assert {data[:1] for data in inputs} == {b"L", b"N"}


def test_a_leak_on_every_input_hides_no_other_bug(builds):
    seeds = [b"%d" % number for number in range(30)] + [command("B")]
    with having(builds, leaky="", options="[libfuzzer]\ntimeout = 1\n"):
        assert listed(builds, b"\n") == ["LeakSanitizer: detected memory leaks"]
        assert setup_fault(builds, "id_1") == ""
        assert command("B") in fuzz(builds, done=found(b"B"), seeds=seeds)


def test_a_replay_shows_a_hidden_report_and_notices_a_silent_exit(builds):
    with having(builds, quiet=""):
        assert listed(builds, command("B"), b"a") == ["AddressSanitizer: heap-buffer-overflow", ""]
    (replay,) = builds.replay(HEAD, "id_1", [command("X")])
    assert replay.reason.startswith("the harness failed with no report")


def test_a_leak_check_that_cannot_run_is_not_taken_for_the_harness_s_failure():
    output = "==1==LeakSanitizer has encountered a fatal error.\nlibfuzzer exit=1\n"
    assert "needs ptrace" in interpret(output, "", {"id_1": "LeakSanitizer: detected"}).reason
