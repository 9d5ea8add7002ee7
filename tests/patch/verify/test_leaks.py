"""A leak counts against a patch only if the patch brought it."""

import pytest

from crs.code.diff import write_diff
from crs.code.text import split_lines
from crs.domain import Patch
from crs.patch.interfaces import Refused
from crs.patch.verify.verifier import Verifier
from crs.platforms.native.engine import LibFuzzer
from tests.kit import GUARD, SAFE, SANITIZERS
from tests.patch.verify.test_verifier import opened

LEAKY = SAFE.replace("int handle", "static void lose(void) { malloc(3); }\nint handle").replace(
    "    if (size < 2", "    lose();\n    if (size < 2"
)


@pytest.mark.slow
def test_a_leak_on_every_input_lets_a_right_patch_pass_but_not_one_that_leaks_too(kit):
    kit.describe(sanitizers=SANITIZERS | {"id_4": "LeakSanitizer"})
    kit.write(".env.docker", "ASAN_OPTIONS=detect_leaks=1\n")
    kit.repo.commit({"lib.c": LEAKY})
    guilty = kit.repo.commit({"lib.c": (GUARD, "")})

    def guarded(guard):
        old, new = (split_lines(LEAKY.replace(GUARD, text)) for text in ("", guard))
        return Patch(source="lib", diff=write_diff("lib.c", old, new))

    with opened(kit, guilty, verify_fuzz_time=1) as (builds, task):
        verifier = Verifier(builds, LibFuzzer(), task)
        assert verifier.verify(guarded(GUARD))
        with pytest.raises(Refused, match="memory-leak"):
            verifier.quick_check(guarded("    if (size > 8)\n        return !malloc(size);\n"))
