"""What decides whether an input crashes: `.env.docker`, and a harness's `.options` file."""

import configparser
import re
from dataclasses import dataclass

from crs.build.workspace.workspace import Workspace
from crs.sandbox.protocol import read_env_file
from crs.store import safe_fs

HANG = "libFuzzer: timeout"
HANG_SECONDS = 25
"""OSS-Fuzz's limit for one input."""

_SANITIZERS = ("asan", "lsan", "msan", "ubsan")
_OFF = ("0", "no", "false")


@dataclass(frozen=True)
class RunOptions:
    """A harness's options. `flags` are libFuzzer's, and `env` has those of the sanitizers.

    `leaks` and `hangs` say whether those count as crashes.
    """

    flags: dict[str, int]
    env: dict[str, str]
    leaks: bool
    hangs: bool


def read_options(data: bytes, section: str) -> dict[str, str]:
    """One section of a `.options` file, as OSS-Fuzz defines it. Raises `ValueError`."""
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


def run_options(workspace: Workspace, harness: str) -> RunOptions:
    """The harness's own options come last, and so win."""
    project, root = workspace.challenge.project, workspace.root.resolve()
    stem = project.harnesses[harness].name
    name, built = f"{stem}.options", ("out", f"out/harnesses/{stem}")
    folders = ("src/harnesses", *built) if project.made_by_init else built
    files = (safe_fs.read_file(root / folder / name, 1 << 16, within=root) for folder in folders)
    data = next((data for data in files if data is not None), b"")
    try:
        per_harness = {
            section: read_options(data, section) for section in ("libfuzzer", *_SANITIZERS)
        }
    except ValueError:
        per_harness = {}
    shared = read_env_file(workspace.challenge.root)
    flags = dict(re.findall(r"(?<!\S)-(\w+)=(\S+)", shared.get("FUZZER_CMD_OPTS", "")))
    flags |= per_harness.get("libfuzzer", {})
    env = {}
    for section in _SANITIZERS:
        name = f"{section.upper()}_OPTIONS"
        pairs = (f"{key}={value}" for key, value in per_harness.get(section, {}).items())
        env[name] = ":".join(filter(None, [shared.get(name), *pairs]))
    switches = re.findall(r"\bdetect_leaks=(\w+)", f"{env['ASAN_OPTIONS']}:{env['LSAN_OPTIONS']}")
    looks = flags.get("detect_leaks") != "0" and not (switches and switches[-1] in _OFF)
    listed = project.sanitizers.values()
    return RunOptions(
        flags={name: int(value) for name, value in flags.items() if value.isdecimal()},
        env=env,
        leaks=looks and any("leak" in text.lower() for text in listed),
        hangs=any(HANG in text for text in listed),
    )
