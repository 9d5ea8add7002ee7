"""The recordings of a challenge's builds, in a folder that a cluster's nodes share."""

import uuid
from contextlib import suppress
from pathlib import Path

import structlog

from crs.build.cache import artifacts_of
from crs.build.incremental.analysis import record
from crs.build.incremental.changes import NeedsFullBuild
from crs.build.incremental.recording import Recording
from crs.build.workspace.workspace import Workspace
from crs.store import trees

log = structlog.get_logger()


class Recordings:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._read: dict[Path, Recording] = {}
        folder.mkdir(parents=True, exist_ok=True)

    def all(self) -> list[Recording]:
        """In the order in which this process came to know them."""
        for file in self.folder.glob("[!.]*/recording.json"):
            if file not in self._read:
                self._read[file] = Recording.read(file.parent)
        return list(self._read.values())

    def add(self, workspace: Workspace, key: str) -> None:
        """From the traced build that the workspace has just made, if it can be replayed."""
        draft = self.folder / f".{uuid.uuid4().hex}"
        draft.mkdir()
        try:
            record(workspace, artifacts_of(workspace), draft)
            with suppress(OSError):  # Another node has stored the same.
                draft.rename(self.folder / key)
        except (NeedsFullBuild, FileNotFoundError, PermissionError) as reason:
            log.info(f"this build cannot be replayed, so the script will run each time: {reason}")
        finally:
            trees.remove(draft)
