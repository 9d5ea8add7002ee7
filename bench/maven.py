"""Fetches pinned jars from Maven Central."""

import shutil
import zipfile
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from bench import upstream
from bench.errors import BenchError

_COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy"
_TIMEOUT_SECONDS = 600


class Artifact(BaseModel):
    """A jar, as `GROUP:NAME:VERSION` or `GROUP:NAME:VERSION:jar:CLASSIFIER`."""

    model_config = ConfigDict(extra="forbid")

    maven: str = Field(pattern=r"^\w[\w.-]*(:\w[\w.-]*){2}(:jar:\w+)?$")
    sha256: str

    @property
    def path(self) -> Path:
        """Its place in a Maven repository."""
        group, name, version, *rest = self.maven.split(":")
        return Path(*group.split("."), name, version, "-".join([name, version, *rest[1:]]) + ".jar")


def fetch(artifact: Artifact) -> Path:
    """Return the verified jar, downloading it unless it is cached."""
    name = artifact.path.name
    return upstream.cached(name, artifact.sha256, lambda scratch: _download(artifact, scratch))


def install(artifact: Artifact, repository: Path) -> None:
    path = repository / artifact.path
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(fetch(artifact), path)


def unpack(jar: Path, dest: Path) -> None:
    """Extract a sources jar as a Maven project. Builds use the class path, so it is no module."""
    with zipfile.ZipFile(jar) as archive:
        names = [n for n in archive.namelist() if n.endswith(".java") and n != "module-info.java"]
        if not names:
            raise BenchError(f"{jar.name} holds no Java source; name its ':jar:sources'")
        archive.extractall(dest / "src" / "main" / "java", names)


def _download(artifact: Artifact, scratch: Path) -> Path:
    command = ["mvn", "--batch-mode", "--quiet", _COPY, f"-Dartifact={artifact.maven}"]
    failure = f"cannot download {artifact.maven} with Maven"
    command.append(f"-DoutputDirectory={scratch}")
    result = upstream.run_downloader(command, scratch, _TIMEOUT_SECONDS, failure)
    if result.returncode != 0:
        errors = (line.partition("] ")[2] for line in result.stdout.splitlines() if "ERROR" in line)
        raise BenchError(f"{failure}: {next(errors, 'mvn failed')}")
    return scratch / artifact.path.name
