"""Each program's first fix must silence Jazzer, and keep what honest inputs do."""

import pytest

from crs.platforms.jvm import patch_rules
from crs.platforms.jvm.reports import UNCAUGHT
from crs.platforms.patch_rule_helpers import Revised
from tests.platforms.jvm.templates.programs import crash_of, load, run

PROGRAMS = load()


def inputs(program, *keys):
    return [given for given, _ in program.pairs(*keys)]


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """By name: what the inputs did, the first fix, and what they did with it."""
    jobs = [(p.name, p.text, [*p.expected["bad"], *inputs(p, "good")]) for p in PROGRAMS]
    before = run(tmp_path_factory.mktemp("before"), jobs)
    fixes, jobs = [], []
    for program, did in zip(PROGRAMS, before, strict=True):
        crash = crash_of(did[program.expected["bad"][0]])
        fixes.append(next(iter(program.fixes(crash) if crash else ()), (program.text, "")))
        given = [
            *program.hostile(),
            *inputs(program, "good", "cured"),
            *program.expected["refused"],
        ]
        jobs.append((program.name, fixes[-1][0], list(dict.fromkeys(given))))
    after = run(tmp_path_factory.mktemp("after"), jobs)
    return dict(
        zip((p.name for p in PROGRAMS), zip(before, fixes, after, strict=True), strict=True)
    )


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.name)
def test_the_first_fix_cures(outcomes, program):
    before, (text, why), after = outcomes[program.name]
    crash = crash_of(before[program.expected["bad"][0]])
    assert crash, before
    for given in program.expected["bad"]:
        assert crash_of(before[given]).kind == crash.kind, given
    for given, result in program.pairs("good"):
        assert before[given] == f"= {result}"
    assert why, f"no fix for {crash.kind}"
    for given, result in program.pairs("good", "cured"):
        assert after[given] == f"= {result}", text
    for given in program.hostile():
        now = crash_of(after[given])
        assert not now or (now.tool == UNCAUGHT and now.kind != crash.kind), (
            given,
            now.text[:300],
            text,
        )
    for given in program.expected["refused"]:
        assert after[given].startswith(("!", "= null")), text
    for part in program.expected["shows"]:
        assert part in text, text
    assert not list(patch_rules.objections([Revised("A.java", program.text, text)]))
