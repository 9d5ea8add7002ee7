"""Whether the project's code in a harness was compiled with a sanitizer.

That the runtime is linked shows nothing: the harness's own file brings it in.
"""

from crs.build.manager import BuildManager
from crs.build.project_tests.results import listed
from crs.sandbox.host_checks import Check


def check_sanitized(builds: BuildManager, key: str, name: str) -> Check:
    """A competition's challenge may leave a library plain on purpose, but not all of its code."""
    check = Check(name=name, ok=True, detail="")
    made_by_init = builds.challenge.project.made_by_init
    if (contents := builds.contents()) is None:
        return check
    if not (units := contents.units.get(key)):
        detail = "its sanitizer was not checked, as no compile of the project's code was traced"
        return check.replace(ok=not made_by_init, required=False, detail=detail)
    if not (plain := sorted({unit.path for unit in units if not unit.sanitized})):
        return check.replace(detail=f"the project's units in it are sanitized: {len(units)}")
    detail = f"no sanitizer was compiled into {listed(plain, 3)}, so bugs there go unseen"
    if made_by_init:
        detail += (
            ". Have the build use $CC and $CFLAGS and keep its environment, "
            "and run `crs init` again"
        )
    return check.replace(
        ok=False, required=made_by_init or not any(u.sanitized for u in units), detail=detail
    )
