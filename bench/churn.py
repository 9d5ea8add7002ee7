"""The `churn` command: harmless commits that leave alone whatever later edits rely on."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from bench import edits, java_rewrites, syntax
from bench.edits import Step
from bench.footprint import Footprint, Footprints
from bench.rewrites import REWRITES, Rewrite, Site

ATTEMPTS = 400
MOST_LINES = 40
SITES = (1, 1, 2, 3, 5, 8, 14, 20)
NEIGHBOURS = 12
FINDERS: dict[str, Callable[[bytes, syntax.Macros], Sequence[syntax.Function]]] = {
    ".java": java_rewrites.methods,
    **dict.fromkeys(syntax.CPP_SUFFIXES, syntax.cpp_functions),
}


class Churner:
    """`footprints` has an entry for each section of the script, and then one for each fix."""

    def __init__(self, root: Path, footprints: list[Footprints]) -> None:
        self._root = root
        self._footprints = footprints
        self._made = 0
        self._used: set[str] = set()
        self._written: defaultdict[str, set[str]] = defaultdict(set)
        self._macros = syntax.Macros(self._texts(".c", ".h", ".in", ".inc"))
        self._knows_cpp = False
        for section in footprints:
            for path, footprint in section.items():
                self._written[path] |= footprint.written
                for line in footprint.written:
                    self._macros.learn(line)
                    if line.endswith("\\"):  # A macro's body, whose lines are in no order here.
                        self._macros.captured |= footprint.words

    def commits(self, step: Step, section: int) -> Iterator[str]:
        """Change the files for one commit at a time, and yield its message."""
        if not step.argument.isdigit() or not step.text:
            raise step.error("'churn' takes a number, and a file on each line of text")
        for path in step.text:
            if not (self._root / path).is_file():
                raise step.error(f"no file {path}")
        # A C project's few C++ files, such as a test, define nothing that its C files see.
        if not self._knows_cpp and any(path.endswith(syntax.CPP_SUFFIXES) for path in step.text):
            self._knows_cpp = True
            for text in self._texts(*syntax.CPP_SUFFIXES):
                self._macros.learn(text)
        for _ in range(int(step.argument)):
            self._made += 1
            yield self._one(step, self._footprints[section + 1 :], random.Random(self._made))

    def _texts(self, *suffixes: str) -> Iterator[str]:
        # The harnesses and configuration headers lie beside the source.
        paths = (path for path in self._root.parent.rglob("*") if path.suffix in suffixes)
        return (path.read_text("latin-1") for path in paths if path.is_file())

    def _one(self, step: Step, later: list[Footprints], dice: random.Random) -> str:
        files: dict[str, _File] = {}
        rewrites = java_rewrites.REWRITES if step.text[0].endswith(".java") else REWRITES
        for attempt in range(ATTEMPTS):
            if attempt % 20 == 0:  # Kept for a while, or the easiest rewrite would win every time.
                rewrite, path = dice.choice(rewrites), dice.choice(step.text)
            if path not in files:
                footprints = [section[path] for section in later if path in section]
                files[path] = _File(self._root / path, self._macros, footprints)
            file = files[path]
            busy = file.functions_holding(self._written[path]) if dice.random() < 0.6 else []
            if not file.functions:
                continue
            first = dice.choice(busy or range(len(file.functions)))
            sites, names = file.choose(rewrite, first, dice)
            if not sites:
                continue
            where = " and ".join(names) if len(names) < 3 else f"{names[0]} and its neighbours"
            message = dice.choice(rewrite.messages).format(where=where, what=sites[0].subject)
            if message not in self._used:
                self._used.add(message)
                file.change(sites)
                return message
        raise step.error("churn finds nothing more to change; list more files")


class _File:
    def __init__(self, path: Path, macros: syntax.Macros, later: list[Footprint]) -> None:
        self._path, self._macros, self._later = path, macros, later
        self._source = path.read_bytes()
        self._lines = edits.read_lines(path)
        self._needed = Footprint()
        for footprint in later:
            self._needed.absorb(footprint)
        self._busy: list[int] | None = None
        self.functions = FINDERS.get(path.suffix, syntax.functions)(self._source, macros)

    def functions_holding(self, written: set[str]) -> list[int]:
        if self._busy is None:
            counts = Counter(self._lines)
            marks = {line for line in written | self._needed.held if counts[line] == 1}
            self._busy = [
                number
                for number, f in enumerate(self.functions)
                if marks.intersection(self._lines[f.node.start_point.row : f.node.end_point.row])
            ]
        return self._busy

    def choose(
        self, rewrite: Rewrite, first: int, dice: random.Random
    ) -> tuple[list[Site], list[str]]:
        """Sites on separate lines, from one function on, and the names of their functions."""
        wanted = 1 if rewrite.single else dice.choice(SITES)
        chosen: list[Site] = []
        names: list[str] = []
        taken: set[int] = set()
        for function in self.functions[first : first + NEIGHBOURS]:
            sites = list(rewrite.sites(function, self._lines)) if function.name else []
            dice.shuffle(sites)
            for site in sites:
                rows = {row for start, end, _ in site.spans for row in self._rows(start, end)}
                fits = taken.isdisjoint(rows) and len(taken | rows) <= MOST_LINES
                if fits and len(chosen) < wanted and self._is_safe(site):
                    chosen.append(site)
                    names.append(function.name)
                    taken |= rows
            if not chosen or len(chosen) == wanted:
                break
        return chosen, list(dict.fromkeys(names))

    def change(self, sites: list[Site]) -> None:
        for site in sites:
            for old, new in self._pieces(site):
                self._macros.learn("\n".join(new))
                for footprint in self._later:  # A search that crossed the old lines crosses these.
                    for anchor in footprint.anchors_over(old):
                        footprint.cross(new, anchor)
        spans = [span for site in sites for span in site.spans]
        self._path.write_bytes(self._rewritten(0, len(self._source), spans))

    def _is_safe(self, site: Site) -> bool:
        return self._needed.words.isdisjoint(site.names) and all(
            self._needed.allows(old, new) for old, new in self._pieces(site)
        )

    def _pieces(self, site: Site) -> Iterator[tuple[list[str], list[str]]]:
        """The whole lines that a site touches, before and after."""
        groups = defaultdict(list)
        for span in site.spans:
            groups[self._source.rfind(b"\n", 0, span[0]) + 1].append(span)
        for start, spans in groups.items():
            end = (self._source + b"\n").index(b"\n", max(span[1] for span in spans))
            sides = self._source[start:end], self._rewritten(start, end, spans)
            old, new = (side.decode(errors="surrogateescape").split("\n") for side in sides)
            yield old, new

    def _rewritten(self, start: int, end: int, spans: list[tuple[int, int, str]]) -> bytes:
        result = b""
        for begin, stop, new in sorted(spans):
            result += self._source[start:begin] + new.encode(errors="surrogateescape")
            start = stop
        return result + self._source[start:end]

    def _rows(self, start: int, end: int) -> range:
        first = self._source.count(b"\n", 0, start)
        return range(first, first + self._source.count(b"\n", start, end) + 1)
