"""What the agent is told of a Java challenge and of a kernel."""

import pytest

from crs.challenge.code_browser import Browser
from crs.commit_risk.rank import rank_commits
from crs.llm.prompt_parts import changed_functions, commit_diff, lines_of, marked
from crs.platforms.engine import Observation
from crs.platforms.registry import platform_of
from crs.pov.commit_prompt import harness_prompt
from crs.pov.coverage_feedback import CoverageFeedback, LineCounts
from tests.java_kit import LIB, JavaKit
from tests.llm_rig import call
from tests.sealed import heard, running

PROVIDED = """\
import com.code_intelligence.jazzer.api.FuzzedDataProvider;

public class Harness {
    public static void fuzzerTestOneInput(FuzzedDataProvider data) throws Exception {
        int port = data.consumeInt(1000, 2000);
        String verb = data.consumeString(20);
        if (data.consumeBoolean() && data.consumeInt() == -2) {
            lib.Lib.handle(port + " " + verb + " " + data.consumeRemainingAsString());
        }
    }
}
"""
ROUTER = """\
package lib;

public class Lib {
    public static String handle(String input) throws Exception {
        if (!input.startsWith("1300 r\\\\n ")) {
            return "unknown";
        }
        return Tools.start(input.substring(9));
    }
}
"""
TOOLS = """\
package lib;

class Tools {
    static String start(String name) throws Exception {
        if (name.equals("jazze")) new ProcessBuilder("true").start();
        return name;
    }
}
"""
DISMISS = call("dismiss", reason="It is correct.")


@pytest.fixture
def java_agent(agent_for, tmp_path):
    kit = JavaKit(tmp_path)
    kit.write("src/harnesses/Harness.java", PROVIDED)
    tools = LIB.replace("Lib", "Tools")
    kit.repo.commit({LIB: ROUTER, tools: TOOLS})
    guilty = kit.repo.commit({tools: ('"true"', "name")})
    with kit.builds() as builds:
        yield agent_for(
            builds, next(c for c in rank_commits(builds.challenge).commits if c.sha == guilty)
        )


def test_java_is_told_of_markers_and_of_the_providers_layout(java_agent):
    java_agent.write_pov([call("define", name="lib.Lib.handle(String)")], DISMISS)
    system, opening = (m["content"] for m in java_agent.llm.requests[0]["messages"])
    assert "- process: b'jazze'" in system
    assert "struct" not in system
    for shown in ("5+|", "return Tools.start(", "`consumeInt(min, max)`", "OS Command Injection"):
        assert shown in opening
    assert "4|     public static String handle(" in heard(java_agent.llm)[0]


def test_a_class_that_never_loaded_has_lines_that_never_ran(java_agent):
    seen = Observation({("lib", LIB): {5: 1, 6: 1, 8: 0}})
    told = CoverageFeedback(java_agent.runner.browser, seen).explain(
        {f"lib/{LIB.replace('Lib', 'Tools')}": [5]}
    )
    assert "0 of 1 suspect lines ran" in told
    assert f"stopped by lib/{LIB}:5" in told


@pytest.mark.slow
def test_an_input_laid_out_as_the_notes_say_fires_jazzer(java_agent):
    def laid_out(port):
        numbers = (-2).to_bytes(4, "little", signed=True) + b"\1" + port.to_bytes(2, "little")
        return b"r\\\\n" + b"\\ " + b"jazze" + numbers

    right = laid_out(1300 - 1000)
    outcome = java_agent.write_pov(running(repr(laid_out(1))), running(repr(right)), DISMISS)
    assert outcome[:2] == ("an input fired Jazzer: os-command-injection", "crashed")
    (miss,) = heard(java_agent.llm)
    assert f"stopped by lib/{LIB}:5" in miss
    assert "and left at line 6" in miss
    assert java_agent.reported == [right]


def test_a_wrapper_among_the_scripts_is_shown_with_the_class_that_it_calls(tmp_path):
    source = "container_scripts/Wrapper.java"
    kit = JavaKit(tmp_path, harnesses={"id_1": {"name": "one", "source": source, "binary": "n/a"}})
    kit.write(source, 'class Wrapper { { Harness.fuzzerTestOneInput(read("POV_FILENAME")); } }')
    kit.write("src/harnesses/Harness.java", PROVIDED)
    kit.plant()
    shown = harness_prompt(Browser(kit.open()), "id_1", 2000)
    for part in ("1| class Wrapper", "data.consumeInt(1000, 2000)", "numbers from its end"):
        assert part in shown


IOCTL = """\
static long thing_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	struct thing *thing = file->private_data;

	if (cmd != THING_SET)
		return -ENOTTY;
	if (arg > 64) {
		thing->size = arg;
		memset(thing->name, 0, arg);
	}
	thing->uses++;
	return 0;
}
"""


