upstream:
  package: tinyexr
  tarball: tinyexr_1.0.1+dfsg.orig.tar.xz
  sha256: 9a3f6a755ef3839321efdd6909c6f3ca5bfc868154f230203492740196b99ea7
  root: tinyexr-1.0.1
debian:
  tarball: tinyexr_1.0.1+dfsg-4.debian.tar.xz
  sha256: 42b947257253efe9e18702c53d80e11b91667530cc52331b10eb6047738fdd43
  patches:
  - 0001-Use-zlib-instead-of-embedded-miniz.patch
  - 0002-Explicitly-export-required-symbols.patch
  - 0005-Properly-check-for-Big-Endian.patch
  - 0006-CVE-2022-38529.patch
  - 0007-CVE-2022-34300.patch
language: c++
tests: model-written
samples:
- test/unit/regression/piz-bug-issue-100.exr
- test/unit/regression/2by2.exr
- test/unit/regression/tiled_half_1x1_alpha.exr
