import pytest

from crs.commit_risk.rank import triage
from crs.fuzz.target_lines import make_aims
from crs.model import HEAD, Flavour, Target
from crs.platforms.engine import Aim, Campaign
from crs.platforms.native.engine import LibFuzzer
from crs.store.files import Blobs
from tests.kit import HARNESS, INCLUDES, Kit

FUZZ = Target(flavour=Flavour.FUZZ)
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


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    kit = Kit(tmp_path_factory.mktemp("mutator"))
    kit.repo.commit({"lib.c": SERVER})
    guilty = kit.repo.commit({"lib.c": ("/* more */", FEATURE)})
    with kit.lab() as lab:
        yield lab, make_aims(lab.challenge, triage(lab.challenge))[1][guilty]


def fuzz(lab, campaign):
    with lab.built(FUZZ) as workspace:
        return LibFuzzer().fuzz(workspace, campaign)


def test_an_aim_has_its_commits_words_numbers_and_lines(served):
    _, aim = served
    assert (aim.words, aim.numbers) == ((b"unlatch", b"rename"), (200, 7))
    assert aim.lines == {("lib", "lib.c"): list(range(26, 35))}


def test_it_puts_two_new_keywords_in_order_with_a_long_value_and_goes_on(served):
    lab, aim = served
    heard = []
    campaign = Campaign(
        "id_1",
        8,
        seeds=[b"hello a\n"],
        aims=[Aim(), aim],
        on_crash=lambda _, x, report: heard.append(x),
    )
    harvest = fuzz(lab, campaign)
    assert lab.replay(HEAD, "id_1", heard[:1])[0].crash.kind == "heap-buffer-overflow"
    assert harvest.progress.crashes > 3
    assert harvest.problem == ""
    assert {27, 30, 33} & harvest.reached["lib", "lib.c"] == {27, 30}


def test_a_plain_stretch_leaves_the_same_aim_unused(served):
    lab, aim = served
    campaign = Campaign("id_1", 2, seeds=[b"hello a\n"], aims=[Aim(), aim], plain=True)
    harvest = fuzz(lab, campaign)
    assert harvest.progress.executions > 1000
    assert 27 not in harvest.reached.get(("lib", "lib.c"), ())


def test_offers_join_the_corpus_only_for_coverage_and_pruning_keeps_it(served, tmp_path):
    lab, _ = served
    corpus = Blobs(tmp_path, "sha1")
    alike = [b"%d" % number for number in range(100, 200)]
    fuzz(lab, Campaign("id_1", 30, corpus, offered=[*alike, b"unlatch\n"], mutate=False))
    assert len(corpus.names()) == 2
    for data in alike:
        corpus.put(data)
    fuzz(lab, Campaign("id_1", 30, corpus, prune=True, mutate=False))
    assert len(corpus.names()) == 2
    assert b"unlatch\n" in dict(corpus.read(corpus.names())).values()


def test_a_harness_keeps_its_own_mutator(kit):
    own = "size_t LLVMFuzzerCustomMutator(char *d, size_t n, size_t m, unsigned s) {"
    kit.write("src/harness.c", HARNESS + own + " *d = 'Z'; return 1; }\n")
    kit.repo.commit({"lib.c": "int handle(char *d, long n) { return n && *d == 'Z' ? d[n] : 0; }"})
    with kit.lab() as lab:
        assert list(fuzz(lab, Campaign("id_1", 2)).crashes.values()) == [[b"Z"]]
