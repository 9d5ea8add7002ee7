"""Ways of building that could leave an incremental build with stale code."""

import json

import pytest

from crs.code.diff import write_diff
from crs.code.text import split_lines
from crs.domain import HEAD, BuildSpec, Patch

LIBRARY = '#include <stdio.h>\nint handle(void) { return printf("value %d.", 1); }\n'
HEADERS = {f"include/h{n}.h": f"// {n}\n" for n in range(20)}
CMAKE = "cmake_minimum_required(VERSION 3.13)\nproject(p C)\nadd_library(p SHARED a.c)\n"
CONFIGURE = 'cmake /src/lib -B b -DCMAKE_C_FLAGS="$F" -DCMAKE_INSTALL_PREFIX=/work/i'
LINK = "$CC $F -fsanitize=fuzzer /src/harness.c"
LOADER = """\
#include <dlfcn.h>
int LLVMFuzzerTestOneInput(void) {
    ((int (*)(void))dlsym(dlopen("/out/p.so", RTLD_NOW), "handle"))();
    return 0;
}
"""

BUILDS = {
    "a versioned shared library": (
        {"CMakeLists.txt": CMAKE + "set_target_properties(p PROPERTIES VERSION 1.2 SOVERSION 1)"},
        f"{CONFIGURE}; make -C b; {LINK} -Lb -lp -Wl,-rpath,/work/b -o /out/harness",
        "incremental",
    ),
    "an install that rewrites the run path": (
        HEADERS
        | {
            "CMakeLists.txt": CMAKE + "set_target_properties(p PROPERTIES INSTALL_RPATH /x)\n"
            "install(TARGETS p)\ninstall(DIRECTORY include DESTINATION .)"
        },
        f"{CONFIGURE}; make -C b install\n"
        f"{LINK} -Li/lib -lp -Wl,-rpath,/work/i/lib -o /out/harness",
        "script",
    ),
    "an install into the system": (
        {},
        "$CC $F -c /src/lib/a.c; ar rc p.a a.o; install -D p.a /usr/local/lib/libp.a\n"
        f"{LINK} -L/usr/local/lib -lp -o /out/harness",
        "incremental",
    ),
    "a copy through an archive": (
        HEADERS,
        "tar -C /src --exclude .git -cf s.tar lib; tar --no-same-owner -xf s.tar\n"
        f"{LINK} lib/a.c -o /out/harness",
        "incremental",
    ),
    "a plug-in": (
        {"loader.c": LOADER},
        "$CC $F -fPIC -c /src/lib/a.c; $CC -shared a.o -o /out/p.so\n"
        "$CC $F -fsanitize=fuzzer /src/lib/loader.c -o /out/harness",
        "incremental",
    ),
    "a wrapper for a harness": (
        {},
        f"$CC $F -shared -fPIC /src/lib/a.c -o p.so; {LINK} /work/p.so -o real\n"
        "printf '#!/bin/sh\\nexec /work/real \"$@\"' >/out/harness; chmod +x /out/harness",
        "script",
    ),
}


def printed(builds, spec):
    with builds.built(spec) as workspace:
        return workspace.run_pov(b"x", "id_1").text.partition("value ")[2][:1]


def patched(value):
    diff = write_diff("a.c", split_lines(LIBRARY), split_lines(LIBRARY.replace("1", value)))
    return BuildSpec(patches=(Patch(source="lib", diff=diff),))


def building(kit, script):
    kit.write("container_scripts/cp_build", f"#!/bin/bash -e\nF=-fsanitize=address\n{script}\n")


def means(kit):
    lines = (kit.folder / "scratch/builds.jsonl").read_text().splitlines()
    return [json.loads(line)["how"] for line in lines]


@pytest.mark.parametrize("name", BUILDS)
def test_each_patch_reaches_the_harness(kit, name):
    files, script, how = BUILDS[name]
    building(kit, script)
    kit.repo.commit({"a.c": LIBRARY, **files})
    with kit.builds() as builds:
        assert builds.build(HEAD).ok, builds.build(HEAD).problem
        assert [printed(builds, patched(value)) for value in "78"] == ["7", "8"]
    assert means(kit)[1:] == [how, how]


def test_the_logs_that_run_sh_leaves_in_out_are_no_part_of_a_build(kit, monkeypatch):
    building(kit, f"{LINK} /src/lib/a.c -o /out/harness")
    kit.repo.commit({"a.c": LIBRARY})
    with kit.builds() as builds:
        run = builds.config.sandbox.run

        def logging(root, command):
            done = run(root, command)
            (logs := root / "out/output/1.2--custom").mkdir(parents=True, exist_ok=True)
            (logs / "exitcode").write_text("0")
            return done

        monkeypatch.setattr(builds.config.sandbox, "run", logging)
        assert [printed(builds, spec) for spec in (HEAD, patched("7"))] == ["1", "7"]
    assert means(kit) == ["script", "incremental"]


@pytest.mark.parametrize(
    ("source", "before", "after"),
    [
        (
            'asm("text: .incbin \\"/src/lib/text\\"; .byte 0"); extern char text[];\n',
            {"text": "1"},
            {"text": "2"},
        ),
        (
            "#include <text.h>\n",
            {"far/text.h": 'char text[] = "1";'},
            {"near/text.h": 'char text[] = "2";'},
        ),
    ],
    ids=["an embedded file", "a header that shadows another"],
)
def test_the_compiler_cache_gives_no_stale_object(kit, source, before, after):
    building(kit, f"$CC -I/src/lib/near -I/src/lib/far -c /src/lib/a.c; {LINK} a.o -o /out/harness")
    code = source + LIBRARY.replace('%d.", 1', '%s.", text')
    first = kit.repo.commit({"a.c": code, **before})
    kit.repo.commit(after)
    with kit.builds() as builds:
        old = BuildSpec(source="lib", commit=first, scripted=True)
        assert [printed(builds, spec) for spec in (old, HEAD)] == ["1", "2"]


def test_the_grammar_of_a_committed_parser_needs_a_full_build(kit):
    building(kit, f"cd /src/lib; [ ! a.y -nt a.c ] || cp a.y a.c; {LINK} a.c -o /out/harness")
    first = kit.repo.commit({"a.y": LIBRARY.replace("1", "2"), "a.c": LIBRARY})
    kit.repo.commit({"a.y": LIBRARY})
    (kit.repo.path / "a.c").touch()
    with kit.builds() as builds:
        assert all(builds.build(t).ok for t in (HEAD, BuildSpec(source="lib", commit=first)))
    assert means(kit) == ["script", "script"]
