"""The local sandbox has what a challenge takes for granted in its image."""

import uuid
from pathlib import Path

import pytest

from crs.domain import HEAD
from crs.process import Limits
from crs.sandbox import bubblewrap_mounts
from crs.sandbox.bubblewrap import LocalSandbox
from crs.sandbox.protocol import Command
from tests.kit import OVERFLOW


@pytest.fixture
def sandbox(kit):
    return LocalSandbox(kit.root)


@pytest.fixture
def shell(kit, sandbox):
    for name in ("src", "out", "work"):
        (kit.root / name).mkdir(exist_ok=True)

    def run(script):
        done = sandbox.run(kit.root, Command("custom", ("bash", "-euc", script), Limits(120)))
        assert done.ok, done.text
        return done.text.split()

    return run


def test_it_has_the_users_names_and_folders_of_an_image(shell):
    said = shell("""
        . /etc/os-release; test -n "$ID"
        test "$(getent passwd "$(id -u)" | cut -d: -f6)" = "$HOME"
        touch ~/a /var/tmp/a /var/log/a /run/a /var/run/b /var/lock/a /etc/a
        getent hosts localhost "$(hostname)" >/dev/null
        test -f /etc/resolv.conf -a -f /etc/ssl/openssl.cnf -a -f /etc/mtab
        id -un nobody; id -gn nobody; date +%Z""")
    assert said == ["nobody", "nogroup", "UTC"]


def test_it_shows_none_of_the_hosts_users_or_secrets(shell):
    own = Path(bubblewrap_mounts.__file__).with_name("etc")
    for name in ("passwd", "group", "hosts", "resolv.conf"):
        assert shell(f"cat /etc/{name}") == (own / name).read_text().split()
    secrets = "shadow gshadow ssh ssl/private machine-id maven/settings.xml apt environment"
    assert shell(f"cd /etc; ls -d {secrets} 2>/dev/null || true") == []


@pytest.mark.parametrize("overlays", [None, False], ids=["as found", "without overlays"])
def test_what_is_installed_runs_and_ends_with_the_command(shell, sandbox, overlays):
    sandbox._overlays = overlays
    name = f"crs-{uuid.uuid4().hex}"
    shown = set(shell("ls -A /usr/local/bin"))
    assert shown == {path.name for path in Path("/usr/local/bin").glob("*")}
    prefixes = ["/usr/local", f"/opt/{name}", *["/usr"] * sandbox._overlays]
    places = ("bin", "include", "lib/pkgconfig", "share/man/man1")
    files = [f"{prefix}/{place}/{name}" for prefix in prefixes for place in places]
    installs = "; ".join(f"install -D /bin/echo {file}" for file in files)
    assert shell(f"{installs}; {name} ran") == ["ran"]
    assert shell(f"ls {' '.join(files)} 2>/dev/null || true") == []
    assert not any(Path(file).exists() for file in files)


def test_an_installed_library_is_found_after_ldconfig(shell):
    shell("""
        echo 'int answer(void) { return 0; }' | clang -shared -xc - -o /usr/local/lib/libanswer.so
        echo 'int answer(void); int main(void) { return answer(); }' |
            clang -xc - -L/usr/local/lib -lanswer -o /tmp/main
        ldconfig -X; /tmp/main""")


THROWING = """
#include <stdexcept>
#include <string>
extern "C" int handle(const unsigned char *data, size_t size);
extern "C" int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
    std::exception_ptr kept;
    try { std::stoi("x"); } catch (const std::exception &) { kept = std::current_exception(); }
    try { std::rethrow_exception(kept); } catch (const std::invalid_argument &) {}
    handle(data, size);
    return 0;
}
"""


def test_libcxx_links_with_libfuzzer_by_either_name_and_its_exceptions_work(kit):
    kit.plant()
    kit.write("src/harness.cc", THROWING)
    kit.write(
        "container_scripts/cp_build",
        """#!/bin/bash -e
        clang -g -fsanitize=address -c /src/lib/lib.c
        clang++ -stdlib=libc++ -fsanitize=address -c /src/harness.cc
        $CC -fsanitize=address harness.o lib.o $LIB_FUZZING_ENGINE -lc++ -lm -o /out/other
        /out/other /src/harness.cc
        "$(realpath /usr/bin/clang++)" --driver-mode=g++ -stdlib=libc++ \\
            -fsanitize=address,fuzzer harness.o lib.o -o /out/harness""",
    )
    with kit.builds() as builds:
        assert builds.build(HEAD).problem == ""
        clean, overflow = builds.replay(HEAD, "id_1", [b"a", OVERFLOW])
    assert clean.clean, clean
    assert overflow.crash.kind == "heap-buffer-overflow"


def test_nothing_of_the_hosts_opt_is_shown_for_a_link_on_the_path(tmp_path, monkeypatch):
    (tmp_path / "clang").symlink_to("/opt/vendor/bin/clang")
    monkeypatch.setattr(bubblewrap_mounts, "SYSTEM_PATH", str(tmp_path))
    assert [arg for arg in bubblewrap_mounts.base.__wrapped__() if arg.startswith("/opt/")] == []
