"""The docs, against the code and the files that they describe."""

import re
import tomllib
from pathlib import Path

from crs.domain import Finding, FindingState
from crs.findings.states import TRANSITIONS

CHECKOUT = Path(__file__).parents[1]
PAGES = [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md"), CHECKOUT / "bench/README.md"]
ARCHITECTURE = (CHECKOUT / "docs/architecture.md").read_text()


def test_the_state_diagram_is_the_state_machine():
    (diagram,) = re.findall(r"(?s)```mermaid\nstateDiagram-v2\n(.*?)```", ARCHITECTURE)
    labels = {name: label for label, name in re.findall(r'state "(.+)" as (\w+)', diagram)}
    assert labels == {state.name: state.value for state in FindingState}
    drawn = {
        (old, new, event)
        for old, new, events in re.findall(r"(\S+) --> ([^\s:]+):? ?(.*)", diagram)
        for event in events.split(", ")
    }
    assert drawn == {("[*]", Finding.model_fields["state"].default.name, "")} | {
        (old.name, new.name, event.name.lower().replace("_", " "))
        for event, moves in TRANSITIONS.items()
        for old, new in moves.items()
    }


def test_the_package_table_is_the_import_contract():
    tools = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["tool"]
    (layers,) = (c["layers"] for c in tools["importlinter"]["contracts"] if c["type"] == "layers")
    rows = enumerate((layer for layer in layers if layer != "__main__"), 1)
    expected = {(str(row), name) for row, layer in rows for name in layer.split(" | ")}
    assert set(re.findall(r"(?m)^\| (\d+) \| `(\w+)` \|", ARCHITECTURE)) == expected


def without_code_blocks(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text())


def anchors(page):
    """Those that GitHub gives its headings."""
    headings = re.findall(r"(?m)^#+ (.+)", without_code_blocks(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    prose = re.sub(r"`[^`]*`", "", without_code_blocks(page))
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


def missing_paths(page):
    """Only paths that start a code span count, so `/crs/tools` and `my/tests/a.c` do not."""
    paths = re.findall(r"`((?:crs|tests)/[\w./*-]*)", page.read_text())
    return [path for path in paths if not any(CHECKOUT.glob(path))]


def test_a_wrong_link_or_path_is_noticed(tmp_path):
    (page := tmp_path / "a.md").write_text(
        "# A finding's `states`\n```sh\n# comment\n```\n"
        "[1](#a-findings-states) [2](a.md#comment) [3](b.md) [4](https://example.org/b.md)\n"
        "`crs/cli/` `crs/config.py` `crs/gone.py` `tests/gone/` `/crs/tools`\n"
    )
    assert list(broken_links(page)) == ["a.md#comment", "b.md"]
    assert missing_paths(page) == ["crs/gone.py", "tests/gone/"]


def test_every_path_in_the_docs_exists():
    assert [(page.name, path) for page in PAGES for path in missing_paths(page)] == []


def test_every_link_in_the_docs_resolves():
    assert [(page.name, link) for page in PAGES for link in broken_links(page)] == []
