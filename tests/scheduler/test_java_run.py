"""`crs run` on a Java challenge, from no input to an accepted patch."""

import threading

import pytest

from crs.domain import HEAD
from crs.platforms.engine import FuzzRound
from crs.platforms.jvm.engine import Jazzer
from tests.java_kit import LIB, JavaKit
from tests.kit import processes_naming


def check_run(java, guilty, *povs, options=()):
    done, report = java.run(*povs, options=("--no-llm", "--time", "30m", *options))
    assert done.returncode == 0, done.stderr
    (finding,) = report["findings"]
    assert (finding["commit"], finding["function"]) == (guilty, "contains")
    assert (finding["vd_status"], finding["gp_status"]) == ("accepted", "accepted")
    assert "Regular Expression Injection" in java.project["sanitizers"][finding["sanitizer"]]
    java.repo.git("apply", str(java.folder / "out" / finding["patch"]))
    assert "Pattern.quote(word)" in (java.repo.path / LIB).read_text()
    assert not processes_naming(java.folder)


def test_a_java_bug_is_found_blamed_and_patched(tmp_path):
    """The search comes first, since within a run it would hold a core to the end."""
    java = JavaKit(tmp_path)
    guilty = java.plant()
    found = threading.Event()
    fuzz_round = FuzzRound("id_1", 300, stop=found, on_crash=lambda *crash: found.set())
    with java.builds() as builds, builds.built(HEAD) as workspace:
        ((pov, *_),) = Jazzer().fuzz(workspace, fuzz_round).crashes.values()
    check_run(java, guilty, pov, options=("--jobs", "1"))


@pytest.mark.slow
def test_a_run_searches_a_java_challenge_by_itself(tmp_path):
    java = JavaKit(tmp_path)
    check_run(java, java.plant(), options=("--stop-after", "1"))
