"""For each kind of bug, one of the first candidates is a true fix."""

import pytest

from tests.platforms.native.templates.programs import BUGS, Runner

EARLY = 3


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    return Runner(tmp_path_factory.mktemp("templates"))


@pytest.mark.parametrize("bug", BUGS, ids=lambda bug: bug.name)
def test_an_early_candidate_is_right(runner, bug):
    fixes, expected = runner.candidates(bug)
    faults = []
    for fix in fixes[:EARLY]:
        if not (fault := runner.fault(bug, fix, expected)):
            return
        faults.append(f"{fix.why}\n{fault}")
    pytest.fail("\n\n".join(faults) or "there is no candidate")
