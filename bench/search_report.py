"""The results of `bench.search`, as JSON, Markdown and a plot."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path

from matplotlib.figure import Figure

from bench.command import save, shown, table
from bench.search_figures import Cell, Conduct, Results, summarise
from bench.trial import Planted, Trial


def write(bugs: Sequence[Planted], trials: Sequence[Trial], stem: Path) -> str:
    """Write the files, and return the Markdown."""
    results = summarise(bugs, trials)
    save(stem.with_suffix(".json"), results)
    text = "\n\n".join(_sections(results)) + "\n"
    stem.with_suffix(".md").write_text(text)
    figure = _plot(results)
    for suffix in (".png", ".svg"):
        figure.savefig(stem.with_suffix(suffix), dpi=150)
    return text


def _sections(results: Results) -> Iterator[str]:
    tools = list(results.mean_bugs)
    by_cpu = all(trial.clock == "cpu" for trial in results.trials)
    unit = "CPU seconds" if by_cpu else "seconds"
    yield f"Each cell gives the trials that found the bug, and their median {unit} to it."
    rows = [
        [f"{bug.challenge} {bug.label}", bug.kind, *(_cell(bug.tools.get(tool)) for tool in tools)]
        for bug in results.bugs
    ]
    total = ["Mean bugs a trial", "", *(f"{results.mean_bugs[tool]:.1f}" for tool in tools)]
    yield table(["Bug", "Kind", *tools], [*rows, total])
    for tool, conduct in results.summary.items():
        # A trial that ends at its find has no blame or patch to show.
        figures = [*_comparisons(conduct), *(() if by_cpu else _figures(conduct))]
        yield table([tool, "Figure"], figures)
        if len({trial.version for trial in results.trials if trial.tool == tool}) > 1:
            yield f"The trials of {tool} are from different versions of its code."
    if results.starved:
        yield f"These trials got under 90% of their core: {', '.join(results.starved)}."
    if strays := [f"{t.challenge} {t.tool} {t.number}" for t in results.trials if t.unattributed]:
        yield f"These trials have crashes that are no planted bug's: {', '.join(strays)}."


def _cell(cell: Cell | None) -> str:
    if cell is None:
        return "not run"
    seconds = f", {cell.median_seconds:.1f} s" if cell.median_seconds is not None else ""
    return f"{cell.found} of {cell.trials}{seconds}"


def _comparisons(conduct: Conduct) -> Iterator[list[str]]:
    for c in conduct.comparisons:
        yield [
            f"Bugs, against {c.baseline}",
            f"{c.bugs:.1f} to {c.baseline_bugs:.1f}; ratio {shown(c.bugs_ratio, '.2f')}",
        ]
        times = f"{shown(c.median_seconds)} to {shown(c.baseline_median_seconds)}"
        yield [
            f"Median seconds to the {c.found_by_both} bugs that {c.baseline} found too",
            f"{times}; ratio {shown(c.time_ratio, '.2f')}",
        ]
        missed = f"; not {', '.join(c.missed)}" if c.missed else ""
        yield [
            f"Found in 2 of 3 trials, of the bugs that {c.baseline} found so often",
            f"{c.steady - len(c.missed)} of {c.steady}{missed}",
        ]


def _figures(conduct: Conduct) -> Iterator[list[str]]:
    blames = (conduct.blame_right, conduct.blame_wrong, conduct.blame_unfinished)
    yield ["Blame right, wrong, unfinished", ", ".join(map(str, blames))]
    yield [
        "Median revisions tried, against `git bisect`",
        f"{shown(conduct.median_revisions_tried)} to {shown(conduct.median_bisect_steps)}",
    ]
    yield ["Rejections", str(conduct.rejections)]
    if conduct.patches_submitted:
        passed = f"{conduct.patches_passed} of {conduct.patches_submitted}"
        bugs = f"{conduct.mean_bugs_patched:.1f} bugs a trial"
        yield ["Submitted patches that passed the hidden checks", f"{passed}; {bugs}"]
    shares = (conduct.fuzzer_share_of_core, conduct.fuzzer_share_of_cpu)
    yield [
        "Fuzzers' share of the core, and of the CPU received, with nothing else at work",
        ", ".join(shown(share, ".0%") for share in shares),
    ]
    yield ["Peak memory of the coordinating process", f"{conduct.peak_rss_mb} MB"]


def _plot(results: Results) -> Figure:
    """Each bug is a step at its median time, as high as the share of trials that found it."""
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    end = max(trial.seconds for trial in results.trials)
    for tool in results.mean_bugs:
        cells = [bug.tools[tool] for bug in results.bugs if tool in bug.tools]
        finds = sorted((c.median_seconds or 0, c.found / c.trials) for c in cells if c.found)
        counts = list(accumulate([0, *(weight for _, weight in finds), 0]))
        axes.step([0, *(seconds for seconds, _ in finds), end], counts, where="post", label=tool)
    axes.set(xlabel="Seconds on one core", xlim=(0, end), ylim=(0, len(results.bugs) * 1.03))
    axes.set_ylabel(f"Bugs found of {len(results.bugs)}, mean over trials")
    axes.grid(alpha=0.3)
    axes.legend(loc="best")
    return figure
