"""Fetches pinned upstream tarballs from Debian's source archive."""

import hashlib
import os
import subprocess
import tarfile
import tempfile
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from bench.errors import BenchError

DEFAULT_APT_SOURCE = (
    "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] "
    "http://deb.debian.org/debian bookworm main"
)
APT_TIMEOUT_SECONDS = 600


class Upstream(BaseModel):
    """A Debian source package, and the folder of its tarball that holds the project."""

    model_config = ConfigDict(extra="forbid")

    package: str
    tarball: str
    sha256: str
    root: str


class Debian(BaseModel):
    """The package's `.debian.tar`, and those of its patches that the import has applied."""

    model_config = ConfigDict(extra="forbid")

    tarball: str
    sha256: str
    patches: list[str]


def cache_folder() -> Path:
    return Path(os.environ.get("CRS_BENCH_CACHE") or Path.home() / ".cache" / "crs-bench")


def fetch_patches(upstream: Upstream, debian: Debian) -> dict[str, bytes]:
    """The listed files of `debian/patches`, by name."""
    tarball = fetch(upstream.model_copy(update=debian.model_dump(exclude={"patches"})))
    with tarfile.open(tarball) as archive:
        found = {
            member.name.partition("debian/patches/")[2]: content.read()
            for member in archive
            if member.isfile() and (content := archive.extractfile(member))
        }
    if missing := [name for name in debian.patches if name not in found]:
        raise BenchError(f"{debian.tarball} has no debian/patches/{missing[0]}")
    return {name: found[name] for name in debian.patches}


def fetch(upstream: Upstream) -> Path:
    """Return the verified tarball, downloading it unless it is cached."""
    if path := kept(upstream.tarball, upstream.sha256):
        return path
    cache = cache_folder()
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        downloaded = _download(upstream, Path(scratch).resolve())
        _verify(downloaded, upstream.sha256, "The download was discarded.")
        return downloaded.replace(cache / upstream.tarball)


def kept(name: str, sha256: str) -> Path | None:
    """The cache's verified file, if it has one of that name."""
    if not (path := cache_folder() / name).exists():
        return None
    _verify(path, sha256, f"Delete {path} to download it again.")
    return path


def unpack(tarball: Path, root: str, dest: Path) -> None:
    """Extract the regular files in the verified tarball's folder `root` into `dest`."""
    # Written out because Debian bookworm's Python 3.11.2 has no extraction filters.
    with tarfile.open(tarball) as archive:
        for member in archive:
            name = Path(member.name)
            content = archive.extractfile(member) if member.isfile() else None
            if content is None or not name.is_relative_to(root) or ".." in name.parts:
                continue
            path = dest / name.relative_to(root)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.read())
            path.chmod(0o755 if member.mode & 0o100 else 0o644)
    if not dest.is_dir():
        raise BenchError(f"{tarball.name} has no folder {root}")


def _verify(path: Path, sha256: str, advice: str) -> None:
    found = hashlib.sha256(path.read_bytes()).hexdigest()
    if found != sha256:
        raise BenchError(f"{path.name} has SHA-256 {found}, but {sha256} is pinned. {advice}")


def run_downloader(
    argv: list[str], scratch: Path, seconds: float, failure: str, env: dict[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    """Raises if it cannot start or takes too long. The exit code is the caller's to read."""
    try:
        return subprocess.run(
            argv,
            cwd=scratch,
            env=env,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=seconds,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise BenchError(f"{failure}: {error}") from error


def _download(upstream: Upstream, scratch: Path) -> Path:
    """Run apt with all of its state in `scratch`, so that it needs neither root nor set-up."""
    source = os.environ.get("CRS_BENCH_APT_SOURCE") or DEFAULT_APT_SOURCE
    (scratch / "sources.list").write_text(f"{source}\n")
    for folder in ("lists/partial", "cache", "empty"):
        (scratch / folder).mkdir(parents=True)
    apt = [
        "apt-get",
        "-qq",
        f"-oDir::Etc::SourceList={scratch}/sources.list",
        f"-oDir::Etc::SourceParts={scratch}/empty",
        f"-oDir::State::Lists={scratch}/lists",
        f"-oDir::Cache={scratch}/cache",
    ]
    failure = f"cannot download {upstream.tarball} from '{source}'"
    only = ["--tar-only"] if ".orig." in upstream.tarball else []
    for command in (
        ["update", "--error-on=any"],
        ["source", "--download-only", "--only-source", *only, upstream.package],
    ):
        env = {**os.environ, "LC_ALL": "C"}
        result = run_downloader([*apt, *command], scratch, APT_TIMEOUT_SECONDS, failure, env)
        if result.returncode != 0:
            errors = (line[3:] for line in result.stderr.splitlines() if line.startswith("E: "))
            raise BenchError(f"{failure}: {next(errors, f'apt-get {command[0]} failed')}")
    downloaded = scratch / upstream.tarball
    if not downloaded.exists():
        raise BenchError(f"{failure}: it has another version of {upstream.package}")
    return downloaded
