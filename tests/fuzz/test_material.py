import io
import zipfile

from crs.fuzz.dictionary import make_dictionary
from crs.fuzz.schedule import next_harness
from crs.fuzz.seeds import find_seeds
from crs.model import FuzzStats
from crs.triage.rank import triage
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
    assert make_dictionary(challenge, triage(challenge)) == [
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
