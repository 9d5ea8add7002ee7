"""Tells the frames of the toolchain and of the system's libraries from a project's."""

import posixpath
import re

from crs.model import Frame

KERNEL_RUNTIME = "[kernel runtime]"
"""The `module` of a frame of the kernel's allocator, string functions or sanitizers."""

_FILE = re.compile(
    r"^/usr/(?:local/)?(?:include|lib|lib64)/|^/build/glibc-|/include/c\+\+/|/libsanitizer/"
    r"|(?:^|/)(?:compiler-rt/lib|llvm-project/(?:libcxx|libcxxabi|libunwind))/"
    r"|^(?:\.\./)*(?:sysdeps|csu|nptl|libio|stdio-common)/"
    r"|^(?:asan|lsan|msan|ubsan|sanitizer)_\w+\.cpp(?:\.o)?$"
)
_MODULE = re.compile(
    r"(?:lib(?:c|m|dl|rt|pthread|gcc_s|stdc\+\+|c\+\+|c\+\+abi|[alm]san|ubsan)(?:-[\d.]+)?\.so"
    r"|libclang_rt\.|ld-linux|linux-vdso)"
)
_RUNTIME = re.compile(
    r"_{2,3}interceptor_|__(?:asan|lsan|msan|ubsan|sanitizer|interception|libc|cxa)(?:_|::)"
    r"|fuzzer::|operator (?:new|delete)\b|_start$"
    r"|(?:printf_common|scanf_common|MemcmpInterceptorCommon|StrstrCheck|StrtolFixAndCheck)\b"
)
# An interceptor is linked into the harness and often bears the plain name of what it wraps.
_INTERCEPTED = re.compile(
    r"(?:m|c|re|v|pv|aligned_)alloc|reallocarray|c?free|(?:posix_)?memalign|malloc_usable_size"
    r"|mem(?:cpy|move|set|cmp|r?chr|mem)|b(?:cmp|copy|zero)|r?index"
    r"|(?:__)?(?:str|wcs)n?(?:len|cpy|cat|cmp|casecmp|dup|xfrm)"
    r"|str(?:r?chr|chrnul|(?:case)?str|c?spn|pbrk|tok|ptime|to(?:u?ll?|[iu]max))|ato(?:i|ll?)"
    r"|(?:__isoc\d\d_|__)?v?(?:f|s|sn|as)?(?:printf|scanf)(?:_chk)?"
    r"|f?(?:puts|gets)|[fp]?(?:read|write)v?(?:64)?|f(?:open(?:64)?|close|flush)|get(?:line|delim)"
    r"|recv(?:from|msg)?|send(?:to|msg)?|inet_(?:pton|ntop|aton)|qsort(?:_r)?|bsearch"
    r"|mbstowcs|wcstombs|realpath|_?(?:sig)?longjmp|pthread_create|abort|raise|exit"
)
# Debian's glibc names its sources relative to the top of its tree, in folders that a project
# might have too.
_LIBC_FOLDERS = ("assert/", "debug/", "malloc/", "misc/", "posix/", "signal/", "stdlib/", "string/")


def in_system_library(frame: Frame) -> bool:
    return frame.module == KERNEL_RUNTIME or bool(_MODULE.match(posixpath.basename(frame.module)))


def is_system(frame: Frame) -> bool:
    if in_system_library(frame) or _FILE.search(frame.file):
        return True
    named_so = bool(_RUNTIME.match(frame.function) or _INTERCEPTED.fullmatch(frame.function))
    if frame.file.startswith(_LIBC_FOLDERS):
        return named_so or frame.function.startswith(("_", "malloc_"))
    # A project may define its own strlen, so a name alone decides only where no file is known.
    return named_so and not frame.file
