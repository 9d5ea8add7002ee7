"""Times a second run in one output folder, after a harmless commit to one file."""

import tempfile
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

from bench import meter, product
from bench.command import save
from bench.errors import BenchError
from bench.large_builds import changed_files
from bench.large_results import PullRequest, Start, builds_in
from bench.large_runs import Report, watched
from bench.rig import bugs_of, git
from crs.platforms.factory import open_challenge
from crs.store import safe_fs
from crs.vcs.base_branch import BRANCH


def measure(made: Path, folder: Path, seconds: int) -> PullRequest:
    """The first run is kept, so that measuring again costs only a second one."""
    out, first = folder / "out", folder / "first.json"
    if not first.exists():
        safe_fs.remove(folder)
        safe_fs.copy(made / "challenge", folder / "challenge")
        save(first, _first_run(folder, seconds))
    file = _open_pull_request(made, folder / "challenge")

    def milestones(report: Report) -> Iterator[str]:
        if any(stats["executions"] for stats in report["fuzzing"]):
            yield "input"
        if any(s["executions"] > s["provisional_executions"] for s in report["fuzzing"]):
            yield "end"

    usage, starts = _run(folder, seconds, milestones)
    return PullRequest(
        version=product.version(),
        file=file,
        first=Start.model_validate_json(first.read_bytes()),
        second=starts["input"],
        confirmed=starts["end"],
        builds=[each for each in builds_in(out / "scratch", usage.started) if each.time >= 0],
    )


def _first_run(folder: Path, seconds: int) -> Start:
    """It ends once it has all that a whole run would leave for the next: a fuzzing build."""

    def milestones(report: Report) -> Iterator[str]:
        if any(stats["executions"] for stats in report["fuzzing"]):
            yield "input"
            made = builds_in(folder / "out" / "scratch")
            # Java has no build of its own for fuzzing.
            if any(b.variant == "fuzz" for b in made) or (folder / "out/scratch/jazzer").exists():
                yield "end"

    return _run(folder, seconds, milestones)[1]["input"]


def _run(
    folder: Path, seconds: int, milestones: Callable[[Report], Iterator[str]]
) -> tuple[meter.Usage, dict[str, Start]]:
    usage, reached = watched(folder, folder / "out", seconds, [], milestones, {})
    if "end" not in reached:
        raise BenchError(f"the run did not get far enough in {seconds} s; see {folder}/out.log")
    return usage, {
        name: Start(seconds=at, cpu_seconds=round(usage.cpu_until(usage.started + at), 1))
        for name, at in reached.items()
    }


def _open_pull_request(made: Path, root: Path) -> str:
    """Commit a new variable to the longest function of a file in a harness. Returns that file."""
    with tempfile.TemporaryDirectory() as scratch:
        challenge = open_challenge(made / "challenge", Path(scratch))
        (history,) = challenge.sources.values()
    repository = root / "src" / history.name
    git(repository, "reset", "--quiet", "--hard", history.head)
    git(repository, "branch", "--force", BRANCH, history.head)
    path = changed_files(repository, bugs_of(made)[0])[0]
    file = challenge.parse(path, (repository / path).read_bytes())
    functions = file.captures(file.language.functions) if file.language else []
    bodies = [f.child_by_field_name("body") for f in functions if "constructor" not in f.type]
    if not (body := max(filter(None, bodies), key=lambda b: len(b.text or b""), default=None)):
        raise BenchError(f"{path} has no function to change")
    # No cache has seen it, and no compiler drops it.
    number = uuid.uuid4().int % 10**9
    line = f"\nvolatile int pull_request __attribute__((unused)) = {number};"
    line = f"\nint pullRequest = {number};" if path.endswith(".java") else line
    at = body.start_byte + 1
    (repository / path).write_bytes(file.data[:at] + line.encode() + file.data[at:])
    git(repository, "commit", "--quiet", "--message", "Add a variable", "--", path)
    return path
