"""Which frame is on top: neither the system's, nor a helper that only did as it was told."""

import pytest

from crs.crash.parse import parse
from crs.crash.signature import own_frames, project_frames, signature
from crs.findings.same_bug import Similarity, similarity
from crs.platforms.jvm import reports as jvm
from crs.platforms.kernel import reports as kernel

CALLER = "caller /src/p/caller.c:9"
ABORT = "abort (/lib/x86_64-linux-gnu/libc.so.6+0x1)"
ASSERT = "__assert_fail (/lib/x86_64-linux-gnu/libc.so.6+0x1)"


def report(*frames, kind="SEGV"):
    lines = [f"    #{number} 0x1 in {frame}" for number, frame in enumerate(frames)]
    return parse("\n".join([f"==1==ERROR: AddressSanitizer: {kind} on unknown address", *lines]))


def top(crash):
    return own_frames(crash.stack)[0].function


@pytest.mark.parametrize(
    "above",
    [
        "raise /usr/src/debug/glibc-2.37-4.fc38.x86_64/signal/raise.c:26",
        "__strlen_evex /usr/src/debug/glibc/glibc/string/strlen.S:7",
        "abort /var/tmp/portage/sys-libs/glibc-2.38/work/glibc-2.38/stdlib/abort.c:79",
        "gsignal /tmp/x/nptl/sysdeps/unix/sysv/linux/raise.c:5",
        "unlink_chunk malloc/malloc.c:1 | _int_free malloc/malloc.c:2",
        "send_dg resolv/res_send.c:1 | getaddrinfo posix/../sysdeps/posix/getaddrinfo.c:2",
        "printf_core src/stdio/vfprintf.c:5 | vfprintf src/stdio/vfprintf.c:9",
        "strlen /home/b/aports/main/musl/src/musl-1.2.4/src/string/strlen.c:17",
        "a_crash (/lib/ld-musl-x86_64.so.1+0x1)",
        "_platform_memmove+0x34 (libsystem_platform.dylib:arm64e+0x1)",
        "gsignal | abort | libc.so.6 | __assert_fail",
        "__fortify_fail | __chk_fail | __sprintf_chk",
        "memcpy /opt/cross/include/bits/string_fortified.h:29",
        "abort | abort_message | std::__terminate(void (*)()) | __cxa_throw (/out/h+0x1)",
        "std::terminate() | __clang_call_terminate /src/p/caller.c",
        "__cxa_throw ../../src/libstdc++-v3/libsupc++/eh_throw.cc:98",
        "int& std::vector<int, std::allocator<int> >::at(unsigned long) const (/out/h+0x1)",
        "operator[] /src/p/third_party/libc++/src/include/vector:1",
        "_mm_loadu_si128 /opt/llvm/lib/clang/18/include/emmintrin.h:3",
        "_mm256_load_si256 /opt/tools/avxintrin.h:3",
        "__interceptor_strlen.part.0 /b/x/interceptors.inc:4",
        "malloc /b/asan_malloc_linux.cc:8",
        "strcpy /b/compiler-rt-17.0.6.src/lib/asan/asan_interceptors.cpp:5",
        "HandleCmp<int> (/out/h+0x1) | __sanitizer_cov_trace_cmp4 (/out/h+0x2)",
        "inflate (/usr/lib/x86_64-linux-gnu/libz.so.1+0x1)",
        f"{ABORT} | die /src/p/a.c:1 | p_fatal_error /src/p/a.c:2",
        f"{ABORT} | ppm_abort /src/ppm/a.c:1",
        f"{ABORT} | ppm_host_fatal /src/ppm/a.c:1",
        f"{ABORT} | check_failed /src/p/a.c:1",
        f"{ABORT} | p::require(bool, char const*) /src/p/a.cc:1",
        f"{ABORT} | p::LogMessage::Emit() /src/p/a.cc:1 | run /src/p/b.h:1 | PPanic /src/p/a.cc:2",
        f"{ABORT} | operator() /src/p/a.cc:1 | p::Abort() /src/p/a.cc:1",
        "fuzzer::AlarmHandler(int) /src/libfuzzer/FuzzerUtil.cpp:7",
        f"{ABORT} | give_up /src/p/assert.c:1",
        f"{ASSERT} | my_assert /src/p/a.c:1",
        "__cxa_throw | void p::throw_exception<p::Bad>(p::Bad const&) /src/p/a.h:1",
        "exit | error_exit /src/p/a.c:1",
        "malloc | ppm_malloc /src/ppm/a.c:1 | ppm_strdup /src/ppm/a.c:2",
        "realloc | xrealloc_or_die /src/p/a.c:1",
        "malloc | operator new(unsigned long) /src/p/a.cc:1",
        "free | ppm_free /src/ppm/memory.c:1",
        "__asan_memmove | my_memcpy /src/p/a.c:1",
    ],
)
def test_the_caller_is_on_top(above):
    assert top(report(*above.split(" | "), CALLER)) == "caller"


