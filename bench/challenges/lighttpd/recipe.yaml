upstream:
  package: lighttpd
  tarball: lighttpd_1.4.69.orig.tar.xz
  sha256: 16ac8db95e719629ba61949b99f8a26feba946a81d185215b28379bb4116b0b4
  root: lighttpd-1.4.69
source: lighttpd
part: held-out
beside:
  src/t: test/public
