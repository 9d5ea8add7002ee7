"""No message ends at a colon, whole or cut to a line."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crs import process
from crs.build.diagnosis.failed_build import explain
from crs.cli.checklist import print_checks
from crs.errors import headline, with_detail
from crs.sandbox.host_checks import Check


@pytest.mark.parametrize(
    ("detail", "message"),
    [
        ("", "it failed"),
        (None, "it failed"),
        (" \n\n", "it failed"),
        ("no room\n", "it failed: no room"),
        ("  a\n  b", "it failed:\n  a\n  b"),
        ("Usage:\n", "it failed: Usage"),
        ("no room\n------", "it failed: no room"),
        ("no such option --", "it failed: no such option"),
        ("cannot run i--", "it failed: cannot run i--"),
        (TimeoutError(), "it failed: TimeoutError"),
        (ValueError("too long"), "it failed: too long"),
    ],
)
def test_a_detail_follows_only_if_there_is_one(detail, message):
    assert with_detail("it failed", detail) == message


@pytest.mark.parametrize(
    ("message", "line"),
    [
        ("no room\nmore about it", "no room"),
        ("\n\nno room", "no room"),
        ("it failed:", "it failed"),
        ("it failed:\n\n", "it failed"),
        ("it failed:\nstarting\nKilled", "it failed: Killed"),
        ("it failed \u2014\nKilled", "it failed: Killed"),
        ("it failed:\ncc a.c\na.c:1: error: no x\nmake: Error 1", "it failed: a.c:1: error: no x"),
        ("it failed:\nthe errors:\n  no x", "it failed: no x"),
        ("", "no reason given"),
        (KeyError(), "KeyError"),
    ],
)
def test_a_headline_names_the_cause(message, line):
    assert headline(message) == line


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("a:- \n\r\u2014\x0c"))
def test_nothing_ends_at_a_colon_or_a_dash(text):
    assert len(headline(text).splitlines()) == 1
    for message in (headline(text), with_detail("x", text), headline(with_detail("x", text))):
        assert not message.endswith((":", " -", " \u2014", " "))


def ran(script):
    return process.run(["sh", "-c", script], process.Limits(60))


def test_a_command_that_fails_in_silence():
    assert ran("exit 3").told("the tool") == "the tool exited with code 3"
    assert explain(ran("exit 3")) == "the build exited with code 3"


def test_a_failed_build_in_one_line():
    done = ran("echo one; echo giving up; exit 3")
    assert headline(explain(done)) == "the build exited with code 3: giving up"
    done = ran("echo CMake Error in lists.txt:; echo '  no sources'; echo stopping; exit 1")
    assert explain(done).splitlines()[0] == "CMake Error in lists.txt: no sources"


def test_a_check_with_no_detail(capsys):
    print_checks([Check(name="disk", ok=True, detail="")])
    assert capsys.readouterr().out == "ok    disk\n"
