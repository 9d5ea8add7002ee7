"""An ordinary libFuzzer corpus, which a run reads and grows. No file of it is ever changed."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import structlog

from crs.challenge.project import Project
from crs.domain import MAX_POV_BYTES
from crs.errors import BadInput
from crs.store import safe_fs
from crs.store.files import Blobs

log = structlog.get_logger()


class UserCorpus:
    """A folder in it that is named after a harness is that harness's alone."""

    def __init__(self, root: Path, may_read: Callable[[Path], bool] = lambda _: True) -> None:
        """Besides the files that it `may_read`, it reads those that a fuzzer has named."""
        self._root, self._may_read = root, may_read
        try:
            root.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(f"--corpus: cannot make the folder {root}: {error.strerror}") from None

    def read_into(self, corpora: Mapping[str, Blobs], project: Project) -> None:
        names = {
            corpus.put(data) for key, corpus in corpora.items() for data in self._read(key, project)
        }
        log.info("read the corpus", inputs=len(names))

    def grow_from(
        self,
        corpora: Mapping[str, Blobs],
        project: Project,
        clean: Callable[[str, Sequence[bytes]], list[bytes]],
    ) -> None:
        """`clean` gives those of a harness's inputs that do not crash it."""
        added = 0
        for key, corpus in corpora.items():
            known = {hashlib.sha1(data).hexdigest() for data in self._read(key, project)}
            new = [data for _, data in corpus.read(sorted(corpus.names() - known))]
            own = self._folder_of(key, project)
            shared = len(project.harnesses) == 1 and not own.is_dir()
            try:
                if own.is_symlink():
                    raise OSError(0, f"{own} is a link")
                for data in clean(key, new) if new else ():
                    Blobs(self._root if shared else own, "sha1").put(data)
                    added += 1
            except OSError as error:
                log.warning("could not add to --corpus", detail=error.strerror)
        log.info("added to the corpus", inputs=added)

    def _folder_of(self, key: str, project: Project) -> Path:
        # A challenge chooses the names, and must not lead out of the folder.
        name = project.harnesses[key].name.replace("/", "_")
        return self._root / (key if name.startswith(".") else name)

    def _read(self, key: str, project: Project) -> Iterator[bytes]:
        others = [self._folder_of(other, project) for other in project.harnesses if other != key]
        for path in safe_fs.walk(self._root, skip=others):
            data = safe_fs.read_file(path, MAX_POV_BYTES)
            if data is None or path.name.startswith("."):
                continue
            if self._may_read(path) or path.name == hashlib.sha1(data).hexdigest():
                yield data
