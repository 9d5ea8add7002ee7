"""What one job leaves for the next in GitHub's cache."""

import hashlib
import json
import os
from pathlib import Path

from action.job import Job
from crs.store import safe_fs
from crs.store.output_folder import CACHES

_CHECKOUT = Path(__file__).parents[1]
_PACKAGES = Path("/var/lib/dpkg/status")


def paths(job: Job) -> list[Path]:
    """Anyone who can open a pull request can read a cache, so a public one has no findings."""
    kept = [job.out / "state/lock", corpus(job)] if job.public else [job.out / "state"]
    return [job.out / "scratch", *kept]


def corpus(job: Job) -> Path:
    """Unlike the run's own corpus, this one takes no input that crashes the unpatched code."""
    return job.folder / "corpus"


def drop_builds(job: Job) -> None:
    """Generated harnesses stay, since findings and corpora belong to them."""
    for name in CACHES:
        if name != "challenge.generated":
            safe_fs.remove(job.out / "scratch" / name)


def restore_keys(job: Job) -> tuple[str, str]:
    """The prefix of the caches that these very tools made, and that of all the job's caches."""
    digest = hashlib.sha256(_PACKAGES.read_bytes() if _PACKAGES.exists() else b"")
    for file in (_CHECKOUT / "uv.lock", *safe_fs.walk(_CHECKOUT / "crs")):
        if file.suffix != ".pyc":
            digest.update(file.read_bytes())
    prefix = f"crs.{job.name}.{os.environ['RUNNER_ARCH']}."
    return f"{prefix}{digest.hexdigest()[:16]}.", prefix


def key(job: Job) -> str:
    """A cache cannot be replaced, so each run saves its own."""
    return restore_keys(job)[0] + "{GITHUB_RUN_ID}-{GITHUB_RUN_ATTEMPT}".format_map(os.environ)


def prune(job: Job, started: float) -> None:
    """Keep the unpatched builds that this run used. The rest is large, and seldom needed again."""
    kept = {path.name for path in job.out.glob("state/corpus/*/*")}
    for path in safe_fs.walk(corpus(job)):
        if path.name not in kept:  # The run has pruned it.
            path.unlink()
    scratch = job.out / "scratch"
    for name in ("workspaces", "mirrors"):
        safe_fs.remove(scratch / name)
    log = scratch / "builds.jsonl"
    made = map(json.loads, log.read_text().splitlines() if log.exists() else ())
    unwanted = {build["key"] for build in made if build["patches"] or build["commit"]}
    for folder in scratch.glob("builds/*"):
        if folder.name in unwanted or folder.stat().st_mtime < started:
            safe_fs.remove(folder)
    safe_fs.remove(log)
