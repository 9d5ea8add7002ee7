"""The first line of a failed build's message, from the real tools where every machine has them."""

import shutil

import pytest

from crs import process
from crs.build.diagnosis.failed_build import explain

NOISE = "seq 100; seq 100 >&2; exit 2"
CMAKE = "printf 'project(p NONE)\\n%s\\n' '{}' >CMakeLists.txt; cmake -Wno-dev ."


def first_line(tmp_path, script):
    done = process.run(["bash", "-c", script], process.Limits(120), cwd=tmp_path)
    assert not done.ok
    return explain(done).splitlines()[0]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("harmless; PATH=/none; rsync", "the command rsync is missing (`apt-get install rsync`"),
        ("PATH=/none /bin/sh -c yacc", "the command yacc is missing (`apt-get install bison`"),
        ("printf 'a:\\n\\tabsent x' | make -f -", "the command absent is missing"),
        ("LC_ALL=C.UTF-8 env absent", "the command absent is missing"),
        (f"absent; cd nowhere; {NOISE}", "the command absent is missing"),
        (
            f"echo '#include <openssl/ssl.h>' | clang -nostdinc -xc -; {NOISE}",
            "the header openssl/ssl.h is missing (`apt-get install libssl-dev`",
        ),
        ("echo '#include <absent.h>' | gcc -xc -", "the header absent.h is missing"),
        ("echo | clang -xc - -labsent", "the library absent is missing"),
        (
            f"harmless; echo 'int a = b, c = d;' >a.c; clang -fcolor-diagnostics a.c; {NOISE}",
            "a.c:1:9: error: use of undeclared identifier 'b'",
        ),
        ("echo 'int f(); int main() { f(); }' | clang -xc -", "undefined reference to 'f'"),
        ("echo 'a: b' | make -f -", "No rule to make target 'b'"),
        (NOISE, "the build exited with code 2:"),
    ],
)
def test_the_cause_comes_first(tmp_path, script, cause):
    assert cause in first_line(tmp_path, script)


@pytest.mark.skipif(not shutil.which("cmake"), reason="it needs CMake")
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('message(FATAL_ERROR "too old")', "CMake Error at CMakeLists.txt:2 (message): too old"),
        ("find_package(Absent CONFIG REQUIRED)", "the CMake package Absent is missing"),
    ],
)
def test_cmake_gives_its_reason_on_a_later_line(tmp_path, line, cause):
    assert first_line(tmp_path, CMAKE.format(line)) == cause


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        (
            "No package 'optional' found\nconfigure: error: C compiler cannot create executables",
            "configure: error: C compiler cannot create executables",
        ),
        (
            "configure: error: Package requirements (libxml-2.0 >= 2.9) were not met:",
            "the pkg-config module libxml-2.0 is missing (`apt-get install libxml2-dev` gives it)",
        ),
        (
            "Package 'absent', required by 'virtual:world', not found",
            "the pkg-config module absent is missing",
        ),
        (
            "[ERROR] COMPILATION ERROR :\n[ERROR] /src/A.java:[3,9] cannot find symbol\n"
            "[ERROR] Failed to execute goal compile",
            "[ERROR] /src/A.java:[3,9] cannot find symbol",
        ),
    ],
)
def test_other_tools_logs(log, cause):
    done = process.Completed(1, "exited", log.encode(), b"", 1)
    assert explain(done).splitlines()[0] == cause


def test_an_error_far_from_the_end_is_quoted_and_a_time_out_outranks_it():
    log = b"a.c:1:9: error: wrong\nint a = b;\n" + b"more\n" * 99 + b"last"
    message = explain(process.Completed(2, "exited", b"", log, 1))
    assert "int a = b;\nthe build exited with code 2" in message
    assert message.endswith("more\nlast")
    assert explain(process.Completed(-9, "timed out", b"", log, 60)).startswith("the build timed")
