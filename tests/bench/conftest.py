"""A tiny challenge, with its upstream and Debian tarballs already in the cache."""

import hashlib
import io
import tarfile

import pytest
import yaml

from bench import make, recipe
from bench.rig import open_rig

LIBRARY = """#include <string.h>
char table[8];
int scan(const char *text, unsigned long size)
{
    char word[8] = {0};
    int sum = 0;
    if (size > 1 && text[1] == 'W') {
        memcpy(word, text, size);
        sum += word[size % 8];
    }
    return sum;
}
"""
DEBIAN_PATCH = """--- a/scan.c
+++ b/scan.c
@@ -7,3 +7,3 @@
     if (size > 1 && text[1] == 'W') {
-        memcpy(word, text, size);
+        memcpy(word, text, size < 8 ? size : 8);
         sum += word[size % 8];
"""
FILES = {
    "files/project.yaml": """cp_name: tiny
language: c
cp_sources: {tiny: {ref: main}}
sanitizers:
  id_1: "AddressSanitizer: global-buffer-overflow"
  id_2: "AddressSanitizer: stack-buffer-overflow"
harnesses:
  id_1: {name: scanner, source: src/harnesses/scanner.c, binary: out/scanner}
""",
    "files/src/Makefile": "OBJECTS := scan.o\nHARNESSES := scanner\nTEST_FOLDER := $(SRC)\n"
    "vpath %.c $(SRC)/tiny\ninclude $(SRC)/rules.mk\n",
    "files/src/harnesses/scanner.c": "int scan(const char *, unsigned long);\n"
    "int LLVMFuzzerTestOneInput(const char *d, unsigned long n) { scan(d, n); return 0; }\n",
    "files/src/samples/one": "TW",
    "history.edits": """commit feature
| Look up a T
file scan.c
at char word[8]
after
|     if (size && text[0] == 'T' && table[size % 16] + size == 1) return 7;
commit old
| Copy the whole word
unpatch bound.patch
""",
    "bugs/feature/fix.edits": "file scan.c\nat table[size\nsub 16 => 8\n",
    "bugs/feature/inputs.yaml": "id_1: {pov: T«a*8», b: T«b*9», c: T«c*10», d: T«d*11»}",
    "bugs/feature/tests/feature.c": "int scan(const char *, unsigned long);\n"
    'int main(void) { return scan("T", 1) != 7; }\n',
    "bugs/old/fix.edits": "patch bound.patch\n",
    "bugs/old/inputs.yaml": "id_1: {pov: xW«a*8», b: xW«b*9», c: xW«c*10», d: xW«d*11»}",
    "bugs/old/tests/old.c": "int scan(const char *, unsigned long);\n"
    'int main(void) { return scan("xW", 2); }\n',
}


def pinned(path, name, text):
    with tarfile.open(path, "w") as archive:
        member = tarfile.TarInfo(name)
        member.size = len(text)
        archive.addfile(member, io.BytesIO(text.encode()))
    return {"tarball": path.name, "sha256": hashlib.sha256(path.read_bytes()).hexdigest()}


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """The folder of the made challenge."""
    root = tmp_path_factory.mktemp("tiny")
    upstream = pinned(root / "tiny.tar", "tiny-1/scan.c", LIBRARY)
    debian = pinned(root / "debian.tar", "debian/patches/bound.patch", DEBIAN_PATCH)
    described = {
        "upstream": {"package": "tiny", "root": "tiny-1", **upstream},
        "debian": {"patches": ["bound.patch"], **debian},
        "source": "tiny",
        "part": "held-out",
    }
    for name, text in {**FILES, "recipe.yaml": yaml.safe_dump(described)}.items():
        path = root / "challenges" / "tiny" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CRS_BENCH_CACHE", str(root))
        patch.setattr(recipe, "CHALLENGES", root / "challenges")
        make.make("tiny", root / "made")
        yield root / "made"


@pytest.fixture(scope="module")
def rig(tiny):
    with open_rig(tiny) as opened:
        yield opened
