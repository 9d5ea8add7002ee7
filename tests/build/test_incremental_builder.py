"""Incremental builds, against those of a script that copies, edits and generates."""

import json
import random
import shutil

import pytest

from crs.code.diff import write_diff
from crs.code.text import split_lines
from crs.domain import HEAD, BuildSpec, BuildVariant, Patch
from tests.kit import Kit

# As real ones do, it starts from nothing each time, and builds twice in one folder.
SCRIPT = """\
#!/bin/bash
set -e
build() {
    cd / && rm -rf /work/tree && mkdir /work/tree
    %(copy)s
    cd /work/tree
    sed -i 's/int main/int server_main/' main.c
    ./configure "$1"
    make -s FLAGS="$2" "$3"
}
build 1 "-g -fsanitize=address $CP_HARNESS_EXTRA_CFLAGS" fuzzer
cp fuzzer /out/harness
build 1000 -O0 libparts.a
"""
RSYNC = "rsync -a --exclude .git /src/lib/ /work/tree"

MAKEFILE = """\
OBJECTS = main.o $(patsubst %.c,%.o,$(wildcard parts/*.c))
fuzzer: libparts.a
\t$(CC) $(FLAGS) /src/harness.c libparts.a -fsanitize=fuzzer -o $@
libparts.a: $(OBJECTS)
\tar qc $@ $^ && ranlib $@
%.o: %.c table.h scale.h names.h
\t$(CC) $(FLAGS) -DVERSION=$(shell grep -o "[0-9]*" version.h) -I. -Iinclude -c $< -o $@
table.h: table.txt
\tcat table.txt | awk '{ print "#define TABLE " $$1 }' >$@
scale.h: tools/scale.c
\t$(CC) tools/scale.c -o scale
\t./scale >$@
names.h: parts/a.c
\tsed -n 's|^// weight|#define WEIGHT|p' parts/a.c >$@
"""

MAIN = """\
#include <stdio.h>
#include "config.h"
#include "names.h"
#include "scale.h"
#include "shared.h"
#include "table.h"
int total, a(void), b(void);
__attribute__((weak)) int extra(void) { return 0; }
int main(void) { return 1; }
int handle(const unsigned char *data, unsigned long size) {
    printf("values %d %d %d %d %d %d %d %d %d.\\n",
           MODE, VERSION, TABLE, SCALE, WEIGHT, SHARED, a(), b(), server_main());
    return 0;
}
"""

FILES = {
    "configure": '#!/bin/sh\necho "#define MODE $1" >config.h\n',
    "Makefile": MAKEFILE,
    "main.c": MAIN,
    "version.h": "#define RELEASE 1\n",
    "table.txt": "1\n",
    "tools/scale.c": 'int puts(const char *);\nint main(void) { puts("#define SCALE 1"); }\n',
    "include/shared.h": "#define SHARED 1\n",
    "include/unused.h": "#define UNUSED 1\n",
    "parts/a.c": '// weight 1\n#include "shared.h"\nint a(void) { return SHARED + 1; }\n',
    "parts/b.c": "int b(void) { return 1; }\n",
    "README.md": "1\n",
}


def challenge(folder, copy=RSYNC):
    kit = Kit(folder)
    kit.write("container_scripts/cp_build", SCRIPT % {"copy": copy})
    kit.write("src/lib/configure", "")
    (kit.repo.path / "configure").chmod(0o755)
    return kit


def values(builds, spec):
    """What the built program prints, which shows every file that went into it."""
    if not builds.build(spec).ok:
        return None
    with builds.built(spec) as workspace:
        text = workspace.run_pov(b"x", "id_1").text
    return text.partition("values ")[2].partition(".")[0].split()


