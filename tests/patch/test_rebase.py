"""Patches of one file, each written against the head, apply in turn and compile together."""

import subprocess

import pytest

from crs.code.diff import write_diff
from crs.code.text import encode, split_lines
from crs.domain import Blame, CommitRanking, Crash, Frame, Patch, Reproducer
from crs.patch.interfaces import PatchTask
from crs.patch.rebase import rebased
from crs.platforms.jvm.templates.candidates import candidates
from tests.platforms.jvm.templates.programs import QUICK

PATH = "src/main/java/lib/Tool.java"
TOOL = """\
// Caf\u00e9.
//
// A diff is UTF-8, so this stands apart from the lines that change.

package lib;

public class Tool {
    static String[] cut(String text, String gap) {
        return text.split(gap);
    }

    static boolean fits(String text, String word) {
        return text.matches(word);
    }

    static Object page(java.io.File folder, String name) throws Exception {
        return new java.io.FileReader(new java.io.File(folder, name));
    }

    static Object image(java.io.File folder, String name) throws Exception {
        return new java.io.FileInputStream(new java.io.File(folder, name));
    }

    static Object sheet(java.nio.file.Path folder, String name) throws Exception {
        return java.nio.file.Files.readAllBytes(folder.resolve(name));
    }

    static Object shell(String[] words) throws Exception {
        return Runtime.getRuntime().exec(words);
    }
}
"""
BUGS = {
    "split": "regular-expression-injection",
    "matches": "regular-expression-injection",
    "FileReader": "file-path-traversal",
    "FileInputStream": "file-path-traversal",
    "readAllBytes": "file-path-traversal",
    "exec": "os-command-injection",
}
LIB = "int a(int x)\n{\n    x++;\n    x *= 2;\n    return x;\n}\n"


def applies(kit, patches):
    diff = encode("".join(patch.diff for patch in patches))
    done = subprocess.run(["git", "apply"], input=diff, cwd=kit.repo.path, capture_output=True)
    return done.returncode == 0


def first_fix(challenge, word, kind):
    frame = Frame(file="lib/Tool.java", line=TOOL.count("\n", 0, TOOL.index(word)) + 1)
    pov = Reproducer(
        harness="id_1", data=b"x", crash=Crash(tool="Jazzer", kind=kind, stack=(frame,))
    )
    return next(candidates(PatchTask(challenge, Blame(), [pov], CommitRanking(commits=()), {})))


def edits(*pairs):
    texts = (split_lines(LIB.replace(*pair)) for pair in pairs)
    return [Patch(source="lib", diff=write_diff("lib.c", split_lines(LIB), t)) for t in texts]


@pytest.mark.parametrize(
    ("ending", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8"), ("\r\n", "latin-1")]
)
def test_java_patches_share_their_imports_and_helpers(kit, tmp_path, ending, encoding):
    kit.repo.commit({PATH: TOOL.replace("\n", ending).encode(encoding), "README": "It runs `ls`."})
    challenge = kit.open()
    patches = [first_fix(challenge, *bug) for bug in BUGS.items()]
    assert not applies(kit, patches[:2])
    assert applies(kit, rebased(challenge, patches))
    text = (kit.repo.path / PATH).read_bytes().decode(encoding)
    assert "// Caf\u00e9." in text
    assert text.count("\n") == text.count(ending)
    text = text.replace(ending, "\n")
    names = ("io.IOException", "util.Arrays", "util.regex.Pattern")
    imports = "".join(f"import java.{name};\n" for name in names)
    assert f"package lib;\n\n{imports}\npublic" in text
    assert text.count("Pattern.quote(") == 2
    assert [text.count(f"{name}(") for name in ("isInside", "isInside2")] == [3, 2]
    assert "if (!isAllowedCommand(words))" in text
    if ending == "\n":
        javac = ["javac", *(f"-J{flag}" for flag in QUICK), "-encoding", "UTF-8"]
        subprocess.run([*javac, "-d", tmp_path / "classes", kit.repo.path / PATH], check=True)


def test_patches_of_neighbouring_lines_go_together(kit):
    kit.repo.commit({"lib.c": LIB})
    patches = edits(("x++", "x--"), ("x *= 2", "x *= 3"), ("{\n", "{\n    x /= 2;\n"))
    assert not applies(kit, patches)
    stack = rebased(kit.open(), patches)
    assert stack[0] == patches[0]
    assert applies(kit, stack)
    assert "{\n    x /= 2;\n    x--;\n    x *= 3;\n" in (kit.repo.path / "lib.c").read_text()


def test_a_patch_of_a_line_that_another_changes_stays_as_it_is(kit):
    kit.repo.commit({"lib.c": LIB})
    patches = edits(("x++", "x--"), ("x++", "x += 2"), ("x *= 2", "x *= 3"))
    one, clashing, other = rebased(kit.open(), patches)
    assert clashing == patches[1]
    assert not applies(kit, [one, clashing])
    assert applies(kit, [one, other])
