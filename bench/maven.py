"""A recipe's pinned jars, and what Maven needs to build its project offline."""

import hashlib
import re
import shutil
import tempfile
import zipfile
from html import escape
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from bench import upstream
from bench.errors import BenchError
from crs.config import load_settings
from crs.errors import CrsError
from crs.platforms.jvm import maven_central as central

MAVEN_TIMEOUT_SECONDS = 3600
# These say when and where a file came from. Offline, Maven refuses one of another origin.
_DOWNLOAD_RECORDS = (
    "_remote.repositories",
    "resolver-status.properties",
    "*.lastUpdated",
    "*.sha1",
)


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
        kept = upstream.kept(artifact.jar.file, artifact.sha256)
        return kept or central.fetch(artifact.jar, load_settings().maven_url)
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


def dependencies(project: Path, arguments: list[str]) -> Path:
    """A cached Maven repository with all that `mvn ARGUMENTS` downloads in a copy of `project`.

    Plugins resolve more as they run, so only a real build fetches everything.
    """
    key = hashlib.sha256("\0".join(arguments).encode())
    for pom in sorted(project.rglob("pom.xml")):
        key.update(pom.read_bytes())
    kept = upstream.cache_folder().resolve() / f"{project.name}-maven-{key.hexdigest()[:16]}"
    if kept.is_dir():
        return kept
    kept.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=kept.parent) as scratch:
        copy, repository = Path(scratch, "project"), Path(scratch, "repository")
        shutil.copytree(project, copy)
        repository.mkdir()
        argv = ["mvn", "--batch-mode", "--quiet", "--strict-checksums"]
        argv += [f"-Dmaven.repo.local={repository}", *_mirror(Path(scratch)), *arguments]
        failure = f"Maven cannot fetch the dependencies of {project.name}"
        done = upstream.run_downloader(argv, copy, MAVEN_TIMEOUT_SECONDS, failure)
        if done.returncode != 0:
            errors = re.findall(r"\[(?:ERROR|FATAL)\] +([^[\s].*)", done.stdout)
            cause = " ".join(errors[:2]) or done.stderr.strip() or f"exit {done.returncode}"
            raise BenchError(f"{failure}: {cause}")
        for pattern in _DOWNLOAD_RECORDS:
            for record in list(repository.rglob(pattern)):
                record.unlink()
        if not kept.is_dir():  # Another process may have been quicker.
            repository.rename(kept)
    return kept


def _mirror(scratch: Path) -> list[str]:
    """Maven's arguments for downloading from `CRS_MAVEN_URL`, if that is set."""
    if not (url := load_settings().maven_url):
        return []
    settings = scratch / "settings.xml"
    settings.write_text(
        "<settings><mirrors><mirror><id>central</id><mirrorOf>central</mirrorOf>"
        f"<url>{escape(url)}</url></mirror></mirrors></settings>"
    )
    return ["--settings", str(settings)]
