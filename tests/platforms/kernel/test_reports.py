"""What the parsers read from a real guest's console. `logs/record.py` made the logs."""

import re
from functools import partial
from pathlib import Path

import pytest

from crs.crash import parse as parsing
from crs.crash.signature import own_frames, signature
from crs.findings.same_bug import is_among
from crs.platforms.kernel.reports import PARSERS

parse = partial(parsing.parse, parsers=PARSERS)
parse_all = partial(parsing.parse_all, parsers=PARSERS)
FOLDER = Path(__file__).parent / "logs"
OVERFLOW, FREED = "heap-buffer-overflow", "heap-use-after-free"

# The tool, the kind and the innermost own function.
REPORTS = {
    "kasan_heap_write": ("KASAN", OVERFLOW, "fault"),
    "kasan_heap_read": ("KASAN", OVERFLOW, "peek"),
    "kasan_memcpy": ("KASAN", OVERFLOW, "fault"),
    "kasan_from_user": ("KASAN", OVERFLOW, "fault"),
    "kasan_use_after_free": ("KASAN", FREED, "peek"),
    "kasan_double_free": ("KASAN", "double-free", "drop"),
    "kasan_global": ("KASAN", "global-buffer-overflow", "peek"),
    "kasan_stack": ("KASAN", "stack-buffer-overflow", "peek"),
    "kasan_negative_size": ("KASAN", "negative-size-param", "fault"),
    "kasan_null": ("KASAN", "SEGV", "peek"),
    "kfence_use_after_free": ("KFENCE", FREED, "peek"),
    "kfence_double_free": ("KFENCE", "double-free", "drop"),
    "kfence_out_of_bounds": ("KFENCE", OVERFLOW, "peek"),
    "kfence_corruption": ("KFENCE", OVERFLOW, "drop"),
    "oops_null": ("Oops", "SEGV", "fault"),
    "oops_wild": ("Oops", "SEGV", "fault"),
    "oops_bug": ("Oops", "ABRT", "fault"),
    "oops_divide": ("Oops", "FPE", "fault"),
    "ubsan_index": ("UBSAN", "out-of-bounds-index", "fault"),
    "ubsan_shift": ("UBSAN", "invalid-shift-exponent", "fault"),
}


def log(name):
    return (FOLDER / f"{name}.txt").read_text()


def names(stack):
    return [frame.function for frame in own_frames(stack)]


@pytest.mark.parametrize(("name", "expected"), REPORTS.items())
def test_tool_kind_and_function(name, expected):
    crash = parse(log(name))
    assert (crash.tool, crash.kind, names(crash.stack)[0]) == expected
    assert "eventfd_ioctl" in names(crash.stack)


@pytest.mark.parametrize(
    ("name", "access", "size", "variable", "region", "offset"),
    [
        ("kasan_heap_write", "write", 1, "", 20, 20),
        ("kasan_heap_read", "read", 1, "", 20, 33),
        ("kasan_memcpy", "write", 30, "", 20, 20),
        ("kasan_use_after_free", "read", 1, "", 32, 3),
        ("kasan_global", "read", 1, "", 10, 11),
        ("kasan_stack", "read", 1, "local", 10, 10),
        ("kasan_negative_size", "read", -10, "", None, None),
    ],
)
def test_the_access_and_its_object(name, access, size, variable, region, offset):
    crash = parse(log(name))
    assert (crash.access, crash.size, crash.variable) == (access, size, variable)
    assert (crash.region, crash.offset) == (region, offset)


def test_kfence_gives_the_size_and_the_side():
    crash = parse(log("kfence_out_of_bounds"))
    assert (crash.access, crash.region) == ("read", 20)
    assert crash.offset in (40, -8)  # It puts an object at either end of its page.


@pytest.mark.parametrize("tool", ["kasan", "kfence"])
def test_the_stacks_of_the_allocation_and_the_free(tool):
    crash = parse(log(f"{tool}_use_after_free"))
    assert names(crash.allocated)[0] == "make"
    assert names(crash.freed)[:2] == ["drop", "fault"]


def test_one_bug_looks_alike_to_both_sanitizers():
    assert is_among(parse(log("kasan_use_after_free")), [parse(log("kfence_use_after_free"))])


def test_addresses_and_operands():
    assert parse(log("kasan_null")).address == 8
    assert (parse(log("oops_null")).address, parse(log("oops_null")).access) == (10, "write")
    assert parse(log("oops_wild")).address == 0xDEAD000000000100
    assert parse(log("ubsan_shift")).operands[0] == 40


def test_the_first_report_is_the_cause():
    assert [crash.tool for crash in parse_all(log("kasan_null"))] == ["KASAN", "Oops"]
    assert parse(log("kasan_null")).tool == "KASAN"


def test_placed_frames_have_their_lines_and_inlined_calls():
    source = (FOLDER / "faults.c").read_text().splitlines()
    poke, fault, *_ = own_frames(parse(log("kasan_heap_write.placed")).stack)
    assert (poke.function, fault.function) == ("poke", "fault")
    assert poke.file == "/src/linux_kernel/fs/eventfd.c"
    defined = next(n for n, line in enumerate(source) if "void poke(" in line)
    assert "poke(bytes, ten + 10)" in source[defined + fault.line - poke.line]

    freed = parse(log("kasan_use_after_free.placed"))
    assert [freed.allocated[0].function, *names(freed.allocated)[:1]] == ["kzalloc", "make"]
    for name in ("kasan_from_user.placed", "oops_null.placed"):
        top = own_frames(parse(log(name)).stack)[0]
        assert (top.function, top.line > 0) == ("fault", True)


def test_the_consoles_prefixes_do_not_matter():
    text = log("kasan_use_after_free")
    bare = "\r\n".join(line[15:] for line in text.split("\n"))
    tagged = re.sub(r"(?m)^(\[.*?\]) ", r"\1[   T16] ", text)
    assert len({signature(parse(each)) for each in (text, bare, tagged)}) == 1


@pytest.mark.parametrize("name", REPORTS)
def test_a_report_cut_short_keeps_its_tool(name):
    lines = parse(log(name)).text.splitlines()
    for end in range(1, len(lines), 7):
        assert parse("\n".join(lines[:end])).tool == REPORTS[name][0]


def test_a_clean_boot_has_no_report():
    assert parse(log("whole_clean")) is None
