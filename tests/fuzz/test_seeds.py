import io
import tarfile
import wave
import zipfile
from collections import Counter

from PIL import Image

from crs.commit_risk.rank import rank_commits
from crs.domain import FuzzStats, Strategy
from crs.fuzz.dictionary import make_dictionary
from crs.fuzz.format_samples import samples
from crs.fuzz.literals import find_literals
from crs.fuzz.own_dictionary import own_words
from crs.fuzz.schedule import next_harness, next_strategy, round_yield, with_yield
from crs.fuzz.seeds import find_seeds, seeds_by_harness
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
            "tests/huge.bin": b"x" * 300_000,
            "README": "prose",
        }
    )
    assert find_seeds(kit.open()) == [b"from a zip", b"from a corpus", b"{}", b"Ca 97\n"]


def test_seeds_are_found_wherever_maintainers_keep_them(kit):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as file:
        member = tarfile.TarInfo("one")
        member.size = 3
        file.addfile(member, io.BytesIO(b"tar"))
    taken = {
        "corpus/program.c": b"int x;",
        "afl/in/large": b"l" * 500_000,
        "tests/a.zip": b"PK",
        "tests/only.wav": b"w" * 100_000,
        "check.img": b"\0stray",
    }
    left = {"crypto/seed/seed.c": b"int y;", "notes.txt": b"prose", "tests/d.png": b"p" * 100_000}
    small = {f"tests/{name}.png": name.encode() for name in "abc"}
    kit.repo.commit(
        {"seeds.tar.gz": archive.getvalue(), "seeds.tar": "no", **taken, **left, **small}
    )
    assert set(find_seeds(kit.open())) == {b"tar", b"Ca 97\n", *taken.values(), *small.values()}


def test_a_harness_gets_the_corpus_and_dictionary_in_its_name_and_no_other_s(kit):
    names = {"id_1": "png_fuzzer", "id_2": "fuzz-gif", "id_3": "other"}
    kit.describe(
        harnesses={
            key: {"name": name, "source": "src/harness.c", "binary": f"out/{name}"}
            for key, name in names.items()
        }
    )
    files = {"fuzz/corpus/png/a": "long png", "fuzz/gif_seed_corpus/a": "gif", "fuzz/in/a": "any"}
    kit.repo.commit(files | {"png_fuzzer.dict": '"IHDR"', "fuzz/dictionaries/rest": '"word"'})
    challenge = kit.open()
    seeds = seeds_by_harness(challenge)
    assert seeds["id_1"] == [b"long png", b"any", b"Ca 97\n"]
    assert seeds["id_2"] == [b"gif", b"any", b"Ca 97\n"]
    assert set(seeds["id_3"]) == {*seeds["id_1"], *seeds["id_2"]}
    assert own_words(challenge, "id_1") == [b"IHDR"]
    assert own_words(challenge, "id_2") == [b"word", b"IHDR"]


def test_a_dictionary_is_read_whatever_saved_it(kit):
    kit.repo.commit({"a.dict": b'\xef\xbb\xbf"GET"\r# "no"\rkw="PUT" \r\n"\\x00a"'})
    assert own_words(kit.open()) == [b"GET", b"PUT", b"\0a"]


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


def test_a_new_crash_yields_as_much_as_many_new_edges():
    assert round_yield(-5, 0) == round_yield(0, 0) == 0 < round_yield(1, 0) < 0.5
    assert round_yield(100, 0) == round_yield(0, 1) == 1


def test_time_follows_the_yield_and_nothing_is_starved():
    stats = {name: FuzzStats(harness=name) for name in ("rich", "poor")}
    rounds = Counter()
    for _ in range(500):
        harness = stats[next_harness(list(stats.values()), [], 20)]
        harness = harness.replace(rounds=harness.rounds + 1, seconds=harness.seconds + 20)
        strategy = next_strategy(harness, [Strategy.EDITS, Strategy.PLAIN])
        gained = harness.harness == "rich" and strategy is Strategy.PLAIN
        stats[harness.harness] = with_yield(harness, strategy, gained, 20)
        rounds[harness.harness, strategy] += 1
    assert rounds["rich", "plain"] > 5 * rounds["rich", "edits"] > 0
    assert abs(rounds["poor", "plain"] - rounds["poor", "edits"]) < 10
    assert 2 < stats["rich"].seconds / stats["poor"].seconds < 4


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
