"""Reports that Jazzer 0.30.0 printed; logs/record.sh records them again."""

import re
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crs.build.replay.run import interpret
from crs.crash import parse as parsing
from crs.crash.signature import signature
from crs.domain import Frame
from crs.platforms.jvm.platform import JvmToolchain
from crs.platforms.jvm.reports import PARSERS
from crs.scaffold.java import FAULTS, SANITIZERS

parse = partial(parsing.parse, parsers=PARSERS)
parse_all = partial(parsing.parse_all, parsers=PARSERS)
LOGS = Path(__file__).with_name("logs")
SOURCE = (LOGS / "src/sample/Faults.java").read_text().split("\n")

# The title, and what the source has on the line of the first frame.
EXPECTED = {
    "command": ("Jazzer: os-command-injection", "ProcessBuilder"),
    "sql": ("Jazzer: sql-injection", "execute"),
    "ldap": ("Jazzer: ldap-injection", "search"),
    "jndi": ("Jazzer: remote-jndi-lookup", "lookup"),
    "xpath": ("Jazzer: xpath-injection", "newXPath"),
    "script": ("Jazzer: script-engine-injection", "eval"),
    "reflection": ("Jazzer: remote-code-execution", "forName"),
    "library": ("Jazzer: load-arbitrary-library", "loadLibrary"),
    "path": ("Jazzer: file-path-traversal", "FileInputStream"),
    "ssrf": ("Jazzer: server-side-request-forgery", "Socket"),
    "regex": ("Jazzer: regular-expression-injection", "Pattern"),
    "fork_overflow": ("Jazzer: integer-overflow", "reportFindingFromHook"),
    "fork_path": ("Jazzer: file-path-traversal", "reportFindingFromHook"),
    "fork_old_command": ("Jazzer: os-command-injection", "reportFindingFromHook"),
    "custom": ("Jazzer: security-issue-high", "sum differs"),
    "plain": ("Java: java.lang.NumberFormatException", "parseInt"),
    "caused": ("Java: java.lang.ArrayIndexOutOfBoundsException", "none[index]"),
    "lambda": ("Java: java.lang.ArrayIndexOutOfBoundsException", "none[index]"),
    "recursion": ("Jazzer: stack-overflow", "return pong"),
    "memory": ("Jazzer: out-of-memory", "new long"),
    "timeout": ("libFuzzer: timeout", "sleep"),
}


def log(name):
    return (LOGS / f"{name}.txt").read_text()


@pytest.mark.parametrize("name", sorted(path.stem for path in LOGS.glob("*.txt")))
def test_each_finding_has_its_kind_and_its_line(name):
    (crash,) = parse_all(log(name))
    title, code = EXPECTED[name]
    assert crash.title == title
    assert code in SOURCE[crash.stack[0].line - 1]
    assert {frame.file for frame in crash.stack} == {"sample/Faults.java"}


def test_in_a_users_own_project_a_slip_is_a_finding_and_a_refusal_is_not():
    listed = {f"id_{number}": text for number, text in enumerate(FAULTS)}
    assert interpret(log("lambda"), "", listed, JvmToolchain).fired
    assert interpret(log("plain"), "", listed, JvmToolchain).clean


def test_a_cause_gets_the_frames_that_it_shares_and_methods_their_names_in_the_source():
    caused, through_lambda = parse(log("caused")), parse(log("lambda"))
    assert [f.function for f in caused.stack] == ["Inner", "wrap", "commit", "fuzzerTestOneInput"]
    assert [f.function for f in through_lambda.stack[:3]] == ["Inner", "commit", "commit"]
    assert caused.stack[0] == Frame(
        function="Inner", file="sample/Faults.java", line=46, module="sample.Faults$Inner"
    )


def test_a_finding_that_the_project_wrapped_is_still_the_finding():
    wrapper = "== Java Exception: java.lang.RuntimeException: x\n\tat a.B.c(B.java:1)\nCaused by: "
    crash = parse(log("sql").replace("== Java Exception: ", wrapper))
    assert signature(crash) == signature(parse(log("sql")))


def test_signatures_tell_faults_apart_and_ignore_what_the_input_put_in_the_message():
    assert len({signature(parse(log(name))) for name in EXPECTED}) == len(EXPECTED)
    for name, old in (("custom", r"differs at \d+"), ("sql", "query: '"), ("plain", '"plain"')):
        other = re.sub(old, "something else", log(name))
        assert other != log(name)
        assert signature(parse(other)) == signature(parse(log(name)))


def test_a_recursion_is_the_same_wherever_the_stack_ran_out():
    other = re.sub(r"(StackOverflowError\n).*\n", r"\1\tat a.B.leaf(B.java:3)\n", log("recursion"))
    assert parse(other).stack[:4] == parse(log("recursion")).stack[:4]


def test_a_plain_exception_counts_only_where_it_is_listed():
    output = log("plain") + "libfuzzer exit=77\n"
    assert interpret(output, "", SANITIZERS, JvmToolchain).clean
    assert interpret(output, "", {"id_1": "NumberFormatException"}, JvmToolchain).sanitizers == (
        "id_1",
    )


def test_the_template_lists_what_jazzer_prints():
    printed = "".join(log(name) for name in EXPECTED if not name.startswith("fork"))
    assert [text for text in SANITIZERS.values() if text not in printed] == []


@given(st.sampled_from(sorted(EXPECTED)), st.integers(0, 1500), st.integers(0, 1500))
def test_a_report_with_a_part_missing_never_raises(name, start, end):
    for crash in parse_all(log(name)[:start] + log(name)[end:]):
        assert crash.kind
        assert signature(crash)
