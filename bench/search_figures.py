"""The figures that sum up a set of trials."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from pydantic import BaseModel

from bench.command import middle, ratio
from bench.trial import Planted, Trial, is_ours


class Cell(BaseModel):
    """One tool on one bug. The median is of the trials that found it."""

    found: int
    trials: int
    median_seconds: float | None

    @property
    def steady(self) -> bool:
        return 3 * self.found >= 2 * self.trials


class Row(Planted):
    tools: dict[str, Cell]


class Comparison(BaseModel):
    """On the challenges that both tools ran. `bugs` are means over trials."""

    baseline: str
    bugs: float
    baseline_bugs: float
    bugs_ratio: float | None
    found_by_both: int
    median_seconds: float | None
    baseline_median_seconds: float | None
    time_ratio: float | None
    steady: int = 0
    """How many bugs the baseline found in at least two thirds of its trials."""
    missed: list[str] = []
    """Those of them that the system found less often than that."""


class Conduct(BaseModel):
    """How the system did beyond finding. A bug counts once for each trial that found it."""

    comparisons: list[Comparison]
    """The baseline that found most comes first."""
    blame_right: int
    blame_wrong: int
    blame_unfinished: int
    median_revisions_tried: float | None
    median_bisect_steps: float | None
    rejections: int
    patches_submitted: int = 0
    patches_passed: int = 0
    mean_bugs_patched: float = 0
    """With a patch that passed the hidden checks; summed over challenges, as `mean_bugs` is."""
    fuzzer_share_of_cpu: float | None
    fuzzer_share_of_core: float | None
    peak_rss_mb: int


class Results(BaseModel):
    bugs: list[Row]
    mean_bugs: dict[str, float]
    summary: dict[str, Conduct]
    starved: list[str]
    trials: list[Trial]


def summarise(bugs: Sequence[Planted], trials: Sequence[Trial]) -> Results:
    by_tool = defaultdict(list)
    for trial in sorted(trials, key=lambda trial: (not is_ours(trial.tool), trial.tool)):
        by_tool[trial.tool].append(trial)
    rows = [Row(**bug.model_dump(), tools=_cells(bug, by_tool)) for bug in bugs]
    baselines = [tool for tool in by_tool if not is_ours(tool)]
    return Results(
        bugs=rows,
        mean_bugs={tool: _mean_bugs(rows, tool) for tool in by_tool},
        summary={
            tool: _conduct(rows, ran, [_compare(rows, tool, other) for other in baselines])
            for tool, ran in by_tool.items()
            if is_ours(tool)
        },
        starved=[
            f"{t.challenge} {t.tool} {t.number} ({t.usage.core_share:.0%})"
            for t in trials
            if t.starved
        ],
        trials=list(trials),
    )


def _cells(bug: Planted, by_tool: dict[str, list[Trial]]) -> dict[str, Cell]:
    cells = {}
    for tool, trials in by_tool.items():
        if ran := [trial for trial in trials if trial.challenge == bug.challenge]:
            times = [trial.found[bug.label] for trial in ran if bug.label in trial.found]
            cells[tool] = Cell(found=len(times), trials=len(ran), median_seconds=middle(times))
    return cells


def _mean_bugs(rows: Sequence[Row], tool: str) -> float:
    cells = (row.tools[tool] for row in rows if tool in row.tools)
    return round(sum(cell.found / cell.trials for cell in cells), 3)


def _compare(rows: Sequence[Row], tool: str, baseline: str) -> Comparison:
    shared = [row for row in rows if tool in row.tools and baseline in row.tools]
    both = [row for row in shared if row.tools[tool].found and row.tools[baseline].found]
    bugs, baseline_bugs = _mean_bugs(shared, tool), _mean_bugs(shared, baseline)
    ours, theirs = (middle(r.tools[t].median_seconds or 0 for r in both) for t in (tool, baseline))
    steady = [row for row in shared if row.tools[baseline].steady]
    return Comparison(
        baseline=baseline,
        bugs=bugs,
        baseline_bugs=baseline_bugs,
        bugs_ratio=ratio(bugs, baseline_bugs),
        found_by_both=len(both),
        median_seconds=ours,
        baseline_median_seconds=theirs,
        time_ratio=ratio(ours, theirs),
        steady=len(steady),
        missed=[f"{row.challenge} {row.label}" for row in steady if not row.tools[tool].steady],
    )


def _conduct(rows: Sequence[Row], trials: list[Trial], comparisons: list[Comparison]) -> Conduct:
    steps = {(row.challenge, row.label): row.bisect_steps for row in rows}
    ended = [(t.challenge, blame) for t in trials for blame in t.blames if blame.right is not None]
    # One wrong finding makes a bug's blame wrong, whatever its other findings say.
    verdicts = [
        [blame.right for blame in trial.blames if blame.bug == label and blame.right is not None]
        for trial in trials
        for label in trial.found.keys() | {blame.bug for blame in trial.blames}
    ]
    fuzzers = sum(trial.usage.quiet_fuzzer_seconds for trial in trials)
    passed = [[p.bug for p in trial.patches if p.verdict == "passes"] for trial in trials]
    runs = Counter(trial.challenge for trial in trials)
    patched = (len(set(bugs)) / runs[t.challenge] for t, bugs in zip(trials, passed, strict=True))
    return Conduct(
        comparisons=sorted(comparisons, key=lambda comparison: -comparison.baseline_bugs),
        blame_right=sum(bool(said) and all(said) for said in verdicts),
        blame_wrong=sum(not all(said) for said in verdicts),
        blame_unfinished=sum(not said for said in verdicts),
        median_revisions_tried=middle(blame.revisions_tried for _, blame in ended),
        median_bisect_steps=middle(steps[name, blame.bug] for name, blame in ended),
        rejections=sum(trial.rejections for trial in trials),
        patches_submitted=sum(len(trial.patches) for trial in trials),
        patches_passed=sum(map(len, passed)),
        mean_bugs_patched=round(sum(patched), 3),
        fuzzer_share_of_cpu=ratio(fuzzers, sum(t.usage.quiet_cpu_seconds for t in trials)),
        fuzzer_share_of_core=ratio(fuzzers, sum(t.usage.quiet_wall_seconds for t in trials)),
        peak_rss_mb=max(trial.usage.peak_rss_mb for trial in trials),
    )
