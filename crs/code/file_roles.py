"""What a file is for. A path only suggests it: `Challenge.role` asks the build first."""

import re
from enum import Enum


class FileRole(Enum):
    """What a source file is for."""

    PROJECT = "project"
    HARNESS = "harness"
    TEST = "test"
    UNUSED = "unused"  # C or C++ that goes into no harness


_TEST = re.compile(
    r"""(^|/) (t|tests?|testing|testsuite|unit_?tests?|selftests|regress) /
      | (^|/) (tests?|unittests?) ([-_.][^/]*)? $
      | [-_] (tests?|unittests?|kunit) \. [^/]* $
      | (?-i: Tests?\.java ) $""",
    re.VERBOSE | re.IGNORECASE,
)
_HARNESS = re.compile(
    r"(^|/)(fuzz|fuzzing|fuzzers?|harness|harnesses)/|(^|[-_/])(fuzz|fuzzer|harness)[-_.][^/]*$",
    re.IGNORECASE,
)
_FUZZING = re.compile(r"(?i)(?<![a-z])(oss|lib|afl|cluster)?fuzz(?!y)|fuzz(er|ing)|harness")
# Maven and Gradle build all that is in this folder into the product, under any name.
_PRODUCT = re.compile(r"(?<![^/])src/main/(java|resources)/.*", re.DOTALL)


def is_test(path: str) -> bool:
    return bool(_TEST.search(_PRODUCT.sub("", path)))


def is_harness(path: str) -> bool:
    return bool(_HARNESS.search(_PRODUCT.sub("", path)))


def suggests_scaffolding(path: str) -> bool:
    """Whether a path has any word for tests or fuzzing, as `SUGGESTIVE` in steps.sh has them."""
    return bool(_FUZZING.search(path)) or is_test(path)


def lies_with(path: str, harness: str) -> bool:
    """Whether a file is in a harness's folder, and that folder is named for such things."""
    folder = harness[: harness.rfind("/") + 1]
    return path.startswith(folder) and suggests_scaffolding(folder)
