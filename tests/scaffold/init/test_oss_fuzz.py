"""OSS-Fuzz folders whose Dockerfile does more than copy, and the advice when one fails."""

import pytest

from crs.domain import HEAD, BuildSpec
from crs.errors import BadInput
from crs.fuzz.seeds import find_seeds
from tests.kit import Repo
from tests.scaffold.init.test_make_challenge import fires, patched
from tests.scaffold.projects import CHECK, CODE, FUZZING, builds_of, init, plant

CLONE = "FROM base\nRUN git clone --depth 1 https://example.invalid/word.git\n"
LINK = "$CC $CFLAGS -Iinclude src/word.c fuzz/[sw][uo]*.c $LIB_FUZZING_ENGINE -o $OUT/word_fuzzer\n"


def prepared(tmp_path, dockerfile, script):
    repo = Repo(tmp_path / "clone")
    repo.commit(CODE | FUZZING | {"include/limit.h": "#define WORD_MAX 8\n", "data/a": "a sample"})
    (folder := tmp_path / "folder").mkdir()
    (folder / "Dockerfile").write_text(dockerfile)
    (folder / "make.sh").write_text(script)
    return repo, folder


def plain(tmp_path, script, steps=""):
    return prepared(tmp_path, f"{CLONE}{steps}\nCOPY make.sh $SRC/build.sh\nWORKDIR word\n", script)


def test_offline_steps_run_in_order_and_missing_seeds_fail_nothing(tmp_path):
    dockerfile = """\
FROM base
ARG NAME=word
RUN apt-get update && apt-get install -y make && python3 -m pip install x && \\
    git clone -b v1 https://example.invalid/$NAME.git && cd word && git checkout v0 && mkdir made
RUN git clone https://example.invalid/samples && zip -q more.zip samples/word/* && touch zipped
RUN wget -qO /src/word.dict https://example.invalid/words && cp -r word/data /src/inputs
COPY make.sh $SRC/word/made
RUN sed -i s/PLACE/inputs/ word/made/make.sh && mv word/made/make.sh build.sh
RUN false
ENV CFLAGS="$CFLAGS -DLIMIT=$UNSET" TREE_TOP=$SRC/word
WORKDIR $TREE_TOP
"""
    script = """\
test -f ../zipped
[[ $CFLAGS == *-DLIMIT=* && $TREE_TOP == "$PWD" && $FUZZING_LANGUAGE == c++ ]]
: "$CXXFLAGS_EXTRA $FUZZER_LDFLAGS $LIB_FUZZING_ENGINE_DEPRECATED $CCC"
git submodule update --init
CFLAGS="-g $SANITIZER_FLAGS $COVERAGE_FLAGS"
tar cf $OUT/word_fuzzer_seed_corpus.tar $SRC/samples/word
cp $SRC/more.zip $SRC/word.dict $OUT
(cd $SRC/samples/other && cp * $WORK)
python3 -m zipfile -c $OUT/word_fuzzer_seed_corpus.zip $SRC/PLACE
"""
    repo, folder = prepared(tmp_path, dockerfile, script + LINK)
    sound = repo.git("rev-parse", "HEAD")
    repo.git("tag", "v0")
    plant(repo)
    root, told = init(repo, oss_fuzz=folder)
    assert "not downloaded: https://example.invalid/samples, https://example.invalid/words" in told
    assert told.count("this step failed") == 1
    assert "this step failed: RUN false" in told
    with builds_of(root) as builds:
        assert b"a sample" in find_seeds(builds.challenge)
        assert fires(builds, HEAD)
        assert not fires(builds, BuildSpec(source="word", commit=sound))
        fix = {"src/word.c": ("    memcpy", f"{CHECK}    memcpy")}
        assert not fires(builds, patched(repo, builds, fix))


@pytest.mark.slow
def test_the_download_that_the_advice_names_is_put_where_the_dockerfile_wants_it(tmp_path):
    steps = "RUN git clone https://example.invalid/corpus\n"
    steps += "RUN git -C word clone https://example.invalid/helper.git deps/aid"
    repo, folder = plain(tmp_path, f"$CC -c deps/aid/aid.c\n{LINK}", steps)
    with pytest.raises(BadInput, match=r"helper.git. Give a copy called aid: --with FOLDER$"):
        init(repo, oss_fuzz=folder)
    (tmp_path / "aid").mkdir()
    (tmp_path / "aid/aid.c").write_text("int aid;\n")
    assert "harness word_fuzzer" in init(repo, oss_fuzz=folder, extras=[tmp_path / "aid"])[1]


@pytest.mark.slow
def test_flags_and_warnings_of_another_clang(tmp_path):
    repo, folder = plain(tmp_path, f'CFLAGS+=" -fnew-in-99 -Werror -Wmissing-prototypes"\n{LINK}')
    assert "as clang lacks them: -fnew-in-99" in init(repo, oss_fuzz=folder)[1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "steps", "advice"),
    [
        ("cp gone.c $WORK", "", "No package or download .* is missing"),
        ("cp ../made $WORK", "RUN false && touch made", "failed: RUN false && touch made$"),
        ("no-such-tool", "RUN apt-get install -y no-such-tool", "lacks packages .*: no-such-tool"),
    ],
    ids=["nothing", "a step", "a package"],
)
def test_advice_follows_the_cause(tmp_path, script, steps, advice):
    repo, folder = plain(tmp_path, script, steps)
    with pytest.raises(BadInput, match=advice) as error:
        init(repo, oss_fuzz=folder)
    assert "--with" not in str(error.value)


@pytest.mark.slow
def test_what_a_dockerfile_copies_from_the_repository_is_each_revisions_own(tmp_path):
    repo, _ = prepared(tmp_path, "", "")
    dockerfile = "FROM base\n" + "".join(
        f"COPY {n} $SRC/p/{n}\n" for n in ("src", "include", "fuzz")
    )
    dockerfile += (
        "COPY .clusterfuzzlite/link $WORK/\nCOPY .clusterfuzzlite/build.sh $SRC/\nWORKDIR p\n"
    )
    files = {"Dockerfile": dockerfile, "build.sh": "$WORK/link\n", "link": f"#!/bin/sh\r\n{LINK}"}
    sound = repo.commit({f".clusterfuzzlite/{name}": text for name, text in files.items()})
    plant(repo)
    root, _ = init(repo, oss_fuzz=repo.path / ".clusterfuzzlite")
    with builds_of(root) as builds:
        assert fires(builds, HEAD)
        assert not fires(builds, BuildSpec(source="clone", commit=sound))
