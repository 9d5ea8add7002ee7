upstream:
  package: giflib
  tarball: giflib_5.2.1.orig.tar.gz
  sha256: 31da5562f44c5f15d63340a09a4fd62b48c45620cd302f77a6d9acf0077879bd
  root: giflib-5.2.1
debian:
  tarball: giflib_5.2.1-2.5+deb12u1.debian.tar.xz
  sha256: efa4369de943f7918c2b0b049a125268937ab12039ea6ed01d34ab2125def0df
  patches: [CVE-2026-23868.patch, CVE-2026-26740.patch]
source: giflib
beside:
  tests: test/public
  pic: test/pic
part: held-out
