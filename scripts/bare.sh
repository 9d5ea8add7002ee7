#!/usr/bin/env bash
# Runs a command in a clone of this checkout's HEAD, in a Debian 12 that began with only make and
# sudo, as a user who is not root. That shows what setup.sh forgets to install.
#
#     sudo scripts/bare.sh ROOT COMMAND...
#
# ROOT is made on the first call and kept. MIRROR names a Debian mirror. This is no sandbox: the
# user has sudo, and the host's network.
set -euo pipefail

fail() {
    echo "$*" >&2
    exit 2
}

[ $# -ge 2 ] || fail "Usage: $0 ROOT COMMAND..."
[ "$(id -u)" = 0 ] || fail "This needs root."
root=$(realpath -m "$1")
shift
checkout=$(realpath "$(dirname "$0")/..")
home=/home/tester

if [ ! -e "$root/etc/sudoers.d/crs-bare" ]; then
    [ -z "$(ls -A "$root" 2>/dev/null)" ] ||
        fail "$root is not empty, and is not a root that this script finished. Name a new folder."
    command -v debootstrap >/dev/null || fail "Run \`sudo apt-get install debootstrap\`."
    echo "Making a bare Debian 12 in $root"
    mkdir -p "$root"
    unshare --mount debootstrap --variant=minbase --include=make,sudo bookworm "$root" \
        "${MIRROR:-http://deb.debian.org/debian}" | tail -n 5
    chroot "$root" useradd --create-home --shell /bin/bash tester
    # The network is the host's, so no package may start its server.
    printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d"
    chmod +x "$root/usr/sbin/policy-rc.d"
    printf '%s\n' 'tester ALL=(ALL) NOPASSWD: ALL' 'Defaults !fqdn' \
        'Defaults env_keep += "http_proxy https_proxy no_proxy"' >"$root/etc/sudoers.d/crs-bare"
fi

# How the host reaches its package registries.
cp --dereference --remove-destination /etc/resolv.conf /etc/hosts "$root/etc/"
[ ! -d /usr/local/share/ca-certificates ] ||
    cp -rL /usr/local/share/ca-certificates "$root/usr/local/share/"
settings=("HOME=$home" USER=tester LANG=C.UTF-8 "TERM=${TERM:-dumb}" PATH=/usr/local/bin:/usr/bin:/bin)
for name in {http,https,no}_proxy {HTTP,HTTPS,NO}_PROXY SSL_CERT_FILE PIP_CERT PIP_INDEX_URL \
    UV_DEFAULT_INDEX; do
    [ -z "${!name:-}" ] || settings+=("$name=${!name}")
done

clone=$root$home/crs
in_clone() { git -c safe.directory="$clone" -C "$clone" "$@"; }
[ -d "$clone" ] || git init --quiet "$clone"
in_clone fetch --quiet "$checkout" HEAD
in_clone checkout --quiet --force --detach FETCH_HEAD
chroot "$root" chown -R tester: "$home/crs"
echo "At $(in_clone log -1 --format='%h (%s)'), running: $*"

# bubblewrap cannot make a user namespace under chroot, and can after pivot_root. The mounts, and
# any process left over, end with these namespaces.
exec unshare --mount --pid --fork --kill-child bash -euc '
    mount --bind "$1" "$1"
    cd "$1"
    shift
    mount -t proc proc proc
    mount -t sysfs -o ro sysfs sys
    mount -t tmpfs tmpfs dev/shm
    mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
    pivot_root . mnt
    export PATH=/usr/sbin:/usr/bin
    hash -r
    umount --lazy /mnt
    # Not the last command, so that this shell stays as process 1 and reaps orphans.
    setpriv --reuid tester --regid tester --init-groups "$@"
    exit
' bare "$root" env -i --chdir "$home/crs" "${settings[@]}" "$@"
