"""The plan that the driver reads, and the lines that it reports."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from crs.build.replay.options import run_options
from crs.build.workspace.workspace import Workspace
from crs.code.diff import line_after, read_diff
from crs.platforms.engine import Lines, Place, TargetLines
from crs.platforms.jvm.detector_triggers import TRIGGERS
from crs.platforms.jvm.harness_classes import classes_of
from crs.platforms.jvm.sinks import SINKS

# A search can afford to lose a slow input. A check of one cannot.
_HANG_MILLIS = {"fuzz": 1500}
_HANG_MILLIS_OTHERWISE = 5000
_LARGEST_INT = 2**31 - 1

Row = tuple[str | int | float, ...]


class DriverPlan:
    """What one JVM is to do, in the rows that `driver/Plan.java` reads."""

    def __init__(self, workspace: Workspace, harness: str, targets: Sequence[TargetLines]) -> None:
        self.classes = classes_of(workspace.challenge, harness)
        flags = run_options(workspace, harness).flags
        self.input_limits = {
            name: min(flags[name], _LARGEST_INT)
            for name in ("max_len", "only_ascii")
            if flags.get(name)
        }
        """What the harness's options let it assume of an input, as libFuzzer's flags."""
        self._workspace = workspace
        self._at_head: dict[tuple[Place, int], int] = {}
        self._targets = list(self._target_rows(targets or [TargetLines()]))

    def text(self, mode: str, seconds: float) -> bytes:
        classes, workspace = self.classes, self._workspace
        listed = workspace.challenge.project.sanitizers.values()
        rows: list[Row] = [("mode", mode), ("seconds", seconds)]
        rows.append(("hang_millis", _HANG_MILLIS.get(mode, _HANG_MILLIS_OTHERWISE)))
        rows += self.input_limits.items()
        rows += [("class", name) for name in classes.candidates]
        rows += [("wrapper", classes.wrapper)] if classes.wrapper else []
        rows += [("package", package) for package in classes.packages]
        rows += [("listed", text) for text in listed if "FuzzerSecurityIssue" not in text]
        rows += [("without", part) for part in workspace.config.settings.search_without]
        rows += [
            ("sink", f"{owner}.{method}", sink.kind)
            for sink in SINKS
            for owner in sink.types
            for method in sink.methods
        ]
        rows += [("trigger", kind, one.hex()) for kind, all_ in TRIGGERS.items() for one in all_]
        lines = ("\t".join(map(str, row)) for row in (*rows, *self._targets))
        text = "\n".join(line for line in lines if not re.search("[\r\n]", line))
        return text.encode(errors="replace")

    def counts(self, listing: bytes) -> dict[Place, dict[int, int]]:
        """How often each line ran, numbered as in the build."""
        counts: dict[Place, dict[int, int]] = defaultdict(dict)
        text = listing.decode(errors="replace")
        for file, line, count in re.findall(r"(?m)^(.+)\t(\d{1,9})\t(\d{1,20})$", text):
            if place := self.classes.files.get(file):
                counts[place][int(line)] = counts[place].get(int(line), 0) + int(count)
        return dict(counts)

    def target_lines(self, listing: bytes, least: int) -> Lines:
        """The watched target lines that have this count or more, numbered as at the head."""
        return {
            place: {
                self._at_head[place, line]
                for line, count in counts.items()
                if count >= least and (place, line) in self._at_head
            }
            for place, counts in self.counts(listing).items()
        }

    def _target_rows(self, targets: Sequence[TargetLines]) -> Iterator[Row]:
        files = {place: file for file, place in self.classes.files.items()}
        patches = self._workspace.spec.patches
        diffs = [((p.source, d.old_path), d) for p in patches for d in read_diff(p.diff)]
        for target in targets:
            yield "target", target.weight
            yield from (("word", word.hex()) for word in target.words if word)
            yield from (("number", number % 2**64) for number in target.numbers)
            for place in target.lines.keys() & files.keys():
                for line in target.lines[place]:
                    built = line_after((d for p, d in diffs if p == place), line)
                    self._at_head[place, built] = line
                    yield "line", files[place], built
