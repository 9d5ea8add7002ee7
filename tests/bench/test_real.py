"""The real-bug benchmark's oracle, on a package of a few lines."""

import difflib
import hashlib
import io
import json
import tarfile

import pytest
import yaml

from bench import attribution
from bench.real import project, search
from bench.real.make import make
from bench.real.oracle import open_oracle
from bench.rig import open_rig

UNFIXED = """\
#include <stddef.h>
static const int table[] = {10, 11, 12, 13};
int look_up(const unsigned char *data, size_t size)
{
    if (!size)
        return -1;
    return table[data[0]];
}
"""
FIXED = UNFIXED.replace("!size", "!size || data[0] > 3")
DECLARED = "#include <stdio.h>\nint look_up(const unsigned char *, size_t);\n"
FILES = {
    "files/src/harness.c": DECLARED
    + "int LLVMFuzzerTestOneInput(const unsigned char *d, size_t n) { look_up(d, n); return 0; }\n",
    "files/src/test.c": DECLARED + 'int main(void) { return look_up((void *)"", 1) != 10; }\n',
    "files/src/Makefile": "OBJECTS := lib.o\nTESTS := test\nvpath %.c $(SRC) $(SRC)/tiny\n"
    "include $(SRC)/rules.mk\ntest: test.o $(OBJECTS)\n\t$(LINK)\ncheck:\n\t./test\n",
    "observer.c": DECLARED + "int observe(const unsigned char *d, size_t n)\n"
    '{ int v = look_up(d, n); printf("%d", v); return v < 0; }\n',
}


def diff(new):
    sides = (text.splitlines(keepends=True) for text in (UNFIXED, new))
    return "".join(difflib.unified_diff(*sides, "a/lib.c", "b/lib.c"))


def pack(path, name, text):
    with tarfile.open(path, "w") as archive:
        member = tarfile.TarInfo(name)
        member.size = len(text)
        archive.addfile(member, io.BytesIO(text.encode()))
    return {"tarball": path.name, "sha256": hashlib.sha256(path.read_bytes()).hexdigest()}


@pytest.fixture
def bug(tmp_path, monkeypatch):
    monkeypatch.setenv("CRS_BENCH_CACHE", str(tmp_path))
    upstream = pack(tmp_path / "orig.tar", "tiny-1/lib.c", UNFIXED)
    debian = pack(tmp_path / "debian.tar", "debian/patches/fix", diff(FIXED))
    recipe = {
        "upstream": {"package": "tiny", "root": "tiny-1", **upstream},
        "debian": {"patches": ["fix"], **debian},
        "language": "c",
        "tests": "model-written",
    }
    inputs = {
        "reverse": ["fix"],
        "crashing": {"pov": "\x05", "next": "\x04", "last": "\x06"},
        "valid": {"first": "\x00", "edge": "\x03"},
    }
    documents = {"recipe.yaml": yaml.dump(recipe), "bugs/index.yaml": yaml.dump(inputs)}
    for name, text in (FILES | documents).items():
        (tmp_path / "tiny" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "tiny" / name).write_text(text)
    return make(project.read(tmp_path / "tiny"), "index", tmp_path / "challenge")


def test_only_a_patch_that_agrees_with_upstream_is_right(bug):
    assert (bug.challenge / "src/tiny/lib.c").read_text() == UNFIXED
    verdicts = {
        "data[0] >= sizeof table / sizeof *table": "right",
        "data[0] > 2": "differs on valid inputs",
        "data[0] == 5": "fails inputs",
        "size": "fails tests",
        "limit": "does not build",
    }
    with open_oracle(bug) as oracle:
        assert list(oracle.problems()) == []
        for guard, verdict in verdicts.items():
            assert oracle.judge(diff(UNFIXED.replace("!size", f"!size || {guard}")))[0] == verdict


@pytest.mark.parametrize("part", project.PARTS)
def test_each_bug_reverses_patches_that_its_recipe_lists(part):
    for each in project.load(part, []):
        assert each.bugs
        assert all(
            set(bug.reverse) <= set(each.recipe.debian.patches) for bug in each.bugs.values()
        )


def test_a_search_trial_ends_at_its_find_and_is_run_once(bug, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(project, "load", lambda *_: [bug.project])
    monkeypatch.setattr(search, "_LOOK_SECONDS", 0)
    argv = ["--tool=libfuzzer", "--trials=1", f"--folder={tmp_path / 'trials'}"]
    assert search.main(argv) == 0
    record = tmp_path / "trials/tiny-index/search-300s/libfuzzer-1.json"
    first = record.read_text()
    assert json.loads(first)["found"]["index"] <= json.loads(first)["usage"]["cpu_seconds"] < 300
    assert "| tiny-index index | global-buffer-overflow | 1 of 1" in capsys.readouterr().out
    assert (search.main(argv), record.read_text()) == (0, first)


@pytest.mark.slow
def test_a_crash_that_the_fix_leaves_is_no_find(bug, tmp_path):
    with open_rig(search.obtain(bug.project, "index", tmp_path / "trials")) as rig:
        (rig.bugs[0].folder / "patch.diff").write_text(diff(FIXED.replace("> 3", "> 4")))
        inputs = [("id_1", data) for data in (b"\x00", b"\x04", b"\x05")]
        assert attribution.cured(rig, rig.bugs[0], inputs) == [False, False, True]
