import io
import wave
import zipfile

from PIL import Image

from crs.commit_risk.rank import rank_commits
from crs.domain import FuzzStats
from crs.fuzz.dictionary import make_dictionary
from crs.fuzz.format_samples import samples
from crs.fuzz.literals import find_literals
from crs.fuzz.schedule import next_harness
from crs.fuzz.seeds import find_seeds
from tests.kit import SAFE


def test_seeds_are_data_files_with_corpora_first(kit, tmp_path):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("one", "from a zip")
    (tmp_path / "secret").write_text("outside")
    (kit.root / "src/test/link").symlink_to(tmp_path / "secret")
    kit.repo.commit(
        {
            "examples/a.json": "{}",
            "fuzz/corpus/b": "from a corpus",
            "h_seed_corpus.zip": archive.getvalue(),
            "broken_corpus.zip": "no zip",
            "tests/unit.c": "int x;",
            "tests/Makefile": "all:",
            "tests/huge.bin": b"x" * 100_000,
            "README": "prose",
        }
    )
    assert find_seeds(kit.open()) == [b"from a zip", b"from a corpus", b"{}", b"Ca 97\n"]


def test_the_dictionary_leads_with_suspect_changes(kit):
    kit.repo.commit({"lib.c": SAFE, "fuzz/x.dict": '# words\nkw="\\x00END"\n"plain"\n'})
    kit.repo.commit({"other.c": 'const char *greeting = "harmless";\n'})
    kit.repo.commit({"lib.c": ("size > 8", 'size > 8 && memcmp(data, "CRITICAL", 8)')})
    challenge = kit.open()
    assert make_dictionary(challenge, rank_commits(challenge)) == [
        b"CRITICAL",
        b"C",
        b"harmless",
        b"\0END",
        b"plain",
    ]


def test_every_working_harness_gets_its_turn():
    stats = [
        FuzzStats(harness="a", seconds=15),
        FuzzStats(harness="b"),
        FuzzStats(harness="c", failures=3),
    ]
    assert next_harness(stats, [], 20) == "b"
    assert next_harness(stats, ["b"], 20) == "a"
    assert next_harness(stats[2:], [], 20) is None


def test_a_harness_that_runs_suspect_lines_gets_more_time():
    near = FuzzStats(harness="near", seconds=300, suspect_lines=50)
    assert next_harness([FuzzStats(harness="far", seconds=100), near], [], 20) == "near"
    assert next_harness([FuzzStats(harness="far", seconds=50), near], [], 20) == "far"


def test_literals_come_from_tests_and_documents(kit):
    kit.repo.commit(
        {
            "t/a.t": 'send("open a\\r\\n");\nis("OK\\r\\n");\nsend("shut a\\r\\n");\n'
            "$r = <<EOF\nHEAD here\nEOF\n;",
            "tests/b.c": 'parse("one " \n "two");',
            "tests/c.test": "run {\n  LIST all;\n}",
            "doc/d.md": "Write `quit now`, or:\n\n```\nstay put\n```\n",
            "lib.c": 'char *message = "not a test";',
        }
    )
    found = find_literals(kit.open(), [b"QUIT"])
    assert found[0] == b"quit now"
    wanted = (
        b"open a\r\nshut a\r\n",
        b"HEAD here\r\n\r\n",
        b"one two",
        b"LIST all;",
        b"stay put\n",
    )
    assert set(wanted) <= set(found)
    assert b"not a test" not in found


def test_the_samples_are_well_formed():
    by_start = {sample[:2]: io.BytesIO(sample) for sample in samples()}
    assert zipfile.ZipFile(by_start[b"PK"]).read("a") == b"hello hello"
    assert wave.Wave_read(by_start[b"RI"]).readframes(2) == b"ab"
    for start in (b"\x89P", b"GI", b"BM", b"II"):
        assert Image.open(by_start[start]).convert("RGB").size == (1, 1)
