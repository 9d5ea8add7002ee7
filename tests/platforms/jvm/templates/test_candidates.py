"""The generators on a Java challenge: what they read from a bug, and the diffs that they write."""

import subprocess

import pytest

from crs.code import server_patch_rules
from crs.code.text import decode, encode
from crs.commit_risk.rank import rank_commits
from crs.domain import Blame, Crash, Frame, Reproducer
from crs.patch.generators.revert.generator import RevertGenerator
from crs.patch.generators.templates import TemplateGenerator
from crs.patch.interfaces import PatchTask, Refused
from crs.patch.regression_risk import Evidence
from crs.patch.verify import policy
from crs.patch.verify.pov_mutations import mutations
from crs.platforms.jvm.detector_triggers import respelled
from crs.platforms.jvm.templates.analysis.syntax import quoted

PATH = "src/main/java/lib/Tool.java"
RUNS = """\
package lib;

import java.io.IOException;

public class Tool {
    // Caf\u00e9.
    static Process run(String[] words) throws IOException {
        if (words == null) {
            return null;
        }
        return Runtime.getRuntime().exec(words);
    }
}
"""
ESCAPES = """\
package lib;

import java.util.List;
import java.util.regex.Pattern;

public class Tool {
    static String[] cut(String text, String gap) {
        return text.split(plain(gap));
    }

    static int count(List<String> words) {
        return words.size();
    }

    private static String plain(String text) {
        return Pattern.quote(text);
    }

    static void close() {}
}
"""


def task_for(kit, kind, word, guilty=None):
    text = decode((kit.repo.path / PATH).read_bytes())
    frame = Frame(file="lib/Tool.java", line=text.count("\n", 0, text.index(word)) + 1)
    pov = Reproducer(
        harness="id_1", data=b"x", crash=Crash(tool="Jazzer", kind=kind, stack=(frame,))
    )
    kit.describe(language="java")
    challenge = kit.open()
    return PatchTask(
        challenge,
        Blame(source="lib", commit=guilty, reason=None) if guilty else Blame(reason="initial"),
        [pov],
        rank_commits(challenge),
        {},
    )


def applied(kit, patch):
    subprocess.run(["git", "apply"], input=encode(patch.diff), cwd=kit.repo.path, check=True)
    text = decode((kit.repo.path / PATH).read_bytes())
    kit.repo.git("checkout", ".")
    return text


class Verdicts:
    builds = None

    def __init__(self, verdict):
        self.judge = lambda patch: verdict or Refused("no")


def fixed(kit, task, verdict=None):
    patches = list(TemplateGenerator().candidates(task, Verdicts(verdict)))
    for patch in patches:
        assert patch.why
        assert not server_patch_rules.objection(patch.diff)
        assert not policy.objection(task.challenge, patch)
    return [applied(kit, patch) for patch in patches]


def test_programs_come_from_the_documents_and_tests_of_the_class(kit):
    kit.repo.commit(
        {
            PATH: RUNS,
            "docs/tools.md": "`Tool` runs `sort`, or `sh`.",
            "docs/other.md": "Pack it with `tar`.",
            "src/test/java/lib/ToolTest.java": 'class ToolTest { Object a = Tool.run("wc"); }',
        }
    )
    texts = fixed(kit, task_for(kit, "os-command-injection", "exec"))
    assert 'Arrays.asList("sort", "wc").contains(command[0])' in texts[0]
    assert "import java.io.IOException;\nimport java.util.Arrays;\n" in texts[0]
    assert "throw new IOException(" in texts[0]
    assert "(words)) {\n            return null;" in texts[1]


def test_no_cruder_fix_follows_one_that_fares_well(kit):
    kit.repo.commit({PATH: RUNS, "README": "It runs `ls`."})
    task = task_for(kit, "os-command-injection", "exec")
    assert len(fixed(kit, task, Evidence(size=1, cut=0))) == 1
    assert len(fixed(kit, task, Evidence(size=1, cut=0, lost=((PATH, 11),)))) == 3


