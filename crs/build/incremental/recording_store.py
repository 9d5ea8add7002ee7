"""The recordings of a challenge's builds, in a folder that a cluster's nodes share."""

from pathlib import Path

import structlog

from crs.build.cache import atomic_folder
from crs.build.incremental.changes import NeedsFullBuild
from crs.build.incremental.recording import Recording
from crs.build.incremental.trace_to_recording import record
from crs.build.workspace.workspace import Workspace
from crs.challenge.challenge import Challenge

log = structlog.get_logger()


class RecordingStore:
    """Adds and lists recordings. Each is read from disk once."""

    def __init__(self, folder: Path, challenge: Challenge) -> None:
        self.folder = folder
        self._sources = challenge.sources
        self._read: dict[Path, Recording] = {}
        folder.mkdir(parents=True, exist_ok=True)

    def all(self) -> list[Recording]:
        """In the order in which this process came to know them."""
        for file in self.folder.glob("[!.]*/recording.json"):
            if file not in self._read:
                self._read[file] = Recording.read(file.parent)
        return list(self._read.values())

    def usable(self) -> list[Recording]:
        """Those of commits that the sources still have."""
        return [
            recording
            for recording in self.all()
            if all(sha in self._sources[name].parents for name, sha in recording.commits.items())
        ]

    def add(self, workspace: Workspace, key: str) -> None:
        """From the traced build that the workspace has just made, if its trace allows."""
        try:
            with atomic_folder(self.folder / key) as folder:
                record(workspace, folder)
        except (NeedsFullBuild, FileNotFoundError, PermissionError) as reason:
            log.info("no incremental build can start from this build", detail=str(reason))
