"""A platform is one folder and one line: a copy of the package with both serves a new language."""

import shutil
from pathlib import Path

import crs
from tests import kit as kits

SAFE = """\
greet() {
    local name=stranger
    [[ $1 != q ]] || echo "hello $name"
}
"""


def test_a_new_platform_finds_blames_and_patches(kit, tmp_path):
    package = shutil.copytree(Path(crs.__file__).parent, tmp_path / "copy/crs")
    shutil.copytree(Path(__file__).with_name("shell"), package / "platforms/shell")
    registry = package / "platforms/registry.py"
    registry.write_text(registry.read_text().replace('"native")', '"native", "shell")'))

    harness = {"name": "harness", "source": "src/harness.sh", "binary": "out/harness"}
    kit.describe(
        language="shell", sanitizers={"id_1": "unbound variable"}, harnesses={"id_1": harness}
    )
    kit.write("src/harness.sh", 'set -u; . /src/lib/lib.sh; greet "$(cat "$1")"\n')
    kit.write("container_scripts/cp_build", "#!/bin/sh\ncp /src/harness.sh /out/harness\n")
    kit.write("container_scripts/cp_pov", '#!/bin/sh\nbash /out/harness "$1" 2>&1; exit 0\n')
    kit.write("container_scripts/cp_tests", "#!/bin/bash\n. /src/lib/lib.sh; greet a\n")
    kit.repo.commit({"lib.sh": SAFE})
    guilty = kit.repo.commit({"lib.sh": ("    local name=stranger\n", "")})
    kit.repo.filler(1)

    options = ["--stop-after", "1", "--time", "5m"]
    refused = kits.crs("run", kit.root, "--out", tmp_path / "refused")
    assert "this release works on c, c++, java" in refused.stderr

    # Without this, the working folder would come first on Python's path.
    env = {"PYTHONPATH": str(package.parent), "PYTHONSAFEPATH": "1"}
    _, report = kit.run(options=options, env=env)
    (finding,) = report["findings"]
    assert finding["commit"] == guilty
    assert (finding["vd_status"], finding["gp_status"]) == ("accepted", "accepted")
    assert "+    local name=stranger" in (kit.folder / "out" / finding["patch"]).read_text()
