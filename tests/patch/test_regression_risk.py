import difflib

import pytest

from crs.domain import Patch
from crs.patch.regression_risk import Baseline, assess
from crs.platforms.engine import Observation

PLACE = ("lib", "lib.c")
OLD = [
    "start();\n",
    "/* why */\n",
    "ok = copy(to,\n",
    "          from, n);\n",
    "log(n);\n",
    "end();\n",
]


def lost(*middle):
    new = [OLD[0], *middle, OLD[-1]]
    patch = Patch(source="lib", diff="".join(difflib.unified_diff(OLD, new, "a/lib.c", "b/lib.c")))
    before = Observation(lines={PLACE: dict.fromkeys((1, 3, 4, 5, 6), 1)})
    after = Observation(lines={PLACE: dict.fromkeys(range(1, len(new) + 1), 1)})
    return [line for _, line in assess(patch, [(Baseline([b""], before, before), after)], {}).lost]


@pytest.mark.parametrize(
    ("middle", "expected"),
    [
        (["ok = copy(to, from, m);\n", "log(m);\n"], []),
        (["ok = copy(to + 1,\n", "          from, m);\n", "log(n);\n"], []),
        (["ok = copy(to, from, m);\n"], [5]),
        (["/* Not\n", "   needed;\n", "   at\n", "   all. */\n"], [3, 4, 5]),
    ],
)
def test_a_line_is_lost_only_if_no_statement_takes_its_place(middle, expected):
    assert lost(*middle) == expected
