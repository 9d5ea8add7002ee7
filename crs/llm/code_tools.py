"""The tools with which a model reads a challenge's code. None of them changes anything."""

import re
from functools import partial
from typing import Any

from pydantic import BaseModel, Field

from crs.challenge.code_browser import Browser, Excerpt
from crs.llm.prompt_parts import listing
from crs.llm.tool_loop import Tool

_LINES = 250
_HITS = 40


class Define(BaseModel):
    """Show the definition of a function, type, macro, constant or global."""

    name: str = Field(max_length=200)


class Callers(BaseModel):
    """List the lines that call or name a function, each with the function that it lies in."""

    name: str = Field(max_length=200)


class Search(BaseModel):
    """List the lines of the project that hold some text. It is not a regular expression."""

    text: str = Field(max_length=200)


class Read(BaseModel):
    """Show a range of lines of a file of the project, at most 250."""

    path: str = Field(max_length=500)
    first: int = 1
    last: int = 0


def code_tools(browser: Browser) -> list[Tool[Any]]:
    return [
        Tool("define", Define, partial(_define, browser)),
        Tool("callers", Callers, partial(_callers, browser)),
        Tool("search", Search, partial(_search, browser)),
        Tool("read", Read, partial(_read, browser)),
    ]


def no_such_file(browser: Browser, name: str) -> str:
    """Why a name is not that of exactly one file, or nothing if it is."""
    paths = browser.resolve(name)
    if len(paths) > 1:
        return f"That may be any of: {', '.join(paths[:10])}."
    return "" if paths and browser.file(paths[0]) else "The project has no file with that path."


def unqualified(name: str) -> str:
    """`run`, of `struct run`, `Job::run()` or `lib.Job.run(String)`."""
    return str((re.findall(r"[\w$]+", name.partition("(")[0]) or [""])[-1])


def _define(browser: Browser, arguments: Define) -> str:
    name = unqualified(arguments.name)
    shown = []
    for excerpt in browser.definitions(name)[:3]:
        shown.append(listing(part := excerpt.around(excerpt.first, _LINES)))
        shown += [f"It goes on to line {excerpt.last}."] * (part.last < excerpt.last)
    return "\n".join(shown) or f"No definition was found.\n{_search(browser, Search(text=name))}"


def _callers(browser: Browser, arguments: Callers) -> str:
    rows = []
    for path, line, caller in browser.callers(unqualified(arguments.name)):
        file = browser.file(path)
        assert file
        where = f" in {caller.name}" if caller else ""
        rows.append(f"{path}:{line}{where}: {file.lines[line - 1].strip()[:200]}")
    return _first_hits(rows)


def _search(browser: Browser, arguments: Search) -> str:
    return _first_hits(
        [f"{path}:{n}: {line[:200]}" for path, n, line in browser.search(arguments.text)]
    )


def _first_hits(rows: list[str]) -> str:
    more = [f"[{len(rows) - _HITS} more]"] if len(rows) > _HITS else []
    return "\n".join([*rows[:_HITS], *more]) or "Nothing was found."


def _read(browser: Browser, arguments: Read) -> str:
    if problem := no_such_file(browser, arguments.path):
        return problem
    (path,) = browser.resolve(arguments.path)
    file = browser.file(path)
    assert file
    first = max(1, arguments.first)
    last = min(arguments.last or len(file.lines), first + _LINES - 1, len(file.lines))
    shown = listing(Excerpt(path, file, first, last)) + "\n" if first <= last else ""
    return f"{shown}The file has {len(file.lines)} lines."
