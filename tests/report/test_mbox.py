from contextlib import closing

import pytest

from crs.code.diff import write_diff
from crs.domain import (
    Blame,
    CheckOutcome,
    Combination,
    Crash,
    Finding,
    Frame,
    Patch,
    Pov,
    Repair,
    Run,
)
from crs.patch.rebase import rebased
from crs.report.mbox import as_mbox
from crs.report.writer import ReportWriter
from crs.store.records import Store

CHECKS = [CheckOutcome(name="build", statement="applies and builds")]


def finding(old, new, why):
    patch = Patch(source="lib", diff=write_diff("a.c", old, new), why=why)
    return Finding(
        id="f",
        pov=Pov(harness="id_1", blob=""),
        crash=Crash(tool="", kind="SEGV", stack=(Frame(function="parse", file="a.c"),)),
        sanitizer=None,
        found_at=0,
        blame=Blame(commit="ab" * 20, reason=None),
        repair=Repair(patch=patch),
    )


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("why", ["A name may be null.", "--- a/x\ndiff --git", "From: x <y>, é"])
def test_git_am_takes_several_in_one_file(kit, ending, why):
    lines = [f"int v{number};{ending}" for number in range(20)]
    kit.repo.commit({"a.c": "".join(lines)})
    first, last = f"long a;{ending}", f"long z;{ending}"
    mails = [as_mbox(finding(lines, new, why), CHECKS) for new in ([first, *lines], [*lines, last])]
    (kit.folder / "all.mbox").write_bytes(b"".join(mails))
    kit.repo.git("am", kit.folder / "all.mbox")
    assert (kit.repo.path / "a.c").read_bytes() == "".join([first, *lines, last]).encode()
    author, subject, *body = kit.repo.git("log", "-1", "--format=%an%n%B").splitlines()
    assert (author, subject) == ("crs", "Fix SEGV in parse")
    assert " ".join(why.split()) in body[1]
    assert body[-3:] == ["The patch applies and builds.", "", "Fixes: abababababab"]


def test_the_combined_files_hold_the_patches_as_they_apply_in_turn(kit, tmp_path):
    lines = ["int a;\n", "int b;\n"]
    kit.repo.commit({"a.c": "".join(lines)})
    findings = [
        finding(lines, new, "").replace(id=key)
        for key, new in {"a": ["long a;\n", lines[1]], "b": [lines[0], "long b;\n"]}.items()
    ]
    patches = {each.id: each.patch for each in findings}
    stack = dict(zip(patches, rebased(kit.open(), list(patches.values())), strict=True))
    with closing(Store.in_folder(tmp_path / "state")) as store:
        with store.write() as records:
            for each in findings:
                records.findings.put(each.replace(pov=each.pov.replace(blob=store.blobs.put(b"x"))))
            tried = Combination(patches=patches, stacked=stack)
            records.combination.put(tried)
        run = Run(cp_name="cp", heads={}, embedded_judge=True, sandbox="local")
        ReportWriter(store, tmp_path / "out").write(run)
    kit.repo.git("apply", "--check", tmp_path / "out/combined/lib.diff")
    kit.repo.git("am", tmp_path / "out/combined/lib.mbox")
    assert (kit.repo.path / "a.c").read_text() == "long a;\nlong b;\n"


@pytest.mark.parametrize(
    ("folders", "harnesses", "chosen"),
    [
        (["fuzz/corpus"], ["harness"], "fuzz/corpus"),
        (["fuzz/corpus", "fuzz/regressions"], ["harness"], "fuzz/regressions"),
        (["corpora/xml", "corpora/json"], ["fuzz_json", "fuzz_xml"], "corpora/json"),
        (["corpora/xml"], ["fuzz_json", "fuzz_xml"], None),
        (["tests/regressions", "tests/data"], ["harness"], None),
    ],
)
def test_the_input_joins_its_harness_s_corpus(kit, tmp_path, folders, harnesses, chosen):
    data = bytes(range(256)) + b"\r\nFrom x\n"
    kit.repo.commit({"a.c": "int a;\n", **{f"{folder}/one": "1" for folder in folders}})
    own = kit.project["harnesses"]["id_1"]
    kit.describe(harnesses={f"id_{n}": own | {"name": name} for n, name in enumerate(harnesses, 1)})
    found = finding(["int a;\n"], ["long a;\n"], "")
    with closing(Store.in_folder(tmp_path / "state")) as store:
        with store.write() as records:
            records.findings.put(found.replace(pov=found.pov.replace(blob=store.blobs.put(data))))
        run = Run(cp_name="cp", heads={}, embedded_judge=True, sandbox="local")
        ReportWriter(store, tmp_path / "out", kit.open()).write(run)
    kit.repo.git("am", tmp_path / "out/findings/f/patch.mbox")
    added = {path.parent: path.read_bytes() for path in kit.repo.path.rglob("crash-*")}
    assert added == ({kit.repo.path / chosen: data} if chosen else {})
    assert (kit.repo.path / "a.c").read_text() == "long a;\n"
