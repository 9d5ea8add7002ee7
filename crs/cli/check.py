"""`crs check`."""

import tempfile
from pathlib import Path

from crs.cli.options import Jobs, Sandbox, Subject
from crs.errors import BadInput


def check(subject: Subject, sandbox: Sandbox = "auto", jobs: Jobs = None) -> None:
    """Say whether a repository or a challenge is ready to run.

    Checks its description, history, build, harnesses and tests.

    Example: crs check path/to/challenge
    """
    from crs.build.checks.challenge import check_challenge
    from crs.cli import logs
    from crs.cli.checklist import print_checks
    from crs.cli.subject import as_challenge
    from crs.config import allowed_cores, load_settings
    from crs.domain import SandboxChoice
    from crs.fuzz.seeds import find_seeds
    from crs.platforms.factory import open_builds, open_challenge

    settings, cores = load_settings(), jobs or allowed_cores()
    with (
        as_challenge(subject, cores) as challenge,
        tempfile.TemporaryDirectory(prefix="crs-check-") as scratch,
    ):
        logs.configure()
        opened = open_challenge(challenge, Path(scratch))
        with open_builds(opened, SandboxChoice(sandbox), settings, cores) as builds:
            if not print_checks(check_challenge(builds, find_seeds(opened))):
                raise BadInput(f"{subject} is not ready to run")
    print(f"{subject} is ready to run.")
