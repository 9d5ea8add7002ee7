"""Editing others' YAML as nodes, which keeps each value's text and tag.

Loading it would not: PyYAML reads `restart: no` as false, and knows no `!reset`.
"""

import io
from pathlib import Path
from typing import Any

import yaml
from yaml import MappingNode, Node


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def read(path: Path) -> MappingNode:
    with path.open() as file:
        node = yaml.compose(file)
    if not isinstance(node, MappingNode):
        raise yaml.YAMLError(f"{path} is not a YAML mapping")
    return node


def text(node: Node) -> str:
    return str(yaml.serialize(node, width=100, allow_unicode=True))


def node_of(value: Any) -> Node:
    return _Dumper(io.StringIO(), sort_keys=False).represent_data(value)


def entries(node: Node | None) -> dict[str, Node]:
    """A mapping's values by key. Anything else has none."""
    return {key.value: value for key, value in node.value} if isinstance(node, MappingNode) else {}


def find(node: Node | None, *keys: str) -> Node | None:
    for key in keys:
        node = entries(node).get(key)
    return node


def mapping(values: dict[str, Node]) -> MappingNode:
    def key(name: str) -> Node:
        return yaml.ScalarNode("tag:yaml.org,2002:merge", name) if name == "<<" else node_of(name)

    pairs = [(key(name), value) for name, value in values.items()]
    return MappingNode("tag:yaml.org,2002:map", pairs)
