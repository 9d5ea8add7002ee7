"""Tells the frames of the toolchain and of the system's libraries from a project's."""

import posixpath
import re
from collections.abc import Sequence

from crs.crash.function_names import scopes
from crs.domain import Frame

TRAP = Frame(function="trap", module="[signal]")
"""Stands above a function that ended the program by an instruction, with no call to `abort`."""

_FILE = re.compile(
    # Installed headers, also in a sysroot or an SDK.
    r"^/usr/(?:local/)?(?:include|lib|lib64)/|(?:sysroot[^/]{0,80}|\.sdk)/usr/include/"
    r"|(?:^|/)(?:include/c\+\+/|lib(?:64)?/(?:clang/[\d.]{1,12}/include|gcc)/)"
    r"|(?:^|/)(?:bits/(?:\w{1,20}_fortified|string[23]|stdio2)|(?:[a-z]mm|avx\w{0,20})intrin)\.h$"
    # The C library, wherever a distribution built it.
    r"|(?:^|[/-])(?:e?glibc|musl)-\d[^/]{0,80}/|^/build/e?glibc[-/]|(?:^|/)bionic/libc/"
    r"|^/usr/src/debug/(?:glibc|musl|gcc)\b|^(?:\.\./)*(?:sysdeps|csu|nptl|libio|stdio-common)/"
    r"|/sysdeps/(?:unix/sysv|posix|nptl|ieee754|\w{1,12}/multiarch)/"
    # The C++ libraries.
    r"|(?:^|/)(?:libstdc\+\+-v3|libsupc\+\+|libgcc|llvm-project[^/]{0,40}/libunwind)/"
    r"|(?:^|/)libc(?:xx|\+\+)(?:abi)?/(?:include|src|trunk)/|^cxa_\w+\.cpp(?:\.o)?$"
    # The sanitizers and the fuzzing engines.
    r"|(?:^|/)(?:libsanitizer|compiler-rt[^/]{0,40}/lib|libhfuzz)/"
    r"|^(?:[almt]san|ubsan|sanitizer)_\w+\.cpp(?:\.o)?$|^_[almt]san_rtl_$"
    r"|(?:^|/)(?:(?:hw)?[almt]san|ubsan|sanitizer_common)_"
    r"(?:interceptors|malloc|new_delete|allocator|rtl|stack|report|handlers|thread)\w{0,30}\.\w+$"
    r"|(?:^|/)(?:Fuzzer(?:Loop|Driver|Main|TracePC|ValueBitMap|Interceptors|Util(?:Posix)?)"
    r"\.(?:cpp|h)"
    r"|FuzzedDataProvider\.h|afl(?:pp)?_driver\.c(?:pp)?)$"
)
_MODULE = re.compile(
    r"lib(?:c|m|dl|rt|pthread|resolv|gcc_s|unwind|stdc\+\+|c\+\+|c\+\+abi|[almt]san|ubsan)"
    r"(?:[-.][\d.]+)?\.(?:so|dylib)|libclang_rt\.|ld-(?:linux|musl|2\.)|libc\.musl"
    r"|linux-(?:vdso|gate)|\[vdso\]|libsystem_|libdyld\.|dyld(?::|$)"
)
_INSTALLED = re.compile(r"(?:/usr)?/lib(?:32|64)?/|/System/Library/")
# No project has functions of these names.
_RESERVED = re.compile(
    r"_{2,3}interceptor_|__(?:(?:hw)?[almt]san|ubsan|sanitizer|interception|cxxabiv1)(?:_|::)"
    r"|__(?:GI_|libc_|clang_call_terminate|pthread_kill|fortify_fail|(?:stack_)?chk_fail)"
    r"|__(?:v?\w{0,2}printf|(?:mem|st[rp]|wcs)[a-z]{3,4})_chk\b|fuzzer::(?:Fuzzer|TracePC)::"
)
_RUNTIME = re.compile(
    r"__(?:cxa|gxx)_|fuzzer::|operator (?:new|delete)\b|_start$|_(?:IO|Unwind|dl|platform)_"
    r"|__(?:assert(?:_fail(?:_base)?|_rtn|_perror_fail|2)?|restore_rt|run_exit_handlers)$"
    r"|__(?:kernel_vsyscall|funlockfile|v?\w{0,2}printf_\w+|(?:mem|st[rp]|wcs)[a-z]{3,7}_\w+)$"
    r"|(?:printf_common|scanf_common|MemcmpInterceptorCommon|StrstrCheck|StrtolFixAndCheck"
    r"|_*abort_message|(?:demangling|default)_terminate_handler|_sigtramp|asan_thread_start"
    r"|_int_(?:malloc|free|realloc)|malloc_(?:printerr|consolidate)|start_thread)\b"
)
_STANDARD_NAMESPACES = ("std", "__gnu_cxx", "__gnu_debug", "FuzzedDataProvider")
# An interceptor is linked into the harness and often bears the plain name of what it wraps.
_INTERCEPTED = re.compile(
    r"(?:m|c|re|v|pv|aligned_)alloc|reallocarray|c?free|(?:posix_)?memalign|malloc_usable_size"
    r"|mem(?:p?cpy|move|set|cmp|r?chr|mem)|b(?:cmp|copy|zero)|r?index"
    r"|(?:__)?(?:str|stp|wcs)[nl]?(?:len|cpy|cat|cmp|casecmp|dup|xfrm)"
    r"|str(?:r?chr|chrnul|(?:case)?str|c?spn|pbrk|tok|[pf]time|to(?:d|u?ll?|[iu]max))|ato(?:i|ll?)"
    r"|(?:__isoc\d\d_|__)?v?(?:f|s|sn|as)?(?:printf|scanf)(?:_chk)?"
    r"|f?(?:puts|gets)|[fp]?(?:read|write)v?(?:64)?|f(?:open(?:64)?|close|flush)|get(?:line|delim)"
    r"|recv(?:from|msg)?|send(?:to|msg)?|inet_(?:pton|ntop|aton)|qsort(?:_r)?|bsearch"
    r"|getaddrinfo|gethostbyname|iconv|regcomp|regexec|mbstowcs|wcstombs|realpath"
    r"|_?(?:sig)?longjmp|pthread_(?:create|join|kill|mutex_(?:un)?lock)|abort|raise|gsignal|_?exit"
)
# glibc and musl name their sources from the top of their trees, in folders that a project might
# have too.
_LIBC_FOLDER = re.compile(
    r"(?:assert|ctype|debug|dlfcn|elf|iconv|inet|io|locale|malloc|math|misc|nss|posix|resolv"
    r"|setjmp|signal|socket|stdlib|string|time|wcsmbs"
    r"|src/(?:env|exit|internal|malloc|signal|stdio|stdlib|string|thread))/"
)
# These call the project, in whichever folder that lies.
_CALLS_BACK = re.compile(r"start|main|sort|bsearch|once|exit|ftw")
# The hooks that instrumented code calls, which never call it back.
_HOOK = re.compile(r"__sanitizer_(?:cov_|weak_hook_|print_stack_trace)")


