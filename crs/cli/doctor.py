"""`crs doctor`."""

from crs.errors import BrokenEnvironment


def doctor() -> None:
    """Say what this machine lacks, and how to get it.

    Example: crs doctor
    """
    from crs.challenge import doctor as checks
    from crs.cli.checklist import print_checks
    from crs.config import allowed_cores, load_settings

    load_settings()
    print(f"Every run ({allowed_cores()} cores allowed)")
    common = print_checks(checks.common_checks(), "  ")
    print("The local sandbox")
    local = print_checks(checks.local_checks(), "  ") and print_checks(
        [checks.sanitizer_check()], "  "
    )
    print("The Docker sandbox")
    found = checks.docker_checks()
    print_checks((check.but(required=not local) for check in found), "  ")
    usable = ["local"] * local + ["Docker"] * all(check.ok for check in found)
    if not (common and usable):
        raise BrokenEnvironment("this machine cannot run a challenge yet")
    print(f"Ready, with the {' or the '.join(usable)} sandbox.")