def test_a_kernels_line_ran_as_often_as_the_start_of_its_block(kit):
    kit.repo.commit({"thing.c": IOCTL})
    kit.describe(sanitizers={"id_1": "KASAN: slab-out-of-bounds"})
    browser = Browser(kit.open())
    seen = Observation({("lib", "thing.c"): {2: 3, 7: 2, 8: 0, 11: 2}})
    counts = {2: 3, 3: 3, 5: 3, 7: 2, 8: 0, 9: 0, 11: 2, 12: 2}
    assert LineCounts(browser, seen).of("lib/thing.c") == counts
    told = CoverageFeedback(browser, seen).explain({"lib/thing.c": [9]})
    assert "stopped by lib/thing.c:7, `if (arg > 64) {`" in told
    assert "system call" in " ".join(platform_of(browser.challenge.project).prompt_notes.split())


CHOOSER = """\
void draw(int size)
{
    paint(size);
}

void choose(struct image *image)
{
    image->put = draw;
}
"""


def test_of_two_functions_with_one_name_the_built_one_is_shown(kit):
    kit.repo.commit({"attic/image.c": CHOOSER, "image.c": CHOOSER})
    kit.describe()
    seen = Observation({("lib", "image.c"): {2: 0, 3: 0, 7: 1, 8: 1}})
    feedback = CoverageFeedback(Browser(kit.open()), seen)
    assert all('path="lib/image.c"' in feedback.counts_of(name) for name in ("draw", "choose"))
    told = feedback.explain({"lib/image.c": [3]})
    assert "`image->put = draw;`, but the function it names was not called" in told


def test_the_function_that_a_commit_wrote_most_of_is_listed_first(kit):
    kit.repo.commit({"image.c": CHOOSER})
    changed = "#include <a.h>\n\n\n\n\n" + CHOOSER.replace("paint(size)", "paint(size + 1)") + IOCTL
    sha = kit.repo.commit({"image.c": changed})
    kit.describe()
    browser = Browser(kit.open())
    (commit,) = (each for each in rank_commits(browser.challenge).commits if each.sha == sha)
    firsts = [each.code.split("(")[0].strip() for each in changed_functions(browser, commit)]
    assert firsts == ["static long thing_ioctl", "void draw", "#include <a.h>"]
    longest = changed_functions(browser, commit)[0]
    shown = marked([longest, longest.around(longest.first, 3)], {})
    assert [f"goes on to line {longest.last}" in each for each in shown] == [False, True]
    whole, cut = (commit_diff(browser.challenge, "lib", sha, room) for room in (9999, 300))
    assert cut.splitlines()[-2] == "[the rest is left out]"
    assert set(cut.splitlines()[:-2]) < set(whole.splitlines())


def test_an_overload_of_a_changed_function_is_not_marked(kit):
    text = "int f(int a)\n{\n    return a;\n}\n\nint f(char *a)\n{\n    return *a;\n}\n"
    kit.repo.commit({"f.cc": text})
    sha = kit.repo.commit({"f.cc": text.replace("*a;", "a[1];")})
    kit.describe()
    browser = Browser(kit.open())
    (commit,) = (each for each in rank_commits(browser.challenge).commits if each.sha == sha)
    assert lines_of(browser, commit) == {"lib/f.cc": [8]}


def test_a_call_that_names_its_class_leads_to_that_class(kit):
    method = "class %s {\n    static int clean(int a) {\n        return %s;\n    }\n}\n"
    caller = "class Main {\n    int run(int a) {\n        return Text.clean(a);\n    }\n}\n"
    files = {"Csv.java": method % ("Csv", 1), "Text.java": method % ("Text", 2)}
    kit.repo.commit({**files, "Main.java": caller})
    kit.describe()
    browser = Browser(kit.open())
    callees = browser.called_by([browser.function_at("lib/Main.java", 3)], 5)
    assert [each.path for each in callees] == ["lib/Text.java"]


def test_a_definition_is_found_behind_many_callers_and_they_are_not_parsed(kit, monkeypatch):
    caller = "int a%d(void)\n{\n    if (decode(1))\n        return decode(2);\n    decode(3);\n}\n"
    files = {f"a{n}.c": caller % n for n in range(50)}
    kit.repo.commit({**files, "z.c": "static int\ndecode(int a)\n{\n    return a;\n}\n"})
    kit.describe()
    browser, opened = Browser(kit.open()), set()
    assert [each.path for each in browser.definitions("decode")] == ["lib/z.c"]
    file = browser.file
    monkeypatch.setattr(browser, "file", lambda path: opened.add(path) or file(path))
    (callee,) = browser.called_by([browser.function_at("lib/a0.c", 3)], 5)
    assert (callee.path, opened - {"harness.c"}) == ("lib/z.c", {"lib/a0.c", "lib/z.c"})
