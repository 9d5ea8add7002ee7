import pytest

from crs.code.diff import write_diff
from crs.model import Blame, Crash, Finding, Frame, Patch, Pov, Repair
from crs.report.mail import as_mail


def finding(old, new, why):
    patch = Patch(source="lib", diff=write_diff("a.c", old, new), why=why)
    return Finding(
        id="f",
        pov=Pov(harness="id_1", blob=""),
        crash=Crash(tool="", kind="SEGV", stack=(Frame(function="parse", file="a.c"),)),
        sanitizer=None,
        found_at=0,
        blame=Blame(commit="ab" * 20),
        repair=Repair(patch=patch, checks=("applies and builds",)),
    )


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("why", ["A name may be null.", "--- a/x\ndiff --git", "From: x <y>, é"])
def test_git_am_takes_several_in_one_file(kit, ending, why):
    lines = [f"int v{number};{ending}" for number in range(20)]
    kit.repo.commit({"a.c": "".join(lines)})
    first, last = f"long a;{ending}", f"long z;{ending}"
    mails = [as_mail(finding(lines, new, why)) for new in ([first, *lines], [*lines, last])]
    (kit.folder / "all.mbox").write_bytes(b"".join(mails))
    kit.repo.git("am", kit.folder / "all.mbox")
    assert (kit.repo.path / "a.c").read_bytes() == "".join([first, *lines, last]).encode()
    author, subject, *body = kit.repo.git("log", "-1", "--format=%an%n%B").splitlines()
    assert (author, subject) == ("crs", "Fix SEGV in parse")
    assert " ".join(why.split()) in body[1]
    assert body[-3:] == ["The patch applies and builds.", "", "Fixes: abababababab"]
