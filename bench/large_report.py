"""The results of `bench.large` as a Markdown table, each figure beside its target."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import inf
from statistics import median

from bench.command import shown, table
from bench.large_results import Candidates, Plain, PovRun, PullRequest, Results, Run, Start, Timed

RUN_SECONDS = 3600
TIMES_BY_HAND = 1.5
SHARE_OF_BUILD = 1 / 20
BUILDS_TO_FIRST_INPUT = 1.2
PULL_REQUEST_SECONDS = 30
SCRIPT_RUNS, SCRIPT_RUNS_PER_BUG = 3, 3
POV_BUILDS, POV_SUITES = 3, 2

Rows = Iterator[tuple[str, str]]


def render(results: Sequence[Results]) -> str:
    columns = [dict(rows(each)) for each in results]
    names = dict.fromkeys(name for column in columns for name in column)
    lines = ([name, *(column.get(name, "not run") for column in columns)] for name in names)
    return table(["Seconds, on one core", *(each.name for each in results)], lines)


def rows(results: Results) -> Rows:
    """Each row's name and cell, for what has been measured."""
    if plain := results.plain:
        yield "Plain build", _timed(plain.build)
        yield "Test suite", _timed(plain.suite) + ("" if plain.suite_passed else "; it failed")
    if results.run:
        yield from _search(results.run, plain)
        yield from _scripts(results.run)
    if hidden := results.hidden:
        passed = sum(patch.verdict == "passes" for patch in hidden.patches)
        yield "Sent patches that pass the hidden checks", f"{passed} of {len(hidden.patches)}"
    if results.candidates:
        yield from _candidates(results.candidates, plain)
    if results.pull_request:
        yield from _pull_request(results.pull_request, plain)
    if results.povs:
        yield from _povs(results.povs, plain)


def _search(run: Run, plain: Plain | None) -> Rows:
    usage, planted = run.usage, set(run.planted)
    yield "Run", f"{usage.wall_seconds:.0f}, with {usage.core_share:.0%} of the core"
    yield "Accepted discoveries", _events(run.discoveries, planted)
    yield "Accepted patches", _events(run.patches, planted)
    yield (
        f"**First accepted patch**, within {RUN_SECONDS} s",
        _against(min(run.patches.values(), default=inf), RUN_SECONDS),
    )
    right, missing = sum(blame in planted for blame in run.blames), run.blames.count(None)
    other = len(run.blames) - right - missing
    yield "Findings blamed on a planted commit, another, none", f"{right}, {other}, {missing}"
    yield "Rejections", str(run.rejections)
    ready = (build.time for build in run.builds if build.variant == "fuzz" and build.ok)
    yield "Fuzzing build ready", shown(next(ready, None))
    yield (
        f"**First input**, within {BUILDS_TO_FIRST_INPUT} plain builds",
        _against(_or_never(run.first_input), _worth(plain, BUILDS_TO_FIRST_INPUT)),
    )


def _scripts(run: Run) -> Rows:
    if not run.builds:
        return
    reasons = Counter(b.reason.partition("\n")[0] for b in run.builds if b.how == "script")
    scripted, planned = reasons.total(), reasons.pop("", 0)
    limit = SCRIPT_RUNS + SCRIPT_RUNS_PER_BUG * len(run.discoveries)
    target = f"at most {SCRIPT_RUNS} + {SCRIPT_RUNS_PER_BUG} a discovered bug"
    yield f"**Runs of the script**, {target}", _against(scripted, limit, ".0f")
    yield "The same, without fallbacks", _against(planned, limit, ".0f")
    fallbacks = "; ".join(f"{count}: {why}" for why, count in reasons.most_common())
    yield "Fallbacks to the script", fallbacks.replace("|", "/") or "0"
    yield "Replayed builds", str(len(run.builds) - scripted)


def _candidates(measured: Candidates, plain: Plain | None) -> Rows:
    candidates = measured.candidates
    seconds = median(each.seconds for each in candidates)
    yield "Warm-up candidate", f"{measured.warm_up.seconds:.2f}"
    yield (
        "Each candidate / by hand",
        ", ".join(
            f"{each.bug} {each.seconds:.2f} / {shown(each.by_hand, '.2f')}"
            + (f" ({each.how})" if each.how not in (None, "incremental") else "")
            for each in candidates
        ),
    )
    if ratios := [each.seconds / each.by_hand for each in candidates if each.by_hand]:
        name = f"**Median of candidate / by hand**, at most {TIMES_BY_HAND}"
        yield name, _against(median(ratios), TIMES_BY_HAND, ".2f")
    yield (
        "**Median candidate**, within a twentieth of a plain build",
        _against(seconds, _worth(plain, SHARE_OF_BUILD), ".2f"),
    )


def _pull_request(measured: PullRequest, plain: Plain | None) -> Rows:
    second = measured.second
    yield "First input of a first run", _timed(measured.first)
    yield "The same, of a second run with one file changed", _timed(second)
    name = f"**Second run's first input**, within {PULL_REQUEST_SECONDS} s"
    yield name, _against(second.seconds, PULL_REQUEST_SECONDS)
    if plain:
        yield "The same, in plain builds", f"{second.seconds / plain.build.seconds:.2f}"
    yield "Its first input after the script has built the head", _timed(measured.confirmed)


def _povs(povs: Sequence[PovRun], plain: Plain | None) -> Rows:
    limit = _worth(plain, POV_BUILDS, POV_SUITES)
    yield (
        "Given its PoV: blamed / verified / accepted",
        ", ".join(
            f"{pov.bug} "
            + " / ".join(shown(at, ".0f") for at in (pov.blamed, pov.verified, pov.accepted))
            for pov in povs
        ),
    )
    target = f"within {POV_BUILDS} plain builds and {POV_SUITES} suites"
    yield f"**Median verified patch**, {target}", _against(_median(p.verified for p in povs), limit)
    if all(pov.first_built is not None for pov in povs):
        later = (pov.verified and pov.verified - (pov.first_built or 0) for pov in povs)
        yield "The same, from the end of the first build", _against(_median(later), limit)


def _worth(plain: Plain | None, builds: float, suites: float = 0) -> float | None:
    """The seconds of that many plain builds and runs of the suite."""
    return builds * plain.build.seconds + suites * plain.suite.seconds if plain else None


def _against(value: float, limit: float | None, form: str = ".1f") -> str:
    figure = "never" if value == inf else format(value, form)
    if limit is None:
        return figure
    return f"{figure} of {limit:{form}}: {'met' if value <= limit else 'MISSED'}"


def _events(times: Mapping[str, float], planted: set[str]) -> str:
    listed = ", ".join(f"{name[:12]} {seconds:.0f}" for name, seconds in times.items())
    return f"{len(planted & times.keys())} of {len(planted)}" + (f": {listed}" if listed else "")


def _median(times: Iterable[float | None]) -> float:
    return median(map(_or_never, times))


def _or_never(seconds: float | None) -> float:
    return inf if seconds is None else seconds


def _timed(timed: Timed | Start) -> str:
    return f"{timed.seconds:.1f} ({timed.cpu_seconds:.1f} of CPU)"
