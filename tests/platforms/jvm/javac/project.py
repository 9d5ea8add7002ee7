"""A Java challenge of several modules, built by its script or by recompiling, for comparison."""

import io
import zipfile
from contextlib import contextmanager

from crs.build.incremental.changes import FileChange
from crs.build.workspace.workspace import Workspace
from crs.platforms.jvm.javac.rebuild import recompile
from crs.store import safe_fs
from tests.kit import Kit

PRELUDE = """\
#!/bin/bash
set -e
quick="-J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC"
javac() { command javac $quick -nowarn -proc:none "$@"; }
jar() { command jar $quick "$@"; }
of() { find /src/lib/$1/src/main/java -name '*.java'; }
rm -rf /work/* /out/h
mkdir -p /out/h
cd /work
"""


def java(module, name, body, imports="", scope="main"):
    """A file's path and text, for a class name such as `core.Limits`."""
    package = name.rpartition(".")[0]
    path = f"{module}/src/{scope}/java/{name.replace('.', '/')}.java"
    return {path: f"package {package};\n{imports}\n{body}\n"}


def contents(folder):
    """Every file, and every entry of every jar however deep, but for manifests."""

    def unpack(name, data):
        if not name.endswith((".jar", ".war")):
            yield name, data
            return
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            assert len(set(archive.namelist())) == len(archive.namelist())
            for entry in archive.namelist():
                if not entry.endswith(("/", "MANIFEST.MF")):
                    yield from unpack(f"{name}!{entry}", archive.read(entry))

    files = (p for p in safe_fs.walk(folder) if p.relative_to(folder).parts[0] != "output")
    return dict(pair for p in files for pair in unpack(str(p.relative_to(folder)), p.read_bytes()))


class Project:
    """Edits are a dict of a path's new text, an (old, new) replacement, or None to remove it."""

    def __init__(self, workspace, folder, files):
        self.workspace, self.folder, self.files = workspace, folder, files
        self.cache = folder / "cache"
        self.out = workspace.root / "out"
        self._written = {}
        done = workspace.build()
        assert done.ok, done.text
        safe_fs.copy(self.out, folder / "base")
        self.base = contents(self.out)

    def recompile(self, edits):
        changes = self._check_out(edits)
        safe_fs.copy(self.folder / "base", self.out)
        for leftover in (self.workspace.root / "work").iterdir():
            safe_fs.remove(leftover)
        return recompile(self.workspace, changes, self.cache)

    def compare(self, edits):
        """Asserts that both ways give one verdict and the same artifacts. Returns ours."""
        done = self.recompile(edits)
        ours = contents(self.out)
        script = self.workspace.build()
        assert done.ok == script.ok, (done.text, script.text)
        assert ours == (contents(self.out) if done.ok else self.base)
        return done

    def _check_out(self, edits):
        changes = []
        for path in {*self._written, *edits}:
            old = self.files.get(path)
            new = edits.get(path, old)
            if isinstance(new, tuple):
                assert new[0] in old
                new = old.replace(*new)
            file = self.workspace.root / "src" / "lib" / path
            file.unlink(missing_ok=True)
            if new is not None:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(new)
            if new != old:
                changes.append(FileChange("lib", path, old and old.encode(), new and new.encode()))
        self._written = edits
        return sorted(changes, key=lambda change: change.path)


@contextmanager
def open_project(folder, script, files, prepare=None):
    harness = {"name": "harness", "source": "src/harness.c", "binary": "n/a"}
    kit = Kit(folder, language="java", harnesses={"id_1": harness})
    kit.write("container_scripts/cp_build", PRELUDE + script)
    kit.repo.commit(files)
    if prepare:
        prepare(kit.root)
    with kit.builds() as builds:
        yield Project(Workspace(builds.config, builds.folder / "only"), folder, files)
