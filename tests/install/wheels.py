"""Building the wheel, and leaving its files as the least kind installer would."""

import shutil
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
UV = shutil.which("uv") or CHECKOUT / ".tools/bin/uv"


def output_of(*args, **options):
    done = subprocess.run(list(map(str, args)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build_wheel(folder, *options):
    output_of(UV, "build", "--out-dir", folder, *options, CHECKOUT)
    (wheel,) = folder.glob("*.whl")
    return wheel


def freeze(package):
    """Read-only, and with no execute bits."""
    for path in (package, *package.rglob("*")):
        path.chmod(0o555 if path.is_dir() else 0o444)
