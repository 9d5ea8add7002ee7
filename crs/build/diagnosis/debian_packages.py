"""The Debian packages that hold the commands, headers and libraries that builds most often lack."""

from typing import Literal

Need = Literal["command", "header", "library", "pkg-config module", "CMake package"]

_OWN_NAME = (
    "autoconf automake bc bison ccache clang cmake cpio curl doxygen file flex g++ gawk gcc "
    "gettext git gperf help2man lld m4 make meson nasm patch perl pkg-config python3 ragel re2c "
    "rsync ruby scons swig unzip wget xsltproc xxd yasm zip zstd"
)
_COMMANDS = {name: name for name in _OWN_NAME.split()} | {
    command: package
    for package, commands in {
        "autoconf": "autoreconf autoheader",
        "automake": "aclocal",
        "autopoint": "autopoint",
        "binutils": "ar ld nm objcopy ranlib strip",
        "bison": "yacc",
        "clang": "clang++",
        "default-jdk-headless": "jar java javac",
        "flex": "lex",
        "gettext": "msgfmt xgettext",
        "gettext-base": "envsubst",
        "libtool": "libtoolize",
        "libtool-bin": "libtool",
        "lld": "ld.lld",
        "llvm": "llvm-ar llvm-config llvm-nm llvm-ranlib",
        "maven": "mvn",
        "ninja-build": "ninja",
        "protobuf-compiler": "protoc",
        "python-is-python3": "python",
        "tcl": "tclsh",
        "texinfo": "makeinfo",
        "xz-utils": "xz",
    }.items()
    for command in commands.split()
}

# For each package, the names of its headers or their folder, its libraries and its modules.
_DEVELOPMENT = {
    name: package
    for package, names in {
        "libbrotli-dev": "brotli brotlidec brotlienc",
        "libboost-all-dev": "boost",
        "libbz2-dev": "bzlib bz2 bzip2",
        "libc++-dev libc++abi-dev": "c++ c++abi",
        "libcap-dev": "sys/capability cap",
        "libclang-rt-dev": "clang_rt fuzzer sanitizer",
        "libcmocka-dev": "cmocka",
        "libcrypt-dev": "crypt",
        "libcurl4-openssl-dev": "curl",
        "libelf-dev": "elf gelf",
        "libevent-dev": "event event2",
        "libexpat1-dev": "expat",
        "libffi-dev": "ffi",
        "libfreetype-dev": "ft2build freetype freetype2",
        "libglib2.0-dev": "glib glib-2.0 gio-2.0 gobject-2.0",
        "libgmp-dev": "gmp",
        "libgnutls28-dev": "gnutls",
        "libgtest-dev": "gtest",
        "libicu-dev": "unicode icu icuuc icu-uc",
        "libjpeg-dev": "jpeg jpeglib",
        "liblz4-dev": "lz4",
        "liblzma-dev": "lzma",
        "libncurses-dev": "curses ncurses ncursesw tinfo",
        "libpam0g-dev": "security/pam_appl pam",
        "libpcap-dev": "pcap",
        "libpcre2-dev": "pcre2 pcre2-8",
        "libpcre3-dev": "pcre",
        "libpng-dev": "png",
        "libprotobuf-dev": "google/protobuf protobuf",
        "libreadline-dev": "readline",
        "libsqlite3-dev": "sqlite3",
        "libssl-dev": "openssl ssl crypto",
        "libsystemd-dev": "systemd",
        "libuv1-dev": "uv",
        "libxml2-dev": "xml xml2 xml-2.0",
        "libyaml-dev": "yaml yaml-0.1",
        "libzstd-dev": "zstd",
        "python3-dev": "python",
        "uuid-dev": "uuid",
        "zlib1g-dev": "zlib z",
    }.items()
    for name in names.split()
}


def package_of(need: Need, name: str) -> str | None:
    if need == "command":
        return _COMMANDS.get(name.rpartition("/")[2])
    parts = name.lower().removesuffix(".h").split("/")
    keys = ("/".join(parts[:length]) for length in (1, 2))
    spellings = (spelling for key in keys for spelling in (key, key.removeprefix("lib")))
    return next(filter(None, map(_DEVELOPMENT.get, spellings)), None)
