"""The Markdown summary, as a CommonMark parser with GitHub's tables reads it."""

from markdown_it import MarkdownIt

from crs.domain import Blame, Patch, Repair
from crs.report.summary import as_summary
from crs.scaffold import project_file
from tests.kit import crs
from tests.report.runs import view_of

TRICKS = "a | b \\| `c` ``` @all #1 [x](http://a.example) <b>d</b> :tada:\n\n# e \u202e"


def parsed(text):
    blocks = MarkdownIt("commonmark").enable("table").parse(text)
    return [token for block in blocks for token in block.children or [block]]


def test_users_text_is_only_ever_code(run):
    crash = run.find().crash
    crash = crash.replace(kind=TRICKS, stack=(crash.stack[0].replace(function=TRICKS),))
    diff = f"--- a/x\n+++ b/x\n ```\n ````\n+{TRICKS}\n"
    run.find(crash=crash, repair=Repair(patch=Patch(source="lib", diff=diff)))
    run.dismiss(run.find("0000000b"), TRICKS)
    run.run = run.run.replace(gaps=(TRICKS,), repository=str(run.kit.repo.path))
    run.publish("incomplete")
    summary = as_summary(view_of(run.out))
    tokens = parsed(summary)
    assert "\u202e" not in summary
    assert not [token for token in tokens if token.type.startswith(("html", "link", "image"))]
    prose = " ".join(token.content for token in tokens if token.type == "text")
    assert not any(trick in prose for trick in ("@all", "#1", "`", "<", "tada", "|"))
    assert "1 open finding, 1 dismissed" in prose
    assert sum(token.type == "td_open" for token in tokens) == 12
    blocks = {token.info: token.content for token in tokens if token.type == "fence"}
    assert blocks["diff"] == diff.replace("\u202e", "\\u202e")
    (run.kit.folder / "crs.toml").write_text(blocks["toml"])
    (entry,) = project_file.read(run.kit.folder).dismissed
    assert (entry.id, entry.function, entry.commit) == ("0000000a", TRICKS, run.guilty)


def test_a_public_one_describes_only_what_came_after_the_base(run, tmp_path):
    run.find()
    run.find("0000000b", blame=Blame(source="lib", reason="initial"), proof="not run")
    run.find("0000000c", blame=Blame(reason="unknown"), proof="not run")
    run.dismiss(run.find("0000000d"), "known")
    run.fix(run.find("0000000e"))
    gaps = ("a crash in secret_function", "harness one ran only 9 inputs")
    run.run = run.run.replace(based=("lib",), gaps=gaps)
    run.publish("incomplete")
    summary, sarif = tmp_path / "summary.md", tmp_path / "upload.sarif"
    assert (
        crs("report", run.out, "--public", "--summary", summary, "--sarif", sarif).returncode == 0
    )
    whole = as_summary(view_of(run.out))
    for secret in (*(f"0000000{letter}" for letter in "bcde"), "secret_function"):
        assert secret in whole
        assert secret not in summary.read_text() + sarif.read_text()
    assert "0000000a" in sarif.read_text()
    told = ("Not shown: 4 findings", "No commit was named for 1 finding", "ran only 9 inputs")
    for words in ("0000000a", "2 open findings since the base", *told):
        assert words in summary.read_text()
    refused = crs("report", run.out, "--public", "--html", tmp_path / "page.html")
    assert (refused.returncode, (tmp_path / "page.html").exists()) == (2, False)

    run.run = run.run.replace(based=())
    run.publish("finished")
    assert "0000000a" not in as_summary(view_of(run.out), public=True)
