"""Repositories and files as people really have them."""

import shutil

import pytest

from crs.challenge.code_browser import Browser
from crs.challenge.project import load_project
from crs.code.diff import write_diff
from crs.code.text import decode, split_lines
from crs.commit_risk.rank import rank_commits
from crs.domain import BuildSpec, Frame, Patch
from crs.errors import BadInput
from crs.sandbox.protocol import ENV_FILE_LIMIT, read_env_file
from tests.kit import GUARD, OVERFLOW, SAFE, UNSAFE, Kit, Repo


def cloned(kit, *options):
    """Replace the source with a clone of it."""
    kit.repo.git("config", "uploadpack.allowFilter", "true")
    place = kit.repo.path
    kit.repo.path = origin = place.rename(kit.folder / "origin")
    url = str(origin) if "--shared" in options else origin.as_uri()
    kit.repo.git("clone", "-q", *options, url, str(place))
    kit.repo.path = place


def add_submodule(kit, path="vendor"):
    vendor = Repo(kit.folder / "vendor")
    vendor.commit({"lib.c": "int vendored;\n"})
    kit.repo.git("-c", "protocol.file.allow=always", "submodule", "add", str(vendor.path), path)
    return kit.repo.commit({})


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--depth=1", "shallow clone.*--unshallow"),
        ("--filter=blob:none", "partial clone.*without `--filter`"),
        ("--shared", "borrows its objects.*git repack"),
    ],
)
def test_a_clone_that_lacks_history_is_named(kit, option, message):
    kit.plant()
    cloned(kit, option)
    with pytest.raises(BadInput, match=message):
        kit.open()
    assert not list(kit.folder.glob("scratch/mirrors/*"))


def test_a_partial_clone_that_has_everything_is_taken(kit):
    kit.repo.filler(2)
    cloned(kit, "--filter=blob:limit=1m")
    assert len(kit.open().sources["lib"].parents) == 2


def test_a_repository_of_another_format_is_named(kit):
    shutil.rmtree(kit.repo.path / ".git")
    kit.repo.git("init", "-q", "--object-format=sha256")
    kit.repo.filler(1)
    with pytest.raises(BadInput, match="SHA-256"):
        kit.open()
    kit.write("src/lib/.git/config", "[extensions]\n\trefStorage = reftable\n")
    with pytest.raises(BadInput, match="git refs migrate"):
        kit.open()


def test_a_source_that_is_a_submodule_of_the_users_repository(kit, tmp_path):
    (head,) = kit.repo.filler(1)
    origin = kit.repo.path.rename(tmp_path / "origin")
    kit.repo.path = tmp_path
    kit.repo.git("init", "-q")
    add = ("submodule", "add", str(origin), "challenge/src/lib")
    kit.repo.git("-c", "protocol.file.allow=always", *add)
    assert kit.open().heads == {"lib": head}


def test_a_source_that_is_a_link_is_named(kit):
    kit.repo.filler(1)
    kit.repo.path.rename(kit.root / "real")
    kit.repo.path.symlink_to("../real")
    with pytest.raises(BadInput, match="src/lib is a link; move the folder"):
        kit.open()


def test_a_submodules_frames_are_not_taken_for_the_sources_own(kit):
    kit.repo.commit({"lib.c": SAFE})
    add_submodule(kit, "third party/z")
    files = ("/src/lib/third party/z/lib.c", "/src/lib/lib.c")
    stack = [Frame(function="f", file=file, line=line) for line, file in enumerate(files, 1)]
    challenge = kit.open()
    assert [(place.path, place.line) for place in challenge.locate(stack)] == [("lib.c", 2)]
    assert challenge.warnings() == []
    kit.describe(cp_sources={"lib": {}, "lib/third party/z": {}})
    assert [place.source for place in kit.open().locate(stack)] == ["lib/third party/z", "lib"]
    kit.describe(cp_sources={"lib": {}})
    kit.repo.git("submodule", "deinit", "--all")
    assert "src/lib/third party/z is empty" in kit.open().warnings()[0]


def test_a_source_within_another_is_read_from_its_own_history(tmp_path):
    kit = Kit(tmp_path, sources=("lib", "lib/inner"))
    kit.repos["lib/inner"].commit({"inner.c": "int inner;\n"})
    kit.repo.commit({".gitignore": "inner\n", "lib.c": SAFE})
    browser = Browser(kit.open())
    assert browser.split("lib/inner/inner.c") == ("lib/inner", "inner.c")
    assert browser.file("lib/inner/inner.c").data == b"int inner;\n"


def test_one_commit_is_a_history_too(kit):
    kit.repo.commit({"lib.c": UNSAFE})
    challenge = kit.open()
    assert rank_commits(challenge).commits == ()
    assert "only its initial commit" in challenge.warnings()[0]


def test_triage_reads_a_history_of_every_kind_of_commit(kit):
    names = ["plan b/é x.c", 'say "hi".c', "tab\there.c", "caf\udce9.c", "-dash.c", "back\\slash.c"]
    repo = kit.repo
    repo.commit({name: f"/* {n} */\n{SAFE}" for n, name in enumerate(names)} | {"link.c": "int a;"})
    guilty = {repo.commit({name: (GUARD, "")}) for name in names}
    repo.commit({})
    repo.commit({"plan b/logo.png": b"\0\1", "plan b/empty.c": ""})
    add_submodule(kit)
    (repo.path / "link.c").unlink()
    (repo.path / "link.c").symlink_to(names[0])
    (repo.path / names[1]).chmod(0o755)
    repo.commit({})
    repo.git("checkout", "-qb", "side")
    repo.git("mv", "plan b", "a b")
    repo.commit({})
    repo.git("checkout", "-q", "--orphan", "stranger")
    repo.git("rm", "-rqf", ".")
    repo.commit({"other.c": "int other;\n"})
    repo.git("checkout", "-q", "main")
    for branch in ("side", "stranger"):
        repo.git("merge", "-q", "--no-ff", "--allow-unrelated-histories", "-m", "merge", branch)
    commits = rank_commits(kit.open()).commits
    assert {commit.sha for commit in commits[: len(names)]} == guilty
    assert all(type(commit).model_validate_json(commit.model_dump_json()) for commit in commits)


