"""Finding and choosing reports in output that is mixed, cut short or mangled."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crs.crash.parse import parse, parse_all
from crs.crash.signature import signature
from crs.domain import Crash, Frame

quick = settings(derandomize=True, max_examples=150, deadline=None, database=None)

PIECES = [
    "==1==ERROR: AddressSanitizer: ",
    "==1==ERROR: MemorySanitizer: ",
    "==1== ERROR: libFuzzer: ",
    "a.c:1:2: runtime error: ",
    "SUMMARY: UndefinedBehaviorSanitizer: x ",
    "READ of size ",
    "is located 1 bytes after global variable '",
    "freed by thread",
    "#0 0x1 in ",
    "(/a+0x",
    "\x1b[",
    *"9:'()< /\r\n\0",
]


def bare(crash):
    return crash.replace(text="")


def test_no_report(logs):
    for output in ("", logs["clean"], "panic: runtime error: index out of range"):
        assert parse_all(output) == []
        assert parse(output, "SEGV") is None


def test_reports_come_in_order_with_their_own_text(logs):
    first, second = parse_all(logs["ubsan_then_asan"])
    assert first.text.startswith("/src/undefined.c:22:14: runtime error")
    assert "AddressSanitizer" not in first.text
    assert "ERROR: AddressSanitizer" in second.text.splitlines()[0]
    assert second.text.splitlines()[-1].startswith("SUMMARY: AddressSanitizer")


@pytest.mark.parametrize(
    ("names", "wanted", "kind"),
    [
        (["ubsan_then_asan"], "", "heap-buffer-overflow"),
        (["ubsan_then_asan"], "signed integer overflow", "signed-integer-overflow"),
        (["ubsan_then_asan"], "absent", "heap-buffer-overflow"),
        (["asan_fpe", "asan_double_free", "ubsan_shift_base"], "", "double-free"),
        (["asan_double_free", "asan_fpe"], "AddressSanitizer: attempting double", "double-free"),
        (["ubsan_shift_base", "ubsan_bad_bool"], "", "invalid-shift-base"),
    ],
)
def test_choice_of_report(logs, names, wanted, kind):
    assert parse("".join(logs[name] for name in names), wanted).kind == kind


def test_colour_is_removed(logs):
    assert "\x1b[" in logs["asan_colour"]
    assert "\x1b" not in parse(logs["asan_colour"]).text
    assert bare(parse(logs["asan_colour"])) == bare(parse(logs["asan_use_after_free"]))


def test_crlf_changes_nothing(logs):
    for log in logs.values():
        assert parse_all(log.replace("\n", "\r\n")) == parse_all(log)


def test_interleaved_output_changes_only_the_text(logs):
    for log in logs.values():
        noisy = log.replace("\n", "\nrequest #3 done\n\n")
        assert list(map(bare, parse_all(noisy))) == list(map(bare, parse_all(log)))


@pytest.mark.parametrize(
    ("name", "start"), [("asan_fpe", "==2==ERROR"), ("ubsan_bad_bool", "/src/undefined.c")]
)
def test_output_that_runs_into_the_header(logs, name, start):
    glued = logs[name].replace(start, f"no newline{start}", 1)
    assert glued != logs[name]
    assert bare(parse(glued)) == bare(parse(logs[name]))


def test_a_report_without_its_summary_is_read_alike(logs):
    for log in logs.values():
        if "SUMMARY" in log:
            assert bare(parse_all(log.partition("SUMMARY")[0])[0]) == bare(parse_all(log)[0])


def test_ubsan_without_a_summary_leaves_later_output_out():
    crash = parse("./a/../b.c:3: runtime error: something new\nhello\n")
    assert (crash.kind, crash.stack) == ("undefined-behavior", (Frame(file="b.c", line=3),))
    assert "hello" not in crash.text


def test_clang_18_wording_of_globals():
    crash = parse(
        "==1==ERROR: AddressSanitizer: global-buffer-overflow on address 0x10\n"
        "0x10 is located 4 bytes before global variable 'b' defined in 'a.c:2' (0x14) of size 4\n"
        "0x10 is located 4 bytes after global variable 'a' defined in 'a.c:1' (0x8) of size 4\n"
    )
    assert crash.variable == "a"


def check(output):
    for crash in parse_all(output):
        assert crash.tool
        assert crash.kind
        assert signature(crash)
        assert Crash.model_validate_json(crash.model_dump_json()) == crash


@quick
@given(st.data())
def test_truncated_logs_never_raise(logs, data):
    log = logs[data.draw(st.sampled_from(list(logs)))]
    cut = data.draw(st.integers(0, len(log)))
    check(log[:cut])
    check(log[cut:])


@quick
@given(st.data())
def test_mangled_logs_never_raise(logs, data):
    log = logs[data.draw(st.sampled_from(list(logs)))]
    edit = st.tuples(st.integers(0, len(log)), st.integers(0, 80), st.sampled_from(PIECES))
    for at, length, piece in data.draw(st.lists(edit, max_size=12)):
        log = log[:at] + piece + log[at + length :]
    check(log)


@quick
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=30))
def test_scraps_never_raise(pieces):
    check("".join(pieces))


@pytest.mark.timeout(20)
@pytest.mark.parametrize("piece", PIECES)
def test_long_repetitions_take_linear_time(piece):
    flood = piece * (200_000 // len(piece))
    check(f"==1==ERROR: AddressSanitizer: SEGV\n#0 0x1 in {flood}\nREAD of size {flood} at ")
    check(f"{flood}:1: runtime error: x\nSUMMARY: UndefinedBehaviorSanitizer: x {flood}")


def test_a_long_copy_belongs_to_the_variable_that_it_leaves():
    crash = parse(
        "==1==ERROR: AddressSanitizer: stack-buffer-overflow on address 0x10\n"
        "    [32, 282) 'key' (line 4)\n"
        "    [352, 353) 'flag' (line 5) <== Memory access at offset 282 partially underflows\n"
    )
    assert (crash.variable, crash.region, crash.offset) == ("key", 250, 250)
