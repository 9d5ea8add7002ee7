"""Which sanitizer a kernel's discovery is proved with, on recorded reports."""

from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest

from crs.blame import proof
from crs.build.replay.run import interpret, reproducer_of
from crs.domain import Blame
from crs.platforms.kernel.platform import PLATFORM
from crs.platforms.kernel.toolchain import KernelToolchain

LOGS = Path(__file__).parents[1] / "platforms/kernel/logs"
STRINGS = {"id_1": "KFENCE: use-after-free", "id_2": "KASAN: use-after-free"}


@pytest.mark.parametrize(
    ("tools", "certain", "sanitizer"),
    [(["kfence"], False, None), (["kfence"], True, "id_1"), (["kfence", "kasan"], False, "id_2")],
)
def test_a_lucky_sample_is_no_proof(monkeypatch, tools, certain, sanitizer):
    console = "".join((LOGS / f"{tool}_use_after_free.txt").read_text() for tool in tools)
    fired, clean = (
        interpret(text, "", STRINGS, KernelToolchain) for text in (console, "init: done")
    )
    challenge = SimpleNamespace(
        sources={"linux": SimpleNamespace(parents={"guilty": ("parent",)})},
        project=SimpleNamespace(language="c", sanitizers=STRINGS),
    )
    builds = SimpleNamespace(challenge=challenge, built=nullcontext)
    monkeypatch.setattr(
        proof, "replay_one", lambda at, *_: clean if at.commit == "parent" else fired
    )
    monkeypatch.setattr(PLATFORM, "is_certain", lambda *_: certain)
    found = Blame(source="linux", commit="guilty", reason=None)
    proved, noted = proof.attempt_proof(builds, found, reproducer_of("id_1", b"a", fired))
    assert (proved and proved.sanitizer) == sanitizer
    assert ("could miss it" in noted.note) == (sanitizer is None)
