"""What each parser reads from its sanitizer's real output."""

import re

import pytest

from crs.crash.parse import parse, parse_all
from crs.crash.signature import own_frames
from crs.domain import Frame

ASAN, UBSAN, MSAN = "AddressSanitizer", "UndefinedBehaviorSanitizer", "MemorySanitizer"
UNSET = "use-of-uninitialized-value"

# The tool, the kind and the innermost own function of each log's last report.
REPORTS = {
    "asan_bad_free": (ASAN, "bad-free", "drop"),
    "asan_calloc_overflow": (ASAN, "calloc-overflow", "calloc_overflow"),
    "asan_colour": (ASAN, "heap-use-after-free", "poke"),
    "asan_cxx_mismatch": (ASAN, "alloc-dealloc-mismatch", "cxx_mismatch"),
    "asan_double_free": (ASAN, "double-free", "drop"),
    "asan_fpe": (ASAN, "FPE", "fpe"),
    "asan_global_write": (ASAN, "global-buffer-overflow", "poke"),
    "asan_heap_memcpy": (ASAN, "heap-buffer-overflow", "heap_memcpy"),
    "asan_heap_strlen": (ASAN, "heap-buffer-overflow", "heap_strlen"),
    "asan_heap_underflow": (ASAN, "heap-buffer-overflow", "poke"),
    "asan_negative_size": (ASAN, "negative-size-param", "negative_size"),
    "asan_null_call": (ASAN, "SEGV", "LLVMFuzzerTestOneInput"),
    "asan_overlap": (ASAN, "memcpy-param-overlap", "overlap"),
    "asan_raw_heap_memcpy": (ASAN, "heap-buffer-overflow", ""),
    "asan_recursion": (ASAN, "stack-overflow", "parse_"),
    "asan_segv_in_libc": (ASAN, "SEGV", "segv_in_libc"),
    "asan_stack_alloca": (ASAN, "dynamic-stack-buffer-overflow", "poke"),
    "asan_stack_memcpy": (ASAN, "stack-buffer-overflow", "stack_memcpy"),
    "asan_stack_underflow": (ASAN, "stack-buffer-underflow", "poke"),
    "asan_too_big": (ASAN, "allocation-size-too-big", "too_big"),
    "asan_use_after_free": (ASAN, "heap-use-after-free", "poke"),
    "asan_use_after_return": (ASAN, "stack-use-after-return", "use_after_return"),
    "asan_use_after_scope": (ASAN, "stack-use-after-scope", "use_after_scope"),
    "libfuzzer_abort": ("libFuzzer", "deadly-signal", "aborts"),
    "libfuzzer_assert": ("libFuzzer", "deadly-signal", "asserts"),
    "libfuzzer_exit": ("libFuzzer", "fuzz-target-exited", "exits"),
    "libfuzzer_malloc_limit": ("libFuzzer", "out-of-memory", "huge_malloc"),
    "libfuzzer_rss_limit": ("libFuzzer", "out-of-memory", "huge_rss"),
    "libfuzzer_timeout": ("libFuzzer", "timeout", "spin"),
    "lsan_leak": ("LeakSanitizer", "memory-leak", "leak"),
    "msan_from_heap": (MSAN, UNSET, "decide"),
    "msan_in_memcmp": (MSAN, UNSET, "in_memcmp"),
    "msan_plain": (MSAN, UNSET, "decide"),
    "ubsan_divide": (UBSAN, "FPE", "divide"),
    "ubsan_null_store": (UBSAN, "SEGV", "null_store"),
    "ubsan_stack_misaligned": (UBSAN, "misaligned-pointer-use", "misaligned"),
    "ubsan_stack_signed_overflow": (UBSAN, "signed-integer-overflow", "signed_overflow"),
    "ubsan_then_asan": (ASAN, "heap-buffer-overflow", "then_asan"),
}


def innermost(stack):
    return next((frame.function for frame in own_frames(stack)), None)


@pytest.mark.parametrize("name", REPORTS)
def test_tool_kind_and_function(logs, name):
    tool, kind, function = REPORTS[name]
    crash = parse(logs[name])
    assert (crash.tool, crash.kind) == (tool, kind)
    assert innermost(crash.stack).startswith(function)


def test_asan_kinds_are_the_summarys(logs):
    for name, log in logs.items():
        if name.startswith("asan"):
            assert parse(log).kind == re.search(r"SUMMARY: AddressSanitizer: (\S+)", log)[1]


