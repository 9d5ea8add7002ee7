"""Fails unless a run's report has both of the demo's bugs, each accepted and patched."""

import json
import sys
from pathlib import Path

BUGS = {"stack-buffer-overflow", "heap-use-after-free"}

findings = json.loads(Path(sys.argv[1]).read_bytes())["findings"]
done = {
    finding["kind"]
    for finding in findings
    if finding["vd_status"] == finding["gp_status"] == "accepted"
    and finding["patch_state"] == "verified"
}
if missed := BUGS - done:
    sys.exit(f"The demo has no accepted discovery and patch for: {', '.join(sorted(missed))}")
