"""Which frames are a project's own, and which crashes count as one."""

import re

import pytest

from crs.crash.parse import parse
from crs.crash.signature import own_frames, project_frames, signature
from crs.domain import Crash, Frame

RUNTIME = "/src/llvm-project/compiler-rt/lib"


def at(function, line=1):
    return Frame(function=function, file="/src/a.c", line=line)


def digest(*stack, kind="SEGV", **fields):
    return signature(Crash(tool="AddressSanitizer", kind=kind, stack=stack, **fields))


@pytest.mark.parametrize(
    "frame",
    [
        Frame(function="__asan_memcpy", file=f"{RUNTIME}/asan/asan_interceptors_memintrinsics.cpp"),
        Frame(function="strlen", file=f"{RUNTIME}/sanitizer_common/interceptors.inc"),
        Frame(function="operator new(unsigned long)", module="/out/h"),
        Frame(function="vsnprintf", module="/out/h"),
        Frame(function="printf_common(void*, char const*)", file="asan_interceptors.cpp.o"),
        Frame(function="std::__1::vector<int>::at", file="/usr/local/include/c++/v1/vector"),
        Frame(function="memcpy", file="/usr/include/x86_64-linux-gnu/bits/string_fortified.h"),
        Frame(function="raise", file="/build/glibc-SzIz7B/glibc-2.31/signal/raise.c"),
        Frame(function="gsignal", module="/lib/x86_64-linux-gnu/libc-2.31.so"),
    ],
)
def test_system_frames_are_dropped(frame):
    assert own_frames([frame, at("f")]) == (at("f"),)


@pytest.mark.parametrize(
    "frame",
    [
        at("strlen"),
        at("main"),
        Frame(function="string_free", module="/out/h"),
        Frame(function="split", file="string/split.c"),
        Frame(function="f", file="/src/p/usr/include/a.h"),
        Frame(module="/out/libcrypto.so", offset=1),
    ],
)
def test_lookalikes_are_kept(frame):
    assert own_frames([frame, at("f")]) == (frame, at("f"))


def test_own_frames_of_real_logs_are_the_sources(logs):
    for name, log in logs.items():
        if "raw" not in name and (crash := parse(log)):
            for stack in (crash.stack, crash.allocated, crash.freed):
                own = tuple(f for f in stack if f.file.startswith("/src/"))
                assert (project_frames if "helper" in name else own_frames)(stack) == own


def test_an_unsymbolised_stack_is_kept(logs):
    stack = parse(logs["asan_raw_heap_memcpy"]).stack
    assert own_frames(stack) == stack


def test_different_bugs_differ(logs):
    repeats = ("clean", "asan_colour")
    digests = [signature(parse(log)) for name, log in logs.items() if name not in repeats]
    assert len(set(digests)) == len(digests)
    assert all(re.fullmatch("[0-9a-f]{16}", each) for each in digests)


@pytest.mark.parametrize("name", ["asan_use_after_free", "asan_raw_use_after_free"])
def test_addresses_and_sizes_do_not_matter(logs, name):
    moved = logs[name].replace(" 0x5555", " 0x5a5a").replace("of size 1", "of size 9")
    assert signature(parse(moved)) == signature(parse(logs[name]))


def test_the_top_three_frames_and_their_lines_matter():
    a, b, c = at("a"), at("b"), at("c")
    assert digest(a, b, c) != digest(at("a", 2), b, c)
    assert digest(a, b, c) != digest(a, b, at("d"))
    assert digest(a, b, c) == digest(a, b, c, at("d"))


def test_five_unsymbolised_frames_matter():
    def raw(*offsets):
        return digest(*(Frame(module="/out/h", offset=offset) for offset in offsets))

    assert raw(1, 2, 3, 4, 5) != raw(1, 2, 3, 4, 6)
    assert raw(1, 2, 3, 4, 5, 6) == raw(1, 2, 3, 4, 5, 7)


@pytest.mark.parametrize("field", ["freed", "allocated"])
def test_the_caller_of_a_heap_wrapper_matters(field):
    one, other = ({field: (at("wrapper"), at(caller))} for caller in "ab")
    assert digest(at("f"), **one) != digest(at("f"), **other)


def test_the_depth_of_a_recursion_does_not_matter():
    assert len({digest(at("f"), *[at("f", 9)] * depth, at("g")) for depth in range(5)}) == 1


@pytest.mark.parametrize("name", ["asan_recursion", "asan_raw_recursion"])
def test_a_stack_overflow_may_end_anywhere_in_its_cycle(logs, name):
    crash = parse(logs[name])
    assert len({signature(crash.replace(stack=crash.stack[skip:])) for skip in range(6)}) == 1


def test_stack_overflows_go_by_their_cycle():
    cycle, kind = [at("a"), at("b")] * 9, "stack-overflow"
    assert digest(*cycle, kind=kind) == digest(at("leaf"), *cycle, kind=kind)
    assert digest(*cycle, kind=kind) != digest(*[at("a"), at("c")] * 9, kind=kind)
    assert digest(at("a"), kind=kind) != digest(at("b"), kind=kind)


def test_a_timeout_may_interrupt_any_line():
    assert digest(at("f", 1), kind="timeout") == digest(at("f", 2), kind="timeout")


def test_crashes_with_no_own_frame_still_differ():
    header = Frame(file="/usr/include/a.h", line=1)
    assert digest(header) != digest(header.replace(line=2))
