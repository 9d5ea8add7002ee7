"""What the local sandbox needs for a Java challenge."""

import shutil
from pathlib import Path

from crs.challenge import local
from crs.challenge.doctor import Check

_INSTALL = "Run `sudo apt-get install {}`."


def java_checks(search_path: str = local.SYSTEM_PATH) -> list[Check]:
    """A runtime alone is not enough: Jazzer attaches to its own JVM, and harnesses are compiled."""
    return [
        _visible("javac", "JDK", "default-jdk-headless", search_path),
        _visible("mvn", "Maven", "maven", search_path).but(required=False),
    ]


def _visible(program: str, name: str, package: str, search_path: str) -> Check:
    """Of the host's programs, the sandbox sees only those under /usr."""
    found = shutil.which(program, path=search_path)
    real = Path(found).resolve() if found else None
    if real and real.is_relative_to("/usr"):
        return Check(name=name, ok=True, detail=str(real))
    elsewhere = real or shutil.which(program)
    detail = f"the sandbox cannot use {elsewhere}" if elsewhere else f"{program} was not found"
    return Check(name=name, ok=False, detail=detail, remedy=_INSTALL.format(package))
