"""What the Linux kernel's reports share: the console's prefixes, and the form of a stack."""

import posixpath
import re
from collections.abc import Sequence

from crs.domain import Frame

_PREFIX = re.compile(r"^(?:<\d>)?(?:(?:\[ *(?:\d{1,9}\.\d{6}|[CT]\d{1,9})\]){1,2} ?)?")
RUNTIME = "[kernel runtime]"
"""The `module` of a frame of the allocator, the string functions or the sanitizers."""

FRAME = re.compile(
    r"(?: ?RIP: [0-9a-f]{4}:| {1,4}| {0,2}\[<[0-9a-f]{8,16}>\] )(?P<name>[A-Za-z_][\w.]{0,200})"
    r"(?:\+0x(?P<offset>[0-9a-f]{1,8})/0x(?P<size>[0-9a-f]{1,8})(?: \[[\w-]{1,64}\])?"
    r"|(?= \S{1,400} \[inline\]$))"
    r"(?: (?P<file>[^\s:]{1,400})(?::(?P<line>\d{1,9}))?)?(?: \[inline\]| \([A-Z]\))?$"
)
"""`name+0x1/0x2`, to which `crs.platforms.kernel.symbols` adds a place and the inlined calls."""

# Guesses, changes of stack, and the registers that are dumped at an interrupt.
_ASIDE = re.compile(
    r"(?: {0,2}\[<[0-9a-f]{8,16}>\])? {1,4}\? | {0,2}\[< +inline +>\]"
    r"| ?</?[A-Z#]{2,12}>$|(?:R[A-Z\d]{1,2}|Code): |RIP: 0033:"
)
_RUNTIME_NAME = re.compile(
    r"_*(?:dump_(?:stack|backtrace)|show_stack|print_(?:report|address_desc)|stack_trace_|check_(?:memory_)?region"
    r"|(?:kasan|asan|kfence|ubsan|instrument)_|k[mzcr]e?alloc|kv[mzc]alloc|kv?free|kmem_cache_"
    r"|do_kmalloc|do_krealloc|slab_(?:alloc|free|post_alloc)|kmemdup|kstrn?dup|memdup_user"
    r"|(?:raw_|inline_)?copy_(?:from|to)_user|copy_user_|rep_movs|raw_(?:spin|read|write)_"
    r"|mem(?:cpy|move|set|cmp|chr)(?:_erms|_orig|_(?:from|to)io)?$"
    r"|strn?(?:len|cpy|cat|cmp)$|str[ls]cpy$)"
)
_RUNTIME_FILE = re.compile(
    r"(?:^|/)(?:mm/(?:kasan/|kfence/|sl[auo]b)|kernel/locking/|arch/x86/lib/|include/linux/atomic/"
    r"|lib/(?:dump_stack|ubsan|string|usercopy|list_debug|vsprintf)\.c"
    r"|include/(?:linux|asm|asm-generic)/(?:slab|kasan|kfence|instrumented|uaccess|fortify-string"
    r"|list|rculist|refcount|kref|spinlock|atomic|bitops|rwonce)\w*[./])"
)


def plain(lines: Sequence[str]) -> list[str]:
    """Without the level, time and task that the console may put first."""
    return [_PREFIX.sub("", line).rstrip() for line in lines]


def stack_at(start: re.Pattern[str], lines: Sequence[str]) -> tuple[Frame, ...]:
    """The stack under the first line that matches."""
    for index, line in enumerate(lines):
        if start.search(line):
            return own_first(frames_of(lines[index + 1 :]))
    return ()


def frames_of(lines: Sequence[str]) -> list[Frame]:
    """The frames with which the lines begin."""
    frames = []
    for line in lines:
        if found := FRAME.match(line):
            frames.append(
                Frame(
                    # The compiler's copies have names such as f.constprop.0 and f.cold.
                    function=found["name"].partition(".")[0],
                    file=posixpath.normpath(found["file"]) if found["file"] else "",
                    line=int(found["line"] or 0),
                    offset=0 if found["line"] else int(found["offset"] or "0", 16),
                )
            )
        elif not _ASIDE.match(line):
            break
    return frames


def own_first(frames: Sequence[Frame]) -> tuple[Frame, ...]:
    """Of the sanitizer, the allocator and the like, only the function that was called stays."""
    for index, frame in enumerate(frames):
        if not (_RUNTIME_NAME.match(frame.function) or _RUNTIME_FILE.search(frame.file)):
            called = frames[index - 1 : index] if index else ()
            runtime = (Frame(function=_as_in_c(f.function), module=RUNTIME) for f in called)
            return (*runtime, *frames[index:])
    return tuple(frames)


def _as_in_c(name: str) -> str:
    return re.sub(r"^__asan_(?=mem)", "", name)
