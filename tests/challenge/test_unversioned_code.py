"""Code that is built as the head has it, and so proves nothing about the base."""

from crs.challenge.unversioned_code import changed_harness_function
from crs.domain import Crash, Frame
from crs.vcs.base_branch import BRANCH


def test_a_crash_in_a_harness_function_that_changed_since_the_base(kit):
    code = "int same(char *p) { return *p; }\nint edited(char *p) { return p[0]; }\n"
    kit.repo.commit({"fuzz/f.c": code, "lib.c": code})
    kit.repo.git("branch", BRANCH)
    kit.repo.commit(dict.fromkeys(("fuzz/f.c", "lib.c"), ("p[0]", "p[9]")))
    kit.write("container_scripts/steps.sh", "")
    kit.write("src/harnesses/fuzz/f.c", (kit.repo.path / "fuzz/f.c").read_text())
    challenge = kit.open()

    def changed(file, line):
        stack = (Frame(function="f", file=file, line=line),)
        return changed_harness_function(challenge, Crash(tool="ASan", kind="SEGV", stack=stack))

    assert changed("/src/harnesses/fuzz/f.c", 2) == "edited in fuzz/f.c"
    assert changed("/src/harnesses/fuzz/f.c", 1) is None
    assert changed("/src/lib/lib.c", 2) is None
