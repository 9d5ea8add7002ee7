"""The local sandbox's file system: the host's tools, amid what any image has.

Each function gives arguments for bubblewrap. The sandbox's root lies in memory, so what a command
writes outside its mounts ends with it, as in a container.
"""

import os
from functools import cache
from pathlib import Path

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/usr/sbin:/bin:/sbin"
# Nothing of the host's /opt: programs there keep settings, keys and sockets beside them.
SYSTEM_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")

_OWN_ETC = Path(__file__).with_name("etc")
_OWN_PLACES = {"openssl.cnf": "ssl/openssl.cnf"}
# Of the host's /etc, only what describes its tools or is public. Maven's settings.xml, for one,
# may hold passwords.
_HOST_ETC = (
    *("alternatives", "ld.so.conf", "ld.so.conf.d", "java*", "maven/m2.conf", "maven/logging"),
    *("debian_version", "lsb-release", "services", "protocols", "rpc", "mime.types"),
    *("ssl/certs/ca-certificates.crt", "ssl/certs/java", "fonts", "xml"),
)
_LINKS = {
    "/etc/os-release": "../usr/lib/os-release",
    "/etc/localtime": "/usr/share/zoneinfo/Etc/UTC",
    "/etc/mtab": "/proc/self/mounts",
    # ldconfig can replace a link, and not a mount.
    "/etc/ld.so.cache": "/crs/host/ld.so.cache",
    "/var/run": "../run",
    "/var/lock": "../run/lock",
}
_EMPTY_FOLDERS = (
    *("/opt", "/srv", "/mnt", "/run/lock", "/var/tmp", "/var/log", "/var/lib", "/var/cache"),
    *("/var/spool", "/var/mail"),
)
_USER = 1000

# Where `make install` writes, under a prefix. A folder comes before those in it.
_INSTALL_FOLDERS = (
    *("bin", "sbin", "etc", "include", "libexec", "src", "lib", "lib/pkgconfig", "lib/cmake"),
    *("share", "share/aclocal", "share/doc", "share/info", "share/pkgconfig", "share/man"),
    *(f"share/man/man{section}" for section in range(1, 9)),
)


def home() -> str:
    return "/home/user" if os.getuid() else "/root"


@cache
def base() -> tuple[str, ...]:
    """The host's tools, read-only, with the users, /etc and /var of a fresh image."""
    args = ["--hostname", "sandbox"]
    if os.getuid():
        args += ["--uid", str(_USER), "--gid", str(_USER)]
    for name in SYSTEM_FOLDERS:
        if Path(name).is_symlink():
            args += ["--symlink", str(Path(name).readlink()), name]
        else:
            args += ["--ro-bind-try", name, name]
    for name in (*_EMPTY_FOLDERS, "/etc/ssl/certs", home()):
        args += ["--dir", name]
    for path in sorted(_OWN_ETC.iterdir()):
        args += ["--ro-bind", str(path), f"/etc/{_OWN_PLACES.get(path.name, path.name)}"]
    for path in (path for pattern in _HOST_ETC for path in Path("/etc").glob(pattern)):
        if os.access(path, os.R_OK):
            args += ["--ro-bind-try", str(path), str(path)]
    args += ["--ro-bind-try", "/etc/ld.so.cache", _LINKS["/etc/ld.so.cache"]]
    for name, target in _LINKS.items():
        args += ["--symlink", target, name]
    return tuple(args)


def overlaid_usr(skeleton: Path) -> list[str]:
    """A writable /usr. It needs bubblewrap 0.11, Linux 5.11, and no mount within /usr.

    A folder of an overlay has the owner that its top layer gives it, so the empty folders made in
    `skeleton` are what lets a user other than root install there.
    """
    if not skeleton.exists():
        multiarch = [f"lib/{path.name}" for path in Path("/usr/lib").glob("*-linux-*")]
        names = [*_INSTALL_FOLDERS, *multiarch, *(f"{name}/pkgconfig" for name in multiarch)]
        for name in (*names, *(f"local/{name}" for name in names)):
            # A folder in this layer would hide a link or a file of the host's.
            if (host := Path("/usr", name)).resolve() == host and not host.is_file():
                (skeleton / name).mkdir(parents=True, exist_ok=True)
    return ["--overlay-src", "/usr", "--overlay-src", str(skeleton), "--tmp-overlay", "/usr"]


@cache
def linked_usr_local() -> tuple[str, ...]:
    """Without overlays: a writable /usr/local, filled with links to what the host has there."""
    host, shown = Path("/usr/local"), Path("/crs/host/usr/local")
    # The links of the host's /usr/local may be relative, and lead anywhere in /usr.
    args = ["--ro-bind", "/usr", str(shown.parent), "--tmpfs", str(host)]
    own = [Path(name) for name in ("", *_INSTALL_FOLDERS)]
    for folder in own:
        args += ["--dir", str(host / folder)]
        for entry in sorted((host / folder).glob("*")):
            if (name := folder / entry.name) not in own and entry.name != "container_scripts":
                target = entry.readlink() if entry.is_symlink() else shown / name
                args += ["--symlink", str(target), str(entry)]
    return tuple(args)
