# The bug `regsub` is real: CVE-2025-32464, by reversing Debian's patch. The others are model-written.
upstream:
  package: haproxy
  tarball: haproxy_2.6.12.orig.tar.gz
  sha256: 58f9edb26bf3288f4b502658399281cc5d6478468bd178eafe579c8f41895854
  root: haproxy-2.6.12
debian:
  tarball: haproxy_2.6.12-1+deb12u3.debian.tar.xz
  sha256: 90667334095484aea4225ebdebf027505c77366ab1c4dbf06bcecdcc9eae356a
  patches:
    - 0001-BUG-MEDIUM-sample-fix-risk-of-overflow-when-replacin.patch
source: haproxy
suite: large
