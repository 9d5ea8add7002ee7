upstream:
  package: tiff
  tarball: tiff_4.5.0.orig.tar.bz2
  sha256: 638f43d7dea33948d5dee7f39572fc0194d9cc3c74195de9dd26a4388a1f880a
  root: libtiff-v4.5.0
debian:
  tarball: tiff_4.5.0-6+deb12u4.debian.tar.xz
  sha256: 4ee50a8cdf74a184d94e65a04f3c9de466cb0b74ef5393fb5ca65666fccb864b
  patches:
  - add-a-tif_config.h-include.patch
  - TIFFWriteDirectorySec_avoid_harmless_unsigned-integer-overflow.patch
  - TIFFSetDirectory_avoid_harmless_unsigned-integer-overflow.patch
  - CVE-2022-48281.patch
  - tiffcrop_correctly_update_buffersize.patch
  - TIFFClose_avoid_NULL_pointer_dereferencing.patch
  - CVE-2023-0800_CVE-2023-0801_CVE-2023-0802_CVE-2023-0803_CVE-2023-0804.patch
  - CVE-2023-0795_CVE-2023-0796_CVE-2023-0797_CVE-2023-0798_CVE-2023-0799.patch
  - CVE-2023-2731.patch
  - CVE-2023-3576.patch
  - CVE-2023-40745.patch
  - CVE-2023-41175.patch
  - CVE-2023-26965.patch
  - CVE-2023-25433.patch
  - CVE-2023-3618.patch
  - CVE-2023-2908.patch
  - CVE-2023-52356.patch
  - CVE-2023-26966.patch
  - CVE-2024-7006.patch
  - CVE-2025-9900.patch
  - CVE-2026-4775.patch
language: c
tests: upstream
samples:
- test/images/palette-1c-1b.tiff
- test/images/miniswhite-1c-1b.tiff
- test/images/minisblack-2c-8b-alpha.tiff
- test/images/test_two_ifds.tif
