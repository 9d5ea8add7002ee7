"""The class of each sanitizer string."""

import pytest

from crs.scoring.cwe import cwe_of


@pytest.mark.parametrize(
    ("string", "expected"),
    [
        ("AddressSanitizer: heap-buffer-overflow", "CWE-122"),
        ("AddressSanitizer: stack-buffer-overflow", "CWE-121"),
        ("AddressSanitizer: dynamic-stack-buffer-overflow", "CWE-121"),
        ("AddressSanitizer: stack-buffer-underflow", "CWE-124"),
        ("AddressSanitizer: global-buffer-overflow", "CWE-119"),
        ("AddressSanitizer: heap-use-after-free", "CWE-416"),
        ("AddressSanitizer: attempting double-free", "CWE-415"),
        ("AddressSanitizer: attempting free on address which was not malloc()-ed", "CWE-590"),
        ("AddressSanitizer: SEGV", "CWE-476"),
        ("AddressSanitizer: FPE", "CWE-369"),
        ("AddressSanitizer: stack-overflow", "CWE-674"),
        ("MemorySanitizer: use-of-uninitialized-value", "CWE-457"),
        ("LeakSanitizer: detected memory leaks", "CWE-401"),
        ("runtime error: signed integer overflow", "CWE-190"),
        ("UndefinedBehaviorSanitizer: signed-integer-overflow", "CWE-190"),
        ("runtime error: index 8 out of bounds", "CWE-129"),
        ("runtime error: shift exponent", "CWE-1335"),
        ("runtime error: store to null pointer", "CWE-476"),
        ("runtime error: applying non-zero offset 32 to null pointer", "CWE-823"),
        ("UndefinedBehaviorSanitizer: undefined-behavior", None),
        ("AddressSanitizer", None),
        ("", None),
    ],
)
def test_cwe_of(string, expected):
    assert cwe_of(string) == expected
