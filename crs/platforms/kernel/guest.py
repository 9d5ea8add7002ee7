"""Booting one guest."""

import random
import threading
from collections.abc import Sequence
from dataclasses import dataclass

from crs.build.workspace.workspace import Workspace
from crs.platforms.kernel import build_outputs
from crs.platforms.kernel.agent_log import AgentLog
from crs.platforms.kernel.initramfs import GuestFailed, GuestFiles, RunMode, archive
from crs.process import Completed
from crs.sandbox.protocol import EXCHANGE, TOOLS
from crs.store import safe_fs

_COMMAND_LINE = (
    "console=ttyS0 quiet printk.devkmsg=on panic=-1 reboot=t no_timer_check lpj=500000 "
    "nokaslr norandmaps mitigations=off 8250.nr_uarts=1 panic_on_warn=0 "
    "LD_PRELOAD=/crs/agent.so LD_LIBRARY_PATH=/crs/lib LD_BIND_NOW=1"
)
# The script ends a guest that falls silent, and the caller one whose time is up.
_FOR_EVER = 7 * 24 * 3600
_LEAST_MB, _MOST_MB = 128, 2048
_MB_PER_IMAGE_MB = 32


@dataclass(frozen=True)
class GuestOptions:
    """What a guest's agent is to do.

    `longest` bounds a mutated input, and is 0 for no mutation. `count` is for line counts. A
    `one_shot` guest is replaced after its first report, as one bad loop can make thousands. With
    `faults`, it lists every report on each input, and KFENCE is off.
    """

    plan: bytes = b""
    longest: int = 0
    count: bool = False
    mode: RunMode = RunMode.CALL
    one_shot: bool = False
    faults: bool = False
    kvm: bool = True


def boot(
    workspace: Workspace,
    files: GuestFiles,
    options: GuestOptions,
    inputs: Sequence[bytes],
    agent_log: AgentLog,
    stop: threading.Event,
) -> Completed:
    """Raises `GuestFailed`."""
    image = build_outputs.image(workspace.challenge.project, workspace.root)
    if image is None:
        raise GuestFailed("the build made no bzImage; list it under `artifacts` in project.yaml")
    given = b"".join(len(data).to_bytes(4, "little") + data for data in inputs)
    initramfs = archive({**files.contents, "crs/inputs": given, "crs/plan": options.plan})
    safe_fs.replace_file(workspace.exchange_folder("guest") / "initramfs", initramfs)
    size = _MB_PER_IMAGE_MB * (workspace.root / image).stat().st_size
    megabytes = min(max(_LEAST_MB, size >> 20), _MOST_MB) + (3 * len(initramfs) >> 20)
    settings = {
        "CRS_RUN_MODE": max(files.mode, options.mode),
        "CRS_LONGEST": options.longest,
        "CRS_COUNT": options.count,
        "CRS_ONE_SHOT": options.one_shot,
        "CRS_FAULTS": options.faults,
        "CRS_SEED": random.getrandbits(31),
    }
    words = [_COMMAND_LINE, f"rdinit={files.init}", *(f"{k}={int(v)}" for k, v in settings.items())]
    words += [] if options.one_shot else ["kasan_multi_shot"]
    words += ["kfence.sample_interval=0"] if options.faults else []
    argv = ["bash", f"{TOOLS}/guest/boot", f"{EXCHANGE}/guest", f"/{image}", str(megabytes)]
    argv += ["kvm" if options.kvm else "tcg", " ".join(words)]
    return workspace.custom(argv, _FOR_EVER, stop=stop, on_line=agent_log.read)
