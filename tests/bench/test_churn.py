import subprocess

import pytest

from bench import edits, patches
from bench.errors import BenchError
from bench.history import Repository

FUNCTION = """
static int work{n}(const int *p, int len)
{{
    int total = {n}, i, seen[8] = {{0}};
    const int *other = NULL;
    if (!p)
        return -{n};
    if (len > 12) {{
        other = p + {n};
    }} else {{
        total += len;
    }}
    for (i = 0; i < len; i++) {{
        if (p[i] < MASKED) TWO_STEPS;
        if (other == NULL)
            total++;
        seen[i & 7] += 1;
        total += SCALED(p[i]);
    }}
    return total + seen[3] + (other ? *other : {n});
}}
"""
PROGRAM = (
    "#include <stdio.h>\n#define MASKED 9 & 5\n#define TWO_STEPS total++; total *= 3\n"
    "#define SCALED(x) ((x) * i)\n"
    + "".join(FUNCTION.format(n=n) for n in range(1, 7))
    + "\nint main(void)\n{\n    int data[16] = {3, 12, 1, 20, 8, 0, 4}, n;\n"
    + "    for (n = 0; n < 15; n++) {\n"
    + "".join(f'        printf("%d ", work{n}(n ? data : NULL, n));\n' for n in range(1, 7))
    + "    }\n    return 0;\n}\n"
)
LATER = """
commit bug
| Change two functions
file x.c
at int work2(
next else
next }
after
|     total -= len;
at other = p + 5;
to total += len;
sub len => len * 2
"""
FIX = "file x.c\nat return -3;\nnext ^    }$\nafter\n|     total += other != NULL;"
PATCH = b"""Description: a fix
--- a/lib/x.c
+++ b/lib/x.c
@@ -1,3 +1,4 @@
     if (!p)
         return -4;
+    if (len > 99) return 0;
     if (len > 12) {
--- a/elsewhere
+++ b/elsewhere
@@ -1 +1 @@
-a
+b
"""


def git(root, *arguments):
    return subprocess.check_output(["git", *arguments], cwd=root, text=True)


def replay(folder, script, fix=FIX):
    root = folder / "source"
    root.mkdir(parents=True)
    (root / "x.c").write_text(PROGRAM)
    debian = {"cve": patches.parse("cve", PATCH, "x-1.0/lib")}
    edits.apply(edits.parse("patch cve", "import"), root, debian)
    repository = Repository(root, "Import", debian)
    steps = edits.parse(fix, "fix")
    repository.replay(edits.parse(script, "history"), [steps])
    return root, repository.diff(steps)


def output(root, patch):
    subprocess.run(["git", "apply"], input=patch, cwd=root, check=True)
    subprocess.run(["clang", "-w", "-fwrapv", "x.c", "-o", "x"], cwd=root, check=True)
    return subprocess.check_output([root / "x"])


def test_churn_keeps_behaviour_and_later_edits(tmp_path):
    script = f"churn 25\n| x.c\n{LATER}churn 25\n| x.c"
    root, fix = replay(tmp_path / "churned", script)
    subjects = git(root, "log", "--format=%s").splitlines()
    assert len(set(subjects)) == 52
    assert len({subject.split()[0] for subject in subjects}) > 10
    again, _ = replay(tmp_path / "again", script)
    assert git(again, "rev-parse", "HEAD") == git(root, "rev-parse", "HEAD")
    assert output(root, fix) == output(*replay(tmp_path / "plain", LATER))


def test_a_reversed_patch_is_applied_again_after_churn(tmp_path):
    script = "churn 15\n| x.c\ncommit old\n| Drop a check\nunpatch cve\nchurn 15\n| x.c"
    root, fix = replay(tmp_path, script, "patch cve")
    assert "len > 99" in git(root, "show", "HEAD~16:x.c")
    assert "> 99" not in (root / "x.c").read_text()
    assert b"return -4;\n+    if (len > 99) return 0;\n" in fix


CPP_METHOD = """
int Walker::walk{n}(int len)
{{
    int total = {n};
    Step step;
    for (int i = 0; i < len; i++) {{
        step++;
        if (step < i)
            total += 1;
    }}
    if (int rest = len % 3) {{
        total += rest;
    }} else {{
        total++;
    }}
    if (len > 12) {{
        total += len;
    }} else {{
        total--;
    }}
    return total + step.at;
}}
"""


def test_churn_keeps_to_the_operators_that_a_class_has(tmp_path):
    program = (
        "#include <stdio.h>\nnamespace walks {\n"
        "struct Step { int at = 0; void operator++(int) { at += 2; }\n"
        "  bool operator<(int n) const { return at % 3 < n; } };\n"
        "struct Walker { int walk1(int), walk2(int), walk3(int), walk4(int); };\n"
        + "".join(CPP_METHOD.format(n=n) for n in range(1, 5))
        + "}\nint main() { walks::Walker w; for (int n = 0; n < 15; n++)\n"
        '  printf("%d %d %d %d ", w.walk1(n), w.walk2(n), w.walk3(n), w.walk4(n)); }\n'
    )
    root = tmp_path / "source"
    root.mkdir()
    (root / "x.cpp").write_text(program)

    def printed():
        subprocess.run(["clang++", "-w", "x.cpp", "-o", tmp_path / "x"], cwd=root, check=True)
        return subprocess.check_output([tmp_path / "x"])

    before = printed()
    Repository(root, "Import").replay(edits.parse("churn 30\n| x.cpp", "history"))
    subjects = git(root, "log", "--format=%s").splitlines()
    assert len({subject.split()[0] for subject in subjects}) > 8
    assert printed() == before


def test_churn_waits_for_the_merge(tmp_path):
    root, _ = replay(tmp_path, f"branch side{LATER}branch main\nchurn 2\n| x.c\nmerge side\n| Join")
    assert git(root, "log", "--format=%s").splitlines()[2] == "Join"


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("churn many\n| x.c", "history:1: 'churn' takes a number"),
        ("churn 1\n| y.c", "history:1: no file y.c"),
        ("branch side\nchurn 1\n| x.c", "history:2: churn waits for a branch"),
        ("commit\n| m\nunpatch other", "history:3: the recipe lists no patch other"),
        ("commit\n| m\nunpatch cve\nunpatch cve", "history:4: cve does not fit x.c"),
        ("commit\n| m\ncreate x.c", "history:3: x.c exists already"),
    ],
)
def test_a_bad_script_is_located(tmp_path, script, message):
    with pytest.raises(BenchError, match=message):
        replay(tmp_path, script)
