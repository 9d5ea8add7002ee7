"""A long, seeded history over a real source tree, for measuring triage."""

import random
import subprocess
import tarfile
from collections.abc import Iterator
from pathlib import Path

from bench.errors import BenchError

_PROJECT = """\
cp_name: Long history
language: c
cp_sources: {tree: }
sanitizers: {id_1: "AddressSanitizer"}
harnesses: {id_1: {name: none, source: src/none.c, binary: n/a}}
"""
_FILES_A_COMMIT = (1, 1, 1, 2, 3)
_MOVE_EVERY = 20
_MOVED_LINES = 30


def write_challenge(root: Path, archive: Path, commits: int, c_files: int | None) -> int:
    """Returns the number of files. With `c_files`, the archive is read only as far as that many."""
    repository = root / "src" / "tree"
    subprocess.run(["git", "init", "-qb", "main", repository], check=True)
    (root / "project.yaml").write_text(_PROJECT)
    chance = random.Random(0)
    files = seen = 0
    # An even sample of the C files, about as many as the commits will touch.
    sample: list[tuple[str, list[bytes]]] = []
    command = ["git", "-c", "pack.compression=1", "fast-import", "--quiet"]
    with subprocess.Popen(command, cwd=repository, stdin=subprocess.PIPE) as git:
        assert git.stdin
        git.stdin.write(_commit(0))
        for path, data in _members(archive):
            git.stdin.write(_file(path, data))
            files += 1
            if path.endswith(".c") and data.count(b"\n") > 2 * _MOVED_LINES:
                seen += 1
                if len(sample) < 2 * commits:
                    sample.append((path, data.split(b"\n")))
                elif (place := chance.randrange(seen)) < len(sample):
                    sample[place] = (path, data.split(b"\n"))
                if seen == c_files:
                    break
        if len(sample) < max(_FILES_A_COMMIT):
            raise BenchError(f"{archive} has too few C files, or --commits is too small")
        for number in range(1, commits + 1):
            git.stdin.write(_commit(number))
            for path, lines in _change(chance, sample, number):
                git.stdin.write(_file(path, b"\n".join(lines)))
    if git.returncode:
        raise BenchError("git fast-import failed")
    return files


def _members(archive: Path) -> Iterator[tuple[str, bytes]]:
    try:
        with tarfile.open(archive, "r|*") as tar:
            for member in tar:
                if member.isfile() and (file := tar.extractfile(member)):
                    yield member.name.partition("/")[2] or member.name, file.read()
    except tarfile.TarError as error:
        raise BenchError(f"cannot read {archive}: {error}") from None


def _change(
    chance: random.Random, sample: list[tuple[str, list[bytes]]], number: int
) -> list[tuple[str, list[bytes]]]:
    """Most commits put a check in, in a few places. Some move code to another file."""
    if number % _MOVE_EVERY == 0:
        touched = (_, source), (_, destination) = chance.sample(sample, 2)
        destination += source[-_MOVED_LINES:]
        del source[-_MOVED_LINES:]
        return touched
    touched = chance.sample(sample, chance.choice(_FILES_A_COMMIT))
    for _, lines in touched:
        inside = [at for at, line in enumerate(lines) if line[:1] == b"\t" and line[-1:] == b";"]
        for at in chance.sample(inside, min(3, len(inside))) or [0]:
            lines[at : at + 1] = [b"\tif (length_%d > %d)" % (number, at), *lines[at : at + 1]]
    return touched


def _commit(number: int) -> bytes:
    header = b"commit refs/heads/main\ncommitter bench <bench@example.invalid> %d +0000\n"
    return header % (10**9 + number) + _data(b"Change %d" % number)


def _file(path: str, data: bytes) -> bytes:
    return b"M 100644 inline %s\n%s" % (path.encode(errors="surrogateescape"), _data(data))


def _data(data: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(data), data)
