"""Jars from Maven Central, pinned by SHA-256 and cached."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

import httpx2

from crs.errors import BrokenEnvironment, headline
from crs.store.files import write_atomically

_CENTRAL = "https://repo.maven.apache.org/maven2"
_SECONDS = 120


@dataclass(frozen=True)
class Artifact:
    """A jar's Maven coordinates, and its pinned digest."""

    group: str
    name: str
    version: str
    sha256: str
    classifier: str = ""

    @property
    def file(self) -> str:
        return "-".join(filter(None, (self.name, self.version, self.classifier))) + ".jar"

    @property
    def path(self) -> Path:
        """Its place in a Maven repository."""
        return Path(*self.group.split("."), self.name, self.version, self.file)


JAZZER = Artifact(
    "com.code-intelligence",
    "jazzer",
    "0.30.0",
    "8bdeac017bcd3d9473c9772fac62111c4df830188571def1d001a1b743a62b2f",
)
JAZZER_API = Artifact(
    "com.code-intelligence",
    "jazzer-api",
    "0.30.0",
    "d36a725cfedcb7f3590206866cc2836f84d12afccf7c98912f5c720e4d2208d7",
)
ASM = tuple(
    Artifact("org.ow2.asm", name, "9.8", digest)
    for name, digest in (
        ("asm", "876eab6a83daecad5ca67eb9fcabb063c97b5aeb8cf1fca7a989ecde17522051"),
        ("asm-tree", "14b7880cb7c85eed101e2710432fc3ffb83275532a6a894dc4c4095d49ad59f1"),
        ("asm-analysis", "e640732fbcd3c6271925a504f125e38384688f4dfbbf92c8622dfcee0d09edb9"),
    )
)
"""The bytecode library. The copy inside Jazzer lacks its analyses."""


def cached_path(artifact: Artifact) -> Path:
    base = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return base / "crs" / "maven" / artifact.file


def fetch(artifact: Artifact, mirror: str) -> Path:
    """The verified jar. `mirror` is `CRS_MAVEN_URL`, or empty for Maven Central itself."""
    path = cached_path(artifact)
    if path.is_file() and _digest(path.read_bytes()) == artifact.sha256:
        return path
    url = f"{(mirror or _CENTRAL).rstrip('/')}/{artifact.path}"
    try:
        data = httpx2.get(url, timeout=_SECONDS, follow_redirects=True).raise_for_status().content
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        remedy = f"Put the file at {path}, or set CRS_MAVEN_URL"
        raise BrokenEnvironment(f"cannot download {url}: {headline(error)}. {remedy}") from None
    if (found := _digest(data)) != artifact.sha256:
        raise BrokenEnvironment(f"{url} has SHA-256 {found}, but {artifact.sha256} is pinned")
    try:
        write_atomically(path, data)
    except OSError as error:
        raise BrokenEnvironment(f"cannot write {path}: {error.strerror}") from None
    return path


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
