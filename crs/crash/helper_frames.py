"""Finds a project's helpers at the top of a stack: those that end the program, and libc wrappers.

The mistake lies with their caller. A name never decides alone: the frame must also have called
what the name promises, so an overflow inside `fatal` or `my_strdup` stays there.
"""

import posixpath
import re
from collections.abc import Sequence

from crs.crash.function_names import scopes, words
from crs.domain import Frame

_ENDS_PROGRAM = re.compile(
    r"abort|raise|gsignal|kill|trap|exit|assert|throw|terminate|^v?errx?$"
    # A trap under libFuzzer has only the signal's handler above it.
    r"|crash(?:signal)?(?:callback|handler)|exitcallback|restore_rt|sigtramp|funlockfile"
)


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words for failing. The first kind may follow any prefix, and the second a project's own.
_FATAL = _set("assert assertion fatal fatalf panic panicf die unreachable notreached")
_FAILING = _FATAL | _set(
    "abort crash trap terminate fail failed failure throw oom debugger reached"
    " log logv logf vlog logger logging"
)
# These say so only in a name that has no other subject: `report_error`, but not `parse_error`.
_ERRING = _set("error err errx exit bail raise")
_FILLER = _set(
    "at break bug call check dcheck cleanly default do exception expr file fmt format func function"
    " handle handler helper hook if immediate immediately impl internal into line message msg"
    " noreturn not now on print printf private program process report stack sys system trace"
    " true false eq ne v f va with without"
)
_GENERAL_PREFIXES = _set(
    "x e my safe checked must try wrap wrapped wrapper custom default internal sys os mem memory"
    " util utils raw do std"
)
_FAILURE_FILES = _set("assert asserts assertion assertions panic abort fatal logging")
_UTILITY_FILE = re.compile(r"alloc|mem|util|compat|wrap|common|misc|port")
_CONDITION_FIRST = re.compile(r"(?i)(?:^|::)(?:check|require|ensure|expect|verify)\(bool\b")
# A logger may pass through callbacks and clean-up code on its way to the end.
_BETWEEN_HELPERS = 2

_ALLOCATES = r"(?:m|c|re|z|v)alloc|memalign|aligned_alloc|operator_new|(?:str|mem)n?dup"
# The last word of a wrapper's name, and what it must have called.
_WRAPPERS = tuple(
    (re.compile(rf"(?P<letter>[xe]?)(?:{name})"), re.compile(callee))
    for name, callee in (
        (r"(?:m|c|re|z)alloc(?:0|array)?|memalign", _ALLOCATES),
        (r"(?:str|mem)n?dup", rf"{_ALLOCATES}|strn?len"),
        (r"alloc|allocate|new", _ALLOCATES),
        (r"free|delete|deallocate", r"free|operator_delete"),
        (r"mem(?:cpy|move)", r"mem(?:cpy|move)"),
        *((name, name) for name in ("memset", "memcmp", "strn?len", "strn?cmp")),
        *((name, name) for name in ("str[nl]?cpy", "str[nl]?cat", "v?sn?printf")),
    )
)
_MALLOC = re.compile(r"(?:m|c|re|z)alloc|dup$")
_SUFFIX = re.compile(r"(?:_(?:or_[a-z]+|n|array|impl|internal|wrapper|safe|checked|zero))+$")


def count_helpers(callee: Frame | None, frames: Sequence[Frame]) -> int:
    """How many of a project's innermost frames are helpers. The first of them called `callee`."""
    if frames and frames[0].helper:
        count = next((n for n, frame in enumerate(frames) if not frame.helper), 0)
    elif callee is None:
        count = 0
    elif _ENDS_PROGRAM.search(called := scopes(callee.function)[-1].lower()):
        count = _count_failing(called, frames)
    else:
        count = _count_wrappers(called, frames)
    return count if count < len(frames) else 0


def _count_failing(called: str, frames: Sequence[Frame]) -> int:
    if called.startswith("__assert") and frames:
        # It holds the assertion itself, unless that is all that it is for.
        name = words(scopes(frames[0].function)[-1])
        if not (_FATAL.intersection(name) or _says_failure(name, frames[0], prefixed=False)):
            return 0
    count, in_lambda = 0, bool(frames) and frames[0].function == "operator()"
    for index, frame in enumerate(frames):
        if index - count > (_BETWEEN_HELPERS if count else in_lambda):
            break
        if _fails(frame, by_file=index == count):
            count = index + 1
    return count


def _fails(frame: Frame, *, by_file: bool) -> bool:
    *outer, name = map(words, scopes(frame.function))
    if by_file and _stem(frame) in _FAILURE_FILES:
        return True
    if name[-2:-1] == ["and"] and name[-1] in _FAILING | _ERRING:
        return True
    return (
        _says_failure(name, frame, prefixed=True)
        or any(_is_failure_class(each) for each in outer[-1:])
        or bool(_CONDITION_FIRST.search(frame.function))
    )


def _is_failure_class(name: list[str]) -> bool:
    """Such as `LogMessage`, whose destructor ends the program. A `Log` may be a journal."""
    name = name[1:] if name[:1] == ["d"] else name
    known = _FAILING | _ERRING
    return len(name) > 1 and bool(known.intersection(name)) and set(name) <= known | _FILLER


def _says_failure(name: list[str], frame: Frame, *, prefixed: bool) -> bool:
    """Whether a name speaks of failing and of nothing else."""
    known = _FAILING | _ERRING | _FILLER
    # As in xassert and vfatal.
    name = [word[1:] if word[:1] in "xv" and word[1:] in _FAILING else word for word in name]
    if set(name) <= known:
        return not set(name) <= _FILLER
    prefix, *rest = name
    if rest[1:] in (["fatal"], ["panic"]) and _is_namespace(prefix, frame):
        return prefixed  # A project's mark, then that of one of its parts.
    if not (prefixed and set(rest) <= known):
        return False
    return bool(_FATAL.intersection(rest)) or (
        bool(_FAILING.intersection(rest)) and _is_namespace(prefix, frame)
    )


def _count_wrappers(called: str, frames: Sequence[Frame]) -> int:
    for index, frame in enumerate(frames):
        if not _wraps(frame, called):
            return index
    return len(frames)


def _wraps(frame: Frame, called: str) -> bool:
    *outer, last = scopes(frame.function)
    *prefix, verb = words(_SUFFIX.sub("", last.replace("operator_", "x_"))) or [""]
    found = (name.fullmatch(verb) for name, callee in _WRAPPERS if callee.search(called))
    if not (match := next(filter(None, found), None)):
        return False
    if not prefix and not last.startswith("operator_"):
        prefix = words(outer[-1])[-1:] if outer else []  # A method goes by its class.
    if match["letter"] or set(prefix) <= _GENERAL_PREFIXES | {"allocator"}:
        return True
    # `list_free` and `list_new` do a list's own work, and `heap_memcpy` may do anything.
    own_prefix = len(prefix) == 1 and _is_namespace(prefix[0], frame)
    utility = len(prefix) == 1 and bool(_UTILITY_FILE.search(_stem(frame)))
    return own_prefix or utility if _MALLOC.search(verb) else own_prefix and utility


def _is_namespace(prefix: str, frame: Frame) -> bool:
    """Whether a name's first word is a project's mark: an abbreviation, or part of its path."""
    place = (frame.file or frame.module).lower()
    return prefix in _GENERAL_PREFIXES or len(prefix) <= 2 or prefix in place


def _stem(frame: Frame) -> str:
    return posixpath.basename(frame.file).partition(".")[0].lower()
