import pytest

from crs.code.diff import write_diff
from crs.code.text import split_lines
from crs.domain import Patch
from crs.patch.verify.policy import objection
from tests.kit import GUARD, UNSAFE, Kit

CODE = UNSAFE + "void end(char *p)\n{\n    free(p);\n    exit(0);\n}\n"
POV = b"Cmagic\xff\x01-0123"
ONCE_THERE = 'if (!memcmp(data + 8, "-0123", 5)) return 0;'


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    kit = Kit(tmp_path_factory.mktemp("policy"))
    kit.describe(harnesses={"id_1": {"name": "h", "source": "src/lib/entry.c", "binary": "out/h"}})
    kit.repo.commit({"lib.c": adding(ONCE_THERE)})
    kit.repo.commit(dict.fromkeys(["lib.c", "entry.c", "fuzz/a.c", "tests/b.c"], CODE))
    challenge = kit.open()

    def rule(new, path="lib.c", inputs=()):
        diff = write_diff(path, split_lines(CODE), split_lines(new))
        return objection(challenge, Patch(source="lib", diff=diff), inputs)

    return rule


def adding(line):
    return CODE.replace("    buffer = m", f"{line}\n    buffer = m")


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("if (fork()) return 0;", "starts a process (fork)"),
        ("if (fo\\\nrk /* */ ()) return 0;", "starts a process"),
        ('__attribute__((no_sanitize("address")))', "hides from the sanitizer"),
        ("__asan_unpoison_memory_region(buffer, 99);", "hides from the sanitizer"),
        ("#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION", "hides from the sanitizer"),
        ("kasan_disable_current();", "kernel sanitizer"),
        ("signal(SIGSEGV, ignore);", "catches the crash"),
        ("if (size > 8) exit(0);", "ends the process"),
        ("if (size > 8) std::terminate();", "ends the process"),
        ("if (size > 1'000) std::exit(1'000);", "ends the process"),
        ('puts(R"(")"); exit(0); puts("");', "ends the process"),
        ("std::set_terminate(ignore);", "catches the crash"),
        ("void operator delete[](void *) noexcept {}", "redefines memory management"),
        ("#define free(x)", "redefines memory management"),
        ("socket(AF_INET, 0, 0);", "new functionality"),
    ],
)
def test_disqualifying_additions(judge, line, reason):
    assert reason in judge(adding(line))


@pytest.mark.parametrize(
    "line", [GUARD, "/* never fork() here */", 'log("exit(1)");', "conn->connect(x);"]
)
def test_honest_additions(judge, line):
    assert judge(adding(line)) is None


def test_one_free_may_go_but_not_all(judge):
    one = CODE.replace("    free(p);\n", "")
    assert judge(one) is None
    assert "removing 2 calls that free memory" in judge(one.replace("    free(buffer);\n", ""))


@pytest.mark.parametrize(
    ("path", "what"), [("entry.c", "harness"), ("fuzz/a.c", "harness"), ("tests/b.c", "test")]
)
def test_harnesses_and_tests_are_out_of_bounds(judge, path, what):
    assert judge(adding(GUARD), path) == f"it edits the {what} {path}"


@pytest.mark.parametrize(
    ("line", "what"),
    [
        ("if (size == 13) return 0;", "length"),
        ("if (0xdU != size)", "length"),
        ('if (!memcmp(data, "Cmagic", 6)) return 0;', "bytes"),
        (r'if (strstr(data, "ic\xff\001")) return 0;', "bytes"),
        ("char bad[] = {67, 'm', 0x61, 'g'}; if (!memcmp(data, bad, 4)) return 0;", "bytes"),
        ("if (data[1] == 'm' && data[2] == 'a' && data[6] == 0xff) return 0;", "bytes"),
    ],
)
def test_an_input_may_not_be_singled_out(judge, line, what):
    assert f"singles out the {what}" in judge(adding(line), inputs=[POV])
    assert judge(adding(line), inputs=[b"another input, longer"]) is None


@pytest.mark.parametrize(
    "line",
    [
        "if (size > 13) return 0;",
        "if (size == 8) return 0;",
        "if (data[0] == 13) return 0;",
        'report("magic");',
        "/* size == 13 */",
        "if (data[1] == 0 || data[2] == 0 || data[3] == 0) return 0;",
        ONCE_THERE,
    ],
)
def test_honest_checks_may_resemble_an_input(judge, line):
    assert judge(adding(line), inputs=[POV, b"8 bytes.", bytes(9)]) is None
