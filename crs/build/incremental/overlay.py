"""Copies what a build left in `src/`, `work/` and `out/` over another copy of the challenge."""

import os
import shutil
import stat
from collections.abc import Collection
from pathlib import Path

from crs.store import safe_fs


def copy_over(source: Path, root: Path, *, since: int = 0, skip: Collection[str] = ()) -> None:
    """Copy folders, links and files changed `since` a time. Paths to `skip` are a sandbox's."""
    for top in ("src", "work", "out"):
        for folder, folders, names in os.walk(source / top):
            relative = Path(folder).relative_to(source)
            destination = root / relative
            # Folders come before what is in them, so no link is ever written through.
            if destination.is_symlink() or not destination.is_dir():
                safe_fs.remove(destination)
                destination.mkdir(parents=True)
            folders[:] = [name for name in folders if name != ".git"]
            for name in (*folders, *names):
                status = (path := Path(folder, name)).lstat()
                copyable = stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)
                if copyable and status.st_ctime_ns >= since and f"/{relative}/{name}" not in skip:
                    safe_fs.remove(destination / name)
                    shutil.copy2(path, destination / name, follow_symlinks=False)