def in_system_library(frame: Frame) -> bool:
    """Whether the frame's module is the C or C++ library or a runtime, which needs no symbols.

    A parser marks a frame of its platform's runtime by a module in brackets, as `TRAP` has.
    """
    marked = frame.module.startswith("[") and frame.module.endswith("]")
    return marked or bool(_MODULE.match(posixpath.basename(frame.module)))


def is_system(frame: Frame) -> bool:
    if in_system_library(frame) or _INSTALLED.match(frame.module):
        return True
    if _FILE.search(frame.file) or _RESERVED.match(frame.function):
        return True
    named_so = bool(_RUNTIME.match(frame.function) or _INTERCEPTED.fullmatch(frame.function))
    if _LIBC_FOLDER.match(frame.file):
        return named_so or frame.function.startswith("__")
    # A project may define its own strlen, so a name alone decides only where no file is known.
    return not frame.file and (named_so or scopes(frame.function)[0] in _STANDARD_NAMESPACES)


def system_marks(stack: Sequence[Frame]) -> list[bool]:
    """For each frame, whether it is the system's, by itself or by what called it."""
    marks: list[bool] = []
    in_hook = in_libc = False
    for frame in reversed(stack):
        in_hook = in_hook or bool(_HOOK.match(frame.function))
        inner_part = in_libc and bool(_LIBC_FOLDER.match(frame.file))
        marks.append(in_hook or inner_part or frame == Frame() or is_system(frame))
        in_libc = marks[-1] and bool(frame.file) and not _CALLS_BACK.search(frame.function)
    return marks[::-1]
