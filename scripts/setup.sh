#!/usr/bin/env bash
# Installs what crs needs on Debian or Ubuntu, and nothing that is there already.
# Each argument asks for more:
#   postgres  what the tests start: PostgreSQL, LiteLLM, Chromium, a JDK, CMake, QEMU, kbuild's tools
#   systems   the build systems that `crs init` knows
#   gradle    Gradle from conda-forge, into .tools/. It needs micromamba
#   kernel    QEMU, Linux's source and what compiles it
#   large     what the challenges of the large benchmark are built and tested with
#   real      the same for the benchmark of real bugs
#   libraries the same for the benchmark of generated harnesses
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
        if [ -n "$(apt-cache policy "$package")" ]; then
            known+=("$package")
        else
            echo "This system has no package $package, so going on without it." >&2
        fi
    done
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${known[@]}" >/dev/null
}

has_libfuzzer() {
    command -v clang >/dev/null &&
        [ -n "$(find "$(clang -print-resource-dir)/" -name 'libclang_rt.fuzzer*.a' -print -quit)" ]
}

has_libcxx() {
    echo '#include <cxxabi.h>
        int main() {}' | clang++ -stdlib=libc++ -x c++ - -o /dev/null 2>/dev/null
}

# Each argument is PROGRAM:PACKAGE, or one name for both.
need() {
    for pair; do
        command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
    done
}

missing=()
need git clang g++ llvm-symbolizer:llvm bwrap:bubblewrap ccache envsubst:gettext-base rsync
has_libfuzzer || missing+=(libclang-rt-dev)
has_libcxx || missing+=(libc++-dev libc++abi-dev)
for part; do
    case $part in
    postgres)
        compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || missing+=(postgresql)
        need javac:default-jdk-headless mvn:maven qemu-system-x86_64:qemu-system-x86 flex bison bc
        need cmake make
        command -v chromium chromium-browser google-chrome >/dev/null || missing+=(chromium)
        ;;
    systems)
        need cmake meson ninja:ninja-build autoconf automake libtoolize:libtool pkg-config
        ;;
    gradle)
        need javac:default-jdk-headless
        ;;
    kernel)
        for package in qemu-system-x86 linux-source-6.1 gcc flex bison bc lz4 libelf-dev; do
            dpkg -s "$package" >/dev/null 2>&1 || missing+=("$package")
        done
        ;;
    large)
        need rsync varnishtest:varnish autoconf automake libtoolize:libtool pkg-config
        need javac:default-jdk-headless mvn:maven
        for package in libcrypt-dev libc++-dev libc++abi-dev; do
            dpkg -s "$package" >/dev/null 2>&1 || missing+=("$package")
        done
        ;;
    real)
        need bison
        ;;
    libraries)
        for package in libunistring-dev libidn2-dev liblz4-dev libzstd-dev zlib1g-dev libbrotli-dev \
            libfribidi-dev libfreetype-dev libharfbuzz-dev libfontconfig-dev libstb-dev \
            libpng-dev catch nlohmann-json3-dev scons protobuf-compiler python3-protobuf libbz2-dev \
            libssl-dev unzip googletest python3-fonttools libnss3-dev libpcap0.8-dev miscfiles; do
            dpkg -s "$package" >/dev/null 2>&1 || missing+=("$package")
        done
        ;;
    *)
        echo "$0: '$part' is not postgres, systems, gradle, kernel, large, real or libraries" >&2
        exit 2
        ;;
    esac
done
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
if [[ " $* " = *" postgres "* ]]; then scripts/litellm.sh; fi
# Debian's Gradle is too old for today's projects.
if [[ " $* " = *" gradle "* ]] && [ ! -x .tools/gradle/bin/gradle ]; then
    command -v micromamba >/dev/null || { echo "Install micromamba, which fetches Gradle" >&2; exit 1; }
    echo "Installing Gradle into .tools/gradle/"
    micromamba create --quiet --yes --no-deps --prefix "$PWD/.tools/gradle" --channel conda-forge gradle=9.3.1
fi