def test_no_list_is_made_up_where_no_program_is_named(kit):
    kit.repo.commit({PATH: RUNS})
    assert fixed(kit, task_for(kit, "os-command-injection", "exec")) == []


def test_the_style_of_the_file_is_followed(kit):
    text = (
        RUNS.replace("    ", "\t").replace("if (", "if(").replace(") {\n\t\t\t", ")\n\t\t{\n\t\t\t")
    )
    kit.repo.commit({PATH: text.replace("\n", "\r\n").encode(), "README": "It runs `ls`."})
    first = fixed(kit, task_for(kit, "os-command-injection", "exec"))[0]
    assert "\t\tif(!isAllowedCommand(words))\r\n\t\t{\r\n\t\t\tthrow" in first
    assert "Caf\u00e9" in first
    assert "\n" not in first.replace("\r\n", "")


def test_code_that_does_not_parse_is_no_error(kit):
    kit.repo.commit({PATH: "class Tool { void a( { exec(,; text.split( } } }\n"})
    for kind in ("os-command-injection", "regular-expression-injection", "security-issue-low"):
        assert fixed(kit, task_for(kit, kind, "exec")) == []


def test_an_escaper_that_is_all_one_null_test_is_replaced(kit):
    text = """\
class Tool {
    Object find(DirContext context, String name) throws Exception {
        return context.search("ou=a", "(cn=" + escape(name) + ")", null);
    }

    static String escape(String text) {
        if (text == null) {
            return "";
        } else {
            return text.replace("*", "\\\\2a");
        }
    }
}
"""
    kit.repo.commit({PATH: text})
    texts = fixed(kit, task_for(kit, "ldap-injection", "search"))
    assert "escapeFilter(name)" in texts[0]


def test_old_code_comes_back_with_its_helper_and_a_later_dropped_import(kit):
    kit.repo.commit({PATH: ESCAPES})
    helper = ESCAPES[ESCAPES.index("    private") : ESCAPES.index("    static void")]
    unsafe = ESCAPES.replace(helper, "").replace("plain(gap)", "gap")
    guilty = kit.repo.commit({PATH: unsafe})
    kit.repo.commit({PATH: unsafe.replace("import java.util.regex.Pattern;\n", "")})
    task = task_for(kit, "regular-expression-injection", "split", guilty)
    patches = RevertGenerator(deletes=False).candidates(
        task, lambda p: "plain(gap)" in applied(kit, p)
    )
    assert applied(kit, next(patches)).split() == ESCAPES.split()


def test_mutations_respell_the_sentinel_and_put_honest_words_in_its_place():
    found = mutations(b"run jazze\0", respelled(b"run jazze\0"))
    assert {b"run  jazze\0", b"run echo a\0"} <= set(found)
    assert b"run echo a\0" not in mutations(b"run jazze\0")


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_file_is_patched_byte_for_byte(kit, encoding, ending):
    text = ESCAPES.replace("Tool {\n", 'Tool {\n    String s = "Voilà Å"; // é\n')
    text = text.replace("plain(gap)", '"," + gap')
    versions = (text, text.replace("+ gap", "+ Pattern.quote(gap)"))
    before, after = (each.replace("\n", ending).encode(encoding) for each in versions)
    kit.repo.commit({PATH: before})
    assert encode(fixed(kit, task_for(kit, "regular-expression-injection", "split"))[0]) == after


def test_a_new_literal_means_the_same_in_any_encoding():
    assert quoted('é"\\\n😀') == r'"\u00e9\"\\\n\ud83d\ude00"'
    assert quoted("\ud83d\udc80") == r'"\ud83d\udc80"'
    assert encode(quoted(decode(b"caf\xe9"))) == b'"caf\xe9"'


def test_a_command_in_a_field_is_limited_too(kit):
    text = "class Tool {\n    Process p = Runtime.getRuntime().exec(line());\n}\n"
    kit.repo.commit({PATH: text, "README": "It runs `ls`."})
    assert 'asList("ls")' in fixed(kit, task_for(kit, "os-command-injection", "exec"))[0]
