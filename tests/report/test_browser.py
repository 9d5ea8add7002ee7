"""The page in real Chromium."""

import random
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from crs.domain import (
    MAX_POV_BYTES,
    Blame,
    BudgetLimit,
    CheckResult,
    FindingState,
    FuzzStats,
    LlmCall,
    Patch,
    Pov,
    Repair,
    Reproduction,
)
from crs.platforms.engine import FuzzResult, Progress, TargetLines
from crs.report.suspect_coverage import record_suspect_coverage
from tests.report.runs import LINE, MARKUP, PATH, POV, served

NAMES = ("chromium", "chromium-browser", "google-chrome")
CHROMIUM = next(filter(None, map(shutil.which, NAMES)), None)
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
PATIENCE = 120_000

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is missing: run `make postgres`")


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET, timeout=PATIENCE)


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1100, "height": 600}) as context:
        context.set_default_timeout(PATIENCE)
        page = context.new_page()
        page.complaints, page.asked = [], []
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda complaint: page.complaints.append(str(complaint)))
        page.on("request", lambda request: page.asked.append(request.url))
        yield page


def test_the_file_that_a_run_leaves(run, page):
    run.submit(run.find())
    run.find(
        "0000000b",
        found_at=20,
        blame=Blame(),
        proof=CheckResult.NOT_RUN,
        repair=None,
        state=FindingState.NEW,
    )
    lines = {("lib", PATH): [3, 4, 9]}
    record_suspect_coverage(
        run.store, {"a" * 40: TargetLines(lines=lines)}, FuzzResult(Progress(), watched=lines)
    )
    with run.store.write() as records:
        records.budget_limit.put(BudgetLimit(budget=5))
        call = dict.fromkeys(("id", "subject", "conversation", "model", "request", "reply"), "x")
        records.llm_calls.put(LlmCall(**call, job="patch", state="answered", cost=1.25))
    run.publish(seconds=5, coverage=10)
    run.publish("interrupted")
    address = (run.out / "report.html").as_uri()
    page.goto(address)

    first = page.locator("#finding-0000000a")
    for selector, text in {
        "h1": f"CP {MARKUP} interrupted",
        "#finding-0000000a .lead": "write of 12 bytes at offset 8 of an object that has 8 bytes",
        "#frame-0000000a-1-1 summary": f"handle {PATH}:{LINE}",
        "#frame-0000000a-1-1 .hit": "memcpy(buffer, data, size);",
        "#frame-0000000a-1-2 .hit": "handle(data, size); return 0;",
        "#commit-0000000a": f"Drop {MARKUP} {run.guilty}",
        "#change-0000000a .message": "It is \\u202eslow \\x1b[31m.",
        "#finding-0000000a .pov-text": f"C\\x00\\xff\\n {MARKUP}",
        "#finding-0000000a .hex": "43 00 ff 0a 3c 2f",
        "#checks-0000000a": "Applies and builds",
        "#finding-0000000b": "The run ended before one was verified.",
        "#report-0000000a": MARKUP,
        "#log-tail": MARKUP,
        f"#suspect-{'a' * 40}": f"never reached 0 of 3 lines ran Not run: {PATH}:3-4, 9",
        f"#suspect-{'b' * 40}": "unknown",
        "#submissions tbody": "accepted",
        "#spend": "USD 1.25 of 5.00",
    }.items():
        assert text in " ".join(page.locator(selector).text_content().split()), selector
    assert float(page.locator("#score strong").inner_text()) > 0
    assert page.locator(".chart .line").count() == page.locator(".chart circle").count() == 2
    assert page.locator("img").count() == 0

    def colour(selector):
        return page.locator(selector).first.evaluate("e => getComputedStyle(e).backgroundColor")

    assert len({colour(".diff .add"), colour(".diff .del"), colour(".diff .same")}) == 3
    with page.expect_download() as download:
        first.locator("#input-0000000a a").click()
    assert download.value.path().read_bytes() == POV

    light = colour("body")
    page.emulate_media(color_scheme="dark")
    assert colour("body") != light
    page.click("#theme")
    assert colour("body") == light

    for key in ("j", "j", "Enter"):
        page.keyboard.press(key)
    assert page.locator("#finding-0000000b").evaluate("e => e.open")
    page.set_viewport_size({"width": 320, "height": 640})
    page.evaluate("document.querySelectorAll('details').forEach(e => e.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    assert (page.asked, page.complaints) == ([address], [])

    # Even if markup did get in, the policy would not run it.
    page.evaluate("""document.body.append(
        Object.assign(document.createElement('script'), {textContent: 'window.ran = true'}))""")
    assert page.evaluate("window.ran") is None


def test_the_live_page_follows_the_run_and_leaves_the_reader_in_place(run, page):
    with served(run.out) as url:
        page.goto(url)
        expect(page.locator("h1")).to_have_text("Waiting for the run")
        finding = run.find(
            blame=Blame(), proof=CheckResult.NOT_RUN, repair=None, state=FindingState.NEW, notes=()
        )
        run.publish()
        page.click("#report-0000000a summary")
        page.click("#frame-0000000a-1-1 summary")
        reading = page.locator("#finding-0000000a [aria-label='The input as hex']")
        reading.focus()
        reading.evaluate("e => { e.scrollIntoView(); getSelection().selectAllChildren(e) }")
        # Not every browser anchors the scroll by itself.
        page.evaluate("document.documentElement.style.overflowAnchor = 'none'")
        top, scrolled = reading.bounding_box()["y"], page.evaluate("scrollY")

        run.find("00000001", found_at=1)
        run.submit(run.find(finding.id))
        run.publish("finished", seconds=60, coverage=90)
        expect(page.locator("h1 .badge")).to_have_text("finished")
        assert page.locator(".finding").count() == 2
        assert MARKUP in page.locator("#commit-0000000a").inner_text()
        assert page.evaluate("scrollY") > scrolled
        assert reading.bounding_box()["y"] == pytest.approx(top, abs=1)
        assert reading.evaluate("e => e === document.activeElement")
        assert "43 00 ff" in page.evaluate("getSelection().toString()")
        assert page.locator("#report-0000000a").evaluate("e => e.open")
        assert not page.locator("#frame-0000000a-1-1").evaluate("e => e.open")
        assert (set(page.asked), page.complaints) == ({url}, [])

        def text_of(source):
            return page.evaluate(
                "s => new DOMParser().parseFromString(s, 'text/html').getElementById('main')"
                ".textContent",
                source,
            )

        assert text_of(page.content()) == text_of((run.out / "report.html").read_text())
    expect(page.get_by_role("status")).to_contain_text("The server does not answer")


@pytest.fixture
def busy_run(run):
    """A repository's run with findings in every state, and names that fit no phone."""
    crash = run.find(status="back again").crash
    wide = crash.replace(stack=(crash.stack[0].replace(function="very_long_name_" * 9),))
    run.dismiss(run.find("0000000b", crash=wide), MARKUP)
    run.fix(run.find("0000000c"))
    run.find("0000000d", blame=Blame(source="lib", reason="initial"), proof="not run", repair=None)
    with run.store.write() as records:
        records.fuzz_stats.put(FuzzStats(harness="a_long_harness_name_" * 4, executions=10**12))
    run.run = run.run.replace(repository=str(run.kit.repo.path), based=("lib",))
    run.publish("finished")
    return run


def test_the_overview_comes_first_and_the_score_is_put_away(busy_run, page):
    page.goto((busy_run.out / "report.html").as_uri())
    rows = page.locator("#overview tbody tr")
    commit = f"{busy_run.guilty[:10]} Drop {MARKUP}"
    assert [
        [row.locator("td").nth(column).inner_text() for column in (0, 1, 3, 4)]
        for row in rows.all()
    ] == [
        ["0000000a", "back again", commit, "verified"],
        ["0000000d", "new", "older than the base", "none"],
        ["0000000b", "dismissed", commit, "verified"],
        ["0000000c", f"fixed at {'f' * 10}", commit, ""],
    ]
    assert all(
        box["height"] < 45 and box["y"] < 560 for box in (r.bounding_box() for r in rows.all())
    )
    assert not page.locator("#score").is_visible()
    page.click("#row-0000000b a")
    assert page.locator("#dismissed-0000000b").inner_text() == f"Dismissed: {MARKUP}"
    assert "crs dismiss . 0000000b --undo" in page.locator("#finding-0000000b").inner_text()
    assert page.complaints == []


def test_on_a_phone_nothing_is_cut_off_and_the_focus_stays_in_sight(busy_run, page):
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto((busy_run.out / "report.html").as_uri())
    page.evaluate(
        "for (const e of document.querySelectorAll('#competition, #reached')) e.open = true"
    )
    cut_off = """[...document.querySelectorAll('html, nav, .scroll.card')]
        .filter(e => e.scrollWidth > e.clientWidth).map(e => e.ariaLabel)"""
    assert page.evaluate(cut_off) == []
    page.evaluate("""window.seen = [], addEventListener('keyup', () => {
        const e = document.activeElement, box = e.getBoundingClientRect();
        const within = box.left >= 0 && box.right <= innerWidth
            && box.top > -1 && box.bottom < innerHeight + 1;
        if (e !== document.body) seen.push([e.outerHTML.slice(0, 80), within]);
    })""")
    for key in ["Tab"] * 50 + ["Shift+Tab"] * 25 + ["j", "k"]:
        page.keyboard.press(key)
    seen = page.evaluate("seen")
    assert len({element for element, _ in seen}) > 30
    assert [element for element, within in seen if not within] == []


def test_the_dark_theme_prints_black_on_white_with_every_finding_open(busy_run, page):
    page.goto((busy_run.out / "report.html").as_uri())
    colours = (
        "[getComputedStyle(document.body).color, getComputedStyle(overview.firstChild).background]"
    )
    light = page.evaluate(colours)
    page.click("#theme")
    assert page.evaluate(colours) != light
    opened = "document.querySelectorAll('.finding[open]').length"
    page.evaluate(f"addEventListener('beforeprint', () => window.printed = {opened})")
    page.pdf()
    assert (page.evaluate("printed"), page.evaluate(opened)) == (4, 1)
    page.emulate_media(media="print", color_scheme="dark")
    assert page.evaluate(colours) == light


@pytest.mark.slow
def test_a_mailed_page_gives_every_file_byte_for_byte(run, page, tmp_path):
    inputs = [random.Random(seed).randbytes(MAX_POV_BYTES) for seed in (1, 2)]
    first, second = map(run.store.blobs.put, inputs)
    diff = "--- a/é.c\n+++ b/é.c\n@@ -1 +1 @@\n-\ta\r\n+\t\u202e</a>\r\n"
    run.find(
        pov=Pov(harness="id_1", blob=first), repair=Repair(patch=Patch(source="lib", diff=diff))
    )
    run.find(
        "0000000b",
        state=FindingState.UNSTEADY,
        reproduction=Reproduction(
            how="sequence", fired=3, runs=3, sequence=(second, first, second)
        ),
        blame=Blame(reason="unknown"),
        proof="not run",
        repair=None,
    )
    run.publish("finished")
    (saved := tmp_path / "saved").mkdir()
    page.goto(Path(shutil.copy(run.out / "report.html", saved)).as_uri() + "#sequence-0000000b")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("window.clipboard = navigator.clipboard")

    def copied(button):
        page.evaluate("document.getElementById('say').textContent = ''")
        page.click(button)
        expect(page.get_by_role("status")).to_have_text("Copied.")
        return page.evaluate("clipboard.readText()")

    def shell(text):
        subprocess.run(["sh"], input=text.encode(), cwd=saved, check=True)

    for heading in ("#input-0000000a", "#patch-0000000a", "#sequence-0000000b"):
        with page.expect_download() as download:
            page.click(f"{heading} a")
        download.value.save_as(saved / download.value.suggested_filename)
    assert (saved / "0000000a.bin").read_bytes() == inputs[0]
    assert (saved / "0000000a.diff").read_bytes() == diff.encode()
    unpack, replay = copied("#replay-0000000b + .command button").split(" && ")
    shell(unpack)
    files = sorted((saved / shlex.split(replay)[3]).iterdir())
    assert [file.read_bytes() for file in files] == [inputs[1], inputs[0], inputs[1]]

    (saved / "0000000a.bin").unlink()
    shell(copied("#input-0000000a button"))
    assert (saved / "0000000a.bin").read_bytes() == inputs[0]
    # As on a page that another machine serves over HTTP.
    page.evaluate("Object.defineProperty(navigator, 'clipboard', {})")
    assert copied("#patch-0000000a button") == diff
    assert page.complaints == []
