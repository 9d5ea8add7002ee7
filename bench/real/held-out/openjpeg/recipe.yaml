upstream:
  package: openjpeg2
  tarball: openjpeg2_2.5.0.orig.tar.xz
  sha256: 007e19d772c8b6b22e35379630b06ff3549e49ba719d96453607a36ad7b4de73
  root: openjpeg-2.5.0
debian:
  tarball: openjpeg2_2.5.0-2+deb12u3.debian.tar.xz
  sha256: 36dedb0ca4c1659c173feac97c19b31985656f4cd112b1a4d54d54bc4133ad37
  patches:
    - CVE-2021-3575.patch
    - CVE-2023-39327.patch
    - CVE-2024-56826.patch
    - CVE-2024-56827.patch
    - 0001-opj_dwt_decode_tile-avoid-potential-UndefinedBehavio.patch
    - CVE-2026-6192.patch
language: c
tests: model-written
