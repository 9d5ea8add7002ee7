"""Each kind of bug gets a true fix: from an early template, or else from the whole search."""

import pytest

from crs.code.diff import applied, read_diff
from crs.code.text import split_lines
from crs.commit_risk.rank import rank_commits
from crs.domain import Blame
from crs.patch.candidate_search import repair
from crs.patch.interfaces import PatchTask
from crs.platforms.native.engine import LibFuzzer
from tests.kit import Kit, reproducer
from tests.platforms.native.templates.programs import BUGS, Runner

EARLY = 3


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    return Runner(tmp_path_factory.mktemp("templates"))


@pytest.mark.parametrize("bug", [b for b in BUGS if not b.needs_runs], ids=lambda bug: bug.name)
def test_an_early_candidate_is_right(runner, bug):
    fixes, expected = runner.candidates(bug)
    faults = []
    for fix in fixes[:EARLY]:
        (code,) = (fix.texts() or {None: "#error its changes overlap"}).values()
        if not (fault := runner.fault(bug, code, expected)):
            return
        faults.append(f"{fix.why}\n{fault}")
    pytest.fail("\n\n".join(faults) or "there is no candidate")


@pytest.mark.slow
@pytest.mark.parametrize("bug", [b for b in BUGS if b.needs_runs], ids=lambda bug: bug.name)
def test_the_patch_that_the_search_chooses_is_right(runner, bug, tmp_path):
    kit = Kit(tmp_path, cases="")
    kit.repo.commit({"lib.c": bug.code})
    with kit.builds(verify_fuzz_time=3) as builds:
        pov = reproducer(builds, bug.inputs("bad")[0].encode("latin-1"))
        ranking = rank_commits(builds.challenge)
        task = PatchTask(builds.challenge, Blame(reason="initial"), [pov], ranking, {})
        found = repair(builds, LibFuzzer(), task).repair
    assert found.patch, found.refusals
    code = "".join(applied(split_lines(bug.code), read_diff(found.patch.diff)[0].hunks))
    assert not runner.fault(bug, code, runner.candidates(bug)[1]), found.patch.diff
