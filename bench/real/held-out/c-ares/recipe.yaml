upstream:
  package: c-ares
  tarball: c-ares_1.18.1.orig.tar.gz
  sha256: 1a7d52a8a84a9fbffb1be9133c0f6e17217d91ea5a6fa61f6b4729cda78ebbcf
  root: c-ares-1.18.1
debian:
  tarball: c-ares_1.18.1-3.debian.tar.xz
  sha256: 15d38a23182dc143c655b0225d21baa291a2be17435c8a7f427189e3e314fac9
  patches:
    - CVE-2022-4904.diff
    - CVE-2023-31130.diff
    - CVE-2023-32067.diff
language: c
tests: model-written
