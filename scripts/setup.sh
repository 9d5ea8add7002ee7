#!/usr/bin/env bash
# Installs what crs needs on Debian or Ubuntu, and nothing that is there already.
# With the argument `postgres`, also what the tests start: PostgreSQL, LiteLLM, Chromium and a JDK.
# With `kernel`, also QEMU, Linux's source and what compiles it.
set -euo pipefail
cd "$(dirname "$0")/.."

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "This needs root, and there is no sudo. As root, run: $*" >&2
        exit 1
    fi
}

apt_install() {
    echo "Installing with apt-get: $*"
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get here. Install those with this system's own tools." >&2
        exit 1
    fi
    as_root apt-get update -qq
    # Ubuntu 22.04 has no libclang-rt-dev: there, the runtimes come with clang.
    local known=()
    for package; do
        if [ -n "$(apt-cache policy "$package")" ]; then known+=("$package"); fi
    done
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${known[@]}" >/dev/null
}

has_libfuzzer() {
    command -v clang >/dev/null &&
        [ -n "$(find "$(clang -print-resource-dir)/" -name 'libclang_rt.fuzzer*.a' -print -quit)" ]
}

missing=()
for pair in git:git clang:clang g++:g++ llvm-symbolizer:llvm bwrap:bubblewrap ccache:ccache \
    envsubst:gettext-base; do
    command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
done
has_libfuzzer || missing+=(libclang-rt-dev)
if [ "${1:-}" = postgres ] && ! compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; then
    missing+=(postgresql)
fi
if [ "${1:-}" = postgres ]; then
    command -v javac >/dev/null || missing+=(default-jdk-headless)
    command -v mvn >/dev/null || missing+=(maven)
    command -v chromium chromium-browser google-chrome >/dev/null || missing+=(chromium)
fi
if [ "${1:-}" = kernel ]; then
    for package in qemu-system-x86 linux-source-6.1 gcc flex bison bc lz4 libelf-dev; do
        dpkg -s "$package" >/dev/null 2>&1 || missing+=("$package")
    done
fi
if ! command -v uv >/dev/null && [ ! -x .tools/bin/uv ]; then
    python3 -c 'import ensurepip' 2>/dev/null || missing+=(python3-venv ca-certificates)
fi
[ ${#missing[@]} = 0 ] || apt_install "${missing[@]}"

# Ubuntu 24.04 lets bubblewrap make namespaces only under a profile that it ships but does not load.
restriction=/proc/sys/kernel/apparmor_restrict_unprivileged_userns
if [ "$(cat $restriction 2>/dev/null)" = 1 ] && ! bwrap --unshare-all --ro-bind / / true 2>/dev/null; then
    profile=/usr/share/apparmor/extra-profiles/bwrap-userns-restrict
    [ -f $profile ] || apt_install apparmor-profiles
    echo "Loading Ubuntu's AppArmor profile for bubblewrap, until the next boot: $profile"
    as_root apparmor_parser --replace $profile
fi

uv=$(command -v uv || echo .tools/bin/uv)
if [ ! -x "$uv" ]; then
    echo "Installing uv into .tools/"
    python3 -m venv .tools
    .tools/bin/pip install --quiet uv
fi
[ -d .venv ] || echo "Installing the Python packages into .venv/"
"$uv" sync --quiet --frozen
if [ "${1:-}" = postgres ]; then scripts/litellm.sh; fi
