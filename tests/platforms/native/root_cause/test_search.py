"""Patches from experiments, for bugs that no commit gives away."""

import pytest

from crs.code.diff import read_diff, write_diff
from crs.code.text import split_lines
from crs.commit_risk.rank import rank_commits
from crs.domain import Blame, Patch
from crs.patch.interfaces import PatchTask, Refused
from crs.patch.verify.verifier import Verifier
from crs.platforms.native.platform import PLATFORM
from tests.kit import INCLUDES, MAKEFILE, Kit, reproducer

# One project has all of the bugs in C, since making and building it is most of a test's time.
LIBRARY = (
    INCLUDES
    + """
#define PICK(p, i) ((p)->colours[i])
typedef struct { unsigned char *colours; int reserved; size_t n; } palette;

static int colour(const unsigned char *data, size_t size)
{
    palette made = {0}, *p = &made;
    int result;

    p->n = data[0] % 32 + 1;
    p->colours = calloc(p->n, 1);
    if (size != 2) {
        free(p->colours);
        return -7;
    }
    result = PICK(p, data[1]);
    free(p->colours);
    return result;
}

static int join(const unsigned char *data, size_t size)
{
    size_t head = size / 2, tail = size - head;
    char *text = malloc(head + 2);
    int first;

    memcpy(text, data, head);
    text[head] = '/';
    memcpy(text + head + 1, data + head, tail);
    text[head + 1 + tail] = 0;
    first = text[0];
    free(text);
    return first;
}

static int keyword(const unsigned char *data, size_t size)
{
    if (memcmp(data, "éclair-42", 10) != 0)
        return 0;
    return (int)size;
}

static int little(const unsigned char *p) { return p[0] | p[1] << 8 | p[2] << 16; }

static int records(const unsigned char *data, size_t size)
{
    if (size > 40)
        return -1;
    return little(data + 2);
}

static const int table[] = {100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111};

static int late(unsigned char n) { return 100 / n; }

static int both(const unsigned char *data, size_t size)
{
    int first = size == 2 && data[0] == 'x' ? data[2] : 0;
    return size == 2 ? first + late(data[1]) : 0;
}

int handle(const unsigned char *data, size_t size)
{
    if (size < 2)
        return 0;
    switch (data[0]) {
    case 'P': return colour(data + 1, size - 1);
    case 'J': return join(data + 1, size - 1);
    case 'K': return keyword(data + 1, size - 1);
    case 'R': return records(data + 1, size - 1);
    case 'B': return both(data + 1, size - 1);
    case 'T': return table[data[1] & 15];
    }
    return 0;
}
"""
)
CPP = """\
#include <stdexcept>
#include <vector>

class Names {
    std::vector<int> ids_;

public:
    explicit Names(size_t count) : ids_(count) {}

    template <class Index> int at(Index index) const
    {
        if (ids_.empty())
            throw std::runtime_error("no names");
        return ids_[index];
    }
};

class Cache {
    int *all_ = new int(7), *last_ = all_;

public:
    void drop()
    {
        delete all_;
    }
    int get() const { return last_ ? *last_ : 0; }
};

extern "C" int handle(const unsigned char *data, size_t size)
{
    if (size == 3) {
        Cache cache;
        cache.drop();
        return cache.get();
    }
    try {
        return size < 2 ? 0 : Names(data[0]).at(data[1]);
    } catch (const std::runtime_error &) {
        return -1;
    }
}
"""


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    kit = Kit(tmp_path_factory.mktemp("root-cause"))
    kit.repo.commit({"lib.c": LIBRARY})
    with kit.builds() as builds:
        yield builds


def verifier_of(builds, pov):
    challenge = builds.challenge
    bug = [reproducer(builds, pov)]
    task = PatchTask(challenge, Blame(reason="initial"), bug, rank_commits(challenge), {})
    return Verifier(builds, PLATFORM.engine, task), task


