"""The help and the docs, against the commands and the make targets that exist."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from crs.cli.app import app

CHECKOUT = Path(__file__).parents[2]
PAGES = [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md"), CHECKOUT / "bench/README.md"]
CRS = typer.main.get_command(app)


def walk(command=CRS, path=()):
    yield path, command
    for name, child in getattr(command, "commands", {}).items():
        yield from walk(child, (*path, name))


COMMANDS = dict(walk())


def calls(program, line):
    """The arguments of each call of `program` in a line of shell."""
    start = rf"(?:^|&&|;|\||run:)\s*(?:sudo |\w+=\S+ )*(?:\S*bin/)?{program} "
    for found in re.finditer(rf"{start}(.*?)(?= [#>&|]|;|$)", line):
        yield shlex.split(re.sub(r"[][]", "", found[1]))


def quoted(page):
    """Each line of a page's code, and whether it is in a block, where commands are whole."""
    for number, part in enumerate(re.split(r"(?m)^ *```.*$", page.read_text())):
        if number % 2:
            yield from ((line, True) for line in part.replace("\\\n", "").splitlines())
        else:
            yield from ((" ".join(span.split()), False) for span in part.split("`")[1::2])


def fault(words, *, whole):
    """A whole command must parse. A mention may leave out values, but not invent a name."""
    path = max((path for path in COMMANDS if tuple(words[: len(path)]) == path), key=len)
    command, rest = COMMANDS[path], words[len(path) :]
    if hasattr(command, "commands") and rest and not rest[0].startswith("-"):
        return f"no command {rest[0]}"
    flags = {"--help", *(flag for param in command.params for flag in param.opts)}
    if unknown := {word.split("=")[0] for word in rest if word.startswith("--")} - flags:
        return f"no flag {min(unknown)}"
    if whole and not {"--help", "--version"} & set(rest):
        try:
            command.make_context("crs", list(rest))
        except typer.TyperException as error:
            return error.format_message()
    return None


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("crs score best out", "no command best"),
        ("A=1 .venv/bin/crs run DIR --quick  # soon", "no flag --quick"),
        ("crs demo a && crs run", "Missing argument"),
        ("- run: crs run DIR --jobs none", "--jobs"),
    ],
)
def test_a_wrong_line_is_noticed(line, message):
    assert message in fault(list(calls("crs", line))[-1], whole=True)


@pytest.mark.parametrize("path", COMMANDS, ids=lambda path: " ".join(("crs", *path)))
def test_help_has_an_example_that_parses(path, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    shown = CliRunner().invoke(app, [*path, "--help"]).stdout
    (example,) = re.findall(r"Example: (.*?)\n\n", shown, re.DOTALL)
    lines = list(calls("crs", " ".join(example.split())))
    assert any(tuple(words[: len(path)]) == path for words in lines)
    assert [fault(words, whole=True) for words in lines] == [None] * len(lines)
    assert "...\n" not in shown.partition("Commands:")[2], "a summary is cut short"


def test_every_command_line_in_the_docs_parses():
    faults = {
        f"{page.name}: crs {shlex.join(words)}": fault(words, whole=whole)
        for page in PAGES
        for line, whole in quoted(page)
        for words in calls("crs", line)
    }
    assert len(faults) > 40
    assert {line: why for line, why in faults.items() if why} == {}


def test_every_flag_is_in_the_docs():
    text = "".join(page.read_text() for page in PAGES)
    flags = {flag for c in COMMANDS.values() for param in c.params for flag in param.opts}
    assert {flag for flag in flags if flag[0] == "-"} - set(re.findall(r"--[\w-]+", text)) == set()


def test_every_make_target_in_the_docs_exists():
    rules = "".join((CHECKOUT / name).read_text() for name in ("Makefile", "deploy.mk"))
    targets = " ".join(re.findall(r"(?m)^([\w -]+):(?!=)", rules)).split()
    lines = (line for page in PAGES for line, _ in quoted(page))
    named = {word for line in lines for words in calls("make", line) for word in words}
    assert {"demo", "images-load", "bench-search"} <= named
    assert {word for word in named if re.fullmatch(r"[a-z][a-z0-9-]*", word)} <= set(targets)


def test_help_loads_no_heavy_library():
    argv = [sys.executable, "-X", "importtime", "-m", "crs", "--help"]
    done = subprocess.run(argv, capture_output=True, text=True, check=True)
    loaded = set(re.findall(r"(?m)\| +([\w.]+)$", done.stderr))
    assert "crs.cli.run" in loaded
    heavy = {"dbos", "docker", "fastapi", "git", "httpx2", "openai", "psutil", "pydantic", "rich"}
    assert loaded & {*heavy, "sqlalchemy", "structlog", "tree_sitter", "yaml"} == set()
