import pytest

from crs.commit_risk.rank import rank_commits
from tests.kit import GUARD, SAFE


def assess(kit, change):
    kit.repo.commit({"lib.c": SAFE})
    kit.repo.commit({"lib.c": change})
    (commit,) = rank_commits(kit.open()).commits
    return commit


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ((GUARD, ""), "removes a check: if (size > 8)"),
        (("size > 8", "size > 9"), "changes a check: if (size > 9)"),
        (("size > 8", "first > 8"), "changes a check: if (first > 8)"),
        (("malloc(8)", "malloc(size - 1)"), "changes size arithmetic: buffer = malloc(size - 1);"),
        (("int first", "char first"), "changes an integer type: char first;"),
        (("    first = b", "    free(buffer);\n    first = b"), "adds a free: free(buffer);"),
        (
            ("    first = b", "    strcpy(buffer, data);\n    first = b"),
            "adds a copy: strcpy(buffer, data);",
        ),
        (
            ("    return first", "    first += atoi(data);\n    return first"),
            "adds parsing: first += atoi(data);",
        ),
    ],
)
def test_the_reason_for_a_rank(kit, change, reason):
    commit = assess(kit, change)
    assert (commit.risks[0].reason, commit.risks[0].function) == (reason, "handle")
    assert commit.functions == ("handle",)


@pytest.mark.parametrize("change", [("size)", "size /* if (size) free(x) */)"), ("    ", "\t")])
def test_comments_and_layout_have_no_chance(kit, change):
    commit = assess(kit, change)
    assert (commit.score, commit.is_risky) == (0, False)


def test_renames_and_changes_of_style_come_after_any_other_change(kit):
    kit.repo.commit({"lib.c": SAFE})
    least = kit.repo.commit({"lib.c": ("return 0", "return 2")})
    for change in (("buffer", "copy"), ("size > 8", "8 < size")):
        kit.repo.commit({"lib.c": change})
    first, *others = rank_commits(kit.open()).commits
    assert first.sha == least
    assert [(commit.risks, commit.is_risky) for commit in others] == [((), False)] * 2


def test_only_the_likeliest_of_many_commits_are_risky(kit):
    kit.repo.commit({"lib.c": SAFE})
    for number in range(14):
        kit.repo.commit(
            {f"{number}.c": "int f(char *p)\n{\n" + "  free(p);\n" * (number + 1) + "}\n"}
        )
    commits = rank_commits(kit.open()).commits
    assert all(commit.risks for commit in commits)
    assert [commit.is_risky for commit in commits] == [True] * 10 + [False] * 4
    assert (commits[0].paths, commits[-1].paths) == (["13.c"], ["0.c"])


def test_order_and_surviving_lines_across_a_move(kit):
    kit.repo.commit({"lib.c": SAFE})
    overwritten = kit.repo.commit({"lib.c": ("malloc(8)", "malloc(7)")})
    feature = kit.repo.commit(
        {
            "lib.c": (
                "    first = buffer[1];\n",
                '    first = strncmp(buffer, "MAGIC", 5) ? buffer[1] : 0;\n',
            )
        }
    )
    kit.repo.commit({"lib.c": ("malloc(7)", "calloc(2, 4)"), "tests/a.c": "void f() { free(0); }"})
    removal = kit.repo.commit({"lib.c": (GUARD, "")})
    kit.repo.commit(
        {"lib.c": None, "src/core.c": "/* moved */\n" + (kit.repo.path / "lib.c").read_text()}
    )
    commits = {commit.sha: commit for commit in rank_commits(kit.open()).commits}
    assert len(commits) == 5
    assert next(iter(commits)) == removal
    assert commits[overwritten].surviving == {}
    assert commits[overwritten].score < commits[feature].score
    assert commits[feature].surviving == {"src/core.c": (14,)}
    assert commits[feature].constants[0] == "MAGIC"


def test_code_that_the_grammar_cannot_read_is_ranked_by_line(kit):
    kit.repo.commit({"lib.c": b"@@ ))) caf\xe9\n if (n > 4) BAIL \xe9\n ]] copy(n)\n"})
    kit.repo.commit({"lib.c": b"@@ ))) caf\xe9\n ]] copy(n)\n"})
    (commit,) = rank_commits(kit.open()).commits
    assert commit.risks[0].reason.startswith("removes a check")
    assert commit.model_dump_json()


def test_a_line_stays_its_authors_through_a_rename(kit):
    kit.repo.commit({"lib.c": SAFE})
    author = kit.repo.commit({"lib.c": ("malloc(8)", "malloc(size - 1)")})
    kit.repo.commit({"lib.c": ("buffer", "bytes")})
    first, rename = rank_commits(kit.open()).commits
    assert (first.sha, first.surviving, rename.surviving) == (author, {"lib.c": (13,)}, {})
