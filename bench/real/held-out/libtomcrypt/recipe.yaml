upstream:
  package: libtomcrypt
  tarball: libtomcrypt_1.18.2.orig.tar.xz
  sha256: 96ad4c3b8336050993c5bc2cf6c057484f2b0f9f763448151567fbab5e767b84
  root: libtomcrypt-1.18.2
debian:
  tarball: libtomcrypt_1.18.2-6.debian.tar.xz
  sha256: fd396760d27f59e14c3338b6d1ac97c6e012ae88faab7acb0da68bbf722f91ab
  patches:
    - CVE-2019-17362.diff
language: c
tests: model-written
