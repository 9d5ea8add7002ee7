"""A cache of facts about one base build, in files that threads and nodes share."""

import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from crs.store.files import write_atomically

T = TypeVar("T")


class BaseCache:
    """A store of JSON values. Writers that race write the same value, or each a true one."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / "javac-1"

    def path(self, *key: str) -> Path:
        return self._folder / hashlib.sha256(os.fsencode("\0".join(key))).hexdigest()[:24]

    def get(self, *key: str) -> Any:
        try:
            return json.loads(self.path(*key).read_bytes())
        except FileNotFoundError:
            return None

    def put(self, value: object, *key: str) -> None:
        write_atomically(self.path(*key), json.dumps(value).encode())

    def cached(self, compute: Callable[[], T], *key: str) -> T:
        value: T | None = self.get(*key)
        if value is None:
            self.put(value := compute(), *key)
        return value
