"""Booting one guest."""

import random
import threading
from collections.abc import Sequence
from dataclasses import dataclass

from crs.build.workspace.workspace import Workspace
from crs.platforms.kernel import build_outputs
from crs.platforms.kernel.agent_log import Listener
from crs.platforms.kernel.initramfs import Kit, Manner, NoGuest, archive
from crs.process import Completed
from crs.sandbox.protocol import EXCHANGE, TOOLS
from crs.store import trees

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
class Orders:
    """`longest` bounds a mutated input, and is 0 for no mutation. `count` is for line counts.

    A `careful` guest is replaced after its first report, as one bad loop can make thousands.
    With `faults`, it lists every report on each input, and KFENCE is off.
    """

    plan: bytes = b""
    longest: int = 0
    count: bool = False
    manner: Manner = Manner.CALL
    careful: bool = False
    faults: bool = False
    kvm: bool = True


def boot(
    workspace: Workspace,
    kit: Kit,
    orders: Orders,
    inputs: Sequence[bytes],
    listener: Listener,
    stop: threading.Event,
) -> Completed:
    """Raises `NoGuest`."""
    image = build_outputs.image(workspace.challenge.project, workspace.root)
    if image is None:
        raise NoGuest("the build made no bzImage; list it under `artifacts` in project.yaml")
    given = b"".join(len(data).to_bytes(4, "little") + data for data in inputs)
    files = archive({**kit.files, "crs/inputs": given, "crs/plan": orders.plan})
    trees.replace_file(workspace.exchange_folder("guest") / "initramfs", files)
    size = _MB_PER_IMAGE_MB * (workspace.root / image).stat().st_size
    megabytes = min(max(_LEAST_MB, size >> 20), _MOST_MB) + (3 * len(files) >> 20)
    settings = {
        "CRS_MANNER": max(kit.manner, orders.manner),
        "CRS_LONGEST": orders.longest,
        "CRS_COUNT": orders.count,
        "CRS_ONE_SHOT": orders.careful,
        "CRS_FAULTS": orders.faults,
        "CRS_SEED": random.getrandbits(31),
    }
    words = [_COMMAND_LINE, f"rdinit={kit.first}", *(f"{k}={int(v)}" for k, v in settings.items())]
    words += [] if orders.careful else ["kasan_multi_shot"]
    words += ["kfence.sample_interval=0"] if orders.faults else []
    argv = ["bash", f"{TOOLS}/guest/boot", f"{EXCHANGE}/guest", f"/{image}", str(megabytes)]
    argv += ["kvm" if orders.kvm else "tcg", " ".join(words)]
    return workspace.custom(argv, _FOR_EVER, stop=stop, on_line=listener.read)
