"""The generator alone: `cures` reads the patched text, where the verifier would run it."""

import subprocess

from hypothesis import given
from hypothesis import strategies as st

from crs.code.server_patch_rules import SUFFIXES
from crs.commit_risk.rank import rank_commits
from crs.domain import Blame, Crash, Reproducer
from crs.patch.generators.revert.ddmin import ddmin
from crs.patch.generators.revert.generator import RevertGenerator
from crs.patch.generators.revert.steps import split_commit
from crs.patch.interfaces import PatchTask
from tests.kit import GUARD, SAFE, UNSAFE


def first_fix(kit, guilty, cured, path="lib.c"):
    """The file as the first candidate leaves it."""
    challenge = kit.open()
    pov = Reproducer(harness="id_1", data=b"x", crash=Crash(tool="", kind=""))
    task = PatchTask(
        challenge,
        Blame(source="lib", commit=guilty, reason=None),
        [pov],
        rank_commits(challenge),
        {},
    )

    def applied(patch):
        subprocess.run(["git", "apply"], input=patch.diff.encode(), cwd=kit.repo.path, check=True)
        text = (kit.repo.path / path).read_bytes().decode("latin-1")
        kit.repo.git("checkout", ".")
        return text

    patch = next(RevertGenerator().candidates(task, lambda patch: cured(applied(patch))), None)
    return patch and applied(patch)


def test_only_the_harmful_hunk_is_undone(kit):
    kit.repo.commit({"lib.c": SAFE, "README": "a"})
    harmless = SAFE.replace("size < 2", "size <= 1").replace("return first", "return first & 127")
    guilty = kit.repo.commit({"lib.c": harmless.replace(GUARD, ""), "README": "b"})
    assert first_fix(kit, guilty, lambda text: "size > 8" in text) == harmless


def test_only_the_harmful_line_of_a_hunk_is_undone(kit):
    kit.repo.commit({"lib.c": SAFE})
    harmless = SAFE.replace("memcpy", "memmove").replace("buffer[1]", "buffer[1] & 127")
    guilty = kit.repo.commit({"lib.c": harmless.replace("malloc(8)", "malloc(7)")})
    assert first_fix(kit, guilty, lambda text: "malloc(8)" in text) == harmless


def test_a_check_comes_back_beside_the_new_code_that_took_its_place(kit):
    kit.repo.commit({"lib.c": SAFE})
    guilty = kit.repo.commit({"lib.c": (GUARD, "    calls++;\n")})
    fixed = first_fix(kit, guilty, lambda text: "return -1" in text and "calls++" in text)
    assert fixed == SAFE.replace(GUARD, "    calls++;\n" + GUARD)


def test_carried_through_a_move_renames_and_new_indentation(kit):
    def later(text):
        text = (
            text.replace("handle", "copy_in")
            .replace(" size", " length")
            .replace("(size", "(length")
        )
        return "/* Moved. */\n" + text.replace("length_t", "size_t").replace("    ", "  ")

    padding = "".join(f"int unrelated_{n}(void) {{ return {n}; }}\n" for n in range(40))
    kit.repo.commit({"lib.c": SAFE + padding})
    guilty = kit.repo.commit({"lib.c": UNSAFE + padding})
    kit.repo.commit({"lib.c": padding, "io/copy.c": later(UNSAFE)})
    fixed = first_fix(kit, guilty, lambda text: "> 8" in text, "io/copy.c")
    assert fixed.split() == later(SAFE).split()
    assert "\n  if (length > 8)\n" in fixed


def test_carried_into_a_helper_that_was_lifted_out_under_other_names(kit):
    loop = "    for (i = 0; i < size; i++)\n        %s += data[i] < 32 ? %s : 1;\n"
    inline = SAFE.replace("    buffer = m", loop % ("first", "6") + "    buffer = m")
    helper = "int width(const char *data, int size)\n{\n    int i, sum = 0;\n%s    return sum;\n}\n"
    caller = SAFE.replace("    buffer = m", "    first += width(data, size);\n    buffer = m")
    kit.repo.commit({"lib.c": inline})
    guilty = kit.repo.commit({"lib.c": ("? 6", "? 5")})
    kit.repo.commit({"lib.c": helper % (loop % ("sum", "5")) + caller})
    assert (
        first_fix(kit, guilty, lambda text: "? 6" in text)
        == helper % (loop % ("sum", "6")) + caller
    )


def test_a_check_comes_back_ahead_of_what_was_put_in_its_gap(kit):
    guilty = kit.plant()
    later = ("    buffer = m", "    log_all(data, size);\n    buffer = m")
    kit.repo.commit({"lib.c": later})
    assert first_fix(kit, guilty, lambda text: "> 8" in text) == SAFE.replace(*later)


def test_a_later_edit_of_the_same_line_is_kept(kit):
    kit.repo.commit({"lib.c": SAFE})
    guilty = kit.repo.commit({"lib.c": ("malloc(8)", "malloc(8 - 1)")})
    kit.repo.commit({"lib.c": ("= malloc", "= (char *)malloc")})
    fixed = first_fix(kit, guilty, lambda text: "malloc(8)" in text)
    assert fixed == SAFE.replace("= malloc", "= (char *)malloc")