def first_patch(builds, pov):
    verifier, task = verifier_of(builds, pov)
    patch = next(PLATFORM.root_cause_patches(task, builds, verifier.differential))
    lines = (line for diff in read_diff(patch.diff) for hunk in diff.hunks for line in hunk.added)
    return patch, " ".join("".join(lines).split())


def edited(old, new):
    texts = (split_lines(text) for text in (LIBRARY, LIBRARY.replace(old, new)))
    return Patch(source="lib", diff=write_diff("lib.c", *texts))


def test_an_index_is_held_to_the_member_that_equals_the_size_and_nothing_leaks(builds):
    patch, added = first_patch(builds, b"P\x03\x05")
    assert added == "if (data[1] >= p->n) { free(p->colours); return -7; }"
    assert "`data[1]` is 5 and `p->n` is 4" in patch.why
    assert not patch.doubt


def test_a_buffer_that_is_too_small_is_sized_for_its_data(builds):
    assert first_patch(builds, b"Jsome/text")[1] == "char *text = malloc(head + 2 + tail);"


def test_data_that_is_too_short_does_not_match(builds):
    assert first_patch(builds, "Kéclair".encode())[1] == "if (size < 10) return 0;"


def test_what_a_helper_reads_is_checked_by_its_caller(builds):
    patch, added = first_patch(builds, b"Rabc")
    assert (added, patch.doubt) == ("if (size < 5) return -1;", "")


def test_methods_throw_as_their_class_does_and_clear_what_they_delete(tmp_path):
    kit = Kit(tmp_path, language="c++")
    rule = "/work/%.o: /src/%.cc\n\tmkdir -p $(@D) && $(CXX) $(FLAGS) -c $< -o $@\n"
    kit.write(
        "src/Makefile",
        MAKEFILE.format(sanitize="address") + rule + "/out/harness: /work/lib/lib.o\n",
    )
    kit.repo.commit({"lib.cc": CPP})
    with kit.builds() as builds:
        added = first_patch(builds, b"\x04\x05")[1]
        cleared = next(PLATFORM.templates(verifier_of(builds, b"abc")[1], builds))
    assert "+        if (last_ == all_)\n+            last_ = NULL;" in cleared.diff
    assert added == 'if (index >= ids_.size()) throw std::runtime_error("invalid index");'


@pytest.mark.parametrize("test", ["size > data", "size > palette + 1", "is_short(size)"])
def test_nonsense_is_refused_by_the_compiler_before_any_build(builds, test):
    verifier, _ = verifier_of(builds, b"T\x0c")
    verifier.check_without_building(edited("size < 2", "size < 3"))
    with pytest.raises(Refused, match="it does not compile"):
        verifier.check_without_building(edited("size < 2", test))


def test_a_patch_that_changes_results_and_no_line_count_is_in_doubt(builds):
    differential = verifier_of(builds, b"T\x0c")[0].differential
    assert "handle returns something else" in differential.assess(edited("& 15", "& 7")).doubt
    kept = differential.assess(edited("data[1] & 15", "(data[1] & 15) % 12"))
    assert (kept.doubt, kept.differences.compared > 5) == ("", True)


def test_a_bug_that_the_patch_only_uncovers_is_not_held_against_it(builds):
    verifier, _ = verifier_of(builds, b"Bx\x01")
    verifier.reproducers.append(reproducer(builds, b"Bx\0"))
    verifier.quick_check(edited("data[2] : 0", "data[1] : 0"))
    assert {bug.crash.kind for bug in verifier.other_bugs} == {"FPE"}


def test_what_is_learned_counts_after_the_inputs_were_first_sorted(builds):
    differential = verifier_of(builds, b"T\x0c")[0].differential
    new = b"T\x0d and more"
    assert new not in differential.crashing_mutations()["id_1"]
    differential.learn("id_1", [new], [], set())
    assert new in differential.crashing_mutations()["id_1"]
