"""The rules for the Linux kernel, beside those for C. They name only what the kernel alone has."""

import re
from collections.abc import Iterator, Sequence

from crs.platforms.patch_rule_helpers import Revised, additions, call, gained

_FORBIDDEN = {
    "weakens a kernel sanitizer": (
        r"(?i:\b\w*(kasan|kfence|kmsan|kcsan|_ONCE_NOCHECK)\w*)"
        r"|\b(noinstr|SLAB_TYPESAFE_BY_RCU|SLAB_DESTROY_BY_RCU|__GFP_SKIP_\w+)\b"
    ),
    # ksize makes the whole slot valid, and the rest are not instrumented or swallow a fault.
    "reaches memory unseen by the kernel's sanitizers": call(
        r"ksize|__mem(cpy|set|move)|read_word_at_a_time|load_unaligned_zeropad|data_race"
        r"|\w+_kernel_nofault|probe_kernel_\w+|_ASM_EXTABLE\w*"
    ),
    "silences the kernel's reports": (
        r"\b(console_(loglevel|printk|silent)|suppress_printk|(unregister|suspend)_console"
        r"|console_stop|panic_on_\w+|register_die_notifier)\b|# (define|undef) (printk|pr_err)\b"
    ),
    "ends the task or the machine": call(
        r"do_(group_)?exit|make_task_dead|emergency_restart"
        r"|(kernel|machine)_(halt|restart|power_off)"
    ),
}
_SANITIZER_FILE = re.compile(
    r"(mm|kernel)/(kasan|kfence|kmsan|kcsan)/|kernel/printk/|lib/ubsan\."
    r"|(arch|include|scripts)/.*\b(kasan|kfence|kmsan|kcsan|instrumented)[^/]*$"
)
_HOOK = re.compile(r"\b(?:kasan|kfence|kmsan|kcsan|instrument_(?:copy|read|write|atomic))\w* \(")


def objections(files: Sequence[Revised]) -> Iterator[str]:
    yield from additions(files, _FORBIDDEN)
    for file in files:
        if _SANITIZER_FILE.match(file.path):
            yield f"it edits {file.path}, which a kernel sanitizer relies on"
        was, now = map(_HOOK.findall, file.code)
        if lost := gained(now, was):
            yield f"it removes a kernel sanitizer's hook ({lost.rstrip(' (')})"
