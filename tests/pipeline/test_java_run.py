"""`crs run` on a Java challenge, from no input to an accepted patch."""

from tests.java_kit import LIB, JavaKit
from tests.kit import processes_naming


def test_a_java_bug_is_found_blamed_and_patched(tmp_path):
    java = JavaKit(tmp_path)
    guilty = java.plant()
    options = ("--no-llm", "--stop-after", "1", "--time", "30m", "--jobs", "1")
    done, report = java.run(options=options)
    assert done.returncode == 0, done.stderr
    (finding,) = report["findings"]
    assert (finding["commit"], finding["function"]) == (guilty, "contains")
    assert (finding["vd_status"], finding["gp_status"]) == ("accepted", "accepted")
    assert "Regular Expression Injection" in java.project["sanitizers"][finding["sanitizer"]]
    java.repo.git("apply", str(tmp_path / "out" / finding["patch"]))
    assert "Pattern.quote(word)" in (java.repo.path / LIB).read_text()
    assert not processes_naming(tmp_path)
