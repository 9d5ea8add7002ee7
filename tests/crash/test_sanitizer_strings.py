"""The server's test of whether a sanitizer fired."""

from crs.crash.sanitizer_strings import fired


def test_ids_come_in_the_mappings_order(logs):
    sanitizers = {
        "id_3": "AddressSanitizer: heap-buffer-overflow",
        "id_2": "AddressSanitizer: SEGV",
        "id_1": "runtime error: signed integer overflow",
    }
    assert fired(logs["ubsan_then_asan"], sanitizers) == ("id_3", "id_1")
    assert fired(logs["clean"], sanitizers) == ()


def test_the_match_is_literal_and_within_a_line():
    assert fired("ab\ncd", {"case": "AB", "pattern": "a.", "lines": "b\nc", "ok": "cd"}) == ("ok",)


def test_colour_is_not_removed():
    assert fired("AddressSanitizer: \x1b[1mSEGV", {"id_1": "AddressSanitizer: SEGV"}) == ()
