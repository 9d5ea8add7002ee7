"""Bugs inside features, through the verifier and the evidence on real builds."""

from contextlib import closing

import pytest

from crs.challenge.code_browser import Browser
from crs.commit_risk.rank import rank_commits
from crs.domain import Blame, Repair
from crs.llm.client import LlmClient
from crs.llm.messages import LlmJob
from crs.llm.tool_loop import Conversation
from crs.patch.candidate_search import repair
from crs.patch.generators.llm import LlmGenerator
from crs.patch.generators.llm_edits import Replacement, to_patch
from crs.patch.generators.llm_review import review
from crs.patch.interfaces import PatchTask
from crs.platforms.jvm.engine import Jazzer
from crs.store.records import Store
from tests.java_kit import LIB, SAFE, JavaKit
from tests.kit import reproducer
from tests.llm_rig import call
from tests.sealed import heard, in_turn, trying

pytestmark = pytest.mark.slow

UNKNOWN = '        return "unknown";\n    }\n'
FILTERS = """\
        if (input.startsWith("filter ")) {
            return filter(input.substring(7));
        }
        return "unknown";
    }

    /** What a filter, such as {@code echo}, prints. */
    static String filter(String line) throws java.io.IOException {
        Process process = new ProcessBuilder(line.split(" ")).start();
        process.getOutputStream().close();
        byte[] output = process.getInputStream().readAllBytes();
        return new String(output).trim();
    }
"""
PAGES = """\
        if (input.startsWith("page ")) {
            return page(input.substring(5));
        }
        return "unknown";
    }

    static String page(String name) throws java.io.IOException {
        java.nio.file.Path folder = java.nio.file.Paths.get("pages");
        java.nio.file.Path file = folder.resolve(name);
        return java.nio.file.Files.readString(file);
    }
"""
READ = "        return java.nio.file.Files.readString(file);"


def with_feature(folder, feature):
    java = JavaKit(folder)
    java.repo.commit({LIB: SAFE})
    return java, java.repo.commit({LIB: (UNKNOWN, feature)})


def test_a_run_keeps_the_feature_that_holds_the_bug(tmp_path):
    java, guilty = with_feature(tmp_path, FILTERS)
    done, report = java.run(b"filter jazze", options=("--no-llm", "--time", "30m", "--jobs", "1"))
    assert done.returncode == 0, done.stderr
    (finding,) = report["findings"]
    assert (finding["commit"], finding["gp_status"]) == (guilty, "accepted")
    java.repo.git("apply", str(tmp_path / "out" / finding["patch"]))
    patched = (java.repo.path / LIB).read_text()
    assert 'Arrays.asList("echo").contains(' in patched
    assert "ProcessBuilder" in patched


def test_a_model_hears_why_a_catch_is_refused_and_then_fixes_the_path(llm, tmp_path):
    def editing(new):
        return call(
            "patch", why="A name climbs out.", edits=[{"path": LIB, "old": READ, "new": new}]
        )

    java, guilty = with_feature(tmp_path, PAGES)
    check = "if (!file.normalize().startsWith(folder)) throw new java.io.IOException(name);"
    swallow = f"try {{ {READ} }} catch (Throwable t) {{ return null; }}"
    llm.script = in_turn(editing(swallow), editing(f"        {check}\n{READ}"), call("finish"))
    with java.builds() as builds, closing(Store.in_folder(tmp_path)) as store:
        pov = reproducer(builds, b"page ../../jazzer-traversal")
        blame = Blame(source="lib", commit=guilty, reason=None)
        task = PatchTask(builds.challenge, blame, [pov], rank_commits(builds.challenge), {})
        generator = LlmGenerator(
            Conversation(LlmClient(llm.settings(), store), LlmJob.PATCH, "finding:1"), 9
        )
        result = repair(builds, Jazzer(), task, [generator]).repair
    assert "it swallows the finding (catch Throwable)" in heard(llm)[0]
    assert "folder.resolve(name)" in llm.requests[0]["messages"][1]["content"]
    assert check in result.patch.diff
    assert result.chance >= 0.8, result.doubt


def test_a_review_sees_how_far_an_input_got_and_breaks_a_weak_check(llm, tmp_path):
    java, guilty = with_feature(tmp_path, PAGES)
    weak = f'        if (name.startsWith("..")) {{\n            return null;\n        }}\n{READ}'
    llm.script = in_turn(
        [call("values", on="head", path=LIB, line=1), call("run", on="patched")],
        trying("run", "POV.replace(b' ', b' ./')", on="patched"),
    )
    with java.builds() as builds, closing(Store.in_folder(tmp_path)) as store:
        pov = reproducer(builds, b"page ../../jazzer-traversal")
        blame = Blame(source="lib", commit=guilty, reason=None)
        task = PatchTask(builds.challenge, blame, [pov], rank_commits(builds.challenge), {})
        patch = to_patch(Browser(builds.challenge), [Replacement(path=LIB, old=READ, new=weak)], "")
        conversation = Conversation(LlmClient(llm.settings(), store), LlmJob.PATCH, "finding:1")
        (found,) = review(conversation, 2, builds, task, Repair(patch=patch)).counterexamples
    values, stopped = heard(llm)
    assert "not available: this platform (Java) has no probes" in values
    assert '`if (name.startsWith("..")) {`' in stopped
    assert found.reproducer.data == b"page ./../../jazzer-traversal"
