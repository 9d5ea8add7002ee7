import pytest
from hypothesis import given
from hypothesis import strategies as st

from crs.code import source_file
from crs.code.align import align, merge_line, rename, renames
from crs.code.constants import constants
from crs.code.file_roles import is_harness, is_test
from crs.code.source_file import Function, sections
from crs.code.text import decode, encode, split_lines, without_comments
from tests.kit import parsed

C = b"""\
static const char *
name(int a) /* caf\xe9 */
{
    if (a)
        return "//";
#ifdef X
    a++;
#endif
    return 0;
}
int (*pick(void))(int) { return 0; }
API(int) wrapped(void) { return 1; }
"""


@pytest.mark.parametrize(
    "middle",
    [
        b"/* as in\n}\n*/\n",
        b"int flat(int a) {\nif (a) {\n}\nreturn a;\n}\n",
        b"int open(void) {\n return '{';\n}\n",
        b"struct s {\r\n int a; // }\r\n};\r\n",
    ],
)
def test_cutting_a_file_into_sections_changes_nothing_that_is_read_of_it(middle):
    data = C + middle + b"int last(void)\n{\n}"
    file, lines = parsed("x.c", data), data.count(b"\n") + 1
    assert list(sections(data))[-1].endswith(b"int last(void)\n{\n}")
    assert len(list(sections(data))) > 1
    assert file.code == without_comments(decode(data)).split("\n")
    assert file.functions[-1] == Function("last", lines - 2, lines)
    assert file.function("flat") == (Function("flat", 13, 17) if b"flat" in middle else None)


def test_c_functions():
    file = parsed("x.c", C)
    assert [f.name for f in file.functions] == ["name", "pick", "wrapped"]
    assert file.function_at(5) == Function("name", 1, 10)
    assert file.function_at(99) is None


def test_java_methods():
    file = parsed("A.java", b"class A {\n A() {}\n int size() {\n return 1; }\n}\n")
    assert file.functions == [Function("A", 2, 2), Function("size", 3, 4)]


def test_statements_are_kept_whole():
    assert parsed("x.c", C).statements(4, 9) == [(4, 5), (6, 8), (9, 9)]


def test_a_file_with_no_grammar_still_has_lines():
    file = parsed("x.y", b"a\nb\n")
    assert (file.functions, file.statements(1, 2)) == ([], [(1, 1), (2, 2)])


@given(st.binary())
def test_any_bytes_come_back_whole(data):
    file = parsed("x.c", data)
    assert encode("".join(split_lines(decode(data)))) == data
    assert len(file.code) == len(file.lines)


def test_comments_go_and_strings_stay():
    assert without_comments('a /* b\nc */ "/* d */" // e') == 'a  \n "/* d */"  '


def test_constants():
    code = '#include "no.h"\nif (!strcmp(s, "GET\\x20\\r\\n") && c == \'\\0\' && n == 0x1F90 + 2)'
    assert list(constants(code)) == [b"GET \r\n", b"\0", b"8080", b"\x90\x1f", b"\x1f\x90"]


def test_alignment_follows_edits_and_renames():
    old = ["int n = 0;", "check(n);", "copy(to, from, n);"]
    new = ["log();", "int count = 0;", "copy(to, from, count + 1);"]
    assert align(old, new) == {0: 1, 2: 2}
    names = renames([(old[0], new[1]), (old[2], new[2])])
    assert rename('if (n > max_n) say("n");', names) == 'if (count > max_n) say("n");'


def test_two_edits_to_one_line():
    assert merge_line("f(a, n)", "f(a, n - 1)", "g(a, n)") == "g(a, n - 1)"
    assert merge_line("f(a, n)", "f(a, m)", "f(a, k)") is None


@pytest.mark.parametrize(
    ("path", "test", "harness"),
    [
        ("tests/parse.c", True, False),
        ("src/test_parse.c", True, False),
        ("lib/parse_test.c", True, False),
        ("src/ParserTest.java", True, False),
        ("fuzzing/read.c", False, True),
        ("src/xml_fuzzer.c", False, True),
        ("src/latest.c", False, False),
        ("src/attest/contest.c", False, False),
        ("src/fuzzy.c", False, False),
    ],
)
def test_roles(path, test, harness):
    assert (is_test(path), is_harness(path)) == (test, harness)


def test_a_line_is_placed_without_reading_the_other_functions(monkeypatch):
    text = "".join(f"int only_here_{n}(void)\n{{\n  return {n};\n}}\n" for n in range(3000))
    file, parses = parsed("a.c", text.encode()), []
    real = source_file._functions_in
    monkeypatch.setattr(source_file, "_functions_in", lambda *a: parses.append(a) or real(*a))
    names = [getattr(file.function_at(line), "name", None) for line in (0, 4, 5, 8, 12000, 12001)]
    assert names == [None, "only_here_0", "only_here_1", "only_here_1", "only_here_2999", None]
    assert len(parses) == 3
