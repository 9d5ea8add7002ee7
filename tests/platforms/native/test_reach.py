"""The line table and the call graph, of programs that clang has linked."""

import re
import subprocess
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crs.platforms.native.reach import line_table
from crs.platforms.native.reach.executable import MALFORMED, Executable
from crs.platforms.native.reach.linked_lines import lines_in

PROGRAM = """\
#define APART __attribute__((noinline))
volatile int sink;
APART static void called(int n) { sink = n + 1; }  // reachable
static inline void inlined(int n) { sink = n + 2; }  // reachable
static void in_table(int n) { sink = n + 3; }  // reachable
static void also_in_table(int n) { sink = n + 4; }  // reachable
static void callback(int n) { sink = n + 5; }  // reachable
static void registered(int n) { sink = n + 6; }  // reachable
static void in_idle_table(int n) { sink = n + 7; }  // unreachable
APART static void called_in_vain(int n) { sink = n + 8; }  // unreachable
void never_called(int n) { sink = n; called_in_vain(n); }  // unreachable
struct Base { virtual void go(int n) = 0; };
struct Made : Base { void go(int n) override; };
void Made::go(int n) { sink = n + 9; }  // reachable
struct NeverMade : Base { void go(int n) override; };
void NeverMade::go(int n) { sink = n + 10; }  // unreachable
typedef void Handler(int);
Handler *table[] = {in_table, also_in_table}, *idle_table[] = {in_idle_table}, *volatile hook;
Handler *entry __attribute__((used, section("handlers"))) = registered;
Base *volatile object;
__attribute__((constructor)) static void begin() { hook = callback; }  // reachable
extern "C" int LLVMFuzzerTestOneInput(const unsigned char *data, unsigned long size)
{
    called(size), inlined(size), table[data[0] - 1ul](size), hook(size);
    object = new Made, object->go(size);
    return 0;
}
"""
MAIN = "int main(int n, char **v) { return LLVMFuzzerTestOneInput((unsigned char *)*v, n); }\n"


def link(folder, flags):
    (folder / "program.cc").write_text(PROGRAM + MAIN * ("fuzzer" not in flags))
    subprocess.run(["clang++", *flags.split(), "program.cc", "-o", "a"], cwd=folder, check=True)
    return (folder / "a").read_bytes()


@pytest.mark.parametrize(
    "flags",
    [
        "-O1 -gdwarf-5 -fsanitize=address,fuzzer -fPIE -pie",
        "-O2 -gdwarf-4 -fno-pie -no-pie",
        "-O0 -gdwarf-2 -fPIC -pie -Wl,--compress-debug-sections=zlib",
    ],
)
def test_calls_tables_callbacks_and_virtual_methods_are_followed(tmp_path, flags):
    (lines,) = lines_in(link(tmp_path, flags), {"program.cc"}).values()
    marks = enumerate((line.partition("// ")[2] for line in PROGRAM.splitlines()), 1)
    expected = {number: mark == "reachable" for number, mark in marks if mark}
    assert {number: lines.get(number) for number in expected} == expected


def test_what_the_linker_dropped_has_no_lines(tmp_path):
    binary = link(tmp_path, "-g -ffunction-sections -fdata-sections -Wl,--gc-sections")
    (lines,) = lines_in(binary, {"program.cc"}).values()
    assert (3 in lines, 11 in lines) == (True, False)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reach")
    return folder / "a", link(folder, "-O1 -g")


def test_the_rows_are_those_that_llvm_reads(small):
    path, binary = small
    dump = subprocess.check_output(["llvm-dwarfdump", "--debug-line", path], text=True)
    theirs = re.findall(r"(?m)^0x(\w{16}) +([1-9]\d*) (?!.*end_sequence)", dump)
    ours = [(address, line) for _, line, address in line_table.rows(Executable(binary), bool)]
    assert len(ours) > 30
    assert ours == [(int(address, 16), int(line)) for address, line in theirs]


def test_only_debugging_sections_are_inflated(small):
    program = Executable(small[1])
    for section in (each for each in program.sections if each.name in (".text", ".symtab")):
        with pytest.raises(ValueError, match="cannot be compressed"):
            program.read(replace(section, flags=section.flags | 0x800))


@settings(max_examples=40)
@given(st.data())
def test_a_damaged_program_is_read_or_refused(small, data):
    binary = bytearray(small[1])
    table = next(each for each in Executable(small[1]).sections if each.name == ".debug_line")
    places = st.integers(table.offset, table.offset + table.size) | st.integers(-4000, 64)
    for at, byte in data.draw(st.dictionaries(places, st.integers(0, 255), min_size=1)).items():
        binary[at] = byte
    with suppress(*MALFORMED):
        files = lines_in(bytes(binary), {"program.cc"})
        assert all(line > 0 for lines in files.values() for line in lines)
