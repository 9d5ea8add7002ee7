upstream:
  package: libsmi
  tarball: libsmi_0.4.8+dfsg2.orig.tar.gz
  sha256: 1d6894aa4aa73f8949ccb420a57e4e1275f8099c187771a41838e30a703269e8
  root: libsmi-0.4.8+dfsg2
debian:
  tarball: libsmi_0.4.8+dfsg2-16.debian.tar.xz
  sha256: 8d3f596123d95526ed7802ab14880a16f87718a08fc8ac3e8182d5175256abdd
  patches:
    - smi-display-string.patch
    - cve-2010-2891.patch
    - libsmi-format.patch
    - segfault-bug600076.patch
    - bison-follow-parameter-handling-changes.patch
language: c
tests: model-written
