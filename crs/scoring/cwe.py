"""The CWE class of a sanitizer string. The organizers published no mapping, so this is a guess."""

import re
from functools import lru_cache

# The first pattern to match decides. They are matched in lower case with hyphens as spaces,
# because UBSan's message and its name for one error differ in just that.
_CLASSES = {
    # Jazzer. Some challenges list a detector's class name, so the spaces are optional.
    "os ?command ?injection": 78,
    "sql ?injection": 89,
    "ldap ?injection": 90,
    "xpath ?injection": 643,
    "script ?engine ?injection": 94,
    "expression ?language ?injection": 917,
    "regular expression injection|regex ?injection": 777,
    "jndi|naming ?context ?lookup": 74,
    "server ?side ?request ?forgery|ssrf": 918,
    "file ?read/?write|file ?system ?traversal|path ?traversal": 22,
    "load arbitrary library|reflective ?call": 470,
    # Jazzer says this of reflection and of expression languages too.
    "remote code execution|deserialization": 502,
    "nullpointerexception": 476,
    "indexoutofboundsexception|negativearraysizeexception": 129,
    "classcastexception": 704,
    "stackoverflowerror": 674,
    "outofmemoryerror": 789,
    # The kernel, in the classes that the same faults have in a program.
    "(slab|vmalloc) out of bounds|kfence: (out of bounds|memory corruption)": 122,
    "(stack|alloca) out of bounds": 121,
    "global out of bounds|kasan: out of bounds|wild memory access": 119,
    "kfence: invalid (read|write)": 119,
    "user memory access": 822,
    "null ptr deref": 476,
    "(kasan|kfence): invalid free": 590,
    "shift out of bounds": 1335,
    "uninit value": 457,
    "infoleak": 200,
    "data race": 362,
    # Programs.
    "heap buffer overflow|container overflow": 122,
    "stack buffer overflow": 121,
    "buffer underflow": 124,
    "global buffer overflow|intra object overflow|unknown crash|use after poison": 119,
    "insufficient (space|object size)": 119,
    "use after free": 416,
    "use after return": 562,
    "use after scope": 825,
    "double free": 415,
    "bad free|attempting free": 590,
    "alloc dealloc mismatch|new delete type mismatch": 762,
    "negative size param": 805,
    "param overlap": 475,
    "allocation size|out of memory": 789,
    "stack overflow": 674,
    "memory leak|leaksanitizer": 401,
    "uninitialized value": 457,
    "integer ?overflow|negation of|(calloc|reallocarray) (parameters )?overflow": 190,
    r"division by zero|divide by zero|divide error|/ by zero|\bfpe\b": 369,
    "shift exponent|shift base|left shift": 1335,
    "out of bounds (for type|index)|index .*out of bounds": 129,
    "pointer overflow|pointer index expression|zero offset|nullptr": 823,
    # Any wild access is a SEGV, but a null pointer is the usual cause.
    r"\bsegv\b|null pointer|invalid null": 476,
    "float cast overflow|range of representable values|implicit conversion": 681,
    "type mismatch|incorrect function type|does not point to an object": 843,
    "misaligned": 704,
}


@lru_cache(maxsize=1024)
def cwe_of(sanitizer_string: str) -> str | None:
    """A class such as "CWE-122", or None if the string names no kind of bug that is known here."""
    text = sanitizer_string.lower().replace("-", " ")
    return next((f"CWE-{n}" for pattern, n in _CLASSES.items() if re.search(pattern, text)), None)


def class_of(sanitizer_string: str) -> str:
    """What counts towards diversity. A string with no known CWE is a class of its own."""
    return cwe_of(sanitizer_string) or sanitizer_string
