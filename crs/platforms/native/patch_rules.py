"""The rules for C and C++. They hold for any file but Java, since any may be included."""

import re
from collections.abc import Iterator, Sequence

from crs.platforms.patch_rule_helpers import Revised, additions, call

_FORBIDDEN = {
    "hides from the sanitizer": (
        r"\b(\w*no_?sanitize\w*|disable_sanitizer_instrumentation|no_address_safety_analysis"
        r"|__(a|m|l|t|ub|hwa)san_\w+|__sanitizer_\w+|(A|M|L|UB)SAN_\w+|__SANITIZE_\w+"
        r"|\w+_sanitizer|_LIBCPP_\w*ASAN|FUZZING_BUILD_MODE\w*|LLVMFuzzer\w+)\b"
    ),
    "starts a process": call(r"v?fork|clone3?|daemon|posix_spawnp?|exec[lv]p?e?|popen|system"),
    "catches the crash": call(
        r"signal|sigaction|sigaltstack|_?(sig)?setjmp|mprotect|set_terminate|set_new_handler"
    ),
    "ends the process": call(r"_?exit|_Exit|quick_exit|abort|raise|kill|std : : terminate"),
    "adds new functionality": call(r"socket|connect|listen|dlopen|ptrace|syscall"),
    "redefines memory management": (
        r"# (define|undef) (\w*(free|alloc|memcpy)|new|delete)\b"
        r"|\boperator (new|delete) (\[ \] )?\([^;{]*\{"
    ),
}
_FREE = r"(?i:\b\w*free\w* \()|(?<!operator )\bdelete (?:\[ \]|[\w*])"
_FREES_SPARED = 2


def objections(files: Sequence[Revised]) -> Iterator[str]:
    yield from additions(files, _FORBIDDEN)
    before, after = (sum(len(re.findall(_FREE, f.code[side])) for f in files) for side in (0, 1))
    lost = before - after
    if lost > _FREES_SPARED or (lost > 1 and not after):
        yield f"it masks the bug by removing {lost} calls that free memory"