def test_a_statement_that_moved_is_moved_back_and_not_dropped(kit):
    kit.repo.commit({"lib.c": SAFE})
    early = SAFE.replace("    free(buffer);\n", "").replace(
        "    memcpy", "    free(buffer);\n    memcpy"
    )
    guilty = kit.repo.commit({"lib.c": early})
    assert first_fix(kit, guilty, lambda text: "free" not in text[: text.index("first =")]) == SAFE


def test_one_statement_of_a_new_block_can_go_alone(kit):
    block = "    if (first == '!') {\n        first = 1;\n%s        first++;\n    }\n    free("
    kit.repo.commit({"lib.c": SAFE})
    guilty = kit.repo.commit({"lib.c": ("    free(", block % "        free(buffer + 0);\n")})
    fixed = first_fix(kit, guilty, lambda text: text.count("free") == 1)
    assert fixed == SAFE.replace("    free(", block % "")


def test_two_hunks_that_are_both_needed(kit):
    kit.repo.commit({"lib.c": SAFE})
    harmless = SAFE.replace("int first", "long first")
    guilty = kit.repo.commit(
        {"lib.c": harmless.replace("size < 2", "size < 1").replace("malloc(8)", "malloc(4)")}
    )
    assert first_fix(kit, guilty, lambda text: "< 2" in text and "(8)" in text) == harmless


def test_a_condition_is_undone_with_the_way_out_that_it_guards(kit):
    old = SAFE.replace(
        GUARD, "    if (size > 8)\n    {\n        note(size, 8);\n        return -1;\n    }\n"
    )
    kit.repo.commit({"lib.c": old})
    guilty = kit.repo.commit(
        {"lib.c": old.replace("size > 8", "size == 0").replace("size, 8", "0, 8")}
    )
    assert first_fix(kit, guilty, lambda text: "size > 8" in text) == old


def test_old_code_comes_back_with_the_variable_that_it_needs(kit):
    old = SAFE.replace("    int first;", "    int first;\n    int fits;").replace(
        "(size > 8)", "(!fits)"
    )
    old = old.replace("    if (size < 2", "    fits = size <= 8;\n    if (size < 2")
    kit.repo.commit({"lib.c": old})
    guilty = kit.repo.commit({"lib.c": SAFE.replace("size > 8", "!size")})
    assert first_fix(kit, guilty, lambda text: "!fits" in text) == old


def test_an_assignment_is_replaced_and_not_doubled(kit):
    kit.repo.commit({"lib.c": SAFE})
    guilty = kit.repo.commit({"lib.c": ("malloc(8)", "(char *)grow(NULL, sizeof(int), 1)")})
    assert first_fix(kit, guilty, lambda text: "malloc(8)" in text) == SAFE


def test_crlf_latin_1_and_no_final_newline(kit):
    def saved(text):
        return ("/* caf\xe9 */\n" + text.rstrip()).replace("\n", "\r\n")

    kit.repo.commit({"lib.c": saved(SAFE).encode("latin-1")})
    guilty = kit.repo.commit({"lib.c": saved(UNSAFE).encode("latin-1")})
    assert first_fix(kit, guilty, lambda text: "> 8" in text) == saved(SAFE)


def test_a_check_comes_back_in_a_cpp_method_that_has_moved_and_changed(kit):
    kit.describe(language="c++")
    guard = "    if (at >= items_.size())\n        return 0;\n"
    get = f"int List<T>::get(size_t at) const\n{{\n{guard}    return items_[at];\n}}\n"
    size = "int List<T>::size() const\n{\n    return items_.size();\n}\n"

    def file(*methods):
        return "namespace app {\n" + "".join(f"template <class T>\n{m}" for m in methods) + "}\n"

    kit.repo.commit({"list.cpp": file(get, size)})
    guilty = kit.repo.commit({"list.cpp": file(get.replace(guard, ""), size)})
    renamed = get.replace("at)", "index)").replace("[at]", "[index]").replace("(at ", "(index ")
    kit.repo.commit({"list.cpp": file(size, renamed.replace(guard.replace("(at", "(index"), ""))})
    assert first_fix(kit, guilty, lambda text: "if" in text, "list.cpp") == file(size, renamed)
    assert not split_commit(kit.open().sources["lib"], guilty, SUFFIXES)


def test_files_that_a_patch_may_not_touch_give_no_candidate(kit):
    kit.repo.commit({"lib.c": SAFE, "a.py": SAFE, "tests/t.c": SAFE})
    guilty = kit.repo.commit({"a.py": UNSAFE, "tests/t.c": UNSAFE})
    assert first_fix(kit, guilty, lambda _: True) is None


@given(st.integers(1, 40), st.data())
def test_ddmin_keeps_exactly_what_is_needed(count, data):
    needed = data.draw(st.sets(st.integers(0, count - 1), min_size=1, max_size=5))
    assert ddmin(range(count), lambda kept: needed <= set(kept)) == sorted(needed)
