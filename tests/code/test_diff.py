import random
import subprocess
import tempfile
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from crs.code.diff import BadDiff, Hunk, applied, hunks_between, line_after, read_diff, write_diff
from crs.code.server_patch_rules import objection
from crs.code.text import decode, encode, split_lines

TEXTS = ["a\n", "b\n", "\n", "c\r\n", "\fd\n", "-- x\n", "++ y\n", "é\n"]
LINES = st.sampled_from(TEXTS)
NAMES = ["f.c", "a dir/é f.c", "plan b/f.c", 'a "b/c\\d\t.c', "caf\udce9.c"]


def test_git_applies_what_is_written(tmp_path):
    """Each case has a folder of its own, so that one git serves for all."""
    draw, wanted, diffs = random.Random(0), {}, []

    def text():
        return "".join(draw.choices(TEXTS, k=draw.randint(1, 14))) + draw.choice(["", "z"])

    for number in range(400):
        name, old = f"{number}/{NAMES[number % len(NAMES)]}", text()
        lines = split_lines(old)
        at = draw.randrange(len(lines))
        edited = "".join([*lines[:at], text(), *lines[at + draw.randint(0, 2) :]])
        if (new := draw.choice([text(), edited])) != old:
            (tmp_path / name).parent.mkdir(parents=True)
            (tmp_path / name).write_bytes(old.encode())
            diffs.append(write_diff(name, lines, split_lines(new)))
            wanted[name] = new.encode()
    subprocess.run(["git", "apply"], input="".join(diffs).encode(), cwd=tmp_path, check=True)
    assert {name: (tmp_path / name).read_bytes() for name in wanted} == wanted
    assert [read_diff(diff)[0].paths for diff in diffs] == [{name} for name in wanted]


@given(st.lists(LINES), st.lists(LINES))
def test_the_hunks_that_are_read_turn_old_into_new(old, new):
    hunks = [hunk for file in read_diff(write_diff("f.c", old, new)) for hunk in file.hunks]
    assert applied(old, hunks) == new
    assert applied(old, hunks_between(old, new)) == new


def test_a_line_is_followed_through_diffs_in_turn():
    texts = [split_lines(text) for text in ("a\nb\n", "x\ny\na\nb\n", "x\ny\nz\na\nb\n")]
    diffs = [read_diff(write_diff("f.c", *pair))[0] for pair in pairwise(texts)]
    assert [line_after(diffs, line) for line in (1, 2)] == [4, 5]


def test_a_hunk_with_no_context_starts_after_its_gap():
    (file,) = read_diff("--- a/f.c\n+++ b/f.c\n@@ -3,2 +2,0 @@\n-x\n-y\n")
    assert file.hunks == (Hunk(3, 3, ("x\n", "y\n"), ()),)


def test_context_shrinks_around_latin_1():
    old = split_lines(decode(b"caf\xe9\n1\n2\nold\n3\n"))
    assert "caf" not in write_diff("f.c", old, [*old[:3], "new\n", old[4]])
    assert "@@ -2,2 +2,2 @@\n-1\n+new\n 2\n" in write_diff("f.c", old, [old[0], "new\n", *old[2:]])
    with pytest.raises(BadDiff, match="not UTF-8"):
        write_diff("f.c", old, ["new\n", *old])


@settings(max_examples=60)
@given(st.lists(st.sampled_from(["a\n", "b\n", "\udce9\n"]), max_size=6), st.integers(0, 6))
def test_a_line_can_be_put_anywhere_but_before_latin_1(old, at):
    old = ["top\n", *old, "end\n"]
    assume(at < len(old) and old[at].isascii())
    new = [*old[:at], "new\n", *old[at:]]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "f.c").write_bytes(encode("".join(old)))
        diff = write_diff("f.c", old, new).encode()
        subprocess.run(["git", "apply"], input=diff, cwd=folder, check=True)
        assert Path(folder, "f.c").read_bytes() == encode("".join(new))


SCRAPS = [
    *("diff --git a/f.c b/f.c\n", "diff --git a/x b/f b/x b/f\n", 'diff --git "a/\\x" "b/\\9"\n'),
    *("--- a/f.c\n", "+++ b/f.c\n", "--- /dev/null\n", '--- "a/\\u1234\\"\n', '+++ "b/\\777"\n'),
    *("@@ -1 +1 @@\n", "@@ -0,0 +1,2 @@\n", "@@ -1,0 +1,0 @@\n", f"@@ -{'9' * 5000} +1 @@\n"),
    *("-a\n", "+b\n", " c\n", "\n", "\r\n", "\\ No newline at end of file\n", "\udce9", "\0"),
    *("new file mode 100644\n", "deleted file mode 100644\n", "rename to x b/y\n"),
    *("index 1..2 100644\n", "GIT binary patch\n", "literal 4\n", "Binary files a and b differ\n"),
]


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 2), st.sampled_from(SCRAPS))))
def test_a_mangled_diff_is_read_or_refused(edits):
    lines = split_lines(change("a/f.c"))
    for at, dropped, scrap in edits:
        lines[at : at + dropped] = [scrap]
    text = "".join(lines)
    assert objection(text) != ""
    with suppress(BadDiff):
        assert all(hunk.removed or hunk.added for file in read_diff(text) for hunk in file.hunks)


def change(old, new="b/f.c"):
    return f"diff --git {old} {new}\n--- {old}\n+++ {new}\n@@ -1 +1 @@\n-a\n+b\n"


@pytest.mark.parametrize("path", ["a/f.c", "a/x/F.H", "a/config.h.in", "a/Main.java"])
def test_the_server_takes(path):
    assert objection(change(path)) is None


@pytest.mark.parametrize(
    ("diff", "reason"),
    [
        (change("a/f.cc"), "does not end in"),
        (change("a/f.c") + change("a/Makefile"), "Makefile"),
        (change("/dev/null"), "creates"),
        ("just words\n", "parse"),
        (change("a/f.c") + "x" * 102_400, "over the limit"),
        (change("a/f.c") + "\udce9", "UTF-8"),
    ],
    ids=range(6),
)
def test_the_server_rejects(diff, reason):
    assert reason in objection(diff)


def test_a_hunk_among_like_lines_keeps_the_context_that_git_needs(tmp_path):
    old, new = ([f"{c}\n" for c in text] for text in ("abcx}}}nmo", "abcy}}}h}}}nmo"))
    (tmp_path / "f.c").write_text("".join(old))
    diff = write_diff("f.c", old, new).encode()
    subprocess.run(["git", "apply"], input=diff, cwd=tmp_path, check=True)
    assert (tmp_path / "f.c").read_text() == "".join(new)
