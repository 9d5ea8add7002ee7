upstream:
  package: sqlite3
  tarball: sqlite3_3.40.1.orig.tar.xz
  sha256: aaa776260ab4dc976db34aa7891819484c8676b5b2783123ebc6301e2ca5d655
  root: sqlite3-3.40.1
debian:
  tarball: sqlite3_3.40.1-2+deb12u2.debian.tar.xz
  sha256: 0843bc12e4364076477935ce313a6d0796fd899a989ff18ebb6545540e10e4ca
  patches:
    - 0002-Avoid-a-stack-overflow-that-could-be-caused-by-a-rec.patch
    - 42-CVE-2025-6965.patch
source: sqlite3
part: tuning
