upstream:
  package: libtar
  tarball: libtar_1.2.20.orig.tar.gz
  sha256: 50f24c857a7ef1cb092e6508758b86d06f1188508f897f3e6b40c573e8879109
  root: libtar
debian:
  tarball: libtar_1.2.20-8+deb12u1.debian.tar.xz
  sha256: 33838aee276d18f8a077caa84168c65fa7aa60ab96d4a4ce523cc3ba5e45ac8c
  patches:
    - no_static_buffers.patch
    - no_maxpathlen.patch
    - CVE-2013-4420.patch
    - th_get_size-unsigned-int.patch
    - oldgnu_prefix.patch
    - openEuler-CVE-2021-33643-CVE-2021-33644.patch
    - openEuler-CVE-2021-33645-CVE-2021-33646.patch
language: c
tests: model-written
