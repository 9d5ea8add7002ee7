"""A recipe's pinned jars."""

import shutil
import zipfile
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from bench import upstream
from bench.errors import BenchError
from crs.challenge import maven as central
from crs.errors import CrsError


class Artifact(BaseModel):
    """A jar, as `GROUP:NAME:VERSION` or `GROUP:NAME:VERSION:jar:CLASSIFIER`."""

    model_config = ConfigDict(extra="forbid")

    maven: str = Field(pattern=r"^\w[\w.-]*(:\w[\w.-]*){2}(:jar:\w+)?$")
    sha256: str

    @property
    def jar(self) -> central.Artifact:
        group, name, version, *rest = self.maven.split(":")
        return central.Artifact(group, name, version, self.sha256, *rest[1:])


def fetch(artifact: Artifact) -> Path:
    """The verified jar: one that was put beside the tarballs, or else the product's own fetch."""
    try:
        return upstream.kept(artifact.jar.file, artifact.sha256) or central.fetch(artifact.jar)
    except CrsError as error:
        raise BenchError(str(error)) from None


def install(artifact: Artifact, repository: Path) -> None:
    path = repository / artifact.jar.path
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(fetch(artifact), path)


def unpack(jar: Path, dest: Path) -> None:
    """Extract a sources jar as a Maven project. Builds use the class path, so it is no module."""
    with zipfile.ZipFile(jar) as archive:
        names = [n for n in archive.namelist() if n.endswith(".java") and n != "module-info.java"]
        if not names:
            raise BenchError(f"{jar.name} holds no Java source; name its ':jar:sources'")
        archive.extractall(dest / "src" / "main" / "java", names)
