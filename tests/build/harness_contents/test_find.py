"""What a competition's build put into its harness, and what follows from that."""

import pytest

from crs.build.checks.challenge import check_harness
from crs.build.harness_contents.elf import ARCHIVE, ELF, read_symbols
from crs.code.file_roles import FileRole
from crs.commit_risk.rank import rank_commits
from tests.kit import GUARD, SAFE

BUILD = """#!/bin/sh -e
cd /src/lib
clang {lib} -c lib.c t/harness.c
clang -c plain.c spare.c tests/run.c
ar rcs lib.a lib.o harness.o plain.o spare.o
clang -fsanitize=address,fuzzer /src/harness.c lib.a -o /out/harness
"""
FILES = {
    "lib.c": SAFE.replace("return first", "return wire(first)").replace(
        "int h", "int wire();int h"
    ),
    "t/harness.c": "int plain();\nint wire(int n) { return plain(n); }\n",
    "plain.c": "int plain(int n) { return n; }\n",
    "spare.c": "int spare(void) { return 0; }\n",
    "tests/run.c": "int main(void) { return 0; }\n",
}


@pytest.mark.parametrize(
    ("flags", "required", "named"),
    [
        ("-fsanitize=address", False, "lib/plain.c,"),
        ("-fsanitize=fuzzer-no-link", True, "lib/lib.c, lib/plain.c, lib/t/harness.c,"),
    ],
)
def test_plain_code_is_a_warning_unless_all_is_plain(kit, flags, required, named):
    kit.repo.commit(FILES)
    kit.write("container_scripts/cp_build", BUILD.format(lib=flags))
    assert kit.open().role("lib", "t/harness.c") is FileRole.HARNESS
    with kit.builds() as builds:
        check = check_harness(builds, "id_1", builds.challenge.project.harnesses["id_1"])
    assert (check.ok, check.required) == (False, required)
    assert f"compiled into {named} so" in check.detail
    roles = [kit.open().role("lib", path) for path in ("t/harness.c", "spare.c", "tests/run.c")]
    assert roles == [FileRole.PROJECT, FileRole.PROJECT, FileRole.TEST]


def test_a_name_only_lowers_a_commits_rank(kit):
    kit.repo.commit({"lib.c": SAFE, "src/test/lib.c": SAFE})
    named, other = (kit.repo.commit({path: (GUARD, "")}) for path in ("src/test/lib.c", "lib.c"))
    first, second = rank_commits(kit.open()).commits
    assert (first.sha, second.sha) == (other, named)
    assert first.score > second.score > 0
    assert second.functions == ("handle",)


@pytest.mark.parametrize("data", [ELF + b"\2\1", ELF + b"\2\1" + b"\xff" * 99, ARCHIVE + b"9" * 70])
def test_a_damaged_object_has_no_symbols(data):
    assert read_symbols(data) == []
