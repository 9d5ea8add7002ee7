from crs.blame.proof import prove
from crs.blame.single_input import blame_input, older_reproducer
from crs.commit_risk.rank import rank_commits
from tests.kit import GUARD, INCLUDES, OVERFLOW, SAFE, UNSAFE, Kit, reproducer

# A second overflow, reached first, by an input that has a "!" in it.
OTHER = """
static void other(const unsigned char *data, size_t size)
{
    char *volatile small = malloc(2);
    if (memchr(data, '!', size))
        small[2] = 0;
    free(small);
}
"""
WITH_OTHER = SAFE.replace(INCLUDES, INCLUDES + OTHER).replace(
    "    if (size < 2", "    other(data, size);\n    if (size < 2"
)


def blamed(kit, data=OVERFLOW):
    """The blame, and whether the server's checks hold for it."""
    with kit.builds() as builds:
        pov = reproducer(builds, data)
        found = blame_input(builds, rank_commits(builds.challenge), pov)
        return found, bool(found.commit and prove(builds, found.source, found.commit, [pov]))


def test_the_commit_that_touched_the_stack_is_tried_first(kit):
    kit.repo.commit({"lib.c": SAFE})
    kit.repo.filler(20)
    guilty = kit.repo.commit({"lib.c": UNSAFE})
    kit.repo.filler(20)
    found, proved = blamed(kit)
    assert (found.source, found.commit, found.revisions_tried, proved) == ("lib", guilty, 2, True)


def test_through_moves_renames_and_commits_that_do_not_build(kit):
    kit.repo.commit({"lib.c": "not C"})
    kit.repo.filler(3)
    kit.repo.commit({"lib.c": SAFE})
    guilty = kit.repo.commit({"lib.c": UNSAFE})
    kit.repo.commit({"lib.c": ("first;", "first")})
    kit.repo.filler(2)
    entry = (
        "int copy_in(const void *, long);\nint handle(void *d, long n) { return copy_in(d, n); }"
    )
    kit.repo.commit(
        {"lib.c": entry, "io/copy.c": UNSAFE.replace("handle", "copy_in").replace("buffer", "b")}
    )
    found, proved = blamed(kit)
    assert (found.commit, proved) == (guilty, True)


def test_into_the_branch_that_a_merge_brought_in(kit):
    kit.repo.commit({"lib.c": SAFE})
    kit.repo.git("checkout", "-qb", "side")
    kit.repo.commit({"a.md": "1"})
    guilty = kit.repo.commit({"lib.c": UNSAFE})
    kit.repo.commit({"a.md": "2"})
    kit.repo.git("checkout", "-q", "main")
    kit.repo.filler(2)
    kit.repo.git("merge", "-q", "--no-edit", "side")
    kit.repo.filler(1)
    found, proved = blamed(kit)
    assert (found.commit, proved) == (guilty, True)


def test_a_merge_of_two_harmless_sides_is_itself_guilty(kit):
    code = '#include "limit.h"\n' + SAFE.replace("size > 8", "size > LIMIT").replace(
        "malloc(8)", "malloc(16)"
    )
    kit.repo.commit({"lib.c": code, "limit.h": "#define LIMIT 8\n"})
    kit.repo.git("checkout", "-qb", "side")
    kit.repo.commit({"limit.h": "#define LIMIT 16\n"})
    kit.repo.git("checkout", "-q", "main")
    kit.repo.commit({"lib.c": ("malloc(16)", "malloc(8)")})
    kit.repo.git("merge", "-q", "--no-edit", "side")
    merge = kit.repo.git("rev-parse", "HEAD")
    kit.repo.filler(1)
    found, proved = blamed(kit)
    assert (found.commit, proved) == (merge, True)


def test_a_cause_outside_the_stack_and_in_another_source(tmp_path):
    kit = Kit(tmp_path, sources=("lib", "plugins/limits"))
    kit.repo.commit({"lib.c": "int limit(void);\n" + SAFE.replace("size > 8", "size > limit()")})
    kit.repo.commit({"lib.c": ("first", "second")})
    plugin = kit.repos["plugins/limits"]
    plugin.commit({"limit.c": "int limit(void) { return 8; }\n"})
    plugin.filler(3)
    guilty = plugin.commit({"limit.c": ("8", "80")})
    plugin.filler(3)
    found, proved = blamed(kit)
    assert (found.source, found.commit, proved) == ("plugins/limits", guilty, True)


def test_an_older_bug_that_the_input_also_hits_is_not_blamed(kit):
    kit.repo.commit({"lib.c": SAFE})
    kit.repo.commit({"lib.c": WITH_OTHER})
    kit.repo.filler(6)
    kit.repo.commit({"lib.c": ("small[2]", "small[1]")})
    guilty = kit.repo.commit({"lib.c": (GUARD, "")})
    found, proved = blamed(kit, OVERFLOW + b"!")
    assert (found.commit, proved) == (guilty, True)


def test_an_input_that_fires_the_same_sanitizer_at_the_parent_proves_nothing(kit):
    kit.repo.commit({"lib.c": SAFE})
    kit.repo.commit({"lib.c": WITH_OTHER})
    guilty = kit.repo.commit(
        {"lib.c": WITH_OTHER.replace(GUARD, "").replace("small[2]", "small[1]")}
    )
    kit.repo.filler(1)
    found, proved = blamed(kit, OVERFLOW + b"!")
    assert (found.commit, proved) == (guilty, False)
    assert blamed(kit, OVERFLOW)[1]


def test_an_earlier_access_to_the_same_memory_does_not_take_the_blame(kit):
    guilty = kit.plant()
    kit.repo.commit({"lib.c": ("    memcpy(", "    memset(buffer, 0, size);\n    memcpy(")})
    found, proved = blamed(kit)
    assert (found.commit, proved) == (guilty, True)


def test_a_new_route_to_an_old_bug_is_told_by_an_older_input(kit):
    kit.plant()
    route = kit.repo.commit({"lib.c": ("data[0] != 'C'", "(data[0] | 32) != 'c'")})
    with kit.builds() as builds:
        new, old = reproducer(builds, OVERFLOW.lower()), reproducer(builds, OVERFLOW)
        found = blame_input(builds, rank_commits(builds.challenge), new)
        assert found.commit == route
        assert older_reproducer(builds, found, [new, old]) == old


def test_a_bug_of_the_initial_commit(kit):
    kit.repo.commit({"lib.c": UNSAFE})
    kit.repo.filler(3)
    found, _ = blamed(kit)
    assert (found.commit, found.reason, found.source) == (None, "initial", "lib")


def test_a_parent_that_does_not_build_leaves_suspects_and_no_commit(kit):
    kit.repo.commit({"lib.c": SAFE})
    broken = kit.repo.commit({"lib.c": UNSAFE, "new.c": "not C"})
    mended = kit.repo.commit({"new.c": "int x;\n"})
    kit.repo.filler(1)
    found, _ = blamed(kit)
    assert (found.commit, found.reason, found.suspects) == (None, "unknown", (broken, mended))
