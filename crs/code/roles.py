"""What a file is for, as far as its path tells."""

import re

_TEST = re.compile(
    r"""(^|/) (t|tests?|testing|testsuite|unit_?tests?|selftests|regress) /
      | (^|/) (tests?|unittests?) ([-_.][^/]*)? $
      | [-_] (tests?|unittests?|kunit) \. [^/]* $""",
    re.VERBOSE | re.IGNORECASE,
)
_JAVA_TEST = re.compile(r"Tests?\.java$")
_HARNESS = re.compile(
    r"(^|/)(fuzz|fuzzing|fuzzers?|harness|harnesses)/|(^|[-_/])(fuzz|fuzzer|harness)[-_.][^/]*$",
    re.IGNORECASE,
)


def is_test(path: str) -> bool:
    return bool(_TEST.search(path) or _JAVA_TEST.search(path))


def is_harness(path: str) -> bool:
    return bool(_HARNESS.search(path))