@pytest.mark.parametrize("attributes", ["", "* text=auto\n", "*.c eol=crlf\n"])
def test_a_patch_applies_to_crlf_and_latin_1_with_no_final_newline(kit, attributes):
    source = b"/* caf\xe9 */\r\nint a;\r\nint b;\r\n/* th\xe9 */"
    kit.repo.commit({".gitattributes": attributes, "é x.c": source})
    kit.write("container_scripts/cp_build", "#!/bin/sh\ncp /src/lib/*.c /out/copy\n")
    with kit.builds() as builds:
        history = builds.challenge.sources["lib"]
        old = history.file(history.head, "é x.c").lines
        diff = write_diff("é x.c", old, [old[0], old[1].replace("a", "c"), *old[2:]])
        with builds.built(BuildSpec(patches=(Patch(source="lib", diff=diff),))) as workspace:
            patched = split_lines(decode((workspace.root / "out/copy").read_bytes()))
    expected = split_lines(decode(source.replace(b"int a", b"int c")))
    assert [line.rstrip() for line in patched] == [line.rstrip() for line in expected]


def test_scripts_saved_on_windows_are_pointed_out(kit):
    kit.repo.filler(2)
    kit.write("container_scripts/cp_build", "#!/bin/sh\r\nmake\r\n")
    (warning,) = kit.open().warnings()
    assert "container_scripts/cp_build was saved with CRLF" in warning


def test_letter_case_is_forgiven_in_a_ref_and_pointed_out_in_a_sanitizer(kit):
    *_, head = kit.repo.filler(2)
    kit.describe(cp_sources={"lib": {"ref": "Main"}}, sanitizers={"id_1": "addresssanitizer: SEGV"})
    challenge = kit.open()
    assert challenge.heads == {"lib": head}
    assert challenge.warnings() == [
        "sanitizer id_1 can never fire, since letter case counts: write AddressSanitizer"
    ]
    kit.repo.git("tag", "MAIN")
    with pytest.raises(BadInput, match="no branch, tag or commit called 'Main'"):
        kit.open()


def test_an_env_file_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / ".env.docker").write_bytes(b"\xef\xbb\xbfA=-x -y\r\n# B = 1\r\n\r\n  C=\r\nD=1")
    assert read_env_file(tmp_path) == {"A": "-x -y", "C": "", "D": "1"}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("A=1\n".encode("utf-16"), "line 1.*save the file as UTF-8"),
        (b"A=1\nexport B=2\n", "line 2: write NAME=value"),
        (b"A = 1\n", "line 1: write NAME=value"),
        (b"A=" + b"x" * ENV_FILE_LIMIT, "larger than 64 KiB"),
    ],
    ids=range(4),
)
def test_an_env_file_that_docker_would_refuse(tmp_path, data, message):
    (tmp_path / ".env.docker").write_bytes(data)
    with pytest.raises(BadInput, match=message):
        read_env_file(tmp_path)


def test_yaml_nulls_and_merges_in_every_spelling(tmp_path):
    (tmp_path / "project.yaml").write_text(
        "cp_name: x\nlanguage: C\ncp_sources: {a: NULL, b: {ref: Null}, c: {ref: 0123456}}\n"
        "sanitizers: {id_1: x}\none: &one {name: h}\ntwo: &two {name: i, source: s, binary: b}\n"
        "harnesses: {id_1: {<<: [*one, *two]}}\n"
    )
    project = load_project(tmp_path)
    assert [source.ref for source in project.cp_sources.values()] == [None, None, "0123456"]
    assert project.harnesses["id_1"].name == "h"


@pytest.mark.slow
def test_a_whole_run_on_an_awkward_challenge(tmp_path):
    kit = Kit(tmp_path / "my projects é", sources=("la librería",))
    flags = "-g -fsanitize=address,fuzzer"
    kit.write(
        "container_scripts/cp_build",
        f"#!/bin/sh\n$CC {flags} /src/harness.c /src/la*/plan*/*.c -o /out/harness\n",
    )
    kit.write("container_scripts/cp_tests", "#!/bin/sh\ngrep -q memcpy /src/la*/plan*/*.c\n")
    text = (kit.root / "project.yaml").read_text().replace("language: c", "language: C")
    (kit.root / "project.yaml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))

    def saved(code):
        noted = code.replace("return 0;", "return 0; /* déjà vu */")
        return noted.strip().replace("\n", "\r\n").encode("latin-1")

    kit.repo.commit({"plan a/old.c": saved(SAFE), "logo.png": b"\0\1"})
    guilty = kit.repo.commit({"plan a/old.c": saved(UNSAFE)})
    add_submodule(kit)
    kit.repo.commit({"plan a/old.c": None, "plan b/née.c": saved(UNSAFE)})
    _, report = kit.run(OVERFLOW, options=["--jobs", "1"])
    (finding,) = report["findings"]
    assert (finding["commit"], finding["gp_status"]) == (guilty, "accepted")
    kit.repo.git("apply", str(kit.folder / "out" / finding["patch"]))
    assert (kit.repo.path / "plan b/née.c").read_bytes() == saved(SAFE)
