upstream:
  package: jbigkit
  tarball: jbigkit_2.1.orig.tar.gz
  sha256: de7106b6bfaf495d6865c7dd7ac6ca1381bd12e0d81405ea81e7f2167263d932
  root: jbigkit-2.1
debian:
  tarball: jbigkit_2.1-6.1.debian.tar.xz
  sha256: c9ba99e84d18b1affdc97b26b625721ed06b41a92996d9b426b62c0dbe3868cd
  patches:
    - debbug-969593.diff
language: c
tests: upstream