@pytest.mark.parametrize(
    ("name", "access", "size", "variable", "allocated", "freed"),
    [
        ("asan_heap_write", "write", 1, "", "make", None),
        ("asan_heap_read", "read", 4, "", "make", None),
        ("asan_heap_memcpy", "write", 16, "", "make", None),
        ("asan_use_after_free", "write", 1, "", "make", "drop"),
        ("asan_double_free", None, None, "", "make", "drop"),
        ("asan_stack_write", "write", 1, "second", "stack_write", None),
        ("asan_stack_alloca", "write", 1, "", None, None),
        ("asan_use_after_return", "read", 1, "local", "keep_local", None),
        ("asan_global_write", "write", 1, "table", None, None),
        ("asan_global_between", "write", 1, "after", None, None),
        ("asan_segv_read", "read", None, "", None, None),
        ("asan_segv_write", "write", None, "", None, None),
        ("msan_plain", None, None, "", None, None),
        ("msan_from_heap", None, None, "", "make", None),
        ("msan_from_stack", None, None, "unset", "from_stack", None),
        ("msan_from_free", None, None, "", "from_free", "from_free"),
        ("lsan_leak", None, 24, "", "leak", None),
        ("libfuzzer_malloc_limit", None, 1 << 30, "", None, None),
        ("ubsan_misaligned", "read", None, "", None, None),
    ],
)
def test_details(logs, name, access, size, variable, allocated, freed):
    crash = parse(logs[name])
    assert (crash.access, crash.size, crash.variable) == (access, size, variable)
    assert (innermost(crash.allocated), innermost(crash.freed)) == (allocated, freed)


@pytest.mark.parametrize(
    ("name", "kind", "line"),
    [
        ("signed_overflow", "signed-integer-overflow", 10),
        ("shift_exponent", "invalid-shift-exponent", 11),
        ("shift_base", "invalid-shift-base", 12),
        ("divide", "integer-divide-by-zero", 13),
        ("array_index", "out-of-bounds-index", 14),
        ("null_store", "null-pointer-use", 15),
        ("misaligned", "misaligned-pointer-use", 16),
        ("bad_bool", "invalid-bool-load", 17),
        ("float_cast", "float-cast-overflow", 18),
        ("null_offset", "nullptr-with-nonzero-offset", 19),
        ("null_argument", "invalid-null-argument", 20),
    ],
)
def test_ubsan_without_a_trace_has_one_frame(logs, name, kind, line):
    crash = parse_all(logs[f"ubsan_{name}"])[0]
    assert (crash.tool, crash.kind) == (UBSAN, kind)
    assert crash.stack == (Frame(file="/src/undefined.c", line=line),)


@pytest.mark.parametrize(
    ("name", "region", "offset"),
    [
        ("asan_heap_write", 8, 8),
        ("asan_heap_underflow", 8, -1),
        ("asan_use_after_free", 8, 0),
        ("asan_stack_memcpy", 8, 8),
        ("asan_stack_underflow", 8, -1),
        ("asan_global_write", 8, 8),
        ("asan_segv_read", None, None),
    ],
)
def test_the_object_and_the_offset_in_it(logs, name, region, offset):
    crash = parse(logs[name])
    assert (crash.region, crash.offset) == (region, offset)


def test_numbers_of_a_report(logs):
    assert parse(logs["asan_negative_size"]).size == -1
    assert parse(logs["asan_null_call"]).address == 0
    assert parse(logs["asan_heap_write"]).address is None
    assert parse(logs["ubsan_signed_overflow"]).operands == (2147483647, 8)
    assert parse(logs["ubsan_shift_exponent"]).operands == (64,)
    assert parse(logs["ubsan_array_index"]).operands == (8,)


def test_unsymbolised_ubsan_trace_keeps_the_line(logs):
    top = parse(logs["ubsan_raw"]).stack[0]
    assert (top.file, top.line, top.module) == ("/src/undefined.c", 10, "/out/ubsan")


def test_cxx_names_and_paths_with_spaces(logs):
    crash = parse(logs["asan_cxx_use_after_free"])
    assert crash.stack[0].file.startswith("/usr/include/c++/")
    assert own_frames(crash.stack)[0] == Frame(
        function="(anonymous namespace)::Box<unsigned int, long>::operator()"
        "(long const&, void (*)(int)) const",
        file="/src/my lib/box.cc",
        line=7,
    )