def journal(kit):
    lines = (kit.folder / "scratch/builds.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def patch(files, **changes):
    diffs = (
        write_diff(path, split_lines(files[path]), split_lines(files[path].replace(*edit)))
        for path, edit in changes.items()
    )
    return BuildSpec(patches=(Patch(source="lib", diff="".join(diffs)),))


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    kit = challenge(tmp_path_factory.mktemp("recorded"))
    kit.repo.commit(FILES)
    with kit.builds() as builds:
        assert values(builds, HEAD) == ["1", "1", "1", "1", "1", "1", "2", "1", "1"]
        yield kit, builds


@pytest.mark.parametrize(
    ("path", "edit", "expected", "commands"),
    [
        ("parts/b.c", ("1", "7"), "1 1 1 1 1 1 2 7 1", 4),
        ("include/shared.h", ("1", "7"), "1 1 1 1 1 7 8 1 1", 5),
        ("main.c", ("return 1", "return 7"), "1 1 1 1 1 1 2 1 7", 5),
        ("table.txt", ("1", "7"), "1 1 7 1 1 1 2 1 1", 5),
        ("tools/scale.c", ("1", "7"), "1 1 1 7 1 1 2 1 1", 6),
        ("parts/a.c", ("weight 1", "weight 7"), "1 1 1 1 7 1 2 1 1", 6),
        ("README.md", ("1", "7"), "1 1 1 1 1 1 2 1 1", 0),
    ],
)
def test_only_what_a_file_reaches_is_run_again(recorded, path, edit, expected, commands):
    kit, builds = recorded
    spec = patch(FILES, **{path: edit})
    assert values(builds, spec) == expected.split()
    assert journal(kit)[-1]["how"] == "incremental", journal(kit)[-1]
    with builds.built(spec) as workspace:
        assert workspace.commands_run() == commands


def test_a_header_that_the_makefile_reads_needs_a_full_build(recorded):
    kit, builds = recorded
    assert values(builds, patch(FILES, **{"version.h": ("1", "7")}))[1] == "7"
    assert journal(kit)[-1]["reason"] == "the build file lib/version.h differs"


def test_a_patch_that_does_not_compile_is_refused_without_the_script(recorded):
    kit, builds = recorded
    build = builds.build(patch(FILES, **{"parts/b.c": ("1", "nothing")}))
    assert not build.ok
    assert "undeclared identifier 'nothing'" in build.problem
    assert journal(kit)[-1]["how"] == "incremental"
    assert values(builds, patch(FILES, **{"parts/b.c": ("1", "8")}))[7] == "8"


def test_a_proof_needs_a_full_build_and_later_serves_for_an_incremental_one(recorded):
    kit, builds = recorded
    spec = patch(FILES, **{"parts/b.c": ("1", "9")})
    incremental, scripted = builds.build(spec), builds.build(spec.replace(scripted=True))
    assert [entry["how"] for entry in journal(kit)[-2:]] == ["incremental", "script"]
    assert incremental.key != scripted.key == builds.build(spec).key


def test_other_variants_are_built_incrementally_and_a_new_process_shares_them(recorded, tmp_path):
    kit, builds = recorded
    assert values(builds, BuildSpec(variant=BuildVariant.COVERAGE))[0] == "1"
    spec = patch(FILES, **{"parts/b.c": ("1", "6")}).replace(variant=BuildVariant.COVERAGE)
    other = type(builds)(builds.config, tmp_path, kit.folder / "scratch/builds", None)
    assert values(other, spec)[7] == "6"
    assert [entry["how"] for entry in journal(kit)[-2:]] == ["incremental", "incremental"]
    with other.built(spec) as workspace:
        assert workspace.commands_run() == 4
        symbols = workspace.custom(["nm", "/out/harness"], 30).text.split()
    assert "__wrap_LLVMFuzzerCustomMutator" in symbols
    assert sum(symbol.startswith("__covrec_") for symbol in symbols) == 6


def test_the_compilation_database_has_the_harness_build(recorded):
    kit, _ = recorded
    (file,) = kit.folder.glob("scratch/recordings/*/*/compile_commands.json")
    entries = {entry["file"]: entry for entry in json.loads(file.read_text())}
    assert "/src/harness.c" in entries
    entry = entries["/work/tree/parts/b.c"]
    assert entry["directory"] == "/work/tree"
    assert entry["arguments"][:3] == ["clang", "-g", "-fsanitize=address"]


def change(files, rng, n):
    """One commit's edits, of any kind that a build may have to notice."""
    path = rng.choice([path for path in FILES if path not in ("Makefile", "configure")])

    def b(value, above=""):
        return {"parts/b.c": f"{above}\nint b(void) {{ return {value}; }}\n"}

    return rng.choice(
        [
            {path: renumber(FILES[path], n)},
            {"include/shared.h": f"#define SHARED {n}\n"},
            {"table.txt": f"{n}\n"},
            {f"include/h{n}.h": f"#define H {n}\n"} | b("H", f'#include "h{n}.h"'),
            {"include/unused.h": f"#define UNUSED {n}\n"} | b("UNUSED", '#include "unused.h"'),
            b(n) | {path: None for path in files if path.startswith("include/h")},
            b("undeclared"),
            b("c()", "int c(void);") | {"parts/c.c": f"int c(void) {{ return {n}; }}\n"},
            {"parts/c.c": None} if "parts/c.c" in files else {"docs/new.md": f"{n}\n"},
        ]
    )


def renumber(text, n):
    return text.replace(" 1", f" {n}") if " 1" in text else f"{n}\n"


@pytest.mark.parametrize(
    ("seed", "copy"),
    [
        (0, RSYNC),
        (1, "tar -C /src/lib --exclude .git -cf - . | tar -C /work/tree --no-same-owner -xf -"),
        *(
            pytest.param(s, "cp -r /src/lib/* /work/tree", marks=pytest.mark.slow)
            for s in range(2, 12)
        ),
    ],
)
def test_an_incremental_build_behaves_as_the_full_one(tmp_path, monkeypatch, seed, copy):
    monkeypatch.setattr("crs.build.manager._SLOW_SECONDS", 0)  # So other commits are recorded too.
    rng, kit, files = random.Random(seed), challenge(tmp_path, copy), dict(FILES)
    commits = [kit.repo.commit(files)]
    for n in range(2, 9):
        edits = change(files, rng, n) if n < 8 else {"parts/b.c": FILES["parts/b.c"]}
        files = {path: text for path, text in (files | edits).items() if text is not None}
        commits.append(kit.repo.commit(edits))
    specs = [BuildSpec(source="lib", commit=sha) for sha in rng.sample(commits[:-1], 7)]
    with kit.builds() as builds:
        assert builds.build(HEAD).ok
        incremental = [values(builds, spec) for spec in specs]
        made = journal(kit)
        # The compiler cache is no part of the truth.
        shutil.rmtree(builds.config.ccache)
        assert incremental == [values(builds, spec.replace(scripted=True)) for spec in specs]
    assert len({str(each) for each in incremental}) > 1
    assert any(entry["how"] == "incremental" for entry in made), made


def test_a_commit_with_other_build_files_is_recorded_for_its_neighbours(tmp_path, monkeypatch):
    """Its units come from the compiler cache, and their headers must be known all the same."""
    monkeypatch.setattr("crs.build.manager._SLOW_SECONDS", 0)
    kit = challenge(tmp_path)
    first = kit.repo.commit(FILES | {"include/shared.h": "#define SHARED 5\n"})
    second = kit.repo.commit(FILES)
    kit.repo.commit({"Makefile": MAKEFILE + "# Changed.\n"})
    with kit.builds() as builds:
        specs = [HEAD, *(BuildSpec(source="lib", commit=sha) for sha in (second, first))]
        assert [values(builds, spec)[6] for spec in specs] == ["2", "2", "6"]
    assert [entry["how"] for entry in journal(kit)] == ["script", "script", "incremental"]
