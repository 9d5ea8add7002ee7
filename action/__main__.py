"""`action/step prepare`, `run` and `gate`."""

import os
import subprocess
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from action import cache, checkout
from action.job import Job, annotate, set_output
from crs.cli.run import FINDINGS, INCOMPLETE
from crs.errors import BadInput, CrsError
from crs.store import safe_fs

_ENDED = (0, FINDINGS, INCOMPLETE)
_REASONS = {
    FINDINGS: "A finding fails the gate. See the job's summary.",
    INCOMPLETE: "The run is incomplete: a harness was not searched, or a crash is unexplained.",
}


def prepare() -> int:
    job = Job.from_environment()
    set_output("git-dir", checkout.git_dir(job))
    set_output("base", checkout.fetch_history(job))
    # An earlier step of the same name may have left its results.
    safe_fs.remove(job.folder)
    job.folder.mkdir()
    set_output("out", job.out)
    set_output("cache-paths", "\n".join(map(str, cache.paths(job))))
    set_output("cache-key", cache.key(job))
    set_output("restore-keys", "\n".join(cache.restore_keys(job)))
    return 0


def run() -> int:
    from action import results
    from crs.report.run_reader import open_run

    job = Job.from_environment()
    command = [sys.executable, "-P", "-m", "crs", "run", str(job.repository), *job.args]
    command += [f"--out={job.out}", f"--time={job.time}"]
    command += [f"--base={base}"] if (base := os.environ["BASE"]) else []
    command += ["--fail-on-finding"] if job.fail_on_finding else []
    if not os.environ["RESTORED_KEY"].startswith(cache.restore_keys(job)[0]):
        cache.drop_builds(job)  # Other tools made them.
    env = {**os.environ, "CRS_TRUST_CACHE": "1"}
    env |= {"CRS_EXTRA_CORPUS": str(cache.corpus(job))} if job.public else {}
    log = job.folder / "output.log"
    with log.open("wb") as file, _no_workflow_commands():
        started = log.stat().st_mtime
        output = file if job.public else None
        code = subprocess.call(
            command, cwd=job.repository, env=env, stdout=output, stderr=subprocess.STDOUT
        )
    set_output("exit-code", code)
    view = None
    with suppress(BadInput), open_run(job.out) as reader:  # It may have failed before it began.
        view = reader.view()
    if job.public and view and results.has_secrets(view.report):
        print("The log is not shown: it is public, and may describe a bug that is in a release.")
    elif job.public:
        with _no_workflow_commands():
            print(log.read_text(errors="replace"))
    # After an error the records may be an earlier run's, and no results would close every alert.
    if view and code in _ENDED:
        cache.prune(job, started)
        set_output("save", "true")
        results.publish(job, view)
    return 0


def gate() -> int:
    if os.environ["SARIF_OUTCOME"] == "failure":
        annotate(
            "warning",
            "Code scanning did not take the results. It must be enabled, and the job needs "
            "`security-events: write`. Set `upload-sarif: false` to do without it.",
        )
    if code := int(os.environ["EXIT_CODE"]):
        annotate("error", _REASONS.get(code, f"crs ended with exit code {code}."))
    return code


@contextmanager
def _no_workflow_commands() -> Iterator[None]:
    """The runner obeys lines that look like its commands, and a build may print anything."""
    token = uuid.uuid4().hex
    print(f"::stop-commands::{token}", flush=True)
    try:
        yield
    finally:
        print(f"\n::{token}::", flush=True)


if __name__ == "__main__":
    try:
        sys.exit({"prepare": prepare, "run": run, "gate": gate}[sys.argv[1]]())
    except CrsError as error:
        annotate("error", str(error))
        sys.exit(error.exit_code)
