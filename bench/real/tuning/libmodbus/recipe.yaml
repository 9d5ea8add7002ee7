upstream:
  package: libmodbus
  tarball: libmodbus_3.1.6.orig.tar.gz
  sha256: fe0c141cd10d58bb848643f00f2d4b4005214f93312d7b66ac805fd369876651
  root: libmodbus-3.1.6
debian:
  tarball: libmodbus_3.1.6-2.1.debian.tar.xz
  sha256: 0ca7b670979a2a258f61ea8ea3b6a07729cd5c4e0a3863ce17b592e19065fa66
  patches:
  - Fix-float-endianness-issue-on-big-endian-arch.patch
  - 0001-modbus_reply-fix-copy-paste-error-in-sanity-check-fi.patch
language: c
tests: model-written
