upstream:
  package: libcaca
  tarball: libcaca_0.99.beta20.orig.tar.gz
  sha256: 3edb8763a8f888ed4d4b85b3a056e81c840d5d27f79bdebc0b991688b23084f2
  root: libcaca-0.99.beta20
debian:
  tarball: libcaca_0.99.beta20-3+deb12u1.debian.tar.xz
  sha256: 728427ce27675c65bf8eea116045d7c88a66c5b89cd0666d2fcddc13f42e0632
  patches:
    - 0001-Prevent-undefined-behaviour-in-overflow-check.patch
language: c
tests: upstream
