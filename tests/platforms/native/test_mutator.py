from dataclasses import replace

import pytest

from crs.commit_risk.rank import rank_commits
from crs.domain import HEAD, BuildSpec, BuildVariant, Strategy
from crs.fuzz.target_lines import find_target_lines
from crs.platforms.engine import FuzzRound, TargetLines
from crs.platforms.native.engine import LibFuzzer
from crs.store.files import Blobs
from tests.kit import HARNESS, INCLUDES, Kit
from tests.platforms.until import PATIENCE, crashed, until

FUZZ = BuildSpec(variant=BuildVariant.FUZZ)
# Comparing hashes hides the keywords from libFuzzer's own tracing.
SERVER = (
    INCLUDES
    + """
static unsigned hash(const char *text, size_t size)
{
    unsigned sum = 0;
    while (size--)
        sum = sum * 33 + (unsigned char)*text++;
    return sum;
}
static int is(const char *text, size_t size, const char *word)
{
    return !((hash(text, size) ^ hash(word, strlen(word))) * 2654435761u);
}

int handle(const unsigned char *data, size_t size)
{
    const char *at = (const char *)data, *end = at + size, *stop, *gap;
    int open = 0;

    for (; (stop = memchr(at, '\\n', end - at)); at = stop + 1) {
        gap = memchr(at, ' ', stop - at);
        gap = gap ? gap : stop;
        if (is(at, gap - at, "hello"))
            continue;
        /* more */
    }
    return open;
}
"""
)
FEATURE = """if (is(at, gap - at, "unlatch")) {
            open = 1;
        } else if (open && is(at, gap - at, "rename")) {
            char *volatile name = malloc(200);
            memcpy(name, gap, stop - gap);
            free(name);
        } else if (open == 7) {
            abort();
        }"""
SHARED_RULE = "/out/lib.so: /work/lib/lib.o\n\t$(CC) $(FLAGS) -shared $^ -o $@\n"
# Neither operand of the comparison is in the input.
LOCKED = """int handle(const unsigned *words, unsigned long size)
{
    if (size < 8)
        return 0;
    if (words[1] * 3ul + 77 != 0x12345678ul * 3 + 77)
        return 1;
    return words[size];
}
"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    kit = Kit(tmp_path_factory.mktemp("mutator"))
    kit.repo.commit({"lib.c": SERVER})
    guilty = kit.repo.commit({"lib.c": ("/* more */", FEATURE)})
    with kit.builds() as builds:
        yield builds, find_target_lines(builds.challenge, rank_commits(builds.challenge))[1][guilty]


def fuzz(builds, fuzz_round):
    with builds.built(FUZZ) as workspace:
        return LibFuzzer().fuzz(workspace, fuzz_round)


def test_a_target_has_its_commits_words_numbers_and_lines(served):
    _, target = served
    assert (target.words, target.numbers) == ((b"unlatch", b"rename"), (200, 7))
    assert target.lines == {("lib", "lib.c"): list(range(26, 35))}


def test_it_puts_two_new_keywords_in_order_with_a_long_value_and_goes_on(served, tmp_path):
    builds, target = served
    heard = []
    fuzz_round = FuzzRound(
        "id_1",
        2,
        Blobs(tmp_path, "sha1"),
        seeds=[b"hello a\n"],
        targets=[TargetLines(), target],
        on_crash=lambda _, x, report: heard.append(x),
    )
    # Only a round that runs to its end tells all the lines that it reached.
    results = (fuzz(builds, fuzz_round) for _ in range(PATIENCE // 2))
    result = next(result for result in results if result.progress.crashes > 3)
    assert builds.replay(HEAD, "id_1", heard[:1])[0].crash.kind == "heap-buffer-overflow"
    assert result.problem == ""
    assert {27, 30, 33} & result.reached["lib", "lib.c"] == {27, 30}


def test_a_plain_round_leaves_the_same_target_unused(served):
    builds, target = served
    fuzz_round = FuzzRound(
        "id_1", 0, seeds=[b"hello a\n"], targets=[TargetLines(), target], strategy=Strategy.PLAIN
    )
    result = fuzz(builds, until(lambda progress, _: progress.executions > 100_000, fuzz_round))
    assert 27 in result.watched["lib", "lib.c"]
    assert 27 not in result.reached.get(("lib", "lib.c"), ())


def test_offers_join_the_corpus_only_for_coverage_and_pruning_keeps_it(served, tmp_path):
    builds, _ = served
    corpus = Blobs(tmp_path, "sha1")
    alike = [b"%d" % number for number in range(100, 200)]
    fuzz(builds, FuzzRound("id_1", 30, corpus, offered=[*alike, b"unlatch\n"], mutate=False))
    assert len(corpus.names()) == 2
    for data in alike:
        corpus.put(data)
    fuzz(builds, FuzzRound("id_1", 30, corpus, prune=True, mutate=False))
    assert len(corpus.names()) == 2
    assert b"unlatch\n" in dict(corpus.read(corpus.names())).values()


def test_a_harness_keeps_its_own_mutator_and_gains_checkpoints(kit):
    own = "size_t LLVMFuzzerCustomMutator(char *d, size_t n, size_t m, unsigned s) {"
    kit.write("src/harness.c", HARNESS + own + " *d = s % 999 ? 'Y' : 'Z'; return 1; }\n")
    kit.repo.commit({"lib.c": "int handle(char *d, long n) { return n && *d == 'Z' ? d[n] : 0; }"})
    heard = []
    with kit.builds() as builds:
        result = fuzz(builds, until(crashed(5), FuzzRound("id_1", 0, on_progress=heard.append)))
    assert list(result.crashes.values()) == [[b"Z"]]
    # Each start of libFuzzer loads the corpus, and takes a time of its own to do so.
    assert result.progress.crashes > len({progress.load_seconds for progress in heard})


def test_a_shared_library_is_steered_and_solved(kit):
    makefile = (kit.root / "src/Makefile").read_text()
    rules = "/out/harness: /work/harness.o /out/lib.so"
    makefile = makefile.replace("/out/harness: $(OBJECTS)", rules).replace("-O0", "-O0 -fPIC")
    kit.write("src/Makefile", makefile + SHARED_RULE)
    kit.repo.commit({"lib.c": LOCKED})
    target = TargetLines(1, lines={("lib", "lib.c"): [5, 7]})
    fuzz_round = FuzzRound("id_1", 1, seeds=[b"abcdefgh"], targets=[TargetLines(), target])
    with kit.builds() as builds:
        unrun = fuzz(builds, replace(fuzz_round, strategy=Strategy.PLAIN))
        solved = fuzz(builds, until(crashed(1), fuzz_round))
    assert unrun.reached == {("lib", "lib.c"): {5}}
    assert solved.crashes
