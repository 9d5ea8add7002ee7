upstream:
  package: libarchive
  tarball: libarchive_3.6.2.orig.tar.xz
  sha256: 9e2c1b80d5fbe59b61308fdfab6c79b5021d7ff4ff2489fb12daf0a96a83551d
  root: libarchive-3.6.2
debian:
  tarball: libarchive_3.6.2-1+deb12u4.debian.tar.xz
  sha256: 8144870ef70a09d57a5aea9bc6a00ae0493e829b542d78f5312969b10f1ea322
  patches:
    - robust-error-reporting.patch
    - fix-OOB-in-rar-e8-filter-2135.patch
    - fix-OOB-in-rar-delta-filter-2148.patch
    - fix-OOB-in-rar-audio-filter-2149.patch
    - rar4-reader-protect-copy_from_lzss_window_to_unp-217.patch
    - CVE-2025-5914.patch
    - CVE-2025-5915.patch
    - CVE-2025-5916.patch
    - CVE-2025-5917.patch
    - CVE-2025-5918-pre1.patch
    - CVE-2025-5918_1.patch
    - CVE-2025-5918_2.patch
    - CVE-2026-4111-1.patch
    - CVE-2026-4111-2.patch
    - CVE-2026-4424-1.patch
    - CVE-2026-4424-2.patch
    - CVE-2026-4426_CVE-2026-5121.patch
language: c
tests: model-written
samples:
  - libarchive/test/test_read_format_ar.ar.uu
  - libarchive/test/test_read_format_cpio_bin_be.cpio.uu
  - libarchive/test/test_read_format_rar.rar.uu
  - libarchive/test/test_read_format_rar_compress_normal.rar.uu
