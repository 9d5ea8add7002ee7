"""The recordings of a challenge's builds, in a folder that a cluster's nodes share."""

import os
from pathlib import Path

import structlog

from crs.build.cache import atomic_folder, drop_folder
from crs.build.incremental.changes import NeedsFullBuild
from crs.build.incremental.recording import AT_HEAD, Recording
from crs.build.incremental.trace_to_recording import record
from crs.build.workspace.workspace import Workspace
from crs.challenge.challenge import Challenge

log = structlog.get_logger()


class RecordingStore:
    """Adds and lists recordings. Each is read from disk once."""

    def __init__(self, folder: Path, challenge: Challenge) -> None:
        self.folder = folder
        self._challenge = challenge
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
        return [each for each in self.all() if self._challenge.holds(each.commits)]

    def take_up_head(self, key: str) -> None:
        """Mark the head's recording as used, or drop it if it was made of an older commit."""
        if (self.folder / key / AT_HEAD).exists():
            os.utime(self.folder / key)
        elif (self.folder / key / "recording.json").exists():
            drop_folder(self.folder / key)

    def add(self, workspace: Workspace, key: str) -> None:
        """From the traced build that the workspace has just made, if its trace allows."""
        try:
            with atomic_folder(self.folder / key) as folder:
                record(workspace, folder)
                if self._challenge.commits_of(workspace.spec) == self._challenge.heads:
                    (folder / AT_HEAD).touch()
        except (NeedsFullBuild, FileNotFoundError, PermissionError) as reason:
            log.info("no incremental build can start from this build", detail=str(reason))
