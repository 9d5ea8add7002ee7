"""Which of an image's packages this machine lacks."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from crs import process
from crs.build.diagnosis.dockerfile_packages import packages_of
from crs.errors import BadInput


def missing_for_challenge(root: Path) -> str:
    """A warning about the Dockerfile of a challenge, or nothing. A build may work all the same."""
    path = root / "Dockerfile"
    if not (path.is_file() and path.resolve().is_relative_to(root.resolve())):
        return ""
    try:
        return missing_warning(packages_of(root))
    except BadInput as error:
        return f"the Dockerfile's packages are not checked: {error}"


def missing_warning(packages: Sequence[str]) -> str:
    """Names those that are not installed, with the command that installs them."""
    if not packages:
        return ""
    if not (shutil.which("dpkg-query") and shutil.which("apt-cache")):
        return f"see that this machine has the Dockerfile's Debian packages: {' '.join(packages)}"
    installed = _installed()
    if not (missing := [name for name in packages if name not in installed]):
        return ""
    # One name that apt does not know would fail the whole command.
    policy = process.run(["apt-cache", "policy", "--", "dpkg", *missing], process.Limits(60)).text
    has_lists = re.search(r"(?m) Packages$", policy)
    foreign = [name for name in missing if has_lists and f"\n{name}:\n" not in f"\n{policy}"]
    warning = f"this machine lacks packages that the Dockerfile installs: {' '.join(missing)}."
    if known := " ".join(name for name in missing if name not in foreign):
        warning += f" Run `sudo apt-get update && sudo apt-get install {known}`."
    if foreign:
        warning += f" Its apt does not offer {' '.join(foreign)}."
    return warning


def _installed() -> set[str]:
    """With the names that packages provide besides their own."""
    query = ["dpkg-query", "-W", "-f", "${db:Status-Status},${Package},${Provides}\n"]
    rows = (line.split(",") for line in process.run(query, process.Limits(60)).text.splitlines())
    return {
        name
        for state, *names in rows
        if state == "installed"
        for n in names
        for name in n.split()[:1]
    }
