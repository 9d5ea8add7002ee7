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


@pytest.mark.parametrize(
    "change", [("size)", "size /* if (size) free(x) */)"), ("    ", "\t"), ("buffer", "copy")]
)
def test_comments_layout_and_renames_are_no_risk(kit, change):
    assert assess(kit, change).score == 0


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
    assert commits[overwritten].score < 2
    assert commits[feature].surviving == {"src/core.c": (14,)}
    assert commits[feature].constants[0] == "MAGIC"


def test_code_that_the_grammar_cannot_read_is_ranked_by_line(kit):
    kit.repo.commit({"lib.c": b"@@ ))) caf\xe9\n if (n > 4) BAIL \xe9\n ]] copy(n)\n"})
    kit.repo.commit({"lib.c": b"@@ ))) caf\xe9\n ]] copy(n)\n"})
    (commit,) = rank_commits(kit.open()).commits
    assert commit.risks[0].reason.startswith("removes a check")
    assert commit.model_dump_json()
