upstream:
  package: id3lib3.8.3
  tarball: id3lib3.8.3_3.8.3.orig.tar.gz
  sha256: 2749cc3c0cd7280b299518b1ddf5a5bcfe2d1100614519b68702230e26c7d079
  root: id3lib-3.8.3
debian:
  tarball: id3lib3.8.3_3.8.3-18.debian.tar.xz
  sha256: 37ca46131d019801fdd6a283c09e3f21dc43fe9cf7147d4db818b0afbbb8c85e
  patches:
  - 10-fix-compilation-with-cpp-headers.patch
  - 15-fix-headers-of-main-functions.patch
  - 30-fix-utf16.patch
  - 31-fix-utf16-stringlists.patch
  - 40-deal-with-mkstemp.patch
  - 60-id3lib-missing-nullpointer-check.patch
  - 60-add-c-wrapper-functions.patch
  - 60-fix_make_check.patch
  - 61-fix_vbr_stack_smash.patch
language: c++
tests: model-written
samples:
- examples/230-syncedlyrics.tag
- examples/230-unicode.tag
- examples/crc53865.mp3
