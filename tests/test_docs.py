"""The docs, against the code and the files that they describe."""

import re
import tomllib
from pathlib import Path

from crs.domain import Finding, FindingState
from crs.findings.states import TRANSITIONS

CHECKOUT = Path(__file__).parents[1]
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
