upstream:
  package: djvulibre
  tarball: djvulibre_3.5.28.orig.tar.xz
  sha256: 1223b7bf7c8dfe2e290882f3bfb88ba2468b30495a1bf8dfd54dc7e810987887
  root: djvulibre-3.5.28
debian:
  tarball: djvulibre_3.5.28-2.2~deb12u1.debian.tar.xz
  sha256: 30af2c973ba7aaf988dbf9c5c342af7baba1662accb4373658e841ff924545c8
  patches:
  - 0001-djvulibre-fedora-Patch0-djvulibre-3.5.22-cdefs.patch.patch
  - 0003-djvulibre-fedora-Patch8-djvulibre-3.5.27-check-image.patch
  - 0004-djvulibre-fedora-Patch9-djvulibre-3.5.27-interger-ov.patch
  - 0005-djvulibre-fedora-Patch10-djvulibre-3.5.27-check-inpu.patch
  - 0006-djvulibre-fedora-Patch11-djvulibre-3.5.27-djvuport-s.patch
  - 0007-djvulibre-fedora-Patch12-djvulibre-3.5.27-unsigned-s.patch
  - 0008-Fix-potential-buffer-overflow-in-MMRDecoder.patch
  - CVE-2021-46310.patch
  - CVE-2021-46312.patch
language: c++
tests: model-written
