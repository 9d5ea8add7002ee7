upstream:
  package: expat
  tarball: expat_2.5.0.orig.tar.gz
  sha256: ab00ee05c7067fd10a35c5d2a4922ebba746ddd50ff83b79c828da17bbdf1757
  root: libexpat-R_2_5_0/expat
source: expat
beside:
  fuzz: harnesses
  tests: test/public
