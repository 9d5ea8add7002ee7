"""A harness's `.options` file, as OSS-Fuzz defines it."""

import configparser

from crs.build.workspace import Workspace
from crs.store import trees


def read_options(data: bytes, section: str) -> dict[str, str]:
    """Raises `ValueError`."""
    parser = configparser.ConfigParser(
        interpolation=None, strict=False, inline_comment_prefixes=("#", ";")
    )
    try:
        lines = data.decode("utf-8-sig").splitlines()
        parser.read_string("\n".join(line.strip() for line in lines))
    except configparser.Error as error:
        raise ValueError(" ".join(error.message.split())) from None
    return {
        name: value.strip("\"'")
        for title in parser.sections()
        if title.strip().lower() == section
        for name, value in parser[title].items()
    }


def input_limits(workspace: Workspace, harness: str) -> list[str]:
    """libFuzzer's flags for what a harness may assume of its input."""
    name = workspace.challenge.project.harnesses[harness].name
    root = workspace.root.resolve()
    data = trees.read_file(root / "out" / f"{name}.options", 1 << 16, within=root)
    try:
        options = read_options(data or b"", "libfuzzer")
    except ValueError:
        return []
    return [f"-{k}={options[k]}" for k in ("max_len", "only_ascii") if options.get(k, "").isdigit()]
