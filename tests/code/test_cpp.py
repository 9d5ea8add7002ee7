import pytest

from crs.code.diff import write_diff
from crs.code.server_patch_rules import objection
from crs.code.source_file import Function, SourceFile
from crs.code.symbols import plain_name
from crs.code.text import split_lines, without_comments
from crs.commit_risk.rank import rank_commits
from crs.platforms.native.languages import C
from crs.platforms.registry import LANGUAGES

CPP = b"""\
namespace io {
using Bytes = std::vector<char>;
class File : public Base {
public:
    File() = default;
    int size() const { return bytes_.size(); }
    explicit operator bool() const { return open_; }
};
File::File(int fd) : Base(fd), open_(true)
{
}
File::~File() { close(); }
template <typename T>
const T &Cache<T>::at(size_t i) const
{
    if (i >= n_) throw Error();
    return [&] { return items_[i]; }();
}
bool operator == (const File &a, const File &b) { return &a == &b; }
const File &open(int fd);
}  // namespace io
"""


@pytest.mark.parametrize("path", ["io.cc", "io.hpp", "io.h"])
def test_methods_are_placed_and_go_by_their_plain_names(path):
    file = SourceFile(path, CPP, LANGUAGES.of(path, CPP))
    names = ["size", "operator bool", "File", "~File", "at", "operator=="]
    assert [function.name for function in file.functions] == names
    assert file.function_at(16) == Function("at", 14, 18)
    assert file.function("io::Cache<int>::at(unsigned long) const") == file.function_at(16)
    assert [definition.name for definition in file.definitions] == ["Bytes", "File"]
    assert file.guard_at(16) == range(16, 17)
    assert not file.syntax_errors


def test_a_c_header_stays_c():
    header = b'extern "C" {\n/*\nclass of service: any\n*/\nint f(int class, int template);\n}\n'
    assert LANGUAGES.of("a.h", header) is C


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("parse", "parse"),
        ("operator_of", "operator_of"),
        ("bool read<short>(File*, short*)", "read"),
        ("(anonymous namespace)::Map<a::b, void (*)(int)>::find(a::b const&) const &", "find"),
        ("io::File::name[abi:cxx11]() const", "name"),
        ("io::File::~File()", "~File"),
        ("io::File::operator<<(int)", "operator<<"),
        ("io::File::operator()(int)", "operator()"),
        ("io::File::operator bool() const", "operator bool"),
        ("io::scan(int) const::$_0::operator()(char) const", "scan"),
        ("", ""),
    ],
)
def test_the_plain_name_of_a_symbol(symbol, name):
    assert plain_name(symbol) == name


def test_a_raw_string_holds_no_comment():
    assert without_comments('f(R"x(" /* )x"); // c') == 'f(R"x(" /* )x");  '


def test_the_ranking_names_the_method_that_lost_a_check(kit):
    kit.repo.commit({"io.cpp": CPP.decode()})
    kit.repo.commit({"io.cpp": CPP.decode().replace("    if (i >= n_) throw Error();\n", "")})
    assert rank_commits(kit.open()).commits[0].functions == ("at",)


@pytest.mark.parametrize(
    ("language", "by_init", "admitted"),
    [("c", False, False), ("java", False, False), ("C++", False, True), ("c", True, True)],
)
def test_cpp_is_patchable_unless_the_challenge_may_be_the_servers(kit, language, by_init, admitted):
    kit.describe(language=language)
    if by_init:
        kit.write("container_scripts/steps.sh", "")
    kit.plant()
    suffixes = kit.open().patchable

    def admits(path):
        return not objection(write_diff(path, split_lines("a\n"), split_lines("b\n")), suffixes)

    assert [admits(path) for path in ("a.cpp", "a.h", "Makefile")] == [admitted, True, False]
