upstream:
  package: yajl
  tarball: yajl_2.1.0.orig.tar.gz
  sha256: 3fb73364a5a30efe615046d07e6db9d09fd2b41c763c5f7d3bfb121cd5c5ac5a
  root: yajl-2.1.0
debian:
  tarball: yajl_2.1.0-3+deb12u2.debian.tar.xz
  sha256: 31ebb5b6e0b76908d9631ce9c94ba1d7a34bbba05ea9ed42ee72422e141cbe48
  patches:
    - CVE-2017-16516.patch
    - CVE-2022-24795.patch
    - CVE-2023-33460.patch
language: c
tests: upstream
samples:
  - test/parsing/cases/*unicode*.json
  - test/parsing/cases/*escape*.json
  - test/parsing/cases/*surrogate*.json
  - test/parsing/cases/array.json
