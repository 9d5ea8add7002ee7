upstream:
  package: lua5.1
  tarball: lua5.1_5.1.5.orig.tar.gz
  sha256: 2640fc56a795f29d28ef15e13c34a47e223960b0240e8cb0a82d9b0738695333
  root: lua-5.1.5
debian:
  tarball: lua5.1_5.1.5-9.debian.tar.xz
  sha256: c39fc17b2ce09aa17771af49b9f40465a2458913ff2e25ff967fe32aada0737f
  patches:
  - 0003-extern_C.patch
  - 0004-Fix-stack-overflow-in-vararg-functions.patch
language: c
tests: model-written