@pytest.mark.parametrize(
    ("callee", "function", "file"),
    [
        (ABORT, "check_header", "a.c"),
        (ABORT, "parse_error", "a.c"),
        (ABORT, "check", "check.c"),
        (ABORT, "compute_error_bound", "error.c"),
        (ABORT, "replay_log", "log.c"),
        (ABORT, "decode_kernel_panic", "a.c"),
        (ABORT, "parse_or_die", "a.c"),
        (ABORT, "on_transfer_abort", "a.c"),
        (ABORT, "p::Log::append(int)", "a.cc"),
        (ABORT, "p::ErrorDiffuser::run()", "a.cc"),
        (ASSERT, "assert_tree_is_balanced", "a.c"),
        (ASSERT, "txn_abort", "txn.c"),
        (ASSERT, "format_time", "logging.c"),
        ("", "fatal", "a.c"),
        ("vsprintf", "die", "a.c"),
        ("__stack_chk_fail", "log_fatal", "a.c"),
        ("", "my_memcpy", "a.c"),
        ("strcpy", "my_strdup", "a.c"),
        ("free", "list_free", "list.c"),
        ("free", "p::List::free()", "a.cc"),
        ("malloc", "node_alloc", "node.c"),
        ("malloc", "table_prealloc", "table.c"),
        ("malloc", "p::Table::allocate(int)", "a.cc"),
        ("", "std::hash<p::Key>::operator()(p::Key) const", "a.h"),
        ("", "fuzzer::Reader::next()", "a.cc"),
        ("", "sanitize", "sanitizer_html.cpp"),
    ],
)
def test_an_ordinary_function_stays_on_top(callee, function, file):
    crash = report(*filter(None, [callee]), f"{function} /src/p/{file}:1", CALLER)
    assert top(crash) == function


def test_a_project_may_have_folders_like_those_of_libc():
    crash = report("_split string/a.c:1", "main misc/b.c:1", "__libc_start_main csu/start.c:1")
    assert [frame.function for frame in own_frames(crash.stack)] == ["_split", "main"]
    assert top(report("order string/a.c:1", "qsort_r stdlib/msort.c:1", CALLER)) == "order"


def test_a_helper_with_no_caller_stays():
    assert top(report(ABORT, "die /src/p/a.c:1")) == "die"


def test_a_helper_further_out_does_not_hide_the_function_that_failed():
    assert top(report(ABORT, CALLER, "log_fatal /src/p/a.c:1", "main /src/p/a.c:2")) == "caller"


@pytest.mark.parametrize(
    ("name", "function", "helpers"),
    [
        ("helper_length_checked", "length_checked", 4),
        ("helper_trapped", "trapped", 1),
        ("helper_abrt_trapped", "trapped", 1),
        ("helper_copied", "copied", 1),
        ("helper_leaked", "leaked", 2),
        ("helper_fatal_overflows", "log_fatal", 0),
    ],
)
def test_recorded_helpers(logs, name, function, helpers):
    crash = parse(logs[name])
    assert top(crash) == function
    assert project_frames(crash.stack)[helpers:] == own_frames(crash.stack)


@pytest.mark.parametrize("form", ["helper", "helper_raw", "helper_raw_abrt"])
def test_two_callers_of_a_helper_differ(logs, form):
    one, other = (parse(logs[f"{form}_{what}_checked"]) for what in ("length", "depth"))
    assert signature(one) != signature(other)


def test_two_callers_of_a_helper_are_two_bugs(logs):
    one, other = (parse(logs[f"helper_{what}_checked"]) for what in ("length", "depth"))
    assert similarity(one, other) is Similarity.DIFFERENT


def test_two_assertions_with_one_stack_differ(logs):
    first, second = (logs[f"merged_raw_{which}_assertion"] for which in ("first", "second"))
    assert parse(first).stack == parse(second).stack
    assert signature(parse(first)) != signature(parse(second))
    renamed = first.replace("merged: /src/", "copy: /work/2/")
    assert renamed != first
    assert signature(parse(renamed)) == signature(parse(first))


def test_an_assertion_that_the_program_outlived_is_not_the_cause(logs):
    log = logs["libfuzzer_abort"]
    assert parse(f"h: a.c:1: f: Assertion `x' failed.\n{log}") == parse(log)


def test_a_java_precondition_is_its_callers():
    frames = ["p.Preconditions.checkState(Preconditions.java:5)", "p.Reader.check(Reader.java:7)"]
    lines = ["== Java Exception: java.lang.IllegalStateException", *(f"  at {f}" for f in frames)]
    assert top(parse("\n".join(lines), parsers=jvm.PARSERS)) == "check"


@pytest.mark.parametrize(
    "trace",
    [
        "",
        "Call trace:\n[<ffffffc000000001>] dump_backtrace+0x0/0x8\n"
        "[<     inline     >] print_report mm/kasan/report.c:1\n"
        "[<ffffffc000000002>] peek+0x4/0x8\n",
        "Call trace:\n show_stack+0x0/0x8 (C)\n memcpy_fromio+0x1/0x8\n peek+0x4/0x8\n",
    ],
)
def test_other_forms_of_a_kernel_trace(trace):
    named = "other" if trace else "peek"
    assert (
        top(
            parse(f"BUG: KASAN: use-after-free in {named}+0x4/0x8\n{trace}", parsers=kernel.PARSERS)
        )
        == "peek"
    )


def test_a_kernel_header_that_is_repeated_for_an_inlined_call():
    header = "BUG: KASAN: slab-out-of-bounds in"
    inlined, outer = "memcpy include/linux/string.h:3 [inline]", "peek+0x4/0x8 fs/a.c:2"
    log = f"{header} {inlined}\n{header} {outer}\nCall Trace:\n {inlined}\n {outer}\n"
    assert [(f.function, f.line) for f in own_frames(parse(log, parsers=kernel.PARSERS).stack)] == [
        ("peek", 2)
    ]


def test_an_abort_with_no_name_for_it():
    assert top(report("[vdso]", "die /src/p/a.c:1", CALLER, kind="ABRT")) == "caller"
