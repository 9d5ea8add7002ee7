"""The scripts that every libFuzzer challenge starts from."""

from crs.domain import HEAD
from tests.kit import INCLUDES

ASSERTING = f"""{INCLUDES}#include <assert.h>
int handle(const unsigned char *data, size_t size)
{{
    assert(size != 3);
    while (size == 4) {{}}
    return 0;
}}
"""


def test_a_failed_assertion_is_a_crash_and_a_time_out_is_no_verdict(kit):
    kit.repo.commit({"lib.c": ASSERTING})
    kit.describe(sanitizers={"id_1": "libFuzzer: deadly signal"})
    kit.write(".env.docker", "FUZZER_CMD_OPTS=-runs=1 -timeout=1\n")
    with kit.builds() as builds:
        failed, endless = builds.replay(HEAD, "id_1", [b"abc", b"abcd"])
    assert (failed.outcome, failed.sanitizers) == ("fired", ("id_1",))
    assert (endless.outcome, endless.crash.kind) == ("could not run", "timeout")
