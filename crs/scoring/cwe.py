"""The CWE class of a sanitizer string. The organizers published no mapping, so this is a guess."""

import re

# The first pattern to match decides. They are matched in lower case with hyphens as spaces,
# because UBSan's message and its name for one error differ in just that.
_CLASSES = {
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
    "integer overflow|negation of|(calloc|reallocarray) (parameters )?overflow": 190,
    r"division by zero|divide by zero|\bfpe\b": 369,
    "shift exponent|shift base|left shift": 1335,
    "out of bounds (for type|index)|index .*out of bounds": 129,
    "pointer overflow|pointer index expression|zero offset|nullptr": 823,
    # Any wild access is a SEGV, but a null pointer is the usual cause.
    r"\bsegv\b|null pointer|invalid null": 476,
    "float cast overflow|range of representable values|implicit conversion": 681,
    "type mismatch|incorrect function type|does not point to an object": 843,
    "misaligned": 704,
}


def cwe_of(sanitizer_string: str) -> str | None:
    """A class such as "CWE-122", or None if the string names no kind of bug that is known here."""
    text = sanitizer_string.lower().replace("-", " ")
    return next((f"CWE-{n}" for pattern, n in _CLASSES.items() if re.search(pattern, text)), None)
