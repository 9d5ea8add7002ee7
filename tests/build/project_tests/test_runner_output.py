"""The parsers, on logs recorded from the real runners."""

from collections import Counter
from pathlib import Path

import pytest

from crs.build.project_tests.results import MAX_NAMES, whole_tests
from crs.build.project_tests.runner_output import ConsoleParser

LOGS = Path(__file__).with_name("logs")
REPORT = LOGS / "TEST-p.MixedTest.xml"


def parse(text, reports=()):
    console = ConsoleParser()
    for line in text.split("\n"):
        console.read(line)
    for path in reports:
        console.surefire.read_report(path, path.parent)
    return console.finish()


def recorded(name):
    return (LOGS / f"{name}.log").read_text()


def names(text):
    return Counter(filter(None, text.split("|")))


PROVE = ("t/good.t|t/noisy.t", "t/bad.t|t/dies.t", "t/skipped.t")
EXPECTED = {
    "ctest": ("good|with space", "bad|crash|slow|absent", "skipped|off"),
    "meson": (
        "p / good|p:unit / with space|p / expected|p / tap",
        "p / bad|p / crash|p / unexpected|p / slow",
        "p / skipped",
    ),
    "automake": (
        "good.sh|expected.sh|cases.tap 1 - one",
        "bad.sh|hard.sh|unexpected.sh|cases.tap 2 - two",
        "skipped.sh|cases.tap 3",
    ),
    "gtest": ("A.Good|N/P.Odd/0", "A.Bad|N/P.Odd/1", "A.Skipped"),
    "tap": ("1 - same|2 - same|1 - one|1 - inner", "2 - two|3|4 - four", "5|6 - six"),
    "surefire": ("p.GoodTest|p.GoodTest|p.MixedTest", "p.MixedTest|p.MixedTest", "p.MixedTest"),
    **dict.fromkeys(("prove", "prove-merged", "prove-parallel", "prove-verbose"), PROVE),
}


def by_status(results):
    return [whole_tests(each) for each in (results.passed, results.failed, results.skipped)]


@pytest.mark.parametrize("runner", EXPECTED)
def test_each_runner_s_results_are_read(runner):
    assert by_status(parse(recorded(runner))) == [names(each) for each in EXPECTED[runner]]


def test_runners_may_follow_one_another():
    runners = [name for name in EXPECTED if not name.startswith("prove-")]
    expected = [names("|".join(EXPECTED[name][i] for name in runners)) for i in range(3)]
    for order in (runners, runners[::-1]):
        assert by_status(parse("".join(map(recorded, order)))) == expected


def test_what_a_failing_test_prints_gives_its_subtests():
    assert "bad > 2 - inner too" in parse(recorded("ctest")).failed
    results = parse(recorded("prove"))
    assert {name for name in results.failed if "#" in name} == {f"t/bad.t > #{n}" for n in "234"}
    assert {"t/bad.t > #1", "t/dies.t > #1"} <= set(results.passed)


def test_a_googletest_that_crashes_has_failed():
    log = recorded("gtest").partition("t.cc:3")[0]
    assert by_status(parse(log)) == [names("A.Good"), names("A.Bad"), names("")]


def test_colours_and_carriage_returns_are_ignored():
    assert parse("\x1b[0;32mPASS\x1b[m: a\r\nworking\rPASS: b").passed == names("a|b")


def test_a_mere_log_names_no_test():
    log = "ERROR: no such file\nSKIP: the docs\nok then\nok\nchecking ... ok\nRunning setup"
    assert parse(log).names() == set()


def test_a_report_replaces_its_class_s_line():
    assert by_status(parse(recorded("surefire"), [REPORT])) == [
        names("p.GoodTest|p.GoodTest|p.MixedTest.good"),
        names("p.MixedTest.bad|p.MixedTest.error"),
        names("p.MixedTest.skipped"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "\0junk",
        '<?xml version="1.0" encoding="none"?><a/>',
        '<!DOCTYPE a [<!ENTITY x "y">]><testsuite><testcase name="&x;"/></testsuite>',
    ],
)
def test_a_bad_report_gives_nothing(tmp_path, text):
    (tmp_path / "TEST-a.xml").write_text(text)
    assert parse("", [tmp_path / "TEST-a.xml"]).names() == set()


def test_a_report_that_is_a_link_is_not_followed(tmp_path):
    (tmp_path / "TEST-a.xml").symlink_to(REPORT)
    assert parse("", [tmp_path / "TEST-a.xml"]).names() == set()


def test_absurd_counts_and_names_take_bounded_room(monkeypatch):
    monkeypatch.setattr("crs.build.project_tests.runner_output.MAX_NAMES", 100)
    log = "a.t (Wstat: 256 Tests: 999999999 Failed: 1)\n  Failed tests:  1-999999999\n"
    found = parse(log * 3 + "ok 1 - \a" + "x" * MAX_NAMES).names()
    assert len(found) == 102
    assert all(name.isprintable() and len(name) <= 200 for name in found)
