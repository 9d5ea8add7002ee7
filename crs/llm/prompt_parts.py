"""The parts of a prompt: a challenge's code, diffs, crashes and inputs as text."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import groupby

from crs.challenge.challenge import Challenge
from crs.challenge.code_browser import Browser, Excerpt, outermost
from crs.code.source_file import SourceFile, count_between
from crs.code.text import printable
from crs.domain import Commit, Crash
from crs.store import safe_fs
from crs.vcs.changes import lines_at_head

LONGEST_EXCERPT = 160
_LINE = 240
_FRAMES = 12
_FUNCTIONS = 60
_HARNESS_BYTES = 1 << 20


def listing(excerpt: Excerpt, marks: Mapping[int, str] | None = None) -> str:
    """Each line after its number, and a mark that the caller may choose."""
    numbers = range(excerpt.first, excerpt.last + 1)
    mark = (marks or {}).get
    rows = (f"{n}{mark(n, '')}| {excerpt.file.lines[n - 1].rstrip()[:_LINE]}" for n in numbers)
    return printable(f'<code path="{excerpt.path}">\n' + "\n".join(rows) + "\n</code>")


def listings(excerpts: Iterable[Excerpt]) -> Iterator[str]:
    """Short ones that follow each other in a file share their tags."""
    for _, group in groupby(excerpts, lambda e: e.path if e.last - e.first < 3 else e.place):
        yield re.sub(r"\n</code>\n<code .*", "", "\n".join(map(listing, group)))


def section(title: str, pieces: Iterable[str], room: int) -> str:
    """As many whole pieces as fit, in their order, under a heading."""
    kept, skipped = [], []
    for piece in pieces:
        if len(piece) <= room:
            kept.append(piece)
            room -= len(piece)
        else:
            listed = re.match(r'<code path="(.*)">\n(\d+)', piece)
            skipped.append(f"{listed[1]}:{listed[2]}" if listed else "more")
    more = [f"[left out: {', '.join(dict.fromkeys(skipped[:12]))}]"] if skipped else []
    return "\n".join([f"## {title}", *kept, *more, "\n"]) if kept or more else ""


def commit_diff(challenge: Challenge, source: str, sha: str, room: int) -> str:
    history = challenge.sources[source]
    parent, prefix = history.parents[sha][0], f"--dst-prefix={source}/"
    text = history.git("diff-tree", "-r", "-p", "-M", "--histogram", prefix, parent, sha)
    text = re.sub(r"(?m)^(diff --git|index|---) .*\n", "", printable(text))
    cut = "\n[the rest is left out]\n" if len(text) > room else ""
    shown = _whole_lines(text, room) + cut
    return f'<diff commit="{sha[:10]}">\n{history.subjects[sha]}\n\n{shown}</diff>'


def changed_functions(browser: Browser, commit: Commit) -> list[Excerpt]:
    """The functions at the head that a commit wrote lines of, or took lines from.

    Those with most of its lines come first, since a prompt may lack room for the rest.
    """
    found, own = [], lines_of(browser, commit)
    for path, lines in own.items():
        shown = 0
        for line in lines:
            if line > shown and (excerpt := browser.function_at(path, line)):
                found.append(excerpt.around(line, LONGEST_EXCERPT))
                shown = found[-1].last
    found.sort(
        key=lambda e: (not e.file.function_at(e.last), -count_between(own[e.path], e.first, e.last))
    )
    return outermost(found[:_FUNCTIONS])


def _whole_lines(text: str, room: int) -> str:
    return text if len(text) <= room else text[:room].rpartition("\n")[0]


def lines_of(browser: Browser, commit: Commit) -> dict[str, list[int]]:
    """A commit's lines of code at the head. A function that it only cut has its first line."""
    lines: dict[str, list[int]] = {}
    for path in commit.paths:
        if file := browser.file(f"{commit.source}/{path}"):
            own, cut = lines_at_head(commit, path, file)
            lines[f"{commit.source}/{path}"] = sorted([*own, *(each.first for each in cut)])
    return lines


def harness_source(browser: Browser, key: str, room: int) -> str:
    harness = browser.challenge.project.harnesses[key]
    path = harness.source.removeprefix("src/")
    file, root = browser.file(path), browser.challenge.root
    # Some challenges keep it among their scripts, where the reading tools do not look.
    if not file and (data := safe_fs.read_file(root / harness.source, _HARNESS_BYTES, within=root)):
        file = browser.challenge.parse(path, data)
    return f"Harness {harness.name}:\n{file_start(path, file, room)}"


def file_start(path: str, file: SourceFile | None, room: int) -> str:
    body = listing(Excerpt(path, file, 1, len(file.lines))) if file else "[its source is missing]"
    cut = "\n[the rest is left out; use read]\n</code>" if len(body) > room else ""
    return _whole_lines(body, room) + cut


def crash_summary(challenge: Challenge, crash: Crash) -> str:
    """With no address or process id, so that a resumed run sends the very same prompt."""
    access = f", {crash.access} of {crash.size or '?'} bytes" if crash.access else ""
    rows = [f"{crash.title}{access}"]
    facts = re.findall(r"(?m)(is located .*|runtime error: .*)", crash.text)
    if crash.variable and None not in (crash.offset, crash.region):
        # The report's own words may name the variable next to it.
        facts = [f"at byte {crash.offset} of `{crash.variable}`, which has {crash.region}"]
    rows += [re.sub(r"\s*[\[(]?0x[0-9a-f]{6,}[,)]*", "", fact) for fact in facts[:3]]
    for name, stack in (("at", crash.stack), ("freed", crash.freed), ("made", crash.allocated)):
        places = challenge.locate(stack)[:_FRAMES]
        rows += [f"  {name} {p.function} {p.source}/{p.path}:{p.line}" for p in places]
    return "\n".join(rows)


def bytes_shown(data: bytes, most: int = 600) -> str:
    """As a Python expression, with long runs folded."""
    pieces = re.split(rb"((.)\2{23,})", data[: 1 << 16], flags=re.DOTALL)
    terms = []
    for at in range(0, len(pieces), 3):
        terms += [repr(pieces[at])] if pieces[at] else []
        terms += [f"{pieces[at + 2]!r} * {len(pieces[at + 1])}"] if at + 1 < len(pieces) else []
    text = " + ".join(terms)
    return f"{text[:most]}{'...' * (len(text) > most)} ({len(data)} bytes)"


def marked(excerpts: Iterable[Excerpt], lines: Mapping[str, Collection[int]]) -> Iterator[str]:
    """Listings with a plus on some lines."""
    for excerpt in excerpts:
        shown = listing(excerpt, dict.fromkeys(lines.get(excerpt.path, ()), "+"))
        whole = excerpt.file.function_at(excerpt.last)
        end = whole.last if whole else 0
        yield f"{shown}\nIt goes on to line {end}." if end > excerpt.last else shown
